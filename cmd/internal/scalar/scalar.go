// Package scalar describes how binary files store numbers, and converts them.
package scalar

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// A Kind is a family of number types. The letters are those of NumPy and SigMF.
type Kind byte

// The kinds of number.
const (
	Float    Kind = 'f'
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
)

// A Type is the encoding of one real number.
type Type struct {
	Kind      Kind
	Size      int // bytes: 1 to 8 for an integer, 4 or 8 for a float
	BigEndian bool
	// Scaled maps an n-bit integer's range to [−1, 1): an unsigned one first loses
	// 2ⁿ⁻¹, and both are divided by 2ⁿ⁻¹. Floats are never scaled.
	Scaled bool
}

// Float32 is little-endian float32.
func Float32() Type { return Type{Kind: Float, Size: 4} }

// Native reports whether a float32 in this machine's memory already has type t.
func (t Type) Native() bool {
	bigEndian := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	return t.Kind == Float && t.Size == 4 && t.BigEndian == bigEndian
}

// Bytes returns the memory of values, for input and output without a copy.
func Bytes[T float32 | int8](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// Decode fills dst from the first len(dst) numbers of src.
func Decode[T float32 | float64](dst []T, src []byte, t Type) {
	zero, step := 0.0, 1.0
	if t.Scaled {
		step = math.Ldexp(1, 1-8*t.Size)
		if t.Kind == Unsigned {
			zero = 1 / step
		}
	}
	switch { // the first three are what radios deliver, and so have loops of their own
	case t.Kind == Signed && t.Size == 2 && !t.BigEndian:
		for i := range dst {
			dst[i] = T(int16(binary.LittleEndian.Uint16(src[2*i:]))) * T(step)
		}
	case t.Kind == Signed && t.Size == 1:
		for i, b := range src[:len(dst)] {
			dst[i] = T(int8(b)) * T(step)
		}
	case t.Kind == Unsigned && t.Size == 1:
		for i, b := range src[:len(dst)] {
			dst[i] = (T(b) - T(zero)) * T(step)
		}
	case t.Kind == Float:
		for i := range dst {
			dst[i] = T(t.value(src[i*t.Size:]))
		}
	default:
		for i := range dst {
			dst[i] = T((t.value(src[i*t.Size:]) - zero) * step)
		}
	}
}

// value returns the first number of src, unscaled.
func (t Type) value(src []byte) float64 {
	var bits uint64
	for i := range t.Size {
		if !t.BigEndian {
			i = t.Size - 1 - i
		}
		bits = bits<<8 | uint64(src[i])
	}
	switch spare := 64 - 8*t.Size; {
	case t.Kind == Unsigned:
		return float64(bits)
	case t.Kind == Signed:
		return float64(int64(bits<<spare) >> spare)
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}
