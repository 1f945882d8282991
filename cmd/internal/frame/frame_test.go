package frame

import (
	"slices"
	"strings"
	"testing"
)

// draw shows each position as "-" before the frames, "." for payload, or the pilot's number.
func draw(t *testing.T, l *Layout, n int64) string {
	t.Helper()
	var picture []byte
	for position := range n {
		run := l.At(position)
		picture = append(picture, map[Kind]byte{Lead: '-', Payload: '.', Pilot: '0' + byte(run.First)}[run.Kind])
		if next := l.At(position + 1); run.Len < 1 || run.Len > 1 && (next.Kind != run.Kind || next.Len != run.Len-1) {
			t.Errorf("at %d, %+v is followed by %+v", position, run, next)
		}
	}
	return string(picture)
}

func TestLayouts(t *testing.T) {
	mapped, err := Mapped(2, 8, []int64{1, 2, 5, 7})
	if err != nil {
		t.Fatal(err)
	}
	for want, l := range map[string]*Layout{
		"012..012..01":        Opening(0, 5, 3),
		"-010101":             Opening(1, 2, 2),
		"---01.......":        Opening(3, Endless, 2),
		"--.01..2.3.01..2.3.": mapped,
	} {
		if got := draw(t, l, int64(len(want))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if !mapped.InFirstFrame(9) || mapped.InFirstFrame(10) {
		t.Error("the first frame does not end at 10")
	}
}

func TestMaps(t *testing.T) {
	if got, err := ParseMap("0-2, 7,10-25/5"); err != nil || !slices.Equal(got, []int64{0, 1, 2, 7, 10, 15, 20, 25}) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, phrase := range map[string]string{
		"1,,2": "is not POSITION", "5-3": "no positions", "1-9/0": "no positions", "0-99999999999": "the limit",
		"3,3": "must rise", "0,100": "outside a frame of 100",
	} {
		positions, err := ParseMap(text)
		if err == nil {
			_, err = Mapped(0, 100, positions)
		}
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", text, err, phrase)
		}
	}
}
