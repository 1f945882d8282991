package live

import (
	"slices"
	"strings"
	"testing"
)

func TestALoopThatDoesNotDecodeIsNotTimed(t *testing.T) {
	l, err := packets()
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(l.payload)
	if _, err := l.time(); err == nil || !strings.Contains(err.Error(), "bits are wrong") {
		t.Errorf("another payload: %v", err)
	}
	l.payload = l.payload[1:]
	if _, err := l.time(); err == nil || !strings.Contains(err.Error(), "soft bits for") {
		t.Errorf("a shorter payload: %v", err)
	}
}
