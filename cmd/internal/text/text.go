// Package text reads rows of numbers as people save and type them, in constant
// memory. Whatever it cannot read with certainty is an error that gives the line.
//
// A file is a table, with an optional title and header, or a bracketed list. If it
// has a single row, each number of that row counts as a row.
package text

import (
	"errors"
	"fmt"
	"io"
)

// maxColumns is the most fields of a row that is not the only one. It is above
// anything that a receiver accepts.
const maxColumns = 256

// Content says what is wanted from a table whose header offers a choice.
type Content int

const (
	// Points are coordinates. A column of symbols beside them is a label.
	Points Content = iota
	// Symbols are the column of that name if there is one, and otherwise points.
	Symbols
)

// A Row is one vector. It is valid until the next is read.
type Row struct {
	Line int
	// Values has a real for each column, or two if any of the row's numbers is Complex.
	Values  []float64
	Complex bool
	Labels  []string // the columns that the header names as an index, a symbol or bits
	Empty   int      // cells without a number at the ends of a table's row
}

// A record is the text of a row, or of part of one.
type record struct {
	line    int
	fields  []string
	columns []int // where the fields stood, if some were left out
	labels  []string
	empty   int
	open    bool // the row goes on in the next record
}

type recordSource interface {
	next() (record, error)
}

// A Reader reads the rows of one file. They all have the same number of columns.
type Reader struct {
	// Named reports, after the first row, that a header says what each column is.
	Named bool
	// HasI and HasQ report, likewise, that a header names a column as that part of a complex number.
	HasI, HasQ bool

	lines   *lineScanner
	want    Content
	source  recordSource
	current record
	ahead   *record
	flat    bool // the file is one row
	width   int
	first   int  // line of the first row
	mark    byte // the decimal mark, once one is seen
	numbers []number
	values  []float64
}

// NewReader returns a Reader of UTF-8 text, or of UTF-16 with a byte-order mark.
func NewReader(r io.Reader, want Content) *Reader {
	return &Reader{lines: newLineScanner(r), want: want}
}

// Next returns the next row, or io.EOF.
func (r *Reader) Next() (Row, error) {
	if r.source == nil {
		if err := r.begin(); err != nil {
			return Row{}, err
		}
	}
	for len(r.current.fields) == 0 {
		if err := r.advance(); err != nil {
			return Row{}, err
		}
	}
	rec := r.current
	if r.flat {
		rec.fields, rec.empty = rec.fields[:1], 0
	} else if len(rec.fields) != r.width {
		return Row{}, lineErrorf(rec.line, "%d numbers, but line %d has %d", len(rec.fields), r.first, r.width)
	}
	r.current.fields = r.current.fields[len(rec.fields):]
	return r.parse(rec)
}

// Ready reports whether the next row seems to have arrived, so that Next would not wait for it.
func (r *Reader) Ready() bool {
	return len(r.current.fields) > 0 || r.ahead != nil || r.lines.ready()
}

// begin reads the first two records, which tell a table from a single row.
func (r *Reader) begin() error {
	source, err := r.start()
	if err != nil {
		return err
	}
	if r.current, err = source.next(); err != nil {
		return err
	}
	r.source, r.first, r.width = source, r.current.line, len(r.current.fields)
	if r.flat = r.current.open || r.width > maxColumns; r.flat {
		return nil
	}
	second, err := source.next()
	if errors.Is(err, io.EOF) {
		r.flat = r.current.columns == nil
		return nil
	}
	r.ahead = &second
	return err
}

func (r *Reader) advance() error {
	if r.ahead != nil {
		r.current, r.ahead = *r.ahead, nil
		return nil
	}
	next, err := r.source.next()
	if err != nil {
		return err
	}
	if r.flat && !r.current.open {
		return lineErrorf(r.first, "a row has over %d numbers; put one vector on each line", maxColumns)
	}
	r.current = next
	return nil
}

func (r *Reader) parse(rec record) (Row, error) {
	row := Row{Line: rec.line, Labels: rec.labels, Empty: rec.empty}
	r.numbers = r.numbers[:0]
	for column, field := range rec.fields {
		n, ok := parseNumber(field)
		if !ok {
			if rec.columns != nil {
				column = rec.columns[column]
			}
			return row, notNumber(rec.line, column, field)
		}
		if r.mark == 0 {
			r.mark = n.mark
		}
		if n.mark != 0 && n.mark != r.mark {
			return row, lineErrorf(rec.line, "%.40q has a %q where earlier numbers have a decimal %q; use one decimal mark and no thousands marks", field, n.mark, r.mark)
		}
		r.numbers = append(r.numbers, n)
		row.Complex = row.Complex || n.isComplex
	}
	r.values = r.values[:0]
	for _, n := range r.numbers {
		if r.values = append(r.values, real(n.value)); row.Complex {
			r.values = append(r.values, imag(n.value))
		}
	}
	row.Values = r.values
	return row, nil
}

// AppendComplex appends the row as I,Q pairs. Among complex numbers, people write 1 for 1+0i.
func (r Row) AppendComplex(dst []float64) []float64 {
	if r.Complex {
		return append(dst, r.Values...)
	}
	for _, x := range r.Values {
		dst = append(dst, x, 0)
	}
	return dst
}

// A LineError is a fault at one line of a file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

func lineErrorf(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}
