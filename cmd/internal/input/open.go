package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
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
	verify   bool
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
		name = strings.TrimPrefix(filepath.Ext(q.path), ".")
	}
	f, known := lookup(q.formats, name)
	if q.isPair(f, known) {
		stream, err := sigmf.OpenPair(set, q.path, q.verify)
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
	f, err := q.settle(f, known, peek(r), in.File != nil && q.path != files.Standard)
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

// peek returns the start of r, without waiting for more than the shortest signature.
func peek(r *bufio.Reader) []byte {
	if first, _ := r.Peek(1); bytes.ContainsAny(first, "RB\x93") { // an error comes again at the first read
		_, _ = r.Peek(len("RIFF....WAVE"))
	}
	head, _ := r.Peek(r.Buffered())
	return head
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
	case evident == "" && isCompressed(head):
		return f, errors.New("the file is compressed; unpack it first")
	case evident == "":
		return f, fmt.Errorf("the name does not tell the format; pass %s with one of %s", q.flag, listNames(q.formats))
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
	case sigmf.IsArchive(head):
		return formatArchive
	case len(head) >= enoughText && bytes.ContainsAny(head, "0123456789") && bytes.ContainsAny(head, ", \r\n") &&
		!bytes.ContainsFunc(head, func(r rune) bool { return (r < ' ' || r > '~') && !strings.ContainsRune("\t\r\n\uFEFF", r) }):
		return formatText
	}
	return ""
}

func isCompressed(head []byte) bool {
	return slices.ContainsFunc([]string{"\x1f\x8b\x08", "PK\x03\x04", "\xfd7zXZ", "\x28\xb5\x2f\xfd"},
		func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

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
		return wav.Open(r, size)
	case formatNPY:
		return npy.Open(r, size, func(offset int64) (io.ReaderAt, error) { return rest(offset) })
	case formatArchive:
		archive, err := rest(0)
		if err != nil {
			return scalar.Stream{}, err
		}
		return sigmf.OpenArchive(archive, q.verify)
	}
	stream, err := f.layout()
	stream.Reader, stream.Size = r, size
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
