package wav

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/scalar/streamtest"
)

var pack = streamtest.Pack

func chunk(id, body string) string {
	return id + pack(uint32(len(body))) + body + "\x00"[:len(body)%2]
}

func format(tag, channels, bits uint16, more string) string {
	frame := channels * bits / 8
	return chunk("fmt ", pack(tag, channels, uint32(48000), 48000*uint32(frame), frame, bits)+more)
}

func extensible(tag, channels, bits, valid uint16) string {
	return format(tagExtensible, channels, bits, pack(uint16(22), valid, uint32(3), tag)+guidTail)
}

func riff(chunks string) string { return chunk("RIFF", "WAVE"+chunks) }

func read(tb testing.TB, file string, piped bool) streamtest.Result {
	tb.Helper()
	result, _ := readAndListen(tb, file, piped)
	return result
}

func readAndListen(tb testing.TB, file string, piped bool) (result streamtest.Result, warnings string) {
	tb.Helper()
	whole := io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
	if piped {
		whole = nil
	}
	s, err := Open(strings.NewReader(file), whole, func(format string, args ...any) { warnings += fmt.Sprintf(format, args...) })
	result = streamtest.Read(tb, s, err)
	return result, warnings
}

var (
	pcm16  = pack([]int16{-32768, 16384, 0, -8192})
	stereo = format(tagPCM, 2, 16, "")
	closed = riff(stereo + chunk("data", pcm16))
	// good files all hold two channels: (−1, 0.5), (0, −0.25).
	good = map[string]string{
		"16 bits":      riff(stereo + chunk("data", pcm16)),
		"8 bits":       riff(format(tagPCM, 2, 8, "") + chunk("data", "\x00\xc0\x80\x60")),
		"24 bits":      riff(format(tagPCM, 2, 24, "") + chunk("data", "\x00\x00\x80\x00\x00\x40\x00\x00\x00\x00\x00\xe0")),
		"float":        riff(format(tagFloat, 2, 32, "\x00\x00") + chunk("fact", "1234") + chunk("data", pack([]float32{-1, 0.5, 0, -0.25}))),
		"ext. double":  riff(extensible(tagFloat, 2, 64, 64) + chunk("data", pack([]float64{-1, 0.5, 0, -0.25}))),
		"ext. 12 bits": riff(extensible(tagPCM, 2, 16, 12) + chunk("data", pcm16)),
		"other chunks": riff(chunk("JUNK", "odd") + stereo + chunk("auxi", string(make([]byte, 165))) + chunk("data", pcm16) + chunk("LIST", "tail")),
		"RF64": "RF64\xff\xff\xff\xffWAVE" + chunk("ds64", pack(uint64(92), uint64(8), uint64(2), uint32(0))) + stereo +
			"data\xff\xff\xff\xff" + pcm16 + chunk("LIST", "tail"),
		"never finished": riff(stereo+chunk("data", "")) + pcm16,
		"from a pipe":    riff(stereo+"data\x00\xf0\xff\x7f") + pcm16,
		"SatDump":        "RIFF----WAVE" + stereo + "data----" + pcm16,
		"unclosed RF64":  "RF64\xff\xff\xff\xffWAVE" + chunk("ds64", strings.Repeat("\xff", 28)) + stereo + "data\xff\xff\xff\xff" + pcm16,
		"late chunk":     closed + chunk("LIST", "tail"),
		"cut chunk":      riff(stereo + chunk("data", pcm16) + chunk("LIST", "a long tail"))[:len(closed)+10],
		"zero padding":   closed + string(make([]byte, 460)),
		"ID3v1":          closed + "TAG" + strings.Repeat("x", 125),
		"ID3v2":          closed + "ID3\x03\x00\x00\x00\x00\x01\x7f",
		"newline":        closed + "\r\n",
	}
	// mended files hold the same, and draw a warning.
	mended = map[string]string{
		"counts 1 samples":     riff(stereo+chunk("data", pcm16[:4])) + pcm16[4:],
		"counts 0 samples":     riff(stereo + chunk("data", "") + pcm16),
		"more follow":          "RF64\xff\xff\xff\xffWAVE" + chunk("ds64", pack(uint64(76), uint64(4), uint64(1), uint32(0))) + stereo + "data\xff\xff\xff\xff" + pcm16,
		"3 bytes are left out": "RIFF----WAVE" + stereo + "data----" + pcm16 + "abc",
		"another WAV file":     closed + closed,
		"second data chunk":    riff(stereo + chunk("data", pcm16) + chunk("data", pcm16)),
	}
	bad = map[string]string{
		"not a WAV":       "RIFF\x00\x00\x00\x00AVI ",
		"before its data": riff(stereo),
		"no fmt chunk":    riff(chunk("data", pcm16)),
		"format 0x7":      riff(format(7, 1, 8, "") + chunk("data", pcm16)),
		"0 channels":      riff(format(tagPCM, 0, 16, "") + chunk("data", pcm16)),
		"3 more bytes":    good["16 bits"][:len(good["16 bits"])-3],
		"ds64":            riff(chunk("ds64", "short")),
	}
)

func TestGoodFiles(t *testing.T) {
	for _, piped := range []bool{false, true} {
		for name, file := range good {
			got, warnings := readAndListen(t, file, piped)
			if got.Want(t, name, 2, -1, 0.5, 0, -0.25); warnings != "" {
				t.Errorf("%s: %s", name, warnings)
			}
		}
		for phrase, file := range mended {
			got, warnings := readAndListen(t, file, piped)
			if got.Want(t, phrase, 2, -1, 0.5, 0, -0.25); !strings.Contains(warnings, phrase) {
				t.Errorf("the warning %q lacks %q", warnings, phrase)
			}
		}
		read(t, riff(format(tagPCM, 1, 16, "")+chunk("data", pcm16)), piped).Want(t, "mono", 1, -1, 0.5, 0, -0.25)
		read(t, riff(stereo+chunk("data", "")+chunk("LIST", "tail")), piped).Want(t, "empty", 2)
	}
}

func TestBadFiles(t *testing.T) {
	for phrase, file := range bad {
		read(t, file, false).WantError(t, phrase)
		read(t, file, true).WantError(t, phrase)
	}
}

// Samples past a stale size may be silent, or printable like a chunk's name, or very many.
func TestStaleSizeWhateverFollows(t *testing.T) {
	for _, more := range []string{"\x00\x00\x00\x00\x00\x00\x00\x00abcd", "LISTabcdefgh", strings.Repeat("\x01\x02", maxTail)} {
		for _, piped := range []bool{false, true} {
			if got := read(t, closed+more, piped); got.Err != nil || len(got.Values) != 4+len(more)/2 {
				t.Errorf("%.12q: %d values, %v", more, len(got.Values), got.Err)
			}
		}
	}
}

func TestSizesOfLongFiles(t *testing.T) {
	for file, size := range map[string]int64{closed: 1<<32 + 8, good["SatDump"]: sizeDashes + 3} {
		r := strings.NewReader(file)
		if s, err := Open(r, io.NewSectionReader(r, 0, int64(len(file)-len(pcm16))+size), t.Errorf); err != nil || s.Size != size {
			t.Errorf("size %d, %v; want %d", s.Size, err, size)
		}
	}
}

// FuzzWAV holds that a file which is accepted reads to its end, from a pipe too.
func FuzzWAV(f *testing.F) {
	for _, files := range []map[string]string{good, mended, bad} {
		for _, file := range files {
			f.Add(file)
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		if whole, piped := read(t, file, false), read(t, file, true); whole.Err == nil && (piped.Err != nil || len(piped.Values) != len(whole.Values)) {
			t.Errorf("from a file: %v\nfrom a pipe: %v", whole, piped)
		}
	})
}
