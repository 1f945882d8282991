package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/receiver"

//export go_marginrx_get_health
func go_marginrx_get_health(rx C.marginrx_receiver, health *C.marginrx_health, n C.size_t) C.int {
	var args arguments
	out := viewStruct(&args, health, n)
	return call(rx, args, func(r *receiver.Receiver) error {
		h := r.Health()
		copy(out, bytesOf(&C.marginrx_health{
			mer:              C.double(h.MER),
			pilot_error_rate: C.double(h.PilotErrorRate),
			frequency:        C.double(h.Frequency),
			symbols:          C.uint64_t(h.Symbols),
			pilots:           C.uint64_t(h.Pilots),
			skipped:          C.uint64_t(h.Skipped),
			clipped:          C.uint64_t(h.Clipped),
			restarts:         C.uint64_t(h.Restarts),
			locked:           flag(h.Locked),
		}))
		return nil
	})
}

//export go_marginrx_get_info
func go_marginrx_get_info(rx C.marginrx_receiver, info *C.marginrx_info, n C.size_t) C.int {
	var args arguments
	out := viewStruct(&args, info, n, C.first_info_size, C.second_info_size)
	return call(rx, args, func(r *receiver.Receiver) error {
		config, choice, book := r.Config(), r.Choice(), r.Codebook()
		index, total := codebookPlace(book, config.Others)
		whole := C.marginrx_info{
			max_saved_size: size(r.MaxSavedSize()),
			codewords:      C.int(book.Len()),
			code_dim:       C.int(book.Dim()),
			bits:           C.int(book.Bits()),
			dim:            C.int(config.Dim),
			before:         C.int(config.Before),
			after:          C.int(config.After),
			trained:        flag(r.Trained()),
			components:     C.int(choice.Components),
			taps:           C.int(choice.Taps),
			feedback:       C.int(choice.Feedback),
			states:         C.int(choice.States),
			codebook:       C.int(index),
			codebooks:      C.int(total),
			blind:          flag(config.Blind),
		}
		copy(bytesOf(&whole.noise)[:len(whole.noise)-1], choice.Noise)
		copy(bytesOf(&whole.equalizer)[:len(whole.equalizer)-1], choice.Equalizer)
		copy(out, bytesOf(&whole))
		return nil
	})
}
