//go:build cgo

package main

import (
	"testing"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// withKnown is withBuffers for a call that takes a third, here the same as the second.
func withKnown[T, CT, CF any](f func(handle, *CT, size, *CF, size, *CF, size) count, rx handle, dst []T, cells []float32) func() int {
	return func() int {
		p, n := (*CF)(unsafe.Pointer(&cells[0])), size(len(cells))
		return int(f(rx, (*CT)(unsafe.Pointer(&dst[0])), size(len(dst)), p, n, p, n))
	}
}

func TestOFDMCallsAllocateNothing(t *testing.T) {
	book := must(codebook.Named("qpsk"))
	r := must(ofdm.New(ofdm.Config{Codebook: book, Bins: []int{-2, -1, 1, 2}}))
	row, saved := []float32{1, 1, 1, -1, -1, 1, -1, -1}, make([]byte, r.MaxSavedSize())
	rx := register(must(ofdmEntryOf(r, nil)))
	defer go_marginrx_ofdm_destroy(rx)
	for name, f := range map[string]func() int{
		"track":           withKnown(go_marginrx_ofdm_track, rx, make([]uint16, 4), row),
		"track_soft":      withKnown(go_marginrx_ofdm_track_soft, rx, make([]float32, 8), row),
		"track_soft_int8": withKnown(go_marginrx_ofdm_track_soft_int8, rx, make([]int8, 8), row),
		"start_burst":     func() int { return int(go_marginrx_ofdm_start_burst(rx)) },
		"use_codebook":    func() int { return int(go_marginrx_ofdm_use_codebook(rx, 0)) },
		"set_soft_format": func() int { return int(go_marginrx_ofdm_set_soft_format(rx, 0, 0)) },
		"reset":           func() int { return int(go_marginrx_ofdm_reset(rx)) },
		"get_health":      withStruct(go_marginrx_ofdm_get_health, rx),
		"get_info":        withStruct(go_marginrx_ofdm_get_info, rx),
		"get_carriers":    withRoom(go_marginrx_ofdm_get_carriers, rx, 4),
		"save":            func() int { return int(go_marginrx_ofdm_save(rx, unsafe.Pointer(&saved[0]), size(len(saved)))) },
	} {
		result := 0
		if allocations := testing.AllocsPerRun(3, func() { result = f() }); allocations != 0 || result < 0 {
			t.Errorf("%s: %v allocations, result %d", name, allocations, result)
		}
	}
}
