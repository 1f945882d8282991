package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/receiver"

// learnWeighted is learn for a method that takes a weight for each pilot.
func learnWeighted[T, CT any](rx handle, samples *C.const_float, floats size, sent *CT, n size, weights *C.const_float, pilots size,
	method func(*receiver.Receiver, []float32, []T, []float32) error,
) status {
	var args arguments
	y, x, w := view[float32](&args, samples, floats), view[T](&args, sent, n), view[float32](&args, weights, pilots)
	return call(rx, args, func(r *receiver.Receiver) error { return method(r, y, x, w) })
}

// decodeWeighted is decode for a method that takes a weight for each symbol.
func decodeWeighted[T, CT any](rx handle, dst *CT, n size, samples *C.const_float, floats size, weights *C.const_float, symbols size,
	method func(*receiver.Receiver, []T, []float32, []float32) (int, error),
) count {
	var args arguments
	out, y, w := view[T](&args, dst, n), view[float32](&args, samples, floats), view[float32](&args, weights, symbols)
	return counted(rx, args, func(r *receiver.Receiver) (int, error) { return method(r, out, y, w) })
}

//export go_marginrx_observe_weighted
func go_marginrx_observe_weighted(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, sent *C.const_uint16, n C.size_t,
	weights *C.const_float, pilots C.size_t,
) C.int {
	return learnWeighted(rx, samples, floats, sent, n, weights, pilots, (*receiver.Receiver).ObserveWeighted)
}

//export go_marginrx_observe_points_weighted
func go_marginrx_observe_points_weighted(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, points *C.const_float, n C.size_t,
	weights *C.const_float, pilots C.size_t,
) C.int {
	return learnWeighted(rx, samples, floats, points, n, weights, pilots, (*receiver.Receiver).ObservePointsWeighted)
}

//export go_marginrx_soft_weighted
func go_marginrx_soft_weighted(rx C.marginrx_receiver, dst *C.float, n C.size_t, samples *C.const_float, floats C.size_t,
	weights *C.const_float, symbols C.size_t,
) C.ptrdiff_t {
	return decodeWeighted(rx, dst, n, samples, floats, weights, symbols, (*receiver.Receiver).SoftWeighted)
}

//export go_marginrx_track_weighted
func go_marginrx_track_weighted(rx C.marginrx_receiver, dst *C.uint16_t, n C.size_t, samples *C.const_float, floats C.size_t,
	weights *C.const_float, symbols C.size_t,
) C.ptrdiff_t {
	return decodeWeighted(rx, dst, n, samples, floats, weights, symbols, (*receiver.Receiver).TrackWeighted)
}

//export go_marginrx_track_soft_weighted
func go_marginrx_track_soft_weighted(rx C.marginrx_receiver, dst *C.float, n C.size_t, samples *C.const_float, floats C.size_t,
	weights *C.const_float, symbols C.size_t,
) C.ptrdiff_t {
	return decodeWeighted(rx, dst, n, samples, floats, weights, symbols, (*receiver.Receiver).TrackSoftWeighted)
}

//export go_marginrx_track_soft_int8_weighted
func go_marginrx_track_soft_int8_weighted(rx C.marginrx_receiver, dst *C.int8_t, n C.size_t, samples *C.const_float, floats C.size_t,
	weights *C.const_float, symbols C.size_t,
) C.ptrdiff_t {
	return decodeWeighted(rx, dst, n, samples, floats, weights, symbols, (*receiver.Receiver).TrackSoftInt8Weighted)
}
