package sigmf

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
		panic(err)
	}
	return b.Bytes()
}

// zipOf is tarOf for zip.
func zipOf(method uint16, members ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for pair := range slices.Chunk(members, 2) {
		f, err := w.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		if err == nil {
			_, err = io.WriteString(f, pair[1])
		}
		if err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return b.Bytes()
}

// opens reports whether an archive opens, and holds that it then has the right samples.
func opens(t *testing.T, archive []byte) bool {
	t.Helper()
	if _, err := OpenArchive(io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))), Options{}); err != nil {
		return false
	}
	readArchive(t, archive).Want(t, "an archive that opened", 2, -1, 0.5, 0, -0.25)
	return true
}

func TestDamageIsFoundBeforeTheFirstSample(t *testing.T) {
	members := []string{"r.sigmf-meta", meta(ci8, ""), own, samples}
	plain := tarOf(members...)
	for size := 0; size < len(plain); size += 2 {
		if whole := size >= bytes.Index(plain, []byte(samples))+len(samples); opens(t, plain[:size]) != whole {
			t.Errorf("a tar archive cut at %d: want it to open only if its recording is whole", size)
		}
	}
	for _, archive := range [][]byte{gzipOf(plain), zipOf(zip.Store, members...), zipOf(zip.Deflate, members...)} {
		for i := range archive {
			if opens(t, archive[:i]) {
				t.Errorf("%.2q opens when cut at %d of %d", archive, i, len(archive))
			}
			flipped := slices.Clone(archive)
			flipped[i] ^= 4
			opens(t, flipped)
		}
	}
	badCRC := gzipOf(plain)
	badCRC[len(badCRC)-8]++
	readArchive(t, badCRC).WantError(t, "checksum")
}

func TestGzipAsTarProgramsWriteIt(t *testing.T) {
	plain := good["plain"].archive()
	for name, archive := range map[string][]byte{
		"padded":   append(gzipOf(plain), strings.Repeat("\x00", 512)...),
		"in parts": append(gzipOf(plain[:700]), gzipOf(plain[700:])...),
	} {
		readArchive(t, archive).Want(t, name, 2, -1, 0.5, 0, -0.25)
	}
}
