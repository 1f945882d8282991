package sigmf

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// OpenPair returns the samples of a recording, given either of its files or the
// name that they share. With verify, reading them to the end checks core:sha512.
func OpenPair(set *files.Set, name string, verify bool) (scalar.Stream, error) {
	base := Base(name)
	metaName := inAnyCase(base, MetaExt)
	text, err := set.ReadFile(metaName, "a metadata")
	if errors.Is(err, fs.ErrNotExist) && metaName != name {
		return scalar.Stream{}, fmt.Errorf("%w (without its metadata, give the dataset's type with --format)", err)
	}
	if err != nil {
		return scalar.Stream{}, err
	}
	m, err := parseMetadata(text)
	if err != nil {
		return scalar.Stream{}, fmt.Errorf("%s: %w", metaName, err)
	}
	dataName := inAnyCase(base, DataExt)
	if m.Global.Dataset != "" {
		dir, _ := filepath.Split(base)
		dataName = dir + m.Global.Dataset
		if dataName == files.Standard {
			dataName = "./" + dataName
		}
	}
	in, err := set.Open(dataName)
	if err != nil {
		return scalar.Stream{}, err
	}
	data := in.File
	if data == nil {
		return scalar.Stream{}, fmt.Errorf("%s is not a regular file; read a pipe with --format %s", dataName, m.Global.Datatype)
	}
	s, err := m.stream(data, data.Size(), verify)
	if err != nil {
		return s, fmt.Errorf("%s: %w", metaName, err)
	}
	return s, nil
}

// Base returns a recording's name without the extension of either of its files.
func Base(name string) string {
	if hasExt(name, MetaExt) || hasExt(name, DataExt) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

func hasExt(name, ext string) bool { return strings.EqualFold(filepath.Ext(name), ext) }

// inAnyCase returns base+ext, with ext in the letter case that it has on disk.
func inAnyCase(base, ext string) string {
	if _, err := os.Lstat(base + ext); err == nil {
		return base + ext
	}
	dir, name := filepath.Split(base)
	entries, _ := os.ReadDir(dir + ".") // opening the file will report what is wrong
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), name); ok && strings.EqualFold(rest, ext) {
			return base + rest
		}
	}
	return base + ext
}

// IsArchive reports whether a file that starts with head is a tar archive.
func IsArchive(head []byte) bool {
	const magic, offset = "ustar", 257
	return len(head) >= offset+len(magic) && string(head[offset:][:len(magic)]) == magic
}

// OpenArchive is OpenPair for an archive of one recording.
func OpenArchive(archive *io.SectionReader, verify bool) (scalar.Stream, error) {
	isMeta := func(name string) bool { // macOS adds a "._" file beside each member
		return hasExt(name, MetaExt) && !strings.HasPrefix(path.Base(name), "._")
	}
	header, member, err := findMember(archive, isMeta, "*"+MetaExt)
	if err != nil {
		return scalar.Stream{}, err
	}
	if other, err := nextMember(member, isMeta); err == nil {
		return scalar.Stream{}, fmt.Errorf("the archive holds several recordings (%q, %q); unpack it with tar, and name one", header.Name, other.Name)
	}
	m, err := readMetadata(archive, header.Name)
	if err != nil {
		return scalar.Stream{}, err
	}
	dataName := path.Clean(Base(header.Name) + DataExt)
	if m.Global.Dataset != "" {
		dataName = path.Join(path.Dir(header.Name), m.Global.Dataset)
	}
	header, member, err = findMember(archive, func(name string) bool { return strings.EqualFold(path.Clean(name), dataName) }, dataName)
	if err != nil {
		return scalar.Stream{}, err
	}
	return m.stream(member, header.Size, verify)
}

func readMetadata(archive *io.SectionReader, name string) (*metadata, error) {
	header, member, err := findMember(archive, func(n string) bool { return n == name }, name)
	if err != nil {
		return nil, err
	}
	if header.Size > files.MaxWhole {
		return nil, fmt.Errorf("%q is larger than %d MiB, the limit for a metadata file", name, files.MaxWhole>>20)
	}
	text := make([]byte, header.Size)
	if _, err := io.ReadFull(member, text); err != nil {
		return nil, fmt.Errorf("the archive is cut short in %q", name)
	}
	return parseMetadata(text)
}

// findMember returns the first file whose name matches. Wanted names it in messages.
func findMember(archive *io.SectionReader, matches func(string) bool, wanted string) (*tar.Header, *tar.Reader, error) {
	member := tar.NewReader(io.NewSectionReader(archive, 0, archive.Size()))
	header, err := nextMember(member, matches)
	switch {
	case errors.Is(err, io.EOF):
		return nil, nil, fmt.Errorf("the archive has no file %q", wanted)
	case err != nil:
		return nil, nil, fmt.Errorf("not a SigMF archive, or a damaged one: %w", err)
	}
	return header, member, nil
}

func nextMember(archive *tar.Reader, matches func(string) bool) (*tar.Header, error) {
	for {
		header, err := archive.Next()
		if err != nil || header.Typeflag == tar.TypeReg && matches(header.Name) {
			return header, err
		}
	}
}
