package output

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
)

func extOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// separatorFor returns what stands between the columns of a text file of that name, or 0 if it is not text.
func separatorFor(path string) byte {
	switch extOf(path) {
	case ".csv", ".txt", ".text":
		return ','
	case ".tsv":
		return '\t'
	}
	return 0
}

// containers are the extensions of formats with a structure that no output here has.
var containers = strings.Fields(`
	.npy .npz .mat .h5 .hdf5 .hdf .nc .parquet .feather .arrow .pkl .pickle .pt .json .jsonl .xml .yaml .yml .html .xls .xlsx .ods
	.wav .wave .rf64 .w16 .flac .ogg .mp3 .ziq .ziq2 .coco .png .svg .pdf .jpg .jpeg
	.gz .tgz .bz2 .xz .zst .lz4 .zip .7z .tar`)

func promisesContainer(path string) bool {
	return slices.Contains(containers, extOf(path)) || strings.HasPrefix(extOf(path), ".sigmf")
}

// CheckName returns an error if path promises a format that a Writer does not write.
func CheckName(path string) error {
	if promisesContainer(path) {
		return fmt.Errorf("the output is raw binary, or text in a .csv, .tsv or .txt file, but never %s", extOf(path))
	}
	return nil
}

// CreateText creates the output of a report or a table, unless path promises
// another format than text and the ones whose extensions are also given.
func CreateText(set *files.Set, path string, also ...string) (*files.Output, error) {
	if promisesContainer(path) && !slices.Contains(also, extOf(path)) {
		return nil, fmt.Errorf("-o %s: the output is text, and never %s", path, extOf(path))
	}
	return set.Create(path)
}

// FinishTable writes a CSV table, with tabs if out is a .tsv file, and commits it.
func FinishTable(out *files.Output, table []byte) error {
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	if err != nil {
		return err
	}
	w := csv.NewWriter(out)
	w.Comma = rune(cmp.Or(separatorFor(out.Name), ','))
	if err := w.WriteAll(rows); err != nil {
		return err
	}
	return out.Commit()
}

// rawSizes gives the bytes in a number, for the extensions of raw files that say it.
var rawSizes = map[string]int{
	".u8": 1, ".s8": 1, ".i8": 1, ".u16": 2, ".s16": 2, ".i16": 2,
	".f32": 4, ".float32": 4, ".cf32": 4, ".f64": 8, ".float64": 8, ".cf64": 8,
}

// checkType warns, once, if the file's name gives its numbers another size than the type ext, which they have.
func (w *Writer) checkType(ext string) {
	if w.namedSize != 0 && w.namedSize != rawSizes[ext] {
		w.out.Warnf("the numbers are written as %s, not as the name says", ext[1:])
	}
	w.namedSize = 0
}
