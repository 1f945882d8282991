// Package npy reads NumPy's .npy files, versions 1.0 to 3.0, as streams of
// numbers. It trusts no length in a header, and never holds the array.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// Magic opens every .npy file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 16 // only structured types, which are not read, need more
	maxWidth  = 1 << 10 // reals in a row; above anything that a receiver accepts
)

// The header is a Python dictionary whose keys may come in any order.
var (
	descrKey   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	fortranKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	numberType = regexp.MustCompile(`^([<>|=]?)(b1|[iu][1248]|f[48]|c8|c16)$`)
)

// An array is what a header describes: rows of one sample each.
type array struct {
	typ     scalar.Type
	parts   int // reals in an element: 1, or 2 if complex
	shape   []int64
	fortran bool
}

// Open returns the numbers of the array in r, row after row and unscaled. Axes of
// length 1 do not count, and the first of the others is time. Size is the length
// of r, or scalar.Unknown. An array in Fortran order cannot be read as it comes:
// for that, seekable must turn the rest of r into a file.
func Open(r io.Reader, size int64, seekable func(offset int64) (io.ReaderAt, error)) (scalar.Stream, error) {
	header, offset, err := readHeader(r)
	if err != nil {
		return scalar.Stream{}, err
	}
	a, err := parseHeader(header)
	if err != nil {
		return scalar.Stream{}, err
	}
	s, err := a.layout()
	if err != nil {
		return s, err
	}
	if size != scalar.Unknown && size-offset < s.Size {
		return s, scalar.CutShort(s.Size - (size - offset))
	}
	if size != scalar.Unknown && size-offset > s.Size {
		return s, fmt.Errorf("%d bytes follow the array; save one array a file", size-offset-s.Size)
	}
	s.Reader = scalar.Exactly(r, s.Size)
	if a.fortran && len(a.shape) > 1 && s.Size > 0 {
		data, err := seekable(offset)
		if err != nil {
			return s, err
		}
		s.Reader = newTransposer(data, a)
	}
	return s, nil
}

// readHeader returns the dictionary, and the offset of the data.
func readHeader(r io.Reader) (string, int64, error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || string(start[:len(Magic)]) != Magic {
		return "", 0, errors.New("not a NumPy .npy file (numpy.save writes one; tofile writes raw samples)")
	}
	major, minor := start[len(Magic)], start[len(Magic)+1]
	if major < 1 || major > 3 {
		return "", 0, fmt.Errorf(".npy version %d.%d is not supported (1.0 to 3.0 are)", major, minor)
	}
	var length [4]byte
	field := length[:min(2*major, 4)]
	if _, err := io.ReadFull(r, field); err != nil {
		return "", 0, fmt.Errorf("the .npy header is cut short: %w", io.ErrUnexpectedEOF)
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxHeader {
		return "", 0, fmt.Errorf("the .npy header has %d bytes; the limit is %d", n, maxHeader)
	}
	header := make([]byte, n)
	if _, err := io.ReadFull(r, header); err != nil {
		return "", 0, fmt.Errorf("the .npy header is cut short: %w", io.ErrUnexpectedEOF)
	}
	return string(header), int64(len(start) + len(field) + len(header)), nil
}

func parseHeader(header string) (array, error) {
	descr, order := descrKey.FindStringSubmatch(header), fortranKey.FindStringSubmatch(header)
	shape := shapeKey.FindStringSubmatch(header)
	if order == nil || shape == nil {
		return array{}, errors.New("the .npy header lacks fortran_order or shape")
	}
	if descr == nil {
		return array{}, errors.New("the array is structured, or its header lacks descr; save a plain array of numbers")
	}
	code := numberType.FindStringSubmatch(descr[1])
	if code == nil {
		return array{}, fmt.Errorf("dtype %q is not supported; save integers, float32, float64, complex64 or complex128", descr[1])
	}
	a := array{parts: 1, fortran: order[1] == "True"}
	size, _ := strconv.Atoi(code[2][1:]) // the pattern admits only digits
	a.typ = scalar.Type{Kind: scalar.Kind(code[2][0]), Size: size, BigEndian: code[1] == ">"}
	switch a.typ.Kind {
	case 'b':
		a.typ.Kind = scalar.Unsigned
	case 'c':
		a.typ.Kind, a.typ.Size, a.parts = scalar.Float, size/2, 2
	default:
	}
	for _, field := range strings.FieldsFunc(shape[1], func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.ParseInt(strings.TrimSuffix(field, "L"), 10, 64) // Python 2 wrote 3L
		if err != nil || n < 0 {
			return a, fmt.Errorf("the .npy header has the impossible shape (%.40s)", shape[1])
		}
		if n != 1 {
			a.shape = append(a.shape, n)
		}
	}
	return a, nil
}

func (a array) layout() (scalar.Stream, error) {
	rows, width := int64(1), int64(a.parts)
	for axis, n := range a.shape {
		switch {
		case axis == 0:
			rows = n
		case n == 0:
			rows = 0
		case n > maxWidth/width:
			return scalar.Stream{}, fmt.Errorf("shape %v has over %d reals a row; time must be the first axis (transpose the array), and OFDM rows this long must be flattened", a.shape, maxWidth)
		default:
			width *= n
		}
	}
	rowSize := width * int64(a.typ.Size)
	if rows > math.MaxInt64/rowSize {
		return scalar.Stream{}, fmt.Errorf("the .npy header has the impossible shape %v", a.shape)
	}
	return scalar.Stream{Type: a.typ, Width: int(width), Complex: a.parts == 2, Size: rows * rowSize}, nil
}
