package text

import (
	"encoding/csv"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// blanks as a separator stands for any run of spaces and tabs.
const blanks = ' '

// separatorOf returns what separates the fields of a line.
func separatorOf(s string) rune {
	bare := s
	if strings.Contains(s, `"`) {
		bare = quoted.ReplaceAllString(s, "0")
	}
	bare = strings.TrimRight(bare, " \t")
	inner := strings.TrimRight(bare, ";")
	switch {
	case strings.Contains(inner, ";"):
		return ';'
	case strings.Contains(inner, "\t") && !strings.Contains(inner, ",\t"):
		if strings.Contains(inner, "\t\t") || inner[0] == '\t' { // tabs that only align
			return blanks
		}
		return '\t'
	case strings.Contains(inner, ",") && !spacedDecimalCommas.MatchString(inner):
		return ','
	case inner != bare && !strings.Contains(inner, " "):
		return ';'
	}
	return blanks
}

var (
	quoted              = regexp.MustCompile(`"[^"]*"`)
	spacedDecimalCommas = regexp.MustCompile(`^[-+]?\d+(,\d+)?([eE][-+]?\d+)?( +[-+]?\d+(,\d+)?([eE][-+]?\d+)?)+$`)
	// wrapped matches one number as Python prints it: (1-1j), np.float64(0.5).
	wrapped = regexp.MustCompile(`(?:np|numpy)\.[a-z]+\d+\(([^(),]*)\)|\(([^(),]*[\d.f][ij]) *\)`)
)

func unwrap(s string) string {
	if !strings.Contains(s, "(") {
		return s
	}
	return wrapped.ReplaceAllString(s, "$1$2")
}

// splitFields returns a line's fields, without the empty ones at its end.
func splitFields(s string, separator rune) []string {
	s = unwrap(s)
	if separator != ';' {
		s = strings.TrimRight(s, "; \t") // as a row of a MATLAB matrix ends
	}
	var fields []string
	switch {
	case strings.Contains(s, `"`):
		r := csv.NewReader(strings.NewReader(s))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, true, separator != '\t'
		fields, _ = r.Read() // lazy quotes leave nothing to fail on one line
	case separator == blanks:
		return splitWords(s)
	default:
		fields = strings.Split(s, string(separator))
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// splitWords splits at blanks, except those inside a complex number: MATLAB
// prints "1 - 1i", and NumPy pads to "1.  -1.j".
func splitWords(s string) []string {
	words := strings.Fields(s)
	fields := words[:0]
	for i := 0; i < len(words); i++ {
		word, last := words[i], len(fields)-1
		afterReal := last >= 0 && !isImaginary(fields[last])
		switch {
		case afterReal && (word == "+" || word == "-") && i+1 < len(words) && isImaginary(words[i+1]):
			i++
			fields[last] += word + words[i]
		case afterReal && strings.HasSuffix(word, "j") && (word[0] == '+' || word[0] == '-') && isReal(word[:len(word)-1]):
			fields[last] += word
		default:
			fields = append(fields, word)
		}
	}
	return fields
}

func isImaginary(s string) bool { return s != "" && strings.ContainsAny(s[len(s)-1:], "ijIJ") }

func isReal(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

// A number is the value of one field.
type number struct {
	value     complex128
	isComplex bool
	mark      byte // the decimal mark that it was written with, or 0
}

var spacedSign = regexp.MustCompile(` *([-+]) *`)

// parseNumber reads a real or complex number, with a decimal point or comma.
func parseNumber(s string) (n number, ok bool) {
	if i := strings.IndexAny(s, ".,"); i >= 0 {
		if n.mark = s[i]; n.mark == ',' {
			if strings.Contains(s, ".") {
				return n, false
			}
			s = strings.ReplaceAll(s, ",", ".")
		}
	}
	if strings.ContainsAny(s, "_xX(") { // Go's own spellings
		return n, false
	}
	if x, err := strconv.ParseFloat(s, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		n.value = complex(x, 0)
		return n, true
	}
	if len(s) < 2 || !isImaginary(s) {
		return n, false
	}
	s = strings.TrimSuffix(s[:len(s)-1], "*")
	if strings.Contains(s, " ") {
		s = spacedSign.ReplaceAllString(s, "$1")
	}
	if strings.HasSuffix(s, "+") || strings.HasSuffix(s, "-") {
		s += "1"
	}
	z, err := strconv.ParseComplex(s+"i", 128)
	n.value, n.isComplex = z, true
	return n, err == nil
}

func isNumber(s string) bool {
	_, ok := parseNumber(s)
	return ok
}
