package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/receiver"

// decode passes an output buffer and samples to a method.
func decode[T, CT any](rx handle, dst *CT, n size, samples *C.const_float, floats size,
	method func(*receiver.Receiver, []T, []float32) (int, error),
) count {
	var args arguments
	out, y := view[T](&args, dst, n), view[float32](&args, samples, floats)
	return counted(rx, args, func(r *receiver.Receiver) (int, error) { return method(r, out, y) })
}

//export go_marginrx_decode
func go_marginrx_decode(rx C.marginrx_receiver, dst *C.uint16_t, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).Decode)
}

//export go_marginrx_soft
func go_marginrx_soft(rx C.marginrx_receiver, dst *C.float, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).Soft)
}

//export go_marginrx_soft_int8
func go_marginrx_soft_int8(rx C.marginrx_receiver, dst *C.int8_t, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).SoftInt8)
}

//export go_marginrx_track
func go_marginrx_track(rx C.marginrx_receiver, dst *C.uint16_t, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).Track)
}

//export go_marginrx_track_soft
func go_marginrx_track_soft(rx C.marginrx_receiver, dst *C.float, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).TrackSoft)
}

//export go_marginrx_track_soft_int8
func go_marginrx_track_soft_int8(rx C.marginrx_receiver, dst *C.int8_t, n C.size_t, samples *C.const_float, floats C.size_t) C.ptrdiff_t {
	return decode(rx, dst, n, samples, floats, (*receiver.Receiver).TrackSoftInt8)
}
