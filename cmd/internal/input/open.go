package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/npy"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/cmd/internal/text"
	"github.com/marginrx/marginrx/cmd/internal/wav"
)

// A request says how to open a stream of numbers.
type request struct {
	path     string
	format   string // "" to go by the extension or the content
	formats  []format
	fallback string // for a pipe with no extension, and for standard input
	flag     string // the one that sets format, for messages
	want     text.Content
	sigmf    sigmf.Options
}

// A file is an open stream of numbers.
type file struct {
	source
	name    string
	format  format
	width   int // reals in one of the file's own samples
	complex bool
	regular bool
}

func (q request) open(set *files.Set) (*file, error) {
	name := q.format
	if name == "" {
		name = formatInName(q.path)
	}
	f, known := lookup(q.formats, name)
	if q.isPair(f, known) {
		stream, err := sigmf.OpenPair(set, q.path, q.sigmf)
		if err != nil {
			return nil, err
		}
		return binaryFile(q.path, format{names: []string{formatPair}}, stream, true), nil
	}
	in, err := set.Open(q.path)
	if err != nil {
		return nil, err
	}
	opened, err := q.openInput(set, in, f, known)
	return opened, named(in.Name, err)
}

// isPair reports whether the path names a SigMF recording by either file, or by their common name.
func (q request) isPair(f format, known bool) bool {
	isPairFile := sigmf.Base(q.path) != q.path
	if known {
		return f.name() == formatPair || f.name() == formatArchive && isPairFile
	}
	return !files.Exists(q.path) && files.Exists(q.path+sigmf.MetaExt)
}

func (q request) openInput(set *files.Set, in *files.Input, f format, known bool) (*file, error) {
	r := bufio.NewReader(in)
	head, hasName := peek(r), in.File != nil && q.path != files.Standard
	if in.File == nil && isZip(head) { // its directory is at its end
		head = bytes.Clone(head)
		var err error
		if in.File, err = set.Spool(r); err != nil {
			return nil, err
		}
	}
	if err := refuseForeign(q.path, head, in.File); err != nil {
		return nil, err
	}
	f, err := q.settle(f, known, head, hasName)
	if err != nil {
		return nil, err
	}
	if f.name() == formatText {
		return textFile(in, f, r, q.want)
	}
	stream, err := q.openBinary(set, in, f, r)
	if err != nil {
		return nil, err
	}
	return binaryFile(in.Name, f, stream, in.File != nil), nil
}

// settle weighs the format that was named against what the file starts with.
// A pipe has no name to go by, nor has a file that was redirected to standard input.
func (q request) settle(f format, known bool, head []byte, hasName bool) (format, error) {
	evident := evidentFormat(head)
	switch {
	case known && (evident == "" || evident == f.name() || f.datatype == "" && f.name() != formatText):
		return f, nil
	case known && evident == formatText && q.format != "":
		return f, nil // bytes may be printable by chance
	case known:
		return f, fmt.Errorf("the content is %s, not %s; pass %s %s", evident, f.name(), q.flag, evident)
	case evident == "" && !hasName:
		evident = q.fallback
	case evident == "":
		return f, cmp.Or(q.refuseByName(),
			fmt.Errorf("the name does not tell the format; pass %s with one of %s", q.flag, listNames(q.formats)))
	}
	f, _ = lookup(q.formats, evident)
	return f, nil
}

// evidentFormat returns the format that a file's first bytes give away, or "".
func evidentFormat(head []byte) string {
	const enoughText = 16 // bytes; fewer could be printable by chance
	switch {
	case wav.Is(head):
		return formatWAV
	case bytes.HasPrefix(head, []byte(npy.Magic)):
		return formatNPY
	case sigmf.IsTar(head), isGzip(head), isZip(head):
		return formatArchive
	case len(head) >= enoughText && bytes.ContainsAny(head, "0123456789") && bytes.ContainsAny(head, ", \r\n") &&
		!bytes.ContainsFunc(head, func(r rune) bool { return (r < ' ' || r > '~') && !strings.ContainsRune("\t\r\n\uFEFF", r) }):
		return formatText
	}
	return ""
}

// isPlainContainer reports whether head starts a file whose samples can be read as they come.
func isPlainContainer(head []byte) bool { return wav.Is(head) || hasPrefix(head, npy.Magic) }

func (q request) openBinary(set *files.Set, in *files.Input, f format, r io.Reader) (scalar.Stream, error) {
	size := int64(scalar.Unknown)
	if in.File != nil {
		size = in.File.Size()
	}
	rest := func(offset int64) (*io.SectionReader, error) {
		if in.File == nil {
			return set.Spool(r)
		}
		return io.NewSectionReader(in.File, offset, size-offset), nil
	}
	switch f.name() {
	case formatWAV:
		return wav.Open(r, in.File, func(format string, args ...any) { set.Warnf(in.Name, format, args...) })
	case formatNPY:
		stream, err := npy.Open(r, size, func(offset int64) (io.ReaderAt, error) { return rest(offset) })
		stream.Reader = scalar.Then(stream.Reader, func() (io.Reader, error) { // a pipe's size could not be checked
			if n, _ := io.CopyN(io.Discard, r, 1); n > 0 && in.File == nil {
				set.Warnf(in.Name, "more bytes follow the array, and are not read")
			}
			return bytes.NewReader(nil), nil
		})
		return stream, err
	case formatArchive:
		archive, err := rest(0)
		if err != nil {
			return scalar.Stream{}, err
		}
		return sigmf.OpenArchive(archive, q.sigmf)
	}
	stream, err := f.layout()
	stream.Reader, stream.Size = r, size
	stream.Type.Scaled = q.want != text.Symbols || !f.holdsSymbols()
	return stream, err
}

// named puts a file's name before an error about its content.
func named(name string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if _, ok := errors.AsType[*text.LineError](err); ok {
		return fmt.Errorf("%s %w", name, err)
	}
	return files.Describe(name, err)
}
