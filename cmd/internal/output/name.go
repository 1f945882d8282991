package output

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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

// containers are the extensions of formats with a structure that a Writer does not give them.
var containers = strings.Fields(`
	.npy .npz .mat .h5 .hdf5 .hdf .nc .parquet .feather .arrow .pkl .pickle .pt .json .jsonl .xml .yaml .yml .html .xls .xlsx .ods
	.wav .wave .rf64 .w16 .flac .ogg .mp3 .ziq .ziq2 .coco .png .svg .pdf .jpg .jpeg
	.gz .tgz .bz2 .xz .zst .lz4 .zip .7z .tar`)

// CheckName returns an error if path promises a format that a Writer does not write.
func CheckName(path string) error {
	if ext := extOf(path); slices.Contains(containers, ext) || strings.HasPrefix(ext, ".sigmf") {
		return fmt.Errorf("the output is raw binary, or text in a .csv, .tsv or .txt file, but never %s", ext)
	}
	return nil
}
