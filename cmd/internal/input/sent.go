package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/cmd/internal/text"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// Sent reads what was transmitted: symbols, or the points themselves.
type Sent struct {
	Name string

	file        *file
	book        *codebook.Codebook
	snapper     snapper
	arePoints   bool
	dim         int   // reals read for each pilot
	next, total int64 // pilots
	block       []float32
	unread      []float32 // the end of block
	blockLen    int       // pilots that block held
	symbols     []uint16
	points      []float32
}

// OpenSent opens the file at path. Its format goes by the extension if it is "".
func OpenSent(set *files.Set, path, format string, book *codebook.Codebook, o sigmf.Options) (*Sent, error) {
	q := request{path: path, format: format, formats: sentFormats(), fallback: formatU8, flag: "--tx-format", want: text.Symbols, sigmf: o}
	if book.Len() > math.MaxUint8+1 {
		q.fallback = formatU16
	}
	f, err := q.open(set)
	if err != nil {
		return nil, err
	}
	s := &Sent{Name: f.name, file: f, book: book, snapper: newSnapper(book), dim: 1, block: make([]float32, BlockReals/8)}
	if err := s.classify(); err != nil {
		return nil, err
	}
	if s.total, err = f.count(s.dim); err != nil {
		return nil, named(s.Name, err)
	}
	if len(s.unread) == 0 {
		err = s.refill()
	}
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s has no symbols", s.Name)
	}
	if err == nil && s.seemSymbolColumns() {
		return nil, fmt.Errorf("%s: the %d columns may be the symbols of %d streams, such as polarisations, or I,Q points that are not codewords;"+
			" save one stream's symbols as one column, or points as complex numbers", s.Name, f.width, f.width)
	}
	return s, err
}

// seemSymbolColumns reports whether the first block, which was taken for points, reads as
// well as a column of symbols for each of several streams, counted from 0 or from 1.
func (s *Sent) seemSymbolColumns() bool {
	f, values := s.file, s.unread
	t, isText := f.source.(*textSource)
	if !isText && f.format.name() != formatNPY || isText && t.rows.HasI && t.rows.HasQ || f.complex || f.width%2 != 0 ||
		slices.ContainsFunc(values, func(x float32) bool { return x < 0 || x > float32(s.book.Len()) || !isWhole(x) }) {
		return false
	}
	varies := make([]bool, f.width)
	for i, x := range values {
		varies[i%f.width] = varies[i%f.width] || x != values[i%f.width]
	}
	_, areCodewords := s.snapper.snap(nil, values, 1)
	return !areCodewords && !slices.Contains(varies, false)
}

// classify decides between symbols and points. One real column of text or .npy
// is symbols, unless the codebook is real too and the column has other numbers.
func (s *Sent) classify() error {
	f := s.file
	switch {
	case f.format.name() == formatU8 && s.book.Len() > math.MaxUint8+1:
		return fmt.Errorf("%s: one byte cannot hold the symbols of %d codewords; use .u16", s.Name, s.book.Len())
	case f.format.holdsSymbols():
		return nil
	case f.width > 1 || f.format.name() != formatText && f.format.name() != formatNPY:
		if s.arePoints, s.dim = true, s.book.Dim(); s.dim%f.width != 0 {
			return fmt.Errorf("%s has %d reals a row, but should have one symbol, or one point of dimension %d", s.Name, f.width, s.dim)
		}
	case s.book.Dim() == 1:
		if err := s.refill(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		s.arePoints = slices.ContainsFunc(s.unread[:min(len(s.unread), lookahead)], func(x float32) bool { return x < 0 || !isWhole(x) })
	}
	return nil
}

func isWhole(x float32) bool { return float64(x) == math.Floor(float64(x)) }

func (s *Sent) refill() error {
	n, err := s.file.read(s.block, s.dim)
	if s.unread, s.blockLen = s.block[:n*s.dim], n; errors.Is(err, io.EOF) {
		s.total = s.next
	}
	return named(s.Name, err)
}

// Total returns the pilots in the file, or Unknown.
func (s *Sent) Total() int64 { return s.total }

// Read returns the next pilots, which are fewer than n only at the end of the file.
// They are valid until the next call. Points that all are codewords come as symbols.
func (s *Sent) Read(n int) (Pilots, error) {
	s.symbols, s.points = s.symbols[:0], s.points[:0]
	err := s.each(int64(n), func(values []float32) error {
		if s.arePoints {
			return s.appendPoints(values)
		}
		return s.appendSymbols(values)
	})
	if err != nil || len(s.points) == 0 {
		return Pilots{Symbols: s.symbols, Dim: s.book.Dim()}, err
	}
	var snapped bool
	if s.symbols, snapped = s.snapper.snap(s.symbols, s.points, 1); snapped {
		return Pilots{Symbols: s.symbols, Dim: s.dim}, nil
	}
	if scale := s.snapper.otherScale(s.points); scale != 0 {
		return Pilots{}, fmt.Errorf("%s: the points are the codebook's times %.4g; give both in the same units", s.Name, scale)
	}
	if s.seemSymbols() {
		return Pilots{}, fmt.Errorf("%s: these may be symbols with a decimal comma (7,0), or points; write symbols as whole numbers, and points in the codebook's units", s.Name)
	}
	return Pilots{Points: s.points, Dim: s.dim}, nil
}

// seemSymbols reports whether the points are text of the form "symbol,0", and
// reach too far beyond the codebook to be boosted pilots.
func (s *Sent) seemSymbols() bool {
	const mostBoost = 2
	if s.file.format.name() != formatText || s.file.complex || s.dim != 2 || peak(s.points) <= mostBoost*s.snapper.peak {
		return false
	}
	for point := range slices.Chunk(s.points, s.dim) {
		if !isWhole(point[0]) || point[0] < 0 || point[0] >= float32(s.book.Len()) || point[1] != 0 {
			return false
		}
	}
	return true
}

// Skip passes n pilots, or as many as are left.
func (s *Sent) Skip(n int64) error {
	return s.each(n, func([]float32) error { return nil })
}

// Finish is for a reader that stops early. It counts the pilots of a regular file for Total.
func (s *Sent) Finish() error {
	b, isBinary := s.file.source.(*binarySource)
	if s.file.regular && (s.total == scalar.Unknown || isBinary && b.Checked) {
		return s.Skip(math.MaxInt64)
	}
	return nil
}

func (s *Sent) each(n int64, visit func(values []float32) error) error {
	for n > 0 {
		if len(s.unread) == 0 {
			if err := s.refill(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		take := int(min(n, int64(len(s.unread)/s.dim)))
		if err := visit(s.unread[:take*s.dim]); err != nil {
			return err
		}
		s.unread, s.next, n = s.unread[take*s.dim:], s.next+int64(take), n-int64(take)
	}
	return nil
}

func (s *Sent) appendPoints(values []float32) error {
	for i, x := range values {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return s.errorAt(i/s.dim, "the point holds %v", x)
		}
	}
	s.points = append(s.points, values...)
	return nil
}

func (s *Sent) appendSymbols(values []float32) error {
	count := float32(s.book.Len())
	for i, x := range values {
		if !(x >= 0 && x < count) || float32(uint16(x)) != x {
			return s.badSymbol(i, x)
		}
		s.symbols = append(s.symbols, uint16(x))
	}
	return nil
}

func (s *Sent) badSymbol(i int, x float32) error {
	if !isWhole(x) {
		return s.errorAt(i, "symbol %v is not a whole number (points need %d columns, or complex numbers)", x, s.book.Dim())
	}
	name, hint := s.book.Name(), ""
	if name == "" {
		name = "the codebook"
	}
	switch block := s.block[:s.blockLen]; {
	case slices.Min(block) >= 1 && slices.Max(block) == float32(s.book.Len()):
		hint = "; symbols count from 0, and these seem to count from 1"
	case s.file.format.holdsSymbols() && x >= '0' && x <= '9' && slices.Max(block) <= '9':
		hint = "; the file seems to be text, so pass --tx-format text"
	}
	return s.errorAt(i, "symbol %.0f is outside %s (0–%d)%s", x, name, s.book.Len()-1, hint)
}

// errorAt describes a fault in the pilot that is i after the first unread one.
func (s *Sent) errorAt(i int, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if t, ok := s.file.source.(*textSource); ok {
		return named(s.Name, &text.LineError{Line: t.lines[s.blockLen-len(s.unread)/s.dim+i], Err: err})
	}
	return fmt.Errorf("%s position %d: %w", s.Name, s.next+int64(i), err)
}
