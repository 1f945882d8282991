package sigmf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// Options waive what would refuse a recording.
type Options struct {
	NoChecksum       bool // do not verify core:sha512
	IgnoreExtensions bool // read a recording that requires an unknown extension
}

// OpenPair returns the samples of a recording, given either of its files or the
// name that they share. Reading them to the end checks core:sha512.
func OpenPair(set *files.Set, name string, o Options) (scalar.Stream, error) {
	base := Base(name)
	metaName := inAnyCase(base, MetaExt)
	text, err := set.ReadFile(metaName, "a metadata")
	if errors.Is(err, fs.ErrNotExist) && metaName != name {
		return scalar.Stream{}, fmt.Errorf("%w (without its metadata, give the dataset's type with --format)", err)
	}
	if err != nil {
		return scalar.Stream{}, err
	}
	m, err := parseMetadata(text, o)
	if err != nil {
		return scalar.Stream{}, fmt.Errorf("%s: %w", metaName, err)
	}
	dataName := inAnyCase(base, dataExt)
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
	s, err := m.stream(data, data.Size(), !o.NoChecksum)
	if err != nil {
		return s, fmt.Errorf("%s: %w", metaName, err)
	}
	return s, nil
}

// Base returns a recording's name without the extension of either of its files.
func Base(name string) string {
	if files.HasExt(name, MetaExt) || files.HasExt(name, dataExt) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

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
