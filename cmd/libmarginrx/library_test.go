//go:build cgo

package main

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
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

func withStruct[T any](f func(handle, *T, size) status, rx handle) func() int {
	out := new(T)
	return func() int { return int(f(rx, out, size(unsafe.Sizeof(*out)))) }
}

func TestBlockCallsAllocateNothing(t *testing.T) {
	r, samples, sent := trainedOn(t, "qam16", 256)
	checkAllocations(t, r, samples, sent)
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
	rx := register(r)
	defer unregister(rx)
	for name, f := range map[string]func() int{
		"train":           withBuffers(marginrx_train, rx, samples, sent),
		"observe":         withBuffers(marginrx_observe, rx, samples, sent),
		"align":           withBuffers(marginrx_align, rx, samples, sent),
		"decode":          withBuffers(marginrx_decode, rx, symbols, samples),
		"soft":            withBuffers(marginrx_soft, rx, soft, samples),
		"soft_int8":       withBuffers(marginrx_soft_int8, rx, soft8, samples),
		"track":           withBuffers(marginrx_track, rx, symbols, samples),
		"track_soft":      withBuffers(marginrx_track_soft, rx, soft, samples),
		"track_soft_int8": withBuffers(marginrx_track_soft_int8, rx, soft8, samples),
		"gap":             func() int { return int(marginrx_gap(rx)) },
		"get_health":      withStruct(marginrx_get_health, rx),
		"get_info":        withStruct(marginrx_get_info, rx),
		"save":            func() int { return int(marginrx_save(rx, unsafe.Pointer(&saved[0]), size(len(saved)), 1)) },
	} {
		if name == "align" && r.Config().Equalizer != receiver.NoEqualizer {
			continue // unsupported
		}
		result := 0
		if allocations := testing.AllocsPerRun(3, func() { result = f() }); allocations != 0 || result < 0 {
			t.Errorf("%s: %v allocations, result %d", name, allocations, result)
		}
	}
	if allocations := testing.AllocsPerRun(3, func() { withBuffers(marginrx_decode, rx, symbols[:1], samples)() }); allocations != 0 {
		t.Errorf("a refused call makes %v allocations", allocations)
	}
}

func TestAPanicBecomesAStatus(t *testing.T) {
	r, _, _ := trainedOn(t, "qpsk", 0)
	rx := register(r)
	if got := do(rx, func(*receiver.Receiver) { panic("bug") }); got != statusOf(errInternal) {
		t.Errorf("a call gave %d", got)
	}
	if !unregister(rx) {
		t.Error("the receiver could not be destroyed afterwards")
	}
	if got := construct(&rx, nil, 0, func() (*receiver.Receiver, error) { panic("bug") }); got != statusOf(errInternal) || rx != 0 {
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
