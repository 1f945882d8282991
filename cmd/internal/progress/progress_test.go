package progress

import (
	"strings"
	"testing"
	"time"
)

func TestLineIsDrawnWhenDueAndThenRemoved(t *testing.T) {
	var terminal strings.Builder
	line := New(&terminal, 8_000_000)
	now := line.started
	line.now = func() time.Time { return now }
	line.Update(1)
	line.Clear()
	now = now.Add(time.Second)
	line.Update(2_000_000)
	line.Update(2_000_001)
	line.Clear()
	if got, want := terminal.String(), clearLine+" 25%  2000000 symbols, 2 million a second"+clearLine; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
