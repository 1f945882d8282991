package sigmf

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// The first bytes of the compressed forms of an archive.
const (
	GzipMagic = "\x1f\x8b\x08"
	ZipMagic  = "PK\x03\x04"
)

// IsTar reports whether a file that starts with head is a tar archive.
func IsTar(head []byte) bool {
	const magic, offset = "ustar", 257
	return len(head) >= offset+len(magic) && string(head[offset:][:len(magic)]) == magic
}

// IsMeta reports whether an archive's member of that name is a recording's metadata.
func IsMeta(name string) bool { // macOS adds a "._" file beside each member
	return files.HasExt(name, MetaExt) && !strings.HasPrefix(path.Base(name), "._")
}

// A member is a regular file in an archive. It can be read until the next is visited.
type member struct {
	name string
	size int64
	open func() (io.Reader, error)
}

// members visits an archive's files from the start, and ends at the first error.
type members = iter.Seq2[member, error]

// OpenArchive is OpenPair for an archive of one recording: tar, tar in gzip, or zip.
// It finds an archive that is cut short or fails its CRC before it yields a sample.
// For that a compressed one is unpacked twice, which takes neither memory nor disk.
func OpenArchive(archive *io.SectionReader, o Options) (scalar.Stream, error) {
	var magic [len(ZipMagic)]byte
	_, _ = archive.ReadAt(magic[:], 0) // an error comes again with the first member
	zipped, gzipped := string(magic[:]) == ZipMagic, strings.HasPrefix(string(magic[:]), GzipMagic)
	all := tarMembers(archive, gzipped)
	if zipped {
		all = zipMembers(archive)
	}
	c := survey(all)
	switch {
	case c.damage != nil && (gzipped || c.meta == nil):
		return scalar.Stream{}, damaged(c.damage)
	case c.refusal != nil:
		return scalar.Stream{}, c.refusal
	}
	m, err := parseMetadata(c.meta, o)
	if err != nil {
		return scalar.Stream{}, err
	}
	dataName := path.Clean(Base(c.metaName) + dataExt)
	if m.Global.Dataset != "" {
		dataName = path.Join(path.Dir(c.metaName), m.Global.Dataset)
	}
	data, size, err := openMember(all, dataName)
	if err == nil && (zipped || c.damage != nil) { // the survey does not vouch for the dataset
		if _, err := io.Copy(io.Discard, data); err != nil {
			return scalar.Stream{}, damaged(err)
		}
		data, size, err = openMember(all, dataName)
	}
	if err != nil {
		return scalar.Stream{}, err
	}
	return m.stream(data, size, !o.NoChecksum)
}

// contents are what one pass through an archive finds.
type contents struct {
	metaName string
	meta     []byte
	refusal  error // of an archive that does not hold one recording
	damage   error // which ended the pass
}

func survey(all members) (c contents) {
	for file, err := range all {
		switch {
		case err != nil:
			c.damage = err
		case !IsMeta(file.name):
		case c.meta != nil:
			return contents{refusal: fmt.Errorf(
				"the archive holds several recordings (%q, %q), as a SigMF collection does; unpack it, and name one", c.metaName, file.name)}
		case file.size > files.MaxWhole:
			return contents{refusal: fmt.Errorf("%q is larger than %d MiB, the limit for a metadata file", file.name, files.MaxWhole>>20)}
		default:
			r, err := file.open()
			if err == nil {
				c.metaName = file.name
				c.meta, err = io.ReadAll(r)
			}
			if err != nil {
				return contents{damage: err}
			}
		}
	}
	if c.meta == nil {
		c.refusal = fmt.Errorf("the archive has no file %q, and so is not SigMF; unpack it first", "*"+MetaExt)
	}
	return c
}

func openMember(all members, name string) (io.Reader, int64, error) {
	for file, err := range all {
		if err != nil {
			return nil, 0, damaged(err)
		}
		if strings.EqualFold(path.Clean(file.name), name) {
			r, err := file.open()
			return r, file.size, damaged(err)
		}
	}
	return nil, 0, fmt.Errorf("the archive has no file %q", name)
}

func damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, zip.ErrAlgorithm):
		return errors.New("the zip archive has a password, or a compression other than Deflate; unpack it first")
	}
	return fmt.Errorf("not a SigMF archive, or one that is cut short or damaged: %w", err)
}

func tarMembers(archive *io.SectionReader, gzipped bool) members {
	return func(yield func(member, error) bool) {
		var r io.Reader = io.NewSectionReader(archive, 0, archive.Size())
		var err error
		if gzipped {
			r, err = gzip.NewReader(bufio.NewReaderSize(r, 64<<10))
		}
		for t := tar.NewReader(r); err == nil; {
			var h *tar.Header
			h, err = t.Next()
			if err == nil && h.Typeflag == tar.TypeReg && !yield(member{h.Name, h.Size, func() (io.Reader, error) { return t, nil }}, nil) {
				return
			}
		}
		if gzipped && errors.Is(err, io.EOF) {
			// The CRC follows the tar's end. What follows the CRC is the padding of a blocked write.
			if _, err = io.Copy(io.Discard, r); errors.Is(err, gzip.ErrHeader) {
				return
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(member{}, err)
		}
	}
}

func zipMembers(archive *io.SectionReader) members {
	return func(yield func(member, error) bool) {
		z, err := zip.NewReader(archive, archive.Size())
		if err != nil {
			yield(member{}, err)
			return
		}
		for _, f := range z.File {
			open := func() (io.Reader, error) {
				const encrypted = 1
				if f.Flags&encrypted != 0 {
					return nil, zip.ErrAlgorithm
				}
				return f.Open() // closing would only recycle the decompressor
			}
			if size := f.FileInfo().Size(); f.Mode().IsRegular() && size >= 0 && !yield(member{f.Name, size, open}, nil) {
				return
			}
		}
	}
}
