// Package progress shows how far a long run has come, on one line of a terminal.
package progress

import (
	"fmt"
	"io"
	"time"
)

const (
	// interval is the time between redraws, and before the first: a short run shows nothing.
	interval  = 300 * time.Millisecond
	clearLine = "\r\x1b[K"
)

// A Line is a progress line. A nil *Line shows nothing.
type Line struct {
	terminal      io.Writer
	total         int64
	now           func() time.Time
	started, last time.Time
	shown         bool
}

// New returns a line for a run of total symbols, or of an unknown number if total is negative.
func New(terminal io.Writer, total int64) *Line {
	start := time.Now()
	return &Line{terminal: terminal, total: total, now: time.Now, started: start, last: start}
}

// Update redraws the line, if that is due, for done symbols.
func (l *Line) Update(done int64) {
	if l == nil || l.now().Sub(l.last) < interval {
		return
	}
	l.last, l.shown = l.now(), true
	const million = 1e6
	text := fmt.Sprintf("%d symbols, %.3g million a second", done, float64(done)/million/l.last.Sub(l.started).Seconds())
	if l.total > 0 {
		text = fmt.Sprintf("%3.0f%%  %s", 100*float64(done)/float64(l.total), text)
	}
	_, _ = io.WriteString(l.terminal, clearLine+text) // a run does not fail for want of its progress line
}

// Clear removes the line, for a message or for good.
func (l *Line) Clear() {
	if l != nil && l.shown {
		l.shown = false
		_, _ = io.WriteString(l.terminal, clearLine)
	}
}
