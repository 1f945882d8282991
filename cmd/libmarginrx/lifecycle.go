package main

// #include "binding.h"
import "C"

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/marginrx/marginrx/receiver"
)

//export go_marginrx_create
func go_marginrx_create(rx *C.marginrx_receiver, given *C.const_config, configSize C.size_t, why *C.char, whySize C.size_t) C.int {
	return construct(rx, why, whySize, func() (entry, error) {
		var args arguments
		var config C.const_config
		copy(bytesOf(&config), viewStruct(&args, given, configSize, C.first_config_size, C.second_config_size))
		if args.err != nil {
			return entry{}, fmt.Errorf("config: %w", args.err)
		}
		book, others, err := codebooksOf(C.marginrx_codebook{
			codebook: config.codebook, points: config.points, codewords: config.codewords, code_dim: config.code_dim,
		}, config.others, uint64(config.other_count))
		if err != nil {
			return entry{}, err
		}
		equalizer, err := receiver.ParseEqualizer(cmp.Or(C.GoString(config.equalizer), receiver.NoEqualizer.String()))
		if err != nil {
			return entry{}, err
		}
		return entryOf(receiver.New(receiver.Config{
			Codebook:    book,
			Dim:         int(config.dim),
			Before:      int(config.before),
			After:       int(config.after),
			Real:        config.real != 0,
			Memory:      int(config.memory),
			NoPhaseLoop: config.no_phase_loop != 0,
			Seed:        uint64(config.seed),
			Soft:        softFormat(config.soft_invert, config.int8_scale),
			Components:  int(config.components),
			Equalizer:   equalizer,
			States:      int(config.states),
			Others:      others,
			Blind:       config.blind != 0,
		}))
	})
}

//export go_marginrx_load
func go_marginrx_load(rx *C.marginrx_receiver, data C.const_data, n C.size_t, why *C.char, whySize C.size_t) C.int {
	return load(rx, data, n, why, whySize, func(saved []byte) (entry, error) { return entryOf(receiver.Load(saved)) })
}

// load is construct from the caller's bytes.
func load(h *handle, data C.const_data, n size, why *C.char, whySize size, open func([]byte) (entry, error)) status {
	return construct(h, why, whySize, func() (entry, error) {
		var args arguments
		saved := view[byte](&args, (*byte)(data), n)
		if args.err != nil {
			return entry{}, fmt.Errorf("data: %w", args.err)
		}
		return open(saved)
	})
}

// construct gives C either a handle to what build returns, or its error.
func construct(h *handle, why *C.char, whySize size, build func() (entry, error)) (s status) {
	var args arguments
	out := view[handle](&args, h, 1)
	if args.err != nil {
		return explain(fmt.Errorf("the new handle: %w", args.err), why, whySize)
	}
	out[0] = 0
	defer func() {
		if cause := recover(); cause != nil { // a panic would end the host's process
			s = explain(fmt.Errorf("%w: %v", errInternal, cause), why, whySize)
		}
	}()
	made, err := build()
	if err == nil {
		out[0] = register(made)
	}
	return explain(err, why, whySize)
}

// explain returns err's status, and writes its message, or an empty one, if there is room.
func explain(err error, why *C.char, whySize size) status {
	if dst := view[byte](&arguments{}, why, whySize); len(dst) > 0 {
		text := ""
		if err != nil {
			text = err.Error()
		}
		text = strings.ToValidUTF8(text[:min(len(text), len(dst)-1)], "")
		dst[copy(dst, text)] = 0
	}
	return statusOf(err)
}

//export go_marginrx_save
func go_marginrx_save(rx C.marginrx_receiver, dst unsafe.Pointer, n C.size_t, withState C.int) C.ptrdiff_t {
	var args arguments
	room := view[byte](&args, (*byte)(dst), n)
	return counted(rx, args, func(r *receiver.Receiver) (int, error) {
		if len(room) < r.MaxSavedSize() {
			return 0, receiver.ErrShortBuffer
		}
		write := (*receiver.Receiver).AppendModel
		if withState != 0 {
			write = (*receiver.Receiver).AppendBinary
		}
		saved, err := write(r, room[:0])
		return len(saved), err
	})
}

//export go_marginrx_reset
func go_marginrx_reset(rx C.marginrx_receiver) C.int { return do(rx, (*receiver.Receiver).Reset) }

//export go_marginrx_gap
func go_marginrx_gap(rx C.marginrx_receiver) C.int { return do(rx, (*receiver.Receiver).Gap) }

//export go_marginrx_start_burst
func go_marginrx_start_burst(rx C.marginrx_receiver) C.int {
	return call(rx, arguments{}, (*receiver.Receiver).StartBurst)
}

//export go_marginrx_skip
func go_marginrx_skip(rx C.marginrx_receiver, symbols C.int) C.int {
	return call(rx, arguments{}, func(r *receiver.Receiver) error { return r.Skip(int(symbols)) })
}

//export go_marginrx_destroy
func go_marginrx_destroy(rx C.marginrx_receiver) C.int { return destroy(rx, receiverKind) }
