package input

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/text"
)

// numbering returns the symbols that labels stand for, if they name each of the
// rows once: in decimal from 0 or from 1, or in binary. Otherwise it returns nil.
func numbering(labels []string) []int {
	for _, rule := range []struct{ base, first int }{{10, 0}, {10, 1}, {2, 0}} {
		symbols, seen := make([]int, 0, len(labels)), make([]bool, len(labels))
		for _, label := range labels {
			n, err := strconv.ParseInt(strings.TrimPrefix(label, "0b"), rule.base, 32)
			symbol := int(n) - rule.first
			if err != nil || symbol < 0 || symbol >= len(labels) || seen[symbol] {
				break
			}
			symbols, seen[symbol] = append(symbols, symbol), true
		}
		if len(symbols) == len(labels) {
			return symbols
		}
	}
	return nil
}

// checkLabelOrder refuses a table whose labels number the rows in another order
// than their own, since it is a codeword's position that gives its symbol.
func checkLabelOrder(rows []text.Row) error {
	columns := len(rows[0].Labels)
	for first := range columns {
		for last := first + 1; last <= columns; last++ { // bits may have a column each
			labels := make([]string, len(rows))
			for i, row := range rows {
				labels[i] = strings.Trim(strings.Join(row.Labels[first:last], ""), "'")
			}
			for i, symbol := range numbering(labels) {
				if symbol != i {
					return rowErrorf(rows[i], "the label %q is that of symbol %d, but a codeword's position is its symbol, here %d; sort the rows by label, or remove that column",
						labels[i], symbol, i)
				}
			}
			if len(labels[0]) > bits.Len(uint(len(rows))) {
				break
			}
		}
	}
	return nil
}

func checkNoIndex(rows []text.Row) error {
	if column := indexColumn(rows); column >= 0 {
		return indexError(rows[0].Line, column)
	}
	return nil
}

// indexColumn returns a column that numbers the rows while the others tell them
// apart without it, or −1. Leading columns of one bit each count as one.
func indexColumn(rows []text.Row) int {
	if len(rows) < 2 {
		return -1
	}
	parts := 1
	if rows[0].Complex {
		parts = 2
	}
	columns := len(rows[0].Values) / parts
	for column := range columns {
		if columns > 1 && numbersRows(rows, column*parts, (column+1)*parts) {
			return column
		}
	}
	if n := bits.Len(uint(len(rows) - 1)); n > 1 && n < columns && numbersRows(rows, 0, n*parts) {
		return 0
	}
	return evenColumn(rows)
}

// numbersRows reports whether the reals from first up to last are a needless label of each row.
func numbersRows(rows []text.Row, first, last int) bool {
	labels, others := make([]string, len(rows)), make([]text.Row, len(rows))
	binaryCode := true
	for i, row := range rows {
		for k := first; k < last; k++ {
			if !row.Complex || k%2 == 0 || row.Values[k] != 0 {
				labels[i] += strconv.FormatFloat(row.Values[k], 'f', -1, 64)
			}
		}
		others[i].Values = slices.Concat(row.Values[:first], row.Values[last:])
		binaryCode = binaryCode && !slices.ContainsFunc(row.Values, func(x float64) bool { return x != 0 && x != 1 })
	}
	symbols := numbering(labels)
	switch {
	case symbols == nil || checkDistinct(others) != nil:
		return false
	case binaryCode: // such a code's own coordinates are bits
		return len(rows) == 2 && first == 0 && symbols[0] == 0
	}
	return len(rows) > 2 || symbols[0] == 0
}

// checkNumberedHeader refuses a first row that makes one more than a power of two,
// and reads as well as a header: the numbers 0,1,… by which pandas names the
// columns, or the size of the table below it.
func checkNumberedHeader(rows []text.Row) error {
	if len(rows) < 3 || bits.OnesCount(uint(len(rows)-1)) != 1 || len(rows) == 3 && len(rows[0].Values) == 1 {
		return nil
	}
	first, below := rows[0], rows[1:]
	if first.Complex || anyComplex(below) && slices.ContainsFunc(below, func(r text.Row) bool { return !r.Complex || r.Line == first.Line }) {
		return nil // a header stands apart from complex numbers
	}
	columns := make([]float64, len(first.Values))
	for i := range columns {
		columns[i] = float64(i)
	}
	size := []float64{float64(len(below)), float64(len(first.Values))}
	if !slices.Equal(first.Values, columns) && !slices.Equal(first.Values, size[:min(len(size), len(first.Values))]) {
		return nil
	}
	return rowErrorf(first, "this may be a header of column numbers or of the table's size, or the first of %d codewords; remove it, or add a header that names the columns (such as I,Q or x)", len(rows))
}
