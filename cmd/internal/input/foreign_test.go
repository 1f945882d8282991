package input

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
)

func zipWith(t *testing.T, name string) string {
	t.Helper()
	var b strings.Builder
	w := zip.NewWriter(&b)
	if _, err := w.Create(name); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot write a zip archive")
	}
	return b.String()
}

func gzipWith(t *testing.T, content string) string {
	t.Helper()
	var b strings.Builder
	w := gzip.NewWriter(&b)
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return b.String()
}

const metaSinkHeader = "\x09\x07\x02\x00\x04strt\x0b\x00\x00\x00\x00\x00\x00\x00\x96\x09\x07\x02\x00\x07rx_rate"

func TestForeignFormatsAreNamedWhateverTheFileIsCalled(t *testing.T) {
	t.Chdir(t.TempDir())
	book := bookOf(t, 1, -1, 1)
	for content, phrase := range map[string]string{
		"MATLAB 5.0 MAT-file, Platform: GLNXA64":                                                 "fwrite",
		"MATLAB 7.3 MAT-file, Platform: PCWIN64":                                                 "MATLAB MAT-file",
		pack([]int32{0, 1, 3, 1, 2}) + "y\x00":                                                   "MATLAB MAT-file",
		"\x00\x00\x03\xe8\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x03rx\x00": "MATLAB MAT-file",
		"Octave-1-L\x00":                                   "Octave's binary",
		"\x89HDF\r\n\x1a\n":                                "HDF5",
		"ZIQ_\x01\x08":                                     "SatDump ZIQ",
		"\xfd7zXZ\x00\x00\x04":                             "xz -d",
		"\x28\xb5\x2f\xfd\x24":                             "zstd -d",
		"BZh91AY&SY":                                       "bzip2 -d",
		gzipWith(t, pack(values)):                          "gzip -d",
		gzipWith(t, pack(values))[:15]:                     "cut short",
		zipWith(t, "arr_0.npy"):                            "NumPy .npz",
		zipWith(t, "[Content_Types].xml"):                  "save the sheet as CSV",
		zipWith(t, "rx.cf32"):                              "unzip",
		zipWith(t, "arr_0.npy")[:60]:                       "cut short",
		metaSinkHeader:                                     "File Meta Sink, with headers inline",
		strings.ReplaceAll(metaSinkHeader, "\x09", "\x07"): "File Meta Source",
		`{"collection": {"core:version": "1.2.0"}}`:        "SigMF collection",
		`{"global": {"core:datatype": "cf32_le"}}`:         "SigMF metadata",
	} {
		for _, path := range []string{"a.bin", "a.cf32", "a.u8", "a.npy", "a.csv", "a.sigmf", "-"} {
			if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
			for _, open := range []func(*files.Set) (any, error){
				func(set *files.Set) (any, error) { return OpenSamples(set, path, Options{Dim: 1}) },
				func(set *files.Set) (any, error) { return OpenSamples(set, path, Options{Dim: 1, Format: "s8"}) },
				func(set *files.Set) (any, error) { return OpenSent(set, path, "", book, sigmf.Options{}) },
				func(set *files.Set) (any, error) { return Codebook(set, path) },
			} {
				set := files.NewSet(strings.NewReader(content), nil)
				_, err := open(set)
				set.Close()
				wantError(t, err, phrase)
			}
		}
	}
	_, err := readSamples(t, "-", "MATLAB 5.0 MAT-file", Options{Dim: 1})
	wantError(t, err, "MATLAB") // although it comes a byte at a time
}

func TestSamplesMayStartLikeAnotherFormat(t *testing.T) {
	for _, start := range []string{sigmf.GzipMagic, sigmf.ZipMagic, bzip2Magic, metaSinkMagic, "{", "MATLAB", string(make([]byte, 32))} {
		content := start + strings.Repeat("\x9c\x41", 20)
		for _, path := range []string{"a.s8", "-"} {
			if got, err := readSamples(t, path, content, Options{Dim: 1, Format: "s8"}); err != nil || len(got) != len(content) {
				t.Errorf("%q in %s: %d samples, %v", start, path, len(got), err)
			}
		}
	}
}

func TestDetachedHeader(t *testing.T) {
	_, err := readSamples(t, "a.dat.hdr", metaSinkHeader, Options{Dim: 2})
	wantError(t, err, "detached header of GNU Radio's File Meta Sink; name the samples instead, a.dat,")
	if err := os.WriteFile("a.dat", []byte(pack(values)), 0o644); err != nil {
		t.Fatal(err)
	}
	set := files.NewSet(nil, nil)
	defer set.Close()
	_, err = OpenSamples(set, "a.dat", Options{Dim: 2})
	wantError(t, err, "gr_read_file_metadata -D a.dat.hdr")
	if s, err := OpenSamples(set, "a.dat", Options{Dim: 2, Format: "cf32"}); err != nil || s.Len() != 3 {
		t.Errorf("with the format: %v", err)
	}
}
