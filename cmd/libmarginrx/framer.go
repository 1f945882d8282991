package main

// #include "binding.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/framer"
)

//export go_marginrx_framer_create
func go_marginrx_framer_create(f *C.marginrx_framer, rx C.marginrx_receiver, given *C.const_framer_config, configSize C.size_t,
	why *C.char, whySize C.size_t,
) C.int {
	return construct(f, why, whySize, func() (made entry, err error) {
		var args arguments
		var config C.const_framer_config
		copy(bytesOf(&config), viewStruct(&args, given, configSize))
		if args.err != nil {
			return made, fmt.Errorf("config: %w", args.err)
		}
		if made = lookUp(rx); made.kind != receiverKind {
			return made, fmt.Errorf("rx: %w", errHandle)
		}
		made.Lock()
		defer made.Unlock()
		if made.receiver == nil {
			return made, fmt.Errorf("rx: %w", errHandle)
		}
		made.kind = framerKind
		made.framer, err = newFramer(made.receiver, &config)
		return made, err
	})
}

func newFramer(r *receiver.Receiver, given *C.const_framer_config) (*framer.Framer, error) {
	config := framer.Config{
		Length: int64(given.length), Offset: int64(given.offset),
		Sync: framer.Sync(given.sync), Learn: framer.Learning(given.learn),
		InPlace: given.in_place != 0, Burst: given.burst != 0, Spans: int(min(given.spans, math.MaxInt32)),
	}
	if given.pilot_count > framer.MaxPilots {
		return nil, fmt.Errorf("config: %d pilots, where %d is the most: %w", given.pilot_count, framer.MaxPilots, receiver.ErrLimit)
	}
	var args arguments
	if given.points != nil {
		config.Points = view[float32](&args, given.points, given.pilot_count*size(r.Codebook().Dim()))
	}
	if given.pilots != nil || given.points == nil {
		config.Pilots = view[uint16](&args, given.pilots, given.pilot_count)
	}
	if given._map != nil {
		config.Map = view[int64](&args, given._map, given.pilot_count)
	}
	for _, s := range view[C.marginrx_section](&args, given.sections, given.section_count) {
		config.Sections = append(config.Sections, framer.Section{Start: int64(s.start), Codebook: int(s.codebook)})
	}
	if args.err != nil {
		return nil, fmt.Errorf("config: pilots, points, map or sections: %w", args.err)
	}
	return framer.New(r, config)
}

//export go_marginrx_framer_destroy
func go_marginrx_framer_destroy(f C.marginrx_framer) C.int { return destroy(f, framerKind) }

// frame passes an output buffer and samples to a method, and reports how far it came.
func frame[T, CT any](h handle, dst *CT, n size, samples *C.const_float, floats size, progress *C.marginrx_progress, progressSize size,
	method func(*framer.Framer, []T, []float32) (framer.Result, error),
) count {
	var args arguments
	out, y := view[T](&args, dst, n), view[float32](&args, samples, floats)
	report := viewStruct(&args, progress, progressSize)
	return framing(h, args, func(f *framer.Framer) (int, error) {
		result, err := method(f, out, y)
		if err != nil && !result.More { // with More, the stream goes on past the receiver's refusal
			return 0, err
		}
		state := f.Status()
		copy(report, bytesOf(&C.marginrx_progress{
			place:   C.int64_t(state.Place),
			frames:  C.uint64_t(state.Frames),
			taken:   size(result.Taken),
			more:    flag(result.More),
			asking:  flag(result.Asking),
			lost:    flag(state.Lost),
			refused: statusOf(err),
		}))
		return result.Written, nil
	})
}

//export go_marginrx_framer_decode
func go_marginrx_framer_decode(f C.marginrx_framer, dst *C.uint16_t, n C.size_t, samples *C.const_float, floats C.size_t,
	progress *C.marginrx_progress, progressSize C.size_t,
) C.ptrdiff_t {
	return frame(f, dst, n, samples, floats, progress, progressSize, (*framer.Framer).Decode)
}

//export go_marginrx_framer_soft
func go_marginrx_framer_soft(f C.marginrx_framer, dst *C.float, n C.size_t, samples *C.const_float, floats C.size_t,
	progress *C.marginrx_progress, progressSize C.size_t,
) C.ptrdiff_t {
	return frame(f, dst, n, samples, floats, progress, progressSize, (*framer.Framer).Soft)
}

//export go_marginrx_framer_soft_int8
func go_marginrx_framer_soft_int8(f C.marginrx_framer, dst *C.int8_t, n C.size_t, samples *C.const_float, floats C.size_t,
	progress *C.marginrx_progress, progressSize C.size_t,
) C.ptrdiff_t {
	return frame(f, dst, n, samples, floats, progress, progressSize, (*framer.Framer).SoftInt8)
}

//export go_marginrx_framer_room
func go_marginrx_framer_room(h C.marginrx_framer, symbols C.size_t) C.ptrdiff_t {
	var args arguments
	if symbols > maxBytes/4 { // more floats than any buffer holds
		args.err = errSize
	}
	return framing(h, args, func(f *framer.Framer) (int, error) { return f.Room(int(symbols)), nil })
}

//export go_marginrx_framer_get_spans
func go_marginrx_framer_get_spans(h C.marginrx_framer, dst *C.marginrx_span, n C.size_t) C.ptrdiff_t {
	var args arguments
	out := view[C.marginrx_span](&args, dst, n)
	return framing(h, args, func(f *framer.Framer) (int, error) {
		spans := f.Spans()
		if len(out) < len(spans) {
			return 0, receiver.ErrShortBuffer
		}
		for i, s := range spans {
			out[i] = C.marginrx_span{
				place: C.int64_t(s.Place), frame: C.int64_t(s.Frame), symbols: C.int64_t(s.Symbols),
				output: C.int64_t(s.Output), values: C.int64_t(s.Values), kind: C.int(s.Kind), codebook: C.int(s.Codebook),
			}
		}
		return len(spans), nil
	})
}

// steer calls a framer's method that has no buffers.
func steer(h handle, method func(*framer.Framer) error) status {
	return status(framing(h, arguments{}, func(f *framer.Framer) (int, error) { return 0, method(f) }))
}

//export go_marginrx_framer_hint
func go_marginrx_framer_hint(h C.marginrx_framer, place, length C.int64_t) C.int {
	return steer(h, func(f *framer.Framer) error { return f.Hint(int64(place), int64(length)) })
}

//export go_marginrx_framer_choose
func go_marginrx_framer_choose(h C.marginrx_framer, codebook C.int, length C.int64_t) C.int {
	return steer(h, func(f *framer.Framer) error { return f.Choose(int(codebook), int64(length)) })
}

//export go_marginrx_framer_pause
func go_marginrx_framer_pause(h C.marginrx_framer, place C.int64_t) C.int {
	return steer(h, func(f *framer.Framer) error { f.Pause(int64(place)); return nil })
}

//export go_marginrx_framer_flush
func go_marginrx_framer_flush(h C.marginrx_framer) C.int {
	return steer(h, func(f *framer.Framer) error { f.Flush(); return nil })
}
