package text

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A role is what a column's name says it holds.
type role int

const (
	unknown role = iota
	inPhase
	quadrature
	coordinate // of a longer vector: x1, q2, z
	symbol
	label // an index, a time, bits
	angle
)

var (
	unitSuffix = regexp.MustCompile(`\s*[(\[].*[)\]]$`)
	roleNames  = []struct {
		role  role
		names *regexp.Regexp
	}{
		{inPhase, regexp.MustCompile(`^(rx|tx)?(i|re|real|inphase)(part|value|component)?$`)},
		{quadrature, regexp.MustCompile(`^(rx|tx)?(q|im|imag|imaginary|quad|quadrature)(part|value|component)?$`)},
		{coordinate, regexp.MustCompile(`^([xyz]|([iqxyc]|re|im|real|imag|dim)\d+)$`)},
		{symbol, regexp.MustCompile(`^(tx|sent|(tx|sent)?(sym|symbol|pilot)s?(index|idx|id|no|number)?)$`)},
		{label, regexp.MustCompile(`^(unnamed0|[nkt]|no|nr|num|number|id|idx|index|row|time|timestamp|sample(index|no|number)|label|name|bits?|b(it)?\d+|bitpattern|binary|gr[ae]y(code)?|code)$`)},
		{angle, regexp.MustCompile(`^(angle|phase|arg|theta|phi)(deg|degrees|rad|radians)?$`)},
	}
	notInName = regexp.MustCompile(`[^\pL\d]`)
)

func roleOf(name string) role {
	name = strings.ToLower(name)
	if bare := unitSuffix.ReplaceAllString(name, ""); bare != "" {
		name = bare
	}
	if name == "" || name == "#" {
		return label
	}
	name = notInName.ReplaceAllString(name, "")
	for _, r := range roleNames {
		if r.names.MatchString(name) {
			return r.role
		}
	}
	return unknown
}

// A header says which columns hold the numbers.
type header struct {
	separator  rune
	width      int
	values     []int // in the order they are wanted
	labels     []int
	named      bool // each of the values has a name that says what it is
	hasI, hasQ bool
	polar      bool
}

var errPolar = errors.New("the columns are polar; give the points as I and Q")

// parseHeader returns the header that a line is, or nil if it names no known column.
func parseHeader(s string, want Content) *header {
	separator := separatorOf(s)
	if s != "" && s[0] == '\t' {
		separator = '\t' // an unnamed first column
	}
	names := splitFields(s, separator)
	if len(names) > maxColumns || slices.ContainsFunc(names, isNumber) && !isPandasHeader(names) {
		return nil
	}
	columns := map[role][]int{}
	for i, name := range names {
		r := roleOf(name)
		columns[r] = append(columns[r], i)
	}
	if len(columns[unknown]) == len(names) || len(columns[unknown]) > 0 && separator == blanks { // such as a title
		return nil
	}
	h := &header{separator: separator, width: len(names), polar: len(columns[angle]) > 0, named: true}
	h.labels = slices.Concat(columns[symbol], columns[label])
	h.hasI, h.hasQ = len(columns[inPhase]) > 0, len(columns[quadrature]) > 0
	switch {
	case want == Symbols && len(columns[symbol]) == 1:
		h.values, h.labels, h.polar = columns[symbol], nil, false
	case len(columns[inPhase]) == 1 && len(columns[quadrature]) == 1 && len(columns[coordinate]) == 0:
		h.values, h.polar = []int{columns[inPhase][0], columns[quadrature][0]}, false
	case len(h.labels) == len(names):
		return nil
	default:
		h.values = slices.Concat(columns[inPhase], columns[quadrature], columns[coordinate], columns[unknown])
		slices.Sort(h.values)
		h.named = len(columns[unknown]) == 0 && len(columns[inPhase]) == len(columns[quadrature])
		if len(h.values) == 2 && strings.EqualFold(names[h.values[0]]+names[h.values[1]], "yx") {
			slices.Reverse(h.values)
		}
	}
	return h
}

// isPandasHeader recognises ",0,1": an unnamed index, then columns named by their numbers.
func isPandasHeader(names []string) bool {
	for i, name := range names[1:] {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return names[0] == ""
}

// opensData reports whether fields are a row of the table under h, rather than its units or prose.
func (h *header) opensData(fields []string) bool {
	return len(fields) <= h.width && (h.named || len(fields) == h.width) &&
		slices.ContainsFunc(h.values, func(i int) bool { return i < len(fields) && isNumber(fields[i]) })
}
