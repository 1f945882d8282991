package ofdm_test

import (
	"bytes"
	"errors"
	"math"
	"math/cmplx"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

func saved(r *ofdm.Receiver) []byte { return must(r.MarshalBinary()) }

// eventful has something for every part to learn.
func eventful() fixture.OFDM {
	l := packets(64, 30)
	l.Training, l.Spacing, l.Stagger, l.Spread, l.Doppler, l.Frequency, l.Drive, l.Tone, l.ToneBin = 0, 6, 2, 0.5, 2e-3, 0.05, 0.5, 0.02, 4.5
	return l
}

func TestResumesExactlyAfterAnyRow(t *testing.T) {
	l := eventful()
	rows, n, whole, parts := draw(l, 1, 16), len(l.Bins), newFor(l), newFor(l)
	var got []float32
	for at := 0; at < len(rows.Symbols); at += n {
		got = append(got, trackSoft(parts, part(rows, at, at+n))...)
		parts = must(ofdm.Load(saved(parts)))
	}
	if !slices.Equal(got, trackSoft(whole, rows)) || !bytes.Equal(saved(parts), saved(whole)) {
		t.Error("other soft bits, or another state")
	}
	if whole.Reset(); !bytes.Equal(saved(whole), saved(newFor(l))) {
		t.Error("Reset left something")
	}
}

func TestNothingAllocates(t *testing.T) {
	l := eventful()
	rows, r := draw(l, 1, 12), newFor(l)
	symbols, llr, int8s := make([]uint16, len(rows.Symbols)), make([]float32, 6*len(rows.Symbols)), make([]int8, 6*len(rows.Symbols))
	file, carriers, goroutines := make([]byte, 0, r.MaxSavedSize()), make([]ofdm.Carrier, 0, len(l.Bins)), runtime.NumGoroutine()
	if count := testing.AllocsPerRun(2, func() {
		must(r.Track(symbols, rows.Cells, rows.Sent))
		must(r.TrackSoft(llr, rows.Cells, nil))
		check(t, r.StartBurst())
		must(r.TrackSoftInt8(int8s, rows.Cells, rows.Sent))
		must(r.AppendBinary(file))
		r.Carriers(carriers)
		r.Health()
		r.Reset()
	}); count > 0 || runtime.NumGoroutine() > goroutines {
		t.Errorf("%v allocations, or a goroutine", count)
	}
}

func TestACarrierCostsAtMost256Bytes(t *testing.T) {
	c := ofdm.Config{Codebook: must(codebook.Named("qam4096")), Bins: centred(16384), NoAmplifier: true}
	half := must(ofdm.Footprint(c))
	c.Bins = centred(ofdm.MaxCarriers)
	atMost(t, "bytes", float64(must(ofdm.Footprint(c))-half)/16384, 256)

	c.Codebook, c.NoAmplifier = must(codebook.Named("qpsk")), false
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	r := must(ofdm.New(c))
	runtime.GC()
	runtime.ReadMemStats(&after)
	atMost(t, "error of the footprint", math.Abs(float64(must(ofdm.Footprint(c)))/float64(after.HeapAlloc-before.HeapAlloc)-1), 0.1)
	atMost(t, "the largest file", float64(r.MaxSavedSize()), receiver.MaxModelSize)
}

func TestEveryLayoutAndOutputAgrees(t *testing.T) {
	l := eventful()
	rows, n := draw(l, 1, 6), len(l.Bins)
	want, symbols := trackSoft(newFor(l), rows), track(newFor(l), rows)
	// The upper carriers first, by their places in the transform, with garbage in the guard bins.
	order := make([]int, n)
	for i := range order {
		order[i] = (i + n/2) % n
	}
	for _, shifted := range []bool{false, true} {
		c := configFor(l)
		c.Bins, c.FFT, c.Shifted, c.PayloadOnly, c.Soft = nil, 64, shifted, true, receiver.SoftFormat{Invert: true, Int8Scale: 4}
		whole := slices.Repeat([]float32{float32(math.NaN())}, 2*64*6)
		var sent []float32
		var payload []int
		for i := range rows.Symbols {
			cell, bin := i-i%n+order[i%n], l.Bins[order[i%n]]
			place := (bin + 64) % 64
			if i < n {
				c.Bins = append(c.Bins, place)
			}
			if shifted {
				place = bin + 32
			}
			copy(whole[2*(i/n*64+place):], rows.Cells[2*cell:][:2])
			if sent = append(sent, rows.Sent[2*cell:][:2]...); isData(rows, cell) {
				payload = append(payload, cell)
			}
		}
		int8s, got := make([]int8, 6*len(payload)), make([]uint16, len(payload))
		if must(must(ofdm.New(c)).TrackSoftInt8(int8s, whole, sent)) != len(payload) || must(must(ofdm.New(c)).Track(got, whole, sent)) != len(payload) {
			t.Fatal("not one output for each cell of the payload")
		}
		for i, value := range int8s {
			cell := payload[i/6]
			if soft := want[6*cell+i%6]; float64(value) != math.RoundToEven(-4*float64(soft)) || got[i/6] != symbols[cell] || (soft > 0) != (symbols[cell]>>(5-i%6)&1 == 1) {
				t.Fatalf("shifted %v, bit %d: %d and symbol %d, for %v and %d", shifted, i, value, got[i/6], soft, symbols[cell])
			}
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	qpsk := must(codebook.Named("qpsk"))
	for want, c := range map[string]ofdm.Config{
		"codebook 0 is missing":    {Bins: []int{1}},
		"codebook 1 is missing":    {Codebook: qpsk, Others: receiver.Codebooks{nil, qpsk}, Bins: []int{1}},
		"4 of 1 reals":             {Codebook: must(codebook.Named("pam4")), Bins: []int{1}},
		"no carriers":              {Codebook: qpsk},
		"bin 3 is given twice":     {Codebook: qpsk, Bins: []int{3, 4, 3}},
		"bins -1 and 63":           {Codebook: qpsk, Bins: []int{-1, 63}, FFT: 64},
		"bin 64 is outside":        {Codebook: qpsk, Bins: []int{64}, FFT: 64},
		"bin -33 is outside":       {Codebook: qpsk, Bins: []int{-33}, FFT: 64},
		"limit of ±32768":          {Codebook: qpsk, Bins: []int{math.MinInt}},
		"limit of 32768 carriers":  {Codebook: qpsk, Bins: centred(32770)},
		"a transform of 0 bins":    {Codebook: qpsk, Bins: []int{1}, Shifted: true},
		"is not a positive number": {Codebook: qpsk, Bins: []int{1}, Soft: receiver.SoftFormat{Int8Scale: -1}},
	} {
		if _, err := ofdm.New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestBadCallsChangeNothing(t *testing.T) {
	l := eventful()
	rows, r := draw(l, 1, 3), newFor(l)
	dst, infinite := track(r, rows), slices.Clone(rows.Sent)
	infinite[len(infinite)-1], infinite[len(infinite)-2] = 0, float32(math.Inf(1))
	second, before := func(_ int, err error) error { return err }, saved(r)
	for i, call := range [][2]error{
		{second(r.Track(dst, rows.Cells[2:], nil)), receiver.ErrPartialVector},
		{second(r.Track(dst, rows.Cells, rows.Sent[2:])), receiver.ErrLength},
		{second(r.Track(dst[1:], rows.Cells, rows.Sent)), receiver.ErrShortBuffer},
		{second(r.TrackSoft(make([]float32, 6*len(dst)-1), rows.Cells, rows.Sent)), receiver.ErrShortBuffer},
		{second(r.Track(dst, rows.Cells, infinite)), receiver.ErrNotFinite},
		{r.UseCodebook(1), receiver.ErrSetting},
		{second(new(ofdm.Receiver).Track(dst, rows.Cells, nil)), receiver.ErrUntrained},
	} {
		if !errors.Is(call[0], call[1]) {
			t.Errorf("call %d: %v, want %v", i, call[0], call[1])
		}
	}
	if !bytes.Equal(saved(r), before) {
		t.Error("a refused call changed the receiver")
	}
}

func TestRowsWithNoKnownCellGiveZerosUntilThereIsAChannel(t *testing.T) {
	l := packets(16, 20)
	rows, r := draw(l, 1, 5), newFor(l)
	rows.Sent = nil
	if llr := trackSoft(r, rows); slices.Min(llr) != 0 || slices.Max(llr) != 0 || r.Health().Locked {
		t.Error("it has decoded without a known cell")
	}
}

func TestAFrozenReceiverFollowsOnlyTheRows(t *testing.T) {
	l := packets(16, 25)
	l.Frequency = 0.05
	rows, n, r := draw(l, 1, 40), len(l.Bins), newFor(l)
	track(r, part(rows, 0, 10*n))
	r.SetFrozen(true)
	before, rest := r.Carriers(nil), part(rows, 10*n, 40*n)
	atMost(t, "errors", wrong(rest, track(r, rest), 0), 2)
	for k, c := range r.Carriers(nil) {
		if ratio := c.Noise / before[k].Noise; math.Abs(cmplx.Abs(c.Gain/before[k].Gain)/math.Sqrt(ratio)-1) > 1e-9 {
			t.Fatalf("carrier %d has learned", k)
		}
	}
	if !errors.Is(r.StartBurst(), receiver.ErrFrozen) {
		t.Error("a burst would leave it nothing to decode with")
	}
}

func TestDamagedAndForeignFilesAreRefused(t *testing.T) {
	l := eventful()
	r := newFor(l)
	track(r, draw(l, 1, 5))
	file, single := saved(r), must(must(receiver.New(receiver.Config{Codebook: r.Codebook()})).MarshalBinary())
	for at := 0; at < len(file); at += 97 {
		flipped := slices.Clone(file)
		flipped[at] ^= 4
		for _, bad := range [][]byte{file[:at], flipped} {
			if _, err := ofdm.Load(bad); err == nil {
				t.Fatalf("damage at byte %d was not seen", at)
			}
		}
	}
	_, asOFDM := ofdm.Load(single)
	if _, err := receiver.Load(file); !strings.Contains(err.Error(), "OFDM") || !strings.Contains(asOFDM.Error(), "one carrier") || ofdm.IsSaved(single) || !ofdm.IsSaved(file) {
		t.Errorf("%v; %v", err, asOFDM)
	}
}

// Any rows on any carriers give finite soft bits and a receiver that can be saved, and that
// decodes a good packet after them.
func TestAnyInputLeavesAWorkingReceiver(t *testing.T) {
	rng, trials := random(), 40
	if testing.Short() {
		trials = 6
	}
	for trial := range trials {
		l := packets(16, 25)
		l.Bins, l.FFT = [][]int{{7}, {-3, 100}, {0, 2, 4, 6, 8, 90, 92}, centred(52), centred(52)}[trial%5], 256
		l.Training, l.Spacing, l.Stagger, l.Drive = rng.IntN(3), rng.IntN(9), rng.IntN(2), 0.6*float64(trial/5%2)
		n, r := len(l.Bins), newFor(l)
		for range 8 {
			rows, kind, size := draw(l, rng.Uint64(), 1+rng.IntN(8)), rng.IntN(7), complex(math.Pow(10, 80*rng.Float64()-42), 0)
			transform(rows, func(i int, y complex128) complex128 {
				return []complex128{y * size, white(rng, 1), size, y + size*complex(float64(i%7/6), 0), y * complex(float64(rng.IntN(2)), 0), cmplx.NaN(), y}[kind]
			})
			for i := 0; i < len(rows.Sent) && rng.IntN(4) > 0 && kind == 6; i++ {
				rows.Sent[i] *= float32(math.Pow(10, 25*rng.Float64()-20))
			}
			if rng.IntN(3) == 0 {
				check(t, r.StartBurst())
			}
			llr, h := trackSoft(r, rows), r.Health()
			if sum := float64(slices.Max(llr)-slices.Min(llr)) + h.MER + h.Frequency + h.Clock + h.Distortion; !(math.Abs(sum) < 1e3) {
				t.Fatalf("trial %d: soft bits or health are not finite: %+v", trial, h)
			}
			if _, err := ofdm.Load(saved(r)); err != nil {
				t.Fatalf("trial %d: %v", trial, err)
			}
		}
		l.Training, l.Spacing, l.Drive = 4, 0, 0
		var rows fixture.Rows
		var got []uint16
		for range 4 {
			check(t, r.StartBurst())
			rows = draw(l, rng.Uint64(), 24)
			got = track(r, rows)
		}
		if errors := wrong(rows, got, 0); errors > 1+0.02*float64(20*n) {
			t.Errorf("trial %d: %v errors afterwards; %+v", trial, errors, r.Health())
		}
	}
}
