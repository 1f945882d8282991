package main

// #include "binding.h"
import "C"

import (
	"errors"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/framer"
)

var (
	errHandle   = errors.New("the handle is null, destroyed or unknown")
	errPointer  = errors.New("a pointer is null or misaligned")
	errSize     = errors.New("a length is impossible, or is not the size of the struct")
	errInternal = errors.New("internal error")
)

// statuses holds the error of each status, at the index that is its negative.
var statuses = [...]error{
	-C.MARGINRX_ERR_HANDLE:         errHandle,
	-C.MARGINRX_ERR_POINTER:        errPointer,
	-C.MARGINRX_ERR_SIZE:           errSize,
	-C.MARGINRX_ERR_SHORT_BUFFER:   receiver.ErrShortBuffer,
	-C.MARGINRX_ERR_PARTIAL_VECTOR: receiver.ErrPartialVector,
	-C.MARGINRX_ERR_LENGTH:         receiver.ErrLength,
	-C.MARGINRX_ERR_SYMBOL:         receiver.ErrSymbol,
	-C.MARGINRX_ERR_NOT_FINITE:     receiver.ErrNotFinite,
	-C.MARGINRX_ERR_TOO_FEW_PILOTS: receiver.ErrTooFewPilots,
	-C.MARGINRX_ERR_NO_SIGNAL:      receiver.ErrNoSignal,
	-C.MARGINRX_ERR_UNTRAINED:      receiver.ErrUntrained,
	-C.MARGINRX_ERR_NOT_BINARY:     receiver.ErrNotBinary,
	-C.MARGINRX_ERR_NOT_IQ:         receiver.ErrNotIQ,
	-C.MARGINRX_ERR_UNSUPPORTED:    receiver.ErrUnsupported,
	-C.MARGINRX_ERR_DIVERGED:       receiver.ErrDiverged,
	-C.MARGINRX_ERR_FROZEN:         receiver.ErrFrozen,
	-C.MARGINRX_ERR_SETTING:        receiver.ErrSetting,
	-C.MARGINRX_ERR_LIMIT:          receiver.ErrLimit,
	-C.MARGINRX_ERR_CORRUPT:        receiver.ErrCorrupt,
	-C.MARGINRX_ERR_VERSION:        receiver.ErrVersion,
	-C.MARGINRX_ERR_INTERNAL:       errInternal,
}

func statusOf(err error) status {
	if err == nil {
		return C.MARGINRX_OK
	}
	if errors.Is(err, framer.ErrNotNow) {
		return C.MARGINRX_ERR_SETTING
	}
	for i, known := range statuses {
		if errors.Is(err, known) {
			return status(-i)
		}
	}
	return C.MARGINRX_ERR_INTERNAL
}
