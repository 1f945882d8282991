package sigmf

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar/streamtest"
)

func meta(global, captures string) string {
	return fmt.Sprintf(`{"global": {"core:version": "1.2.0", %s}, "captures": [%s], "annotations": []}`, global, captures)
}

// tarOf packs names and contents, in turn.
func tarOf(members ...string) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		if err := w.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))}); err != nil {
			panic(err)
		}
		if _, err := io.WriteString(w, members[i+1]); err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return b.Bytes()
}

func readArchive(tb testing.TB, archive []byte) streamtest.Result {
	tb.Helper()
	s, err := OpenArchive(io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))), Options{})
	return streamtest.Read(tb, s, err)
}

func readPair(t *testing.T, name string, o Options) streamtest.Result {
	t.Helper()
	set := files.NewSet(nil, nil)
	defer set.Close()
	s, err := OpenPair(set, name, o)
	return streamtest.Read(t, s, err)
}

type recording struct{ meta, dataName, data string }

func (r recording) members() []string {
	return []string{"r/._r.sigmf-meta", "fork", "r/" + r.dataName, r.data, "./r/r.sigmf-meta", r.meta}
}

func (r recording) archive() []byte { return tarOf(r.members()...) }

// both reads a recording as a pair in the current folder, and as each kind of archive.
func (r recording) both(t *testing.T) []streamtest.Result {
	t.Helper()
	for name, content := range map[string]string{"r.sigmf-meta": r.meta, r.dataName: r.data} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return []streamtest.Result{
		readPair(t, "r.sigmf-meta", Options{}),
		readArchive(t, r.archive()), readArchive(t, gzipOf(r.archive())), readArchive(t, zipOf(zip.Deflate, r.members()...)),
	}
}

const (
	ci8     = `"core:datatype": "ci8"`
	samples = "\x80\x40\x00\xe0" // −1, 0.5, 0, −0.25
	foreign = "HEAD\x80\x40HD\x00\xe0END"
	own     = "r.sigmf-data"
)

var (
	layout = fmt.Sprintf(`%s, "core:dataset": "r.dat", "core:trailing_bytes": 3, "core:sha512": "%X"`, ci8, sha512.Sum512([]byte(foreign)))
	good   = map[string]recording{
		"plain": {meta(ci8, ""), own, samples},
		"headers": {meta(layout, `{"core:sample_start": 0, "core:header_bytes": 4}, {"core:sample_start": 1},
			{"core:sample_start": 1, "core:header_bytes": 2}`), "r.dat", foreign},
		"offset": {meta(layout+`, "core:offset": 100`, `{"core:sample_start": 100, "core:header_bytes": 4},
			{"core:sample_start": 101, "core:header_bytes": 2}`), "r.dat", foreign},
		"floats": {meta(`"core:datatype": "ri8", "core:num_channels": 2.0, "core:dataset": "r.dat", "core:trailing_bytes": 3.0, "core:offset": 1e2`,
			`{"core:sample_start": 100.0, "core:header_bytes": 4.0}, {"core:sample_start": 1.01E+2, "core:header_bytes": 2.00}`), "r.dat", foreign},
		"channels":  {meta(`"core:datatype": "ri8", "core:num_channels": 2`, ""), own, samples},
		"extension": {"\uFEFF" + meta(ci8+`, "core:extensions": [{"name": "antenna", "optional": false}, {"name": "x", "optional": true}]`, ""), own, samples},
	}
	bad = map[string]string{
		"line 2: the metadata is not JSON":              "{\n,}",
		`"global.core:num_channels"`:                    meta(ci8+`, "core:num_channels": "2"`, ""),
		`"cf16_le" is not`:                              meta(`"core:datatype": "cf16_le"`, ""),
		"core:num_channels is 0":                        meta(ci8+`, "core:num_channels": 0`, ""),
		`number 0.5 where "captures.core:sample_start"`: meta(ci8, `{"core:sample_start": 0.5}`),
		"number 1e30":                                   meta(ci8+`, "core:offset": 1e30`, ""),
		"SigMF collection":                              `{"collection": {"core:version": "1.2.0", "core:streams": []}}`,
		"core:metadata_only":                            meta(ci8+`, "core:metadata_only": true`, ""),
		"own folder":                                    meta(ci8+`, "core:dataset": "../r.dat"`, ""),
		"too few":                                       meta(ci8, `{"core:sample_start": 4611686018427387904, "core:header_bytes": 1}`),
		"not sorted":                                    meta(ci8, `{"core:sample_start": 1}, {"core:sample_start": 0}`),
		`extension "packing"`:                           meta(ci8+`, "core:extensions": [{"name": "packing", "optional": false}]`, ""),
		"checksum":                                      meta(fmt.Sprintf(`%s, "core:sha512": "%x"`, ci8, sha512.Sum512(nil)), ""),
		`version "2.0.0"`:                               strings.Replace(meta(ci8, ""), "1.2.0", "2.0.0", 1),
	}
)

func TestGoodRecordings(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, r := range good {
		for _, got := range r.both(t) {
			got.Want(t, name, 2, -1, 0.5, 0, -0.25)
		}
	}
}

func TestEveryDatatype(t *testing.T) {
	t.Chdir(t.TempDir())
	for number, values := range map[string]any{
		"f32": []float32{-1, 0.5}, "f64": []float64{-1, 0.5}, "i8": []int8{-128, 64}, "u8": []uint8{0, 192},
		"i16": []int16{-1 << 15, 1 << 14}, "u16": []uint16{0, 3 << 14}, "i32": []int32{-1 << 31, 1 << 30}, "u32": []uint32{0, 3 << 30},
	} {
		for suffix, order := range map[string]binary.ByteOrder{"_le": binary.LittleEndian, "_be": binary.BigEndian} {
			data, err := binary.Append(nil, order, values)
			if err != nil {
				t.Fatal(err)
			}
			for i, kind := range []string{"r", "c"} {
				name := kind + number + suffix
				for _, got := range (recording{meta(`"core:datatype": "`+name+`"`, ""), own, string(data)}).both(t) {
					got.Want(t, name, i+1, -1, 0.5)
				}
			}
		}
	}
}

func TestBadRecordings(t *testing.T) {
	t.Chdir(t.TempDir())
	for phrase, text := range bad {
		for _, got := range (recording{text, own, samples}).both(t) {
			got.WantError(t, phrase)
		}
	}
	recording{bad["checksum"], own, samples}.both(t)
	readPair(t, own, Options{NoChecksum: true}).Want(t, "unverified", 2, -1, 0.5, 0, -0.25)
	recording{bad[`extension "packing"`], own, samples}.both(t)
	readPair(t, own, Options{IgnoreExtensions: true}).Want(t, "extension ignored", 2, -1, 0.5, 0, -0.25)
	readPair(t, "absent.sigmf-data", Options{}).WantError(t, "absent.sigmf-meta: no such file")
	readArchive(t, tarOf("a.sigmf-meta", "{}", "b.sigmf-meta", "{}")).WantError(t, "several recordings")
	readArchive(t, tarOf("a.sigmf-meta", meta(ci8, ""))).WantError(t, `no file "a.sigmf-data"`)
	readArchive(t, []byte("not an archive")).WantError(t, "not a SigMF archive")
}

func TestWriterRoundTrip(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dim := range []int{1, 2, 3, 6} {
		w, err := Create(files.NewSet(nil, nil), "w", dim, `a "link"`)
		if err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{w.Write([]float32{1, 2}), w.Write([]float32{3, 4, 5, 6}), w.Commit()} {
			if err != nil {
				t.Fatal(err)
			}
		}
		readPair(t, "w", Options{}).Want(t, "written", dim, 1, 2, 3, 4, 5, 6)
	}
}

// FuzzSigMF holds that any metadata, dataset and archive give the samples they promise, or an error.
func FuzzSigMF(f *testing.F) {
	for _, r := range good {
		f.Add(r.meta, r.data)
		f.Add("", string(r.archive()))
		f.Add("", string(gzipOf(r.archive())))
		f.Add("", string(zipOf(zip.Store, r.members()...)))
	}
	for _, text := range bad {
		f.Add(text, samples)
	}
	f.Fuzz(func(t *testing.T, text, data string) {
		if text == "" {
			readArchive(t, []byte(data))
		} else if m, err := parseMetadata([]byte(text), Options{}); err == nil {
			s, err := m.stream(strings.NewReader(data), int64(len(data)), true)
			if got := streamtest.Read(t, s, err); len(got.Values) > len(data) {
				t.Errorf("%d values from %d bytes", len(got.Values), len(data))
			}
		}
	})
}
