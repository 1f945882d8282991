package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/receiver"

//export go_marginrx_set_frozen
func go_marginrx_set_frozen(rx C.marginrx_receiver, frozen C.int) C.int {
	return do(rx, func(r *receiver.Receiver) { r.SetFrozen(frozen != 0) })
}

//export go_marginrx_set_memory
func go_marginrx_set_memory(rx C.marginrx_receiver, symbols C.int) C.int {
	return call(rx, arguments{}, func(r *receiver.Receiver) error { return r.SetMemory(int(symbols)) })
}

//export go_marginrx_set_phase_loop
func go_marginrx_set_phase_loop(rx C.marginrx_receiver, on C.int) C.int {
	return do(rx, func(r *receiver.Receiver) { r.SetPhaseLoop(on != 0) })
}

//export go_marginrx_set_frequency
func go_marginrx_set_frequency(rx C.marginrx_receiver, radians C.double) C.int {
	return call(rx, arguments{}, func(r *receiver.Receiver) error { return r.SetFrequency(float64(radians)) })
}

//export go_marginrx_set_soft_format
func go_marginrx_set_soft_format(rx C.marginrx_receiver, invert C.int, int8Scale C.float) C.int {
	return call(rx, arguments{}, func(r *receiver.Receiver) error { return r.SetSoftFormat(softFormat(invert, int8Scale)) })
}

func softFormat(invert C.int, int8Scale C.float) receiver.SoftFormat {
	return receiver.SoftFormat{Invert: invert != 0, Int8Scale: float32(int8Scale)}
}
