//go:build cgo

package main

import (
	"math"
	"slices"
	"unsafe"
)

// maxBytes is more than any process can address. A longer buffer is a negative
// or uninitialised number that became a size_t.
const maxBytes = min(math.MaxInt, 1<<47)

// arguments remembers a fault found while C's pointers were turned into Go's.
type arguments struct{ err error }

// view returns the caller's n elements as a slice of the Go type of the same layout.
func view[T, CT any](args *arguments, p *CT, n size) []T {
	var element T
	start, width := uintptr(unsafe.Pointer(p)), unsafe.Sizeof(element)
	switch {
	case n == 0:
	case p == nil, start%unsafe.Alignof(element) != 0:
		args.err = errPointer
	case uintptr(n) > maxBytes/width, start+uintptr(n)*width < start:
		args.err = errSize
	default:
		return unsafe.Slice((*T)(unsafe.Pointer(p)), n)
	}
	return nil
}

// viewStruct returns the bytes of the caller's struct. The size that the caller
// compiled in must be the present one, or one of the earlier ones.
func viewStruct[T any](args *arguments, p *T, given size, earlier ...size) []byte {
	switch {
	case p == nil, uintptr(unsafe.Pointer(p))%unsafe.Alignof(*p) != 0:
		args.err = errPointer
	case uintptr(given) != unsafe.Sizeof(*p) && !slices.Contains(earlier, given):
		args.err = errSize
	default:
		return view[byte](args, p, given)
	}
	return nil
}

// bytesOf returns those of a whole struct, to copy to or from a caller's that may be shorter.
func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }
