package main

// #include "binding.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// An ofdmReceiver keeps what marginrx_ofdm_get_info needs of the settings, since reading them allocates.
type ofdmReceiver struct {
	*ofdm.Receiver
	carriers, width int
	others          receiver.Codebooks
}

// C's carriers are written in place, so the two types must be of one size.
var _ [unsafe.Sizeof(ofdm.Carrier{})]byte = [C.sizeof_marginrx_carrier]byte{}

func ofdmEntryOf(r *ofdm.Receiver, err error) (entry, error) {
	if err != nil {
		return entry{}, err
	}
	c := r.Config()
	return entry{owner: &owner{ofdm: &ofdmReceiver{r, len(c.Bins), max(c.FFT, len(c.Bins)), c.Others}}, kind: ofdmKind}, nil
}

// ofdmCounted is use for an OFDM receiver.
func ofdmCounted(h handle, args arguments, f func(*ofdmReceiver) (int, error)) count {
	return use(h, ofdmKind, args, func(e entry) (int, error) { return f(e.ofdm) })
}

// ofdmCall is ofdmCounted for a function that returns only an error.
func ofdmCall(h handle, args arguments, f func(*ofdmReceiver) error) status {
	return status(ofdmCounted(h, args, func(r *ofdmReceiver) (int, error) { return 0, f(r) }))
}

//export go_marginrx_ofdm_create
func go_marginrx_ofdm_create(rx *C.marginrx_ofdm, given *C.const_ofdm_config, configSize C.size_t, why *C.char, whySize C.size_t) C.int {
	return construct(rx, why, whySize, func() (entry, error) {
		var args arguments
		var config C.const_ofdm_config
		copy(bytesOf(&config), viewStruct(&args, given, configSize))
		if args.err != nil {
			return entry{}, fmt.Errorf("config: %w", args.err)
		}
		book, others, err := codebooksOf(config.first, config.others, uint64(config.other_count))
		if err != nil {
			return entry{}, err
		}
		if config.carriers > ofdm.MaxCarriers {
			return entry{}, fmt.Errorf("config: %d carriers, where %d is the most: %w", config.carriers, ofdm.MaxCarriers, receiver.ErrLimit)
		}
		var bins []int
		for _, bin := range view[C.int](&args, config.bins, config.carriers) {
			bins = append(bins, int(bin))
		}
		if args.err != nil {
			return entry{}, fmt.Errorf("config: bins: %w", args.err)
		}
		return ofdmEntryOf(ofdm.New(ofdm.Config{
			Codebook:    book,
			Others:      others,
			Bins:        bins,
			FFT:         int(config.fft),
			Shifted:     config.shifted != 0,
			PayloadOnly: config.payload_only != 0,
			NoAmplifier: config.no_amplifier != 0,
			Soft:        softFormat(config.soft_invert, config.int8_scale),
		}))
	})
}

//export go_marginrx_ofdm_load
func go_marginrx_ofdm_load(rx *C.marginrx_ofdm, data C.const_data, n C.size_t, why *C.char, whySize C.size_t) C.int {
	return load(rx, data, n, why, whySize, func(saved []byte) (entry, error) { return ofdmEntryOf(ofdm.Load(saved)) })
}

//export go_marginrx_ofdm_save
func go_marginrx_ofdm_save(rx C.marginrx_ofdm, dst unsafe.Pointer, n C.size_t) C.ptrdiff_t {
	var args arguments
	room := view[byte](&args, (*byte)(dst), n)
	return ofdmCounted(rx, args, func(r *ofdmReceiver) (int, error) {
		if len(room) < r.MaxSavedSize() {
			return 0, receiver.ErrShortBuffer
		}
		saved, err := r.AppendBinary(room[:0])
		return len(saved), err
	})
}

//export go_marginrx_ofdm_reset
func go_marginrx_ofdm_reset(rx C.marginrx_ofdm) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { r.Reset(); return nil })
}

//export go_marginrx_ofdm_destroy
func go_marginrx_ofdm_destroy(rx C.marginrx_ofdm) C.int { return destroy(rx, ofdmKind) }

// trackRows passes an output buffer, rows and what is known of them to a method.
func trackRows[T, CT any](rx handle, dst *CT, n size, rows *C.const_float, floats size, sent *C.const_float, sentFloats size,
	method func(*ofdm.Receiver, []T, []float32, []float32) (int, error),
) count {
	var args arguments
	out, y, x := view[T](&args, dst, n), view[float32](&args, rows, floats), view[float32](&args, sent, sentFloats)
	return ofdmCounted(rx, args, func(r *ofdmReceiver) (int, error) { return method(r.Receiver, out, y, x) })
}

//export go_marginrx_ofdm_track
func go_marginrx_ofdm_track(rx C.marginrx_ofdm, dst *C.uint16_t, n C.size_t, rows *C.const_float, floats C.size_t,
	sent *C.const_float, sentFloats C.size_t,
) C.ptrdiff_t {
	return trackRows(rx, dst, n, rows, floats, sent, sentFloats, (*ofdm.Receiver).Track)
}

//export go_marginrx_ofdm_track_soft
func go_marginrx_ofdm_track_soft(rx C.marginrx_ofdm, dst *C.float, n C.size_t, rows *C.const_float, floats C.size_t,
	sent *C.const_float, sentFloats C.size_t,
) C.ptrdiff_t {
	return trackRows(rx, dst, n, rows, floats, sent, sentFloats, (*ofdm.Receiver).TrackSoft)
}

//export go_marginrx_ofdm_track_soft_int8
func go_marginrx_ofdm_track_soft_int8(rx C.marginrx_ofdm, dst *C.int8_t, n C.size_t, rows *C.const_float, floats C.size_t,
	sent *C.const_float, sentFloats C.size_t,
) C.ptrdiff_t {
	return trackRows(rx, dst, n, rows, floats, sent, sentFloats, (*ofdm.Receiver).TrackSoftInt8)
}

//export go_marginrx_ofdm_start_burst
func go_marginrx_ofdm_start_burst(rx C.marginrx_ofdm) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { return r.StartBurst() })
}

//export go_marginrx_ofdm_use_codebook
func go_marginrx_ofdm_use_codebook(rx C.marginrx_ofdm, index C.int) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { return r.UseCodebook(int(index)) })
}

//export go_marginrx_ofdm_set_frozen
func go_marginrx_ofdm_set_frozen(rx C.marginrx_ofdm, frozen C.int) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { r.SetFrozen(frozen != 0); return nil })
}

//export go_marginrx_ofdm_set_payload_only
func go_marginrx_ofdm_set_payload_only(rx C.marginrx_ofdm, on C.int) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { r.SetPayloadOnly(on != 0); return nil })
}

//export go_marginrx_ofdm_set_soft_format
func go_marginrx_ofdm_set_soft_format(rx C.marginrx_ofdm, invert C.int, int8Scale C.float) C.int {
	return ofdmCall(rx, arguments{}, func(r *ofdmReceiver) error { return r.SetSoftFormat(softFormat(invert, int8Scale)) })
}

//export go_marginrx_ofdm_get_health
func go_marginrx_ofdm_get_health(rx C.marginrx_ofdm, health *C.marginrx_ofdm_health, n C.size_t) C.int {
	var args arguments
	out := viewStruct(&args, health, n)
	return ofdmCall(rx, args, func(r *ofdmReceiver) error {
		h := r.Health()
		copy(out, bytesOf(&C.marginrx_ofdm_health{
			mer:        C.double(h.MER),
			frequency:  C.double(h.Frequency),
			clock:      C.double(h.Clock),
			distortion: C.double(h.Distortion),
			rows:       C.uint64_t(h.Rows),
			pilots:     C.uint64_t(h.Pilots),
			skipped:    C.uint64_t(h.Skipped),
			clipped:    C.uint64_t(h.Clipped),
			restarts:   C.uint64_t(h.Restarts),
			locked:     flag(h.Locked),
		}))
		return nil
	})
}

//export go_marginrx_ofdm_get_info
func go_marginrx_ofdm_get_info(rx C.marginrx_ofdm, info *C.marginrx_ofdm_info, n C.size_t) C.int {
	var args arguments
	out := viewStruct(&args, info, n)
	return ofdmCall(rx, args, func(r *ofdmReceiver) error {
		book := r.Codebook()
		index, total := codebookPlace(book, r.others)
		copy(out, bytesOf(&C.marginrx_ofdm_info{
			max_saved_size: size(r.MaxSavedSize()),
			carriers:       C.int(r.carriers),
			width:          C.int(r.width),
			codewords:      C.int(book.Len()),
			bits:           C.int(book.Bits()),
			codebook:       C.int(index),
			codebooks:      C.int(total),
		}))
		return nil
	})
}

//export go_marginrx_ofdm_get_carriers
func go_marginrx_ofdm_get_carriers(rx C.marginrx_ofdm, dst *C.marginrx_carrier, n C.size_t) C.ptrdiff_t {
	var args arguments
	out := view[ofdm.Carrier](&args, dst, n)
	return ofdmCounted(rx, args, func(r *ofdmReceiver) (int, error) {
		if len(out) < r.carriers {
			return 0, receiver.ErrShortBuffer
		}
		return len(r.Carriers(out[:0])), nil
	})
}
