package bins

import (
	"slices"
	"strings"
	"testing"
)

func TestListsAsPeopleTypeThem(t *testing.T) {
	want := []int{-3, -2, -1, 1, 2, 7}
	for _, list := range []string{
		"-3:-1,1:2,7", " -3 : -1 , 1 : 2, 7 ", "−3:−1,+1:+2,7", "–3:–1,\u00a01:2,7", "[-3:-1 1:2 7]", "[ -3, -2, -1, 1, 2, 7 ]", "-3:-1\r\n1:2\r\n7\r\n",
	} {
		if got, err := Parse(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", list, got, err)
		}
	}
	if got := Format(want); got != "-3:-1,1:2,7" {
		t.Errorf("the list is written as %q", got)
	}
	if got, err := Parse("1:32768"); len(got) != 32768 {
		t.Errorf("the most carriers: %v", err)
	}
}

func TestBadListsNameTheCause(t *testing.T) {
	for list, phrase := range map[string]string{
		"": "in quotes", "=": "in quotes", "-26:-1,": "in quotes", "-26:": "in quotes", "[-26:-1": "in quotes",
		"1-26": "FIRST:LAST", "1 - 26": "FIRST:LAST", "1:2:9": "FIRST:LAST", "1,,2": "FIRST:LAST", "1.5": "FIRST:LAST",
		"-1:-26": "as in -26:-1", "0:32768": "the limit", "-999999999:999999999": "the limit",
	} {
		if _, err := Parse(list); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q: got %v, want %q", list, err, phrase)
		}
	}
}
