package text

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxPreamble is the most lines of title and header above the numbers, comments aside.
const maxPreamble = 100

var (
	// columnsLine is how MATLAB and Octave introduce each part of a wrapped row.
	columnsLine = regexp.MustCompile(`^Columns? \d+( (through|and) \d+)?:?$`)
	scaleLine   = regexp.MustCompile(`^[-+.\de]+ +\*$`)
	// lostNumber matches a field that stands for a number without being one.
	lostNumber = regexp.MustCompile(`(?i)^(n/?a|null|none|#.*|\?+|[^\pL]*\d([^\pL]|[eij])*|\S+ +[-+]?[\d.]+([-+][\d.]+[ij])?)$`)
)

// start reads past titles and headers, and returns the source of the rows below them.
func (r *Reader) start() (recordSource, error) {
	var above []line
	var h *header
	wrapped := false
	for len(above) < maxPreamble {
		l, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		switch s := strings.Trim(l.text, ",;\t "); {
		case s == "":
			if l.comment != "" && len(above) == 0 && l.number <= maxPreamble {
				h = cmp.Or(headerInComment(l.comment, r.want), h)
			}
			continue
		case l.text == emptyCell:
			return nil, notNumber(l.number, 0, "")
		case columnsLine.MatchString(s):
			wrapped = true
			continue
		case scaleLine.MatchString(s):
			return nil, lineErrorf(l.number, "the numbers are printed with a common factor; save them in full")
		case opensList(l.text):
			return newList(r.lines, l), nil
		}
		if t := newTable(r.lines, l, h); t != nil {
			t.wrapped, r.Named = wrapped, t.header != nil && t.header.named
			if t.header != nil {
				r.HasI, r.HasQ = t.header.hasI, t.header.hasQ
			}
			return t, t.checkAbove(above, h)
		}
		if next := parseHeader(l.text, r.want); next != nil && (h == nil || next.named || !h.named || len(above) == 0) {
			h = next
		}
		above = append(above, l)
	}
	return nil, noRows(above)
}

// headerInComment returns the header in a comment, where numpy.savetxt puts it, or nil.
func headerInComment(comment string, want Content) *header {
	if h := parseHeader(strings.TrimLeft(comment, "#%/ "), want); h != nil && h.named {
		return h
	}
	return nil
}

// checkAbove makes sure that no row of numbers was passed over as a title, and
// that no header which matters is ignored.
func (t *table) checkAbove(above []line, h *header) error {
	first := t.first.number
	switch {
	case t.header != nil && t.header.polar:
		return lineErrorf(first, "%w", errPolar)
	case len(above) == 0:
		return nil
	case t.header == nil && h != nil && h.named && h.width > 1:
		if t.width < h.width && strings.HasSuffix(t.first.text, string(h.separator)) {
			return notNumber(first, t.width, "")
		}
		return lineErrorf(first, "the header names %d columns, but this row has %d", h.width, t.width)
	}
	last := above[len(above)-1]
	fields := splitFields(last.text, t.separator)
	if t.width == 1 && t.separator == blanks && len(fields) > 1 {
		fields = []string{last.text}
	}
	if len(fields) == 0 || isPandasHeader(fields) || len(fields) != t.width && !allNumeric(fields) {
		return nil
	}
	if slices.ContainsFunc(fields, isNumber) || allNumeric(fields) {
		return fmt.Errorf("%w (if the line is a title, start it with #)", firstFault(last, fields))
	}
	return nil
}

// allNumeric reports whether each field is a number or what is left of one.
func allNumeric(fields []string) bool {
	return !slices.ContainsFunc(fields, func(f string) bool { return !isNumber(f) && !lostNumber.MatchString(f) })
}

// noRows explains why none of these lines opens a table.
func noRows(lines []line) error {
	for _, l := range slices.Backward(lines) {
		fields := splitFields(l.text, separatorOf(l.text))
		if slices.ContainsFunc(fields, isNumber) {
			return fmt.Errorf("%w; remove any column of labels, or add a header that names the others I and Q", firstFault(l, fields))
		}
		if len(fields) > 0 && allNumeric(fields) {
			return firstFault(l, fields)
		}
	}
	if len(lines) > 0 {
		last := lines[len(lines)-1]
		return lineErrorf(last.number, "no numbers in or above %.40q", last.text)
	}
	return io.EOF
}

func firstFault(l line, fields []string) error {
	column := max(0, slices.IndexFunc(fields, func(f string) bool { return !isNumber(f) }))
	return notNumber(l.number, column, fields[column])
}

func notNumber(line, column int, field string) error {
	switch field {
	case "":
		return lineErrorf(line, "column %d is empty", column+1)
	case "...":
		return lineErrorf(line, "the list is abbreviated with \"...\"; save all of it")
	}
	return lineErrorf(line, "%.40q is not a number", field)
}
