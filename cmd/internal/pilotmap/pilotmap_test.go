package pilotmap

import (
	"slices"
	"strings"
	"testing"
)

func TestMaps(t *testing.T) {
	if got, err := Parse("0-2, 7,10-25/5", 8); err != nil || !slices.Equal(got, []int64{0, 1, 2, 7, 10, 15, 20, 25}) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, phrase := range map[string]string{
		"1,,2": "is not POSITION", "5-3": "no positions", "1-9/0": "no positions", "0-99999999999": "the limit", "0-8": "over 8 pilots",
	} {
		if _, err := Parse(text, 8); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", text, err, phrase)
		}
	}
}
