package input

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar/streamtest"
	"github.com/marginrx/marginrx/fixture"
)

var pack = streamtest.Pack

func npyFile(descr, fortran, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return "\x93NUMPY\x01\x00" + pack(uint16(len(header))) + header + pack(values)
}

// setWith returns a Set in a new folder in which path holds content. Standard
// input delivers it a byte at a time.
func setWith(t *testing.T, path, content string) *files.Set {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	set := files.NewSet(iotest.OneByteReader(strings.NewReader(content)), nil)
	t.Cleanup(set.Close)
	return set
}

func readSamples(t *testing.T, path, content string, o Options) ([]float32, error) {
	t.Helper()
	s, err := OpenSamples(setWith(t, path, content), path, o)
	if err != nil {
		return nil, err
	}
	return s.ReadUpTo(1000)
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
}

var (
	values   = []float32{-1, 0.5, 0, -0.25, 0.75, 0.125}
	asInt16  = pack([]int16{-32768, 16384, 0, -8192, 24576, 4096})
	asUint16 = pack([]uint16{0, 6 << 13, 4 << 13, 3 << 13, 7 << 13, 9 << 12})
	asInt32  = pack([]int32{-1 << 31, 1 << 30, 0, -1 << 29, 3 << 29, 1 << 28})
	asWAV    = "RIFF\x30\x00\x00\x00WAVEfmt " + pack(uint32(16), []uint16{1, 2}, []uint32{8000, 32000}, []uint16{4, 16}) + "data\x0c\x00\x00\x00" + asInt16
	captures = map[string]string{
		"a.cf32": pack(values), "a.CFILE": pack(values), "a.fc32": pack(values), "a.f32": pack(values),
		"a.cf64": pack([]float64{-1, 0.5, 0, -0.25, 0.75, 0.125}),
		"a.cs16": asInt16, "a.Sc16": asInt16, "a.ci16_le": asInt16,
		"a.cs8": "\x80\x40\x00\xe0\x60\x10", "a.cu8": "\x00\xc0\x80\x60\xe0\x90",
		"a.complex16s": "\x80\x40\x00\xe0\x60\x10", "a.complex16u": "\x00\xc0\x80\x60\xe0\x90", "a.u8": "\x00\xc0\x80\x60\xe0\x90",
		"a.complex32s": asInt16, "a.complex32u": asUint16, "a.cu16": asUint16,
		"a.cs32": asInt32, "a.sc32": asInt32, "a.c32": asInt32,
		"a.WAV": asWAV,
		"a.npy": npyFile("<f4", "True", "3, 2", []float32{-1, 0, 0.75, 0.5, -0.25, 0.125}),
		"a.csv": "time,I,Q\n0,-1,0.5\n1,0,-0.25\n2,0.75,0.125\n",
		"a.txt": "[(-1+0.5j), -0.25j, (0.75+0.125j)]",
		"a.tsv": "-1\n0.5\n0\n-0.25\n0.75\n0.125\n",
	}
)

func TestEveryFormatFromFileAndPipe(t *testing.T) {
	for name, content := range captures {
		for path, format := range map[string]string{name: "", "-": name[2:]} {
			if got, err := readSamples(t, path, content, Options{Dim: 2, Format: format}); err != nil || !slices.Equal(got, values) {
				t.Errorf("%s as %s: %v, %v", name, path, got, err)
			}
			got, err := readSamples(t, path, content, Options{Dim: 2, Format: format, Skip: 1, Limit: 1})
			if err != nil || !slices.Equal(got, values[2:4]) {
				t.Errorf("part of %s as %s: %v, %v", name, path, got, err)
			}
		}
	}
}

func TestFormatIsToldByContent(t *testing.T) {
	for _, c := range [][2]string{{"a.bin", "a.WAV"}, {"a.dat", "a.csv"}, {"gqrx_1_fc.raw", "a.cf32"}, {"-", "a.npy"}, {"-", "a.WAV"}, {"-", "a.cf32"}} {
		if got, err := readSamples(t, c[0], captures[c[1]], Options{Dim: 2}); err != nil || !slices.Equal(got, values) {
			t.Errorf("%s in %s: %v, %v", c[1], c[0], got, err)
		}
	}
}

func TestSampleMistakes(t *testing.T) {
	for _, c := range []struct {
		path, content string
		options       Options
		phrase        string
	}{
		{"a.bin", pack(values), Options{}, "a.bin: the name does not tell the format; pass --format"},
		{"a.raw", pack(values), Options{}, "the name does not tell the format"},
		{"a.csv", "I\n1\n2\n", Options{}, "names only one of I and Q"},
		{"a.csv", "time,imag\n0,1\n1,2\n", Options{}, "names only one of I and Q"},
		{"a.csv", "I,Q\n1,\n2,\n", Options{}, "line 2: column 2 is empty"},
		{"a.gz", "\x1f\x8b\x08\x00", Options{}, "compressed"},
		{"a.cf32", asWAV, Options{}, "the content is wav, not cf32"},
		{"a.cf32", captures["a.csv"], Options{}, "the content is text, not cf32"},
		{"a.cf32", pack(values)[:21], Options{}, "ends inside a sample: 5 bytes are left over"},
		{"-", pack(values)[:21], Options{}, "standard input: the data ends inside a sample"},
		{"a.txt", "1\n2\n-3\n", Options{}, "ends inside a sample"},
		{"a.cf32", "", Options{}, "a.cf32 has no samples"},
		{"a.csv", "I,Q\n", Options{}, "no numbers"},
		{"a.cf32", pack(values), Options{Skip: 3}, "has 3 samples, and --skip 3 leaves none"},
		{"a.csv", "1,2,3\n3,2,1\n", Options{}, "has 3 reals a sample"},
		{"a.csv", "0.1,5\n0.2,-3\n0.3,1\n0.4,1\n", Options{}, "a.csv line 1: column 1 looks like an index"},
		{"a.txt", strings.Repeat("1\n", lookahead) + "1i\n", Options{}, "line 65: a complex number among real ones"},
	} {
		c.options.Dim = 2
		_, err := readSamples(t, c.path, c.content, c.options)
		wantError(t, err, c.phrase)
	}
	if got, err := readSamples(t, "a.cf32", pack(values)[:21], Options{Dim: 2, Limit: 2}); err != nil || !slices.Equal(got, values[:4]) {
		t.Errorf("the whole samples of a cut file: %v, %v", got, err)
	}
}

func TestEmptyColumnIsNotPairedAway(t *testing.T) {
	for content, dim := range map[string]int{
		"1,\n2,\n": 2, "1;\r\n2;\r\n": 2, "1\t\n2\t\n": 2, "\t1\n\t2\n": 2, "1,,\n2,,\n": 2, "\"1\",\"\"\n\"2\",\"\"\n": 2,
		"time,I,\n0,1,\n1,2,\n": 2, "1,2,,\n4,3,,\n": 4,
	} {
		_, err := readSamples(t, "a.csv", content, Options{Dim: dim})
		wantError(t, err, "a column is empty")
	}
	for content, dim := range map[string]int{
		"1,\n2,\n4,\n3,\n": 1, "1,\n2,\n4,\n3\n": 2, "1,2,\n4,3,\n": 2, "1,2,\n4,3,\n\n": 4, "1,2,4,3,\n": 2,
		"1\t# I\n2\t# Q\n4\t# I\n3\t# Q\n": 2,
	} {
		if got, err := readSamples(t, "a.csv", content, Options{Dim: dim}); err != nil || !slices.Equal(got, []float32{1, 2, 4, 3}) {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}

func TestSecondArrayInAPipeIsMentioned(t *testing.T) {
	for arrays := 1; arrays <= 2; arrays++ {
		set, warnings := setWith(t, "-", strings.Repeat(npyFile("<f4", "False", "6,", values), arrays)), 0
		set.Warn = func(string) { warnings++ }
		s, err := OpenSamples(set, "-", Options{Dim: 2})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.ReadUpTo(100); err != nil || !slices.Equal(got, values) || warnings != arrays-1 {
			t.Errorf("%d arrays: %v, %v, %d warnings", arrays, got, err, warnings)
		}
	}
}

func TestSlowPipeYieldsWhatHasArrived(t *testing.T) {
	const n = 2 * lookahead
	for format, content := range map[string]string{"cs16": strings.Repeat("abcd", n) + "ab", "text": strings.Repeat("1,2\r\n", n) + "1,"} {
		pipe, feed := io.Pipe()
		go func() { _, _ = io.WriteString(feed, content) }()
		s, err := OpenSamples(files.NewSet(pipe, nil), "-", Options{Dim: 2, Format: format})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.Read(make([]float32, 10*n)); got != n || err != nil {
			t.Errorf("%s: %d vectors, %v", format, got, err)
		}
	}
}

func TestChannelsWidenTheVector(t *testing.T) {
	s, err := OpenSamples(setWith(t, "a.npy", npyFile("<c8", "False", "2, 3", make([]complex64, 6))), "a.npy", Options{Dim: 2, Widen: true})
	if err != nil || s.Dim != 6 || s.Len() != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestRealRecordingReadsAsInNumPy(t *testing.T) {
	// sha256((numpy.fromfile(path, "<i2") / 32768).astype("<f4"))
	const want = "89a9d6d2ba2f58f84069dc04ec9124565f4bdffe8ccb7384789ef423d5fd71dd"
	set := files.NewSet(nil, nil)
	defer set.Close()
	s, err := OpenSamples(set, fixture.CapturePath(t, "sigmf", "V16-beacon-NB-IoT-uplink.sigmf-meta"), Options{Dim: 2})
	if err != nil {
		t.Fatal(err)
	}
	samples, err := s.ReadUpTo(int(s.Len()) + 1)
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(pack(samples)))); err != nil || got != want {
		t.Errorf("%d reals with the sum %s, %v", len(samples), got, err)
	}
}

func TestWindowPadsAndCarries(t *testing.T) {
	const before, after = 3, 2
	for _, n := range []int{1, 2, 5, 6, 7, 40, 2*BlockReals + 1} {
		padded := make([]float32, before+n+after)
		for i := range n {
			padded[before+i] = float32(i + 1)
		}
		var pipe io.Reader = strings.NewReader(pack(padded[before:][:n]))
		if n < BlockReals {
			pipe = iotest.OneByteReader(pipe)
		}
		s, err := OpenSamples(files.NewSet(pipe, nil), "-", Options{Dim: 1})
		if err != nil {
			t.Fatal(err)
		}
		w := NewWindow(s, before, after)
		err = w.Each(func(samples []float32, count int) error {
			if !slices.Equal(samples, padded[w.Position:][:before+count+after]) {
				t.Fatalf("%d vectors: wrong block at %d", n, w.Position)
			}
			return nil
		})
		if err != nil || w.Position != int64(n) {
			t.Errorf("%d vectors gave %d symbols, %v", n, w.Position, err)
		}
	}
}
