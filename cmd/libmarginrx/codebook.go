package main

// #include "binding.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// A settingError is a receiver.ErrSetting that keeps its own message.
type settingError struct{ error }

func (settingError) Unwrap() error { return receiver.ErrSetting }

// codebooksOf builds a configuration's first codebook and its others.
func codebooksOf(own C.marginrx_codebook, more *C.marginrx_codebook, n uint64) (first *codebook.Codebook, others receiver.Codebooks, err error) {
	first, err = codebookOf(own)
	if err != nil {
		return nil, others, fmt.Errorf("config: %w", err)
	}
	if n > uint64(len(others)) {
		return nil, others, fmt.Errorf("config: %d other codebooks, where %d is the most: %w",
			n, len(others), receiver.ErrLimit)
	}
	var args arguments
	given := view[C.marginrx_codebook](&args, more, size(n))
	if args.err != nil {
		return nil, others, fmt.Errorf("config: others: %w", args.err)
	}
	for i := range given {
		if others[i], err = codebookOf(given[i]); err != nil {
			return nil, others, fmt.Errorf("config: others[%d]: %w", i, err)
		}
	}
	return first, others, nil
}

func codebookOf(given C.marginrx_codebook) (book *codebook.Codebook, err error) {
	codewords, dim := int(given.codewords), cmp.Or(int(given.code_dim), 2)
	switch {
	case (given.codebook == nil) == (given.points == nil):
		err = errors.New("give either codebook or points")
	case given.codebook != nil:
		book, err = codebook.Named(C.GoString(given.codebook))
	case codewords < 0 || dim < 0:
		return nil, fmt.Errorf("%d codewords of %d floats: %w", codewords, dim, errSize)
	case codewords > codebook.MaxLen || dim > codebook.MaxDim:
		return nil, fmt.Errorf("%d codewords of %d floats, where %d of %d is the most: %w",
			codewords, dim, codebook.MaxLen, codebook.MaxDim, receiver.ErrLimit)
	default:
		var args arguments
		var points []float64
		for _, v := range view[float32](&args, given.points, size(codewords*dim)) {
			points = append(points, float64(v))
		}
		if args.err != nil {
			return nil, fmt.Errorf("points: %w", args.err)
		}
		book, err = codebook.New(points, dim)
	}
	if err != nil {
		return nil, settingError{err}
	}
	return book, nil
}

// codebookPlace returns the index of the codebook in use, and how many there are.
func codebookPlace(inUse *codebook.Codebook, others receiver.Codebooks) (index, total int) {
	total = 1
	for _, book := range others {
		if book == nil {
			break
		}
		if book == inUse {
			index = total
		}
		total++
	}
	return index, total
}

//export go_marginrx_use_codebook
func go_marginrx_use_codebook(rx C.marginrx_receiver, index C.int) C.int {
	return call(rx, arguments{}, func(r *receiver.Receiver) error { return r.UseCodebook(int(index)) })
}

//export go_marginrx_get_codebook
func go_marginrx_get_codebook(rx C.marginrx_receiver, dst *C.float, n C.size_t) C.ptrdiff_t {
	var args arguments
	out := view[float32](&args, dst, n)
	return counted(rx, args, func(r *receiver.Receiver) (int, error) {
		book := r.Codebook()
		if len(out) < book.Len()*book.Dim() {
			return 0, receiver.ErrShortBuffer
		}
		for i, v := range book.AppendPoints(nil) {
			out[i] = float32(v)
		}
		return book.Len(), nil
	})
}
