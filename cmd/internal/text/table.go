package text

import (
	"regexp"
	"slices"
	"strings"
)

// A table yields a record for each line.
type table struct {
	lines     *lineScanner
	first     line
	started   bool
	separator rune
	header    *header // nil if every column holds numbers
	width     int     // of the first row
	// wrapped is for a row that MATLAB printed in parts, one line under each "Columns" line.
	wrapped  bool
	partUsed bool
}

// newTable returns the table whose first row is l, or nil if l is not a row of numbers.
func newTable(lines *lineScanner, l line, h *header) *table {
	t := &table{lines: lines, first: l}
	if h != nil {
		for _, t.separator = range []rune{h.separator, separatorOf(l.text)} {
			fields := splitFields(l.text, t.separator)
			if h.opensData(fields) && (len(fields) > 1 || h.width == 1) && (h.named || t.separator == h.separator) {
				t.header, t.width = h, len(fields)
				return t
			}
		}
	}
	for _, t.separator = range []rune{separatorOf(l.text), blanks} {
		fields := splitFields(l.text, t.separator)
		if len(fields) > 0 && !slices.ContainsFunc(fields, func(f string) bool { return !isNumber(f) || f[len(f)-1] == ',' }) {
			t.width = len(fields)
			return t
		}
		if strings.ContainsAny(l.text, ",;") {
			break
		}
	}
	return nil
}

func (t *table) next() (record, error) {
	for {
		l := t.first
		if t.started {
			var err error
			if l, err = t.lines.next(); err != nil {
				return record{}, err
			}
		}
		t.started = true
		switch {
		case t.wrapped && columnsLine.MatchString(l.text):
			t.partUsed = false
		case strings.Trim(l.text, ",;\t \"") == "":
		case t.wrapped && t.partUsed:
			return record{}, lineErrorf(l.number, "a matrix printed in parts cannot be read; save it with writematrix")
		default:
			t.partUsed = true
			return t.record(l)
		}
	}
}

// splitDecimal matches a number such as -0,25 where commas also separate the columns.
var splitDecimal = regexp.MustCompile(`(^|,)-0,\d\d+(,|$)`)

func (t *table) record(l line) (record, error) {
	rec := record{line: l.number, fields: splitFields(l.text, t.separator), open: l.cut || t.wrapped}
	if t.separator == ',' && strings.Contains(l.text, "-0,") && splitDecimal.MatchString(l.text) {
		return rec, lineErrorf(l.number, "%.40q may have decimal commas; use decimal points, or semicolons between columns", l.text)
	}
	if t.separator == blanks && t.width == 1 && t.header == nil && len(rec.fields) == 1 && strings.Contains(l.text, ",") && l.text[0] != '"' {
		return rec, lineErrorf(l.number, "%.40q is two columns or has a decimal comma, but line %d has one plain number", l.text, t.first.number)
	}
	h := t.header
	if h == nil || h.width == 1 && len(rec.fields) > 1 {
		return rec, nil
	}
	if len(rec.fields) > h.width {
		return rec, lineErrorf(l.number, "%d columns, but the header names %d", len(rec.fields), h.width)
	}
	all := append(rec.fields, make([]string, h.width-len(rec.fields))...)
	rec.fields, rec.columns = pick(all, h.values), h.values
	rec.labels = pick(all, h.labels)
	return rec, nil
}

func pick(fields []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = fields[column]
	}
	return picked
}
