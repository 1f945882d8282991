// Package streamtest helps to test the readers of binary formats.
package streamtest

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// maxSize bounds what is read, since a sparse archive can be far larger than its file.
const maxSize = 16 << 20

// Pack returns numbers and slices of them as little-endian bytes.
func Pack(values ...any) string {
	var b bytes.Buffer
	for _, v := range values {
		if err := binary.Write(&b, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
	return b.String()
}

// A Result is what a reader made of a file.
type Result struct {
	Values []float64
	Width  int
	Err    error
}

// Read reads a stream that was opened with the error err, and fails the test
// if the stream breaks the promises of its fields.
func Read(tb testing.TB, s scalar.Stream, err error) Result {
	tb.Helper()
	if err != nil {
		return Result{Err: err}
	}
	if s.Width < 1 || s.Type.Size < 1 || s.Type.Size > 8 || s.Size < scalar.Unknown {
		tb.Fatalf("impossible stream %+v", s)
	}
	data, err := io.ReadAll(io.LimitReader(s, maxSize))
	if err == nil && s.Size != scalar.Unknown && int64(len(data)) != min(s.Size, maxSize) {
		tb.Fatalf("read %d bytes of a stream of %d", len(data), s.Size)
	}
	values := make([]float64, len(data)/s.Type.Size)
	scalar.Decode(values, data, s.Type)
	return Result{values, s.Width, err}
}

// Want checks a result's width and values.
func (r Result) Want(tb testing.TB, name string, width int, values ...float64) {
	tb.Helper()
	if r.Err != nil || r.Width != width || !slices.Equal(r.Values, values) {
		tb.Errorf("%s: got %.60v of width %d, %v; want %.60v of width %d", name, r.Values, r.Width, r.Err, values, width)
	}
}

// WantError checks that a result is an error with this phrase.
func (r Result) WantError(tb testing.TB, phrase string) {
	tb.Helper()
	if r.Err == nil || !strings.Contains(r.Err.Error(), phrase) {
		tb.Errorf("got the error %v, want one with %q", r.Err, phrase)
	}
}
