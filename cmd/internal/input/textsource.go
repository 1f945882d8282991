package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/text"
)

const (
	// lookahead is the rows from which a stream's kind is judged. A slow pipe waits for them.
	lookahead = 64
	// fewestSteps is how many even steps it takes to call a column an index.
	fewestSteps = 3
)

type textSource struct {
	rows    *text.Reader
	ahead   []text.Row
	complex bool
	width   int
	lines   []int // of the vectors last read
	values  []float64
	err     error
}

func textFile(in *files.Input, f format, r io.Reader, want text.Content) (*file, error) {
	t := &textSource{rows: text.NewReader(r, want), width: 1}
	var err error
	if t.ahead, err = readRows(t.rows, lookahead); err != nil {
		return nil, err
	}
	t.complex = anyComplex(t.ahead)
	if len(t.ahead) > 0 {
		t.width = len(t.reals(t.ahead[0]))
	}
	if column := evenColumn(t.ahead); column >= 0 && !t.rows.Named {
		return nil, indexError(t.ahead[0].Line, column)
	}
	return &file{source: t, name: in.Name, format: f, width: t.width, complex: t.complex, regular: in.File != nil}, nil
}

// readRows returns copies of the next rows, as many as there are up to limit.
func readRows(r *text.Reader, limit int) ([]text.Row, error) {
	var rows []text.Row
	for len(rows) < limit {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		row.Values = slices.Clone(row.Values)
		rows = append(rows, row)
	}
	return rows, nil
}

func anyComplex(rows []text.Row) bool {
	return slices.ContainsFunc(rows, func(r text.Row) bool { return r.Complex })
}

// evenColumn returns a column, among several, that rises by even steps as an index or a time does, or −1.
func evenColumn(rows []text.Row) int {
	const rounding = 0.01 // of a step, for times printed with few digits
	if len(rows) <= fewestSteps {
		return -1
	}
	cells := make([][]float64, len(rows))
	for i, row := range rows {
		cells[i] = row.AppendComplex(nil)
	}
	for c := 0; c < len(cells[0]) && len(cells[0]) > 2; c += 2 {
		step := cells[1][c] - cells[0][c]
		even := step > 0 && cells[0][c] >= 0
		for i := 1; i < len(cells) && even; i++ {
			even = math.Abs(cells[i][c]-cells[i-1][c]-step) <= rounding*step
		}
		if even {
			return c / 2
		}
	}
	return -1
}

func indexError(line, column int) error {
	return &text.LineError{Line: line, Err: fmt.Errorf(
		"column %d looks like an index or a label, not a coordinate; remove it, or add a header that names the columns (such as index,I,Q or I,Q)", column+1)}
}

func (t *textSource) reals(row text.Row) []float64 {
	if !t.complex {
		return row.Values
	}
	t.values = row.AppendComplex(t.values[:0])
	return t.values
}

func (t *textSource) next() (text.Row, error) {
	if len(t.ahead) > 0 {
		row := t.ahead[0]
		t.ahead = t.ahead[1:]
		return row, nil
	}
	row, err := t.rows.Next()
	if err == nil && row.Complex && !t.complex {
		err = &text.LineError{Line: row.Line, Err: errors.New("a complex number among real ones; write the first as complex too, such as 1+0i")}
	}
	return row, err
}

func (t *textSource) read(dst []float32, dim int) (int, error) {
	t.lines = t.lines[:0]
	for have := 0; t.err == nil && len(t.lines) < len(dst)/dim; {
		if have > 0 && have%dim == 0 && len(t.ahead) == 0 && !t.rows.Ready() {
			break
		}
		var row text.Row
		if row, t.err = t.next(); t.err != nil {
			if errors.Is(t.err, io.EOF) && have%dim != 0 {
				t.err = fmt.Errorf("%w: %d numbers are left over, where a sample has %d", errEndsInside, have%dim, dim)
			}
			break
		}
		for _, x := range t.reals(row) {
			dst[have] = float32(x)
			have++
		}
		if have%dim == 0 {
			t.lines = append(t.lines, row.Line)
		}
	}
	if len(t.lines) == 0 {
		return 0, t.err
	}
	return len(t.lines), nil
}

// count refuses to join rows into a vector where empty cells or the header show that
// each row was one, and has lost a column. Unless rows are joined, a spare separator is harmless.
func (t *textSource) count(dim int) (int64, error) {
	lostColumn := func(row text.Row) bool { return row.Empty > 0 && (t.width == 1 || t.width+row.Empty >= dim) }
	if dim > t.width && len(t.ahead) > 0 && !slices.ContainsFunc(t.ahead, func(row text.Row) bool { return !lostColumn(row) }) {
		return scalar.Unknown, rowErrorf(t.ahead[0],
			"a column is empty, which leaves each row %d of a vector's %d numbers; restore it, or remove the spare separators if consecutive rows make a vector",
			t.width, dim)
	}
	if t.width == 1 && dim%2 == 0 && t.rows.HasI != t.rows.HasQ {
		return scalar.Unknown, errors.New("the header names only one of I and Q; restore the other column, or remove the header if consecutive rows make a vector")
	}
	return scalar.Unknown, nil
}
