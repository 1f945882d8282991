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
		case l.text == emptyCell:
			return record{}, notNumber(l.number, 0, "")
		case strings.Trim(l.text, ",;\t \"") == "":
		case t.wrapped && t.partUsed:
			return record{}, lineErrorf(l.number, "a matrix printed in parts cannot be read; save it with writematrix")
		default:
			t.partUsed = true
			return t.record(l)
		}
	}
}

// emptyCell is how a spreadsheet saves a row whose only number is missing.
const emptyCell = `""`

var (
	// splitDecimal matches a number such as -0,25 where commas also separate the columns.
	splitDecimal = regexp.MustCompile(`(^|,)-0,\d\d+(,|$)`)
	thousands    = regexp.MustCompile(`"[-+]?[1-9]\d{0,2},\d{3}"`)
	summaryLabel = regexp.MustCompile(`(?i)^(totals?|sum|mean|average)\b`)
)

// checkCommas refuses a line whose commas can be read in two ways.
func (t *table) checkCommas(l line) error {
	switch quoted := strings.Contains(l.text, `"`); {
	case !strings.Contains(l.text, ",") || t.separator == ';' || t.separator == '\t':
	case quoted && thousands.MatchString(l.text):
		return lineErrorf(l.number, "%s may have a thousands comma or a decimal one; use decimal points and no thousands marks", thousands.FindString(l.text))
	case quoted:
	case t.separator == ',' && strings.Contains(l.text, "-0,") && splitDecimal.MatchString(l.text):
		return lineErrorf(l.number, "%.40q may have decimal commas; use decimal points, or semicolons between columns", l.text)
	case t.separator == blanks && t.width == 1 && isNumber(l.text):
		return lineErrorf(l.number, "%.40q is two columns or has a decimal comma, but line %d has one plain number", l.text, t.first.number)
	}
	return nil
}

func (t *table) record(l line) (record, error) {
	rec := record{line: l.number, fields: splitFields(l.text, t.separator), empty: emptyEnds(l), open: l.cut || t.wrapped}
	if err := t.checkCommas(l); err != nil {
		return rec, err
	}
	h := t.header
	if h == nil || h.width == 1 && len(rec.fields) > 1 {
		return rec, nil
	}
	if len(rec.fields) > h.width {
		return rec, lineErrorf(l.number, "%d columns, but the header names %d", len(rec.fields), h.width)
	}
	all := make([]string, h.width)
	copy(all, rec.fields)
	rec.fields, rec.columns = pick(all, h.values), h.values
	rec.labels = pick(all, h.labels)
	if summaryLabel.MatchString(all[0]) {
		return rec, lineErrorf(l.number, "%.40q looks like a summary of the other rows; remove it", all[0])
	}
	return rec, nil
}

// emptyEnds counts the separators before a line's first number and after its last.
func emptyEnds(l line) (n int) {
	const filler = ",;\t \""
	ends := l.text[:len(l.text)-len(strings.TrimLeft(l.text, filler))]
	if l.comment == "" {
		ends += l.text[len(strings.TrimRight(l.text, filler)):]
	}
	return strings.Count(ends, ",") + strings.Count(ends, ";") + strings.Count(ends, "\t")
}

func pick(fields []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = fields[column]
	}
	return picked
}
