// Package output writes symbols, bits and soft bits, as binary or as text.
package output

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// A Writer encodes decisions, and holds them until Flush. Text has a line for
// each symbol, with commas or tabs between its bits.
type Writer struct {
	out    *files.Output
	text   bool
	comma  byte // between the bits of a line
	wide   bool // a symbol takes two bytes
	bits   int  // in a symbol
	buffer []byte

	namedSize int // bytes in a number by the file's name, until that is checked; or 0
}

// NewWriter returns a Writer for a codebook of that many codewords. It writes
// text to a terminal and to a .csv, .tsv or .txt file.
func NewWriter(out *files.Output, codewords int) *Writer {
	comma := separatorFor(out.Name)
	return &Writer{
		out: out, namedSize: rawSizes[extOf(out.Name)], text: out.Terminal || comma != 0, comma: cmp.Or(comma, ','),
		wide: SymbolExt(codewords) == ".u16", bits: bits.Len(uint(codewords - 1)),
	}
}

// SetBits says how many bits the next symbols have, where codebooks change.
func (w *Writer) SetBits(bits int) { w.bits = bits }

// SymbolExt returns the extension that says how binary symbols of that many codewords are stored.
func SymbolExt(codewords int) string {
	if codewords > math.MaxUint8+1 {
		return ".u16"
	}
	return ".u8"
}

// Symbols adds symbols: one byte each, or two (little-endian) above 256 codewords.
func (w *Writer) Symbols(symbols []uint16) {
	switch {
	case w.text:
		for _, s := range symbols {
			w.buffer = append(strconv.AppendInt(w.buffer, int64(s), 10), '\n')
		}
	case w.wide:
		w.checkType(".u16")
		for _, s := range symbols {
			w.buffer = binary.LittleEndian.AppendUint16(w.buffer, s)
		}
	default:
		w.checkType(".u8")
		narrow(w.grow(len(symbols)), symbols)
	}
}

// narrow sets dst[i] = byte(symbols[i]) for symbols below 256, four at a time.
func narrow(dst []byte, symbols []uint16) {
	for len(symbols) >= 4 && len(dst) >= 4 {
		four := uint64(symbols[0]) | uint64(symbols[1])<<16 | uint64(symbols[2])<<32 | uint64(symbols[3])<<48
		four = (four | four>>8) & 0x0000FFFF0000FFFF
		binary.LittleEndian.PutUint32(dst, uint32(four|four>>16))
		dst, symbols = dst[4:], symbols[4:]
	}
	for i, s := range symbols {
		dst[i] = byte(s)
	}
}

// Bits adds the bits of symbols, most significant first, one byte each.
func (w *Writer) Bits(symbols []uint16) {
	if w.text {
		for _, s := range symbols {
			for k := range w.bits {
				w.buffer = append(w.buffer, '0'+byte(s>>(w.bits-1-k)&1), w.separator(k))
			}
		}
		return
	}
	w.checkType(".u8")
	dst := w.grow(len(symbols) * w.bits)
	for i, s := range symbols {
		for k := w.bits - 1; k >= 0; k-- {
			dst[i*w.bits+k], s = byte(s&1), s>>1
		}
	}
}

// Soft adds the soft bits of whole symbols, as little-endian float32.
func (w *Writer) Soft(soft []float32) {
	w.checkType(".f32")
	switch {
	case w.text:
		for i, x := range soft {
			w.buffer = append(strconv.AppendFloat(w.buffer, float64(x), 'g', -1, 32), w.separator(i))
		}
	case scalar.Float32().Native():
		w.buffer = append(w.buffer, scalar.Bytes(soft)...)
	default:
		for _, x := range soft {
			w.buffer = binary.LittleEndian.AppendUint32(w.buffer, math.Float32bits(x))
		}
	}
}

// SoftInt8 adds the soft bits of whole symbols, one byte each.
func (w *Writer) SoftInt8(soft []int8) {
	w.checkType(".s8")
	if !w.text {
		w.buffer = append(w.buffer, scalar.Bytes(soft)...)
		return
	}
	for i, x := range soft {
		w.buffer = append(strconv.AppendInt(w.buffer, int64(x), 10), w.separator(i))
	}
}

// separator returns what follows bit i of a block in text.
func (w *Writer) separator(i int) byte {
	if i%w.bits == w.bits-1 {
		return '\n'
	}
	return w.comma
}

func (w *Writer) grow(n int) []byte {
	start := len(w.buffer)
	w.buffer = slices.Grow(w.buffer, n)[:start+n]
	return w.buffer[start:]
}

// Flush writes what has been added.
func (w *Writer) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}
