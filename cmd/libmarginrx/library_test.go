//go:build cgo

package main

import (
	"errors"
	"slices"
	"testing"
	"unsafe"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// tests/api.c tests the interface from C. These tests cover what only Go can see.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// trainedOn returns a receiver trained under tilted noise, and count symbols of that link.
func trainedOn(tb testing.TB, name string, count int) (r *receiver.Receiver, samples []float32, sent []uint16) {
	tb.Helper()
	const pilots = 1000
	book := must(codebook.Named(name))
	points := book.AppendPoints(nil)
	link := fixture.Link{Codebook: points, CodeDim: 2, Means: points, Dim: 2, Noise: fixture.Ellipse(0.4, 0.04, 0.02)}
	r = must(receiver.New(receiver.Config{Codebook: book}))
	if err := r.Train(link.Draw(1, pilots)); err != nil {
		tb.Fatal(err)
	}
	samples, sent = link.Draw(2, count)
	return r, samples, sent
}

// withBuffers calls an exported function on two Go slices, inferring the C types that a test cannot name.
func withBuffers[A, B, CA, CB any, R status | count](f func(handle, *CA, size, *CB, size) R, rx handle, a []A, b []B) func() int {
	return func() int {
		return int(f(rx, (*CA)(unsafe.Pointer(&a[0])), size(len(a)), (*CB)(unsafe.Pointer(&b[0])), size(len(b))))
	}
}

func withWeights[A, B, CA, CB, CW any, R status | count](f func(handle, *CA, size, *CB, size, *CW, size) R, rx handle, a []A, b []B,
	weights []float32,
) func() int {
	return withBuffers(func(rx handle, a *CA, na size, b *CB, nb size) R {
		return f(rx, a, na, b, nb, (*CW)(unsafe.Pointer(&weights[0])), size(len(weights)))
	}, rx, a, b)
}

func withStruct[T any](f func(handle, *T, size) status, rx handle) func() int {
	out := new(T)
	return func() int { return int(f(rx, out, size(unsafe.Sizeof(*out)))) }
}

func TestBlockCallsAllocateNothing(t *testing.T) {
	r, samples, sent := trainedOn(t, "qam16", 256)
	checkAllocations(t, r, samples, sent)
}

func TestWeightedCallsAllocateNothing(t *testing.T) {
	const n = 256
	r, samples, sent := trainedOn(t, "qam16", n)
	rx, weights := register(must(entryOf(r, nil))), slices.Repeat([]float32{0.5, 1.5}, n/2)
	defer go_marginrx_destroy(rx)
	for name, f := range map[string]func() int{
		"observe":         withWeights(go_marginrx_observe_weighted, rx, samples, sent, weights),
		"observe_points":  withWeights(go_marginrx_observe_points_weighted, rx, samples, samples, weights),
		"soft":            withWeights(go_marginrx_soft_weighted, rx, make([]float32, 4*n), samples, weights),
		"track":           withWeights(go_marginrx_track_weighted, rx, make([]uint16, n), samples, weights),
		"track_soft":      withWeights(go_marginrx_track_soft_weighted, rx, make([]float32, 4*n), samples, weights),
		"track_soft_int8": withWeights(go_marginrx_track_soft_int8_weighted, rx, make([]int8, 4*n), samples, weights),
	} {
		result := 0
		if allocations := testing.AllocsPerRun(3, func() { result = f() }); allocations != 0 || result < 0 {
			t.Errorf("%s: %v allocations, result %d", name, allocations, result)
		}
	}
}

func TestBlockCallsAllocateNothingUnderAMixture(t *testing.T) {
	link := fixture.NamedLink("qpsk-neighbour")
	r := must(receiver.New(receiver.Config{Codebook: must(codebook.New(link.Codebook, link.CodeDim))}))
	samples, sent := link.Draw(1, 1000)
	if err := r.Train(samples, sent); err != nil || r.NewMixture() == nil {
		t.Fatalf("no mixture: %v", err)
	}
	checkAllocations(t, r, samples, sent)
}

func TestBlockCallsAllocateNothingWithAnEqualizer(t *testing.T) {
	plain, samples, sent := trainedOn(t, "qpsk", 1000)
	for i := len(samples) - 1; i >= 2; i-- {
		samples[i] += samples[i-2]
	}
	r := must(receiver.New(receiver.Config{Codebook: plain.Config().Codebook, Equalizer: receiver.MLSEEqualizer}))
	sent = sent[r.Config().Before : len(sent)-r.Config().After]
	if err := r.Train(samples, sent); err != nil || r.Choice().Feedback == 0 {
		t.Fatalf("no echo was found: %v", err)
	}
	checkAllocations(t, r, samples, sent)
}

func checkAllocations(t *testing.T, r *receiver.Receiver, samples []float32, sent []uint16) {
	t.Helper()
	n := len(sent)
	symbols, soft, soft8 := make([]uint16, n), make([]float32, 4*n), make([]int8, 4*n)
	saved := make([]byte, r.MaxSavedSize())
	rx := register(must(entryOf(r, nil)))
	defer go_marginrx_destroy(rx)
	for name, f := range map[string]func() int{
		"train":           withBuffers(go_marginrx_train, rx, samples, sent),
		"observe":         withBuffers(go_marginrx_observe, rx, samples, sent),
		"align":           withBuffers(go_marginrx_align, rx, samples, sent),
		"decode":          withBuffers(go_marginrx_decode, rx, symbols, samples),
		"soft":            withBuffers(go_marginrx_soft, rx, soft, samples),
		"soft_int8":       withBuffers(go_marginrx_soft_int8, rx, soft8, samples),
		"track":           withBuffers(go_marginrx_track, rx, symbols, samples),
		"track_soft":      withBuffers(go_marginrx_track_soft, rx, soft, samples),
		"track_soft_int8": withBuffers(go_marginrx_track_soft_int8, rx, soft8, samples),
		"gap":             func() int { return int(go_marginrx_gap(rx)) },
		"skip":            func() int { return int(go_marginrx_skip(rx, 3)) },
		"set_frequency":   func() int { return int(go_marginrx_set_frequency(rx, 0)) },
		"use_codebook":    func() int { return int(go_marginrx_use_codebook(rx, 0)) },
		"get_health":      withStruct(go_marginrx_get_health, rx),
		"get_info":        withStruct(go_marginrx_get_info, rx),
		"save":            func() int { return int(go_marginrx_save(rx, unsafe.Pointer(&saved[0]), size(len(saved)), 1)) },
	} {
		if name == "align" && r.Config().Equalizer != receiver.NoEqualizer {
			continue // unsupported
		}
		result := 0
		if allocations := testing.AllocsPerRun(3, func() { result = f() }); allocations != 0 || result < 0 {
			t.Errorf("%s: %v allocations, result %d", name, allocations, result)
		}
	}
	if allocations := testing.AllocsPerRun(3, func() { withBuffers(go_marginrx_decode, rx, symbols[:1], samples)() }); allocations != 0 {
		t.Errorf("a refused call makes %v allocations", allocations)
	}
}

func withProgress[T, CT, CF, P any](f func(handle, *CT, size, *CF, size, *P, size) count, h handle, dst []T, samples []float32) func() int {
	progress := new(P)
	return func() int {
		return int(f(h, (*CT)(unsafe.Pointer(&dst[0])), size(len(dst)), (*CF)(unsafe.Pointer(&samples[0])), size(len(samples)),
			progress, size(unsafe.Sizeof(*progress))))
	}
}

func withRoom[T any](f func(handle, *T, size) count, h handle, n int) func() int {
	out := make([]T, n)
	return func() int { return int(f(h, &out[0], size(n))) }
}

func TestFramerCallsAllocateNothing(t *testing.T) {
	const length, spans = 256, 16
	r, samples, sent := trainedOn(t, "qam16", length)
	made := must(entryOf(r, nil))
	made.framer = must(framer.New(r, framer.Config{Length: length, Pilots: sent[:32], Sync: framer.Hinted, Spans: spans}))
	made.kind = framerKind
	h := register(made)
	defer go_marginrx_framer_destroy(h)
	if go_marginrx_framer_hint(h, 0, 0) != 0 {
		t.Fatal("the hint was refused")
	}
	for _, c := range []struct {
		name  string
		call  func() int
		least int
	}{
		{"decode", withProgress(go_marginrx_framer_decode, h, make([]uint16, 4096), samples), 1},
		{"soft", withProgress(go_marginrx_framer_soft, h, make([]float32, 4096), samples), 1},
		{"soft_int8", withProgress(go_marginrx_framer_soft_int8, h, make([]int8, 4096), samples), 1},
		{"get_spans", withRoom(go_marginrx_framer_get_spans, h, spans), 1},
		{"room", func() int { return int(go_marginrx_framer_room(h, 1)) }, 1},
		{"hint", func() int { return int(go_marginrx_framer_hint(h, 1<<20, 0)) }, 0},
		{"pause", func() int { return int(go_marginrx_framer_pause(h, 1<<20)) }, 0},
		{"flush", func() int { return int(go_marginrx_framer_flush(h)) }, 0},
	} {
		result := 0
		if allocations := testing.AllocsPerRun(3, func() { result = c.call() }); allocations != 0 || result < c.least {
			t.Errorf("%s: %v allocations, result %d", c.name, allocations, result)
		}
	}
}

func TestAPanicBecomesAStatus(t *testing.T) {
	r, _, _ := trainedOn(t, "qpsk", 0)
	rx := register(must(entryOf(r, nil)))
	if got := do(rx, func(*receiver.Receiver) { panic("bug") }); got != statusOf(errInternal) {
		t.Errorf("a call gave %d", got)
	}
	if go_marginrx_destroy(rx) != 0 {
		t.Error("the receiver could not be destroyed afterwards")
	}
	if got := construct(&rx, nil, 0, func() (entry, error) { panic("bug") }); got != statusOf(errInternal) || rx != 0 {
		t.Errorf("a constructor gave %d and handle %d", got, rx)
	}
}

func TestEachErrorHasItsOwnStatus(t *testing.T) {
	for i, err := range statuses {
		if got := statusOf(err); int(got) != -i {
			t.Errorf("%v has status %d, want %d", err, got, -i)
		}
	}
	if statusOf(errors.New("other")) != statusOf(errInternal) {
		t.Error("an unknown error is not internal")
	}
}
