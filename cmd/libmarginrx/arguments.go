//go:build cgo

package main

import (
	"math"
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

// checkStruct checks a pointer to a struct, and the size that its owner compiled in.
func checkStruct[T any](p *T, given size) (args arguments) {
	view[T](&args, p, 1)
	if args.err == nil && uintptr(given) != unsafe.Sizeof(*p) {
		args.err = errSize
	}
	return args
}
