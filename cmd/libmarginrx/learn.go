package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/receiver"

// learn passes samples and what was sent, as symbols or as points, to a method.
func learn[T, CT any](rx handle, samples *C.const_float, floats size, sent *CT, n size,
	method func(*receiver.Receiver, []float32, []T) error,
) status {
	var args arguments
	y, x := view[float32](&args, samples, floats), view[T](&args, sent, n)
	return call(rx, args, func(r *receiver.Receiver) error { return method(r, y, x) })
}

func learnNoise(rx handle, samples *C.const_float, floats size, method func(*receiver.Receiver, []float32) error) status {
	var args arguments
	y := view[float32](&args, samples, floats)
	return call(rx, args, func(r *receiver.Receiver) error { return method(r, y) })
}

//export go_marginrx_train
func go_marginrx_train(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, sent *C.const_uint16, n C.size_t) C.int {
	return learn(rx, samples, floats, sent, n, (*receiver.Receiver).Train)
}

//export go_marginrx_train_points
func go_marginrx_train_points(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, points *C.const_float, n C.size_t) C.int {
	return learn(rx, samples, floats, points, n, (*receiver.Receiver).TrainPoints)
}

//export go_marginrx_train_noise
func go_marginrx_train_noise(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t) C.int {
	return learnNoise(rx, samples, floats, (*receiver.Receiver).TrainNoise)
}

//export go_marginrx_observe
func go_marginrx_observe(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, sent *C.const_uint16, n C.size_t) C.int {
	return learn(rx, samples, floats, sent, n, (*receiver.Receiver).Observe)
}

//export go_marginrx_observe_points
func go_marginrx_observe_points(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, points *C.const_float, n C.size_t) C.int {
	return learn(rx, samples, floats, points, n, (*receiver.Receiver).ObservePoints)
}

//export go_marginrx_observe_noise
func go_marginrx_observe_noise(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t) C.int {
	return learnNoise(rx, samples, floats, (*receiver.Receiver).ObserveNoise)
}

//export go_marginrx_align
func go_marginrx_align(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, sent *C.const_uint16, n C.size_t) C.int {
	return learn(rx, samples, floats, sent, n, (*receiver.Receiver).Align)
}

//export go_marginrx_align_points
func go_marginrx_align_points(rx C.marginrx_receiver, samples *C.const_float, floats C.size_t, points *C.const_float, n C.size_t) C.int {
	return learn(rx, samples, floats, points, n, (*receiver.Receiver).AlignPoints)
}
