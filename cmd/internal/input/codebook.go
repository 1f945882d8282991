package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/npy"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/text"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var (
	errTooManyCodewords = fmt.Errorf("there are over %d codewords, which is the limit", codebook.MaxLen)
	errCodewordTooLong  = fmt.Errorf("a codeword has over %d reals, which is the limit; put one codeword in each row", codebook.MaxDim)
)

// Codebook returns the standard codebook of that name, or else the one in that text or .npy file.
func Codebook(set *files.Set, nameOrPath string) (*codebook.Codebook, error) {
	book, err := codebook.Named(nameOrPath)
	if err == nil {
		return book, nil
	}
	if !files.Exists(nameOrPath) && filepath.Ext(nameOrPath) == "" {
		return nil, fmt.Errorf("%w; nor is there a file of that name", err)
	}
	in, err := set.Open(nameOrPath)
	if err != nil {
		return nil, err
	}
	data, err := in.ReadAll("a codebook")
	if err != nil {
		return nil, err
	}
	book, err = parseCodebook(nameOrPath, data)
	return book, named(in.Name, err)
}

func parseCodebook(name string, data []byte) (*codebook.Codebook, error) {
	if err := refuseForeign(name, data, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err != nil {
		return nil, err
	}
	read := textCodewords
	switch evidentFormat(data) {
	case formatNPY:
		read = npyCodewords
	case formatWAV:
		return nil, errors.New("this is a WAV file; a codebook is text or .npy")
	case formatArchive:
		return nil, errors.New("this is an archive; a codebook is text or .npy, so unpack it first")
	}
	rows, err := read(data)
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("found %d codewords; a codebook needs at least 2, one in each row", len(rows))
	}
	var points []float64
	for _, row := range rows {
		points = append(points, row.Values...)
	}
	return codebook.New(points, len(rows[0].Values))
}

func textCodewords(data []byte) ([]text.Row, error) {
	r := text.NewReader(bytes.NewReader(data), text.Points)
	rows, err := readRows(r, codebook.MaxLen+1)
	switch {
	case err != nil || len(rows) == 0:
		return nil, err
	case len(rows) > codebook.MaxLen:
		return nil, errTooManyCodewords
	}
	if !r.Named {
		if err := checkNumberedHeader(rows); err != nil {
			return nil, err
		}
	}
	if anyComplex(rows) {
		for i, row := range rows {
			rows[i].Values, rows[i].Complex = row.AppendComplex(nil), true
		}
	}
	if len(rows[0].Values) > codebook.MaxDim {
		return nil, errCodewordTooLong
	}
	checks := []func([]text.Row) error{checkFinite, checkLabelOrder}
	if !r.Named {
		checks = append(checks, checkNoIndex, checkDecimalCommas(data))
	}
	for _, check := range append(checks, checkDistinct) {
		if err := check(rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func npyCodewords(data []byte) ([]text.Row, error) {
	s, err := npy.Open(bytes.NewReader(data), int64(len(data)), func(offset int64) (io.ReaderAt, error) {
		return bytes.NewReader(data[offset:]), nil
	})
	switch {
	case err != nil:
		return nil, err
	case s.Width > codebook.MaxDim:
		return nil, errCodewordTooLong
	case s.Size > int64(codebook.MaxLen*s.Width*s.Type.Size):
		return nil, errTooManyCodewords
	}
	raw, err := io.ReadAll(s)
	if err != nil {
		return nil, err
	}
	points := make([]float64, len(raw)/s.Type.Size)
	scalar.Decode(points, raw, s.Type)
	var rows []text.Row
	for values := range slices.Chunk(points, s.Width) {
		rows = append(rows, text.Row{Values: values, Complex: s.Complex})
	}
	if column := indexColumn(rows); column >= 0 && len(rows) > 2 {
		return nil, fmt.Errorf("column %d looks like an index or a label, not a coordinate; remove it", column+1)
	}
	return rows, nil
}

func rowErrorf(row text.Row, format string, args ...any) error {
	return &text.LineError{Line: row.Line, Err: fmt.Errorf(format, args...)}
}

func checkFinite(rows []text.Row) error {
	for _, row := range rows {
		for _, x := range row.Values {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return rowErrorf(row, "the codeword is not finite: it holds %v", x)
			}
		}
	}
	return nil
}

func checkDistinct(rows []text.Row) error {
	sorted := slices.Clone(rows)
	slices.SortStableFunc(sorted, func(a, b text.Row) int { return slices.Compare(a.Values, b.Values) })
	for i := 1; i < len(sorted); i++ {
		switch earlier, row := sorted[i-1], sorted[i]; {
		case !slices.Equal(earlier.Values, row.Values):
		case earlier.Line == row.Line && len(row.Values) == 1:
			return rowErrorf(row, "each number of a single row is a codeword, and %v is a duplicate; put each I,Q pair in a row of its own", row.Values[0])
		default:
			return rowErrorf(row, "the codeword %v is a duplicate of the one on line %d", row.Values, earlier.Line)
		}
	}
	return nil
}

// checkDecimalCommas refuses whole numbers between commas that read as well as
// decimals: of each pair, only the first is ever negative.
func checkDecimalCommas(data []byte) func([]text.Row) error {
	return func(rows []text.Row) error {
		if !bytes.Contains(data, []byte(",")) || bytes.ContainsAny(data, ".;[(") || rows[0].Complex || len(rows[0].Values)%2 != 0 {
			return nil
		}
		var negative, fraction bool
		for _, row := range rows {
			for pair := range slices.Chunk(row.Values, 2) {
				if math.Signbit(pair[1]) {
					return nil
				}
				negative, fraction = negative || math.Signbit(pair[0]), fraction || pair[1] > 1
			}
		}
		if negative && fraction {
			return &text.LineError{Line: rows[0].Line, Err: errors.New(
				"the commas may be decimal commas; use decimal points, or add a header that names the columns (such as I,Q)")}
		}
		return nil
	}
}
