package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

const (
	newFileMode = 0o666 // before the umask
	maxLinks    = 40    // symbolic links followed to an output, as in Linux
)

// An Output is a result being written. It is not buffered.
type Output struct {
	Name     string // for messages
	Terminal bool

	set     *Set
	target  string      // absolute, with links resolved; "" unless it is or will be a regular file
	info    fs.FileInfo // of the regular file that is there now
	w       io.Writer   // nil until a regular file is first written
	atomic  bool
	pending *renameio.PendingFile
	direct  *os.File
}

// Create starts an output that replaces path when it is committed. Standard
// output, pipes and devices cannot be replaced, and are written directly.
func (s *Set) Create(path string) (*Output, error) {
	out, err := s.claim(path)
	if err != nil || out.w != nil {
		return out, err
	}
	// A trial shows now that the folder can be written to. The real temporary file
	// waits for the first byte, so that a long run which is killed leaves none.
	out.atomic = true
	s.mu.Lock()
	defer s.mu.Unlock()
	trial, err := out.newTemporary()
	if err == nil {
		err = trial.Cleanup()
	}
	return out, Describe(path, err)
}

func (o *Output) newTemporary() (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(o.target, renameio.WithTempDir(filepath.Dir(o.target)),
		renameio.WithPermissions(newFileMode), renameio.WithExistingPermissions())
}

// CreateLive starts an output that others can read while it is written. An old
// file stays whole until the first Write, or Commit.
func (s *Set) CreateLive(path string) (*Output, error) {
	return s.claim(path)
}

// WriteFile replaces path with data.
func (s *Set) WriteFile(path string, data []byte) error {
	out, err := s.Create(path)
	if err != nil {
		return err
	}
	return out.Finish(data)
}

// Update is Create for a file that may be the input old, which has been read to its end.
func (s *Set) Update(path string, old *Input) (*Output, error) {
	if old != nil {
		defer func(info fs.FileInfo) { old.info = info }(old.info)
		old.info = nil
	}
	return s.Create(path)
}

// claim checks that path clashes with no other file of the run, and opens it if it is a stream.
func (s *Set) claim(path string) (*Output, error) {
	out := &Output{Name: path, set: s}
	if err := out.locate(path); err != nil {
		return nil, Describe(out.Name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.inputs {
		if os.SameFile(in.info, out.info) {
			return nil, overwriteError(out.Name, in.Name)
		}
	}
	for _, other := range s.outputs {
		if out.Name == other.Name && out.direct == nil || out.target != "" && out.target == other.target ||
			os.SameFile(out.info, other.info) {
			return nil, fmt.Errorf("two outputs would both be written to %s", out.Name)
		}
	}
	out.Terminal = IsTerminal(out.w)
	s.outputs = append(s.outputs, out)
	return out, nil
}

func (o *Output) locate(path string) error {
	if path == "" {
		o.Name = "output"
		return errors.New("the file name is empty")
	}
	if path == Standard || path == "/dev/stdout" {
		o.Name, o.w = "standard output", o.set.stdout
		if f, ok := o.w.(*os.File); ok {
			if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
				o.info = info
			}
		}
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && !info.Mode().IsRegular():
		o.direct, err = os.OpenFile(path, os.O_WRONLY, 0)
		o.w = o.direct
		return err
	case err == nil && info.Mode().Perm()&0o222 == 0:
		return errors.New("the file is read-only") // which a rename would not notice
	}
	o.info = info
	o.target, err = resolve(path)
	return err
}

// resolve follows symbolic links, so that the file behind one is replaced and
// not the link. The file need not exist.
func resolve(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.Abs(filepath.Join(dir, name))
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", syscall.ELOOP
}

// begin opens the regular file that the output goes to.
func (o *Output) begin() (err error) {
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	if o.atomic {
		if o.pending, err = o.newTemporary(); err == nil {
			o.w = o.pending
		}
	} else if o.direct, err = os.OpenFile(o.target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, newFileMode); err == nil {
		o.w = o.direct
	}
	return err
}

func (o *Output) Write(p []byte) (int, error) {
	if o.w == nil {
		if err := o.begin(); err != nil {
			return 0, Describe(o.Name, err)
		}
	}
	n, err := o.w.Write(p)
	return n, Describe(o.Name, err)
}

// Warnf is the Set's Warnf, of this output.
func (o *Output) Warnf(format string, args ...any) { o.set.Warnf(o.Name, format, args...) }

// Commit finishes the output. Without it, Close leaves the old file as it was.
func (o *Output) Commit() error {
	if o.w == nil {
		if _, err := o.Write(nil); err != nil {
			return err
		}
	}
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	switch {
	case o.pending != nil:
		return Describe(o.Name, o.pending.CloseAtomicallyReplace())
	case o.direct != nil:
		return Describe(o.Name, o.direct.Close())
	}
	return nil
}

// Abort removes the temporary files of a process that is about to exit. It may be
// called from any goroutine. Writes in progress do not fail, but from then on
// nothing is opened or committed: those calls block for good.
func (s *Set) Abort() {
	s.mu.Lock()
	for _, out := range s.outputs {
		if out.pending != nil {
			_ = os.Remove(out.pending.Name()) // it is gone already if it was committed
		}
	}
}

// Finish writes data and commits the output.
func (o *Output) Finish(data []byte) error {
	if _, err := o.Write(data); err != nil {
		return err
	}
	return o.Commit()
}
