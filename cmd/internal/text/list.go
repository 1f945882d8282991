package text

import (
	"errors"
	"io"
	"regexp"
	"strings"
)

// wrapLength is the shortest line that NumPy, whose lines hold 75 characters, would have broken.
const wrapLength = 60

var (
	// listPrefix matches what source code and consoles put before the first bracket.
	listPrefix = regexp.MustCompile(`^([\w .\[\]]*= *)?((np\.|numpy\.)?array\()?`)
	listStart  = regexp.MustCompile(`^[\[{(][\[{(\s]*($|[-+]?\.?\d)`)
	dtype      = regexp.MustCompile(`dtype *= *[\w.'"]+`)
)

func opensList(s string) bool {
	return listStart.MatchString(unwrap(s[len(listPrefix.FindString(s)):]))
}

// A list yields the rows of a bracketed literal, as Python, NumPy, C and MATLAB
// write them. A row ends at a closing bracket or a semicolon.
type list struct {
	lines  *lineScanner
	line   line
	rest   string // of the line
	depth  int
	inCall bool // "array(" is open
	fields []string
}

func newList(lines *lineScanner, first line) *list {
	prefix := listPrefix.FindString(first.text)
	first.text = first.text[len(prefix):]
	l := &list{lines: lines, inCall: strings.HasSuffix(prefix, "(")}
	l.load(first)
	return l
}

func (l *list) load(next line) {
	l.line, l.rest = next, strings.TrimSuffix(unwrap(next.text), "...") // MATLAB's continuation mark
	if l.inCall {
		l.rest = dtype.ReplaceAllString(l.rest, "")
	}
	l.rest += "\n"
}

func (l *list) next() (record, error) {
	for {
		if l.rest == "" {
			next, err := l.lines.next()
			if errors.Is(err, io.EOF) && l.depth > 0 {
				err = lineErrorf(l.line.number, "the list is cut short: a bracket is never closed")
			}
			if err != nil {
				return record{}, err
			}
			l.load(next)
		}
		end := strings.IndexAny(l.rest, "[]{}();\n")
		mark := l.rest[end]
		if err := l.gather(l.rest[:end]); err != nil {
			return record{}, err
		}
		l.rest = l.rest[end+1:]
		ends, err := l.pass(mark)
		if err != nil {
			return record{}, err
		}
		if len(l.fields) > maxColumns || ends && len(l.fields) > 0 {
			rec := record{line: l.line.number, fields: l.fields, open: !ends}
			l.fields = nil
			return rec, nil
		}
	}
}

// gather adds the numbers between two marks to the row.
func (l *list) gather(s string) error {
	parts := strings.Split(s, ",")
	for i, part := range parts {
		words := splitWords(part)
		if len(words) == 0 && i > 0 && i < len(parts)-1 {
			return lineErrorf(l.line.number, "a number is missing between two commas")
		}
		if len(words) > 0 && l.depth == 0 {
			return lineErrorf(l.line.number, "%.40q stands outside the brackets", words[0])
		}
		l.fields = append(l.fields, words...)
	}
	return nil
}

// pass takes account of a mark, and reports whether it ends a row.
func (l *list) pass(mark byte) (ends bool, err error) {
	switch mark {
	case ';':
		return true, nil
	case '\n':
		return l.depth == 1 && l.isMatrixRow(), nil
	case '[', '{', '(':
		if l.depth++; l.depth > 2 || len(l.fields) > 0 {
			return false, lineErrorf(l.line.number, "the brackets nest too deeply for a list of rows")
		}
		return false, nil
	}
	switch {
	case mark == ')' && l.depth == 0 && l.inCall:
		l.inCall = false
	case l.depth == 0:
		return false, lineErrorf(l.line.number, "%q closes no bracket", mark)
	case mark == ')' && len(l.fields) == 1:
		return false, lineErrorf(l.line.number, "(%.40s) is ambiguous; write a negative number with a minus sign", l.fields[0])
	default:
		l.depth--
	}
	return true, nil
}

// isMatrixRow tells a line of a MATLAB matrix from a line of a wrapped list.
func (l *list) isMatrixRow() bool {
	s := strings.TrimSpace(l.line.text)
	return !l.line.cut && len(s) < wrapLength && !strings.Contains(s, "j") &&
		!strings.HasSuffix(s, ",") && !strings.HasSuffix(s, "...")
}
