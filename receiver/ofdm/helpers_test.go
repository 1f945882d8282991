package ofdm_test

import (
	"flag"
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

var shift = flag.Uint64("seed", 0, "shift the seeds of the statistical tests")

func draw(l fixture.OFDM, seed uint64, rows int) fixture.Rows { return l.Draw(seed+*shift<<20, rows) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func atMost(t *testing.T, what string, value, limit float64) {
	t.Helper()
	if t.Logf("%s: %.3g (limit %.3g)", what, value, limit); !(value <= limit) {
		t.Errorf("%s is %.3g, above %.3g", what, value, limit)
	}
}

func statistical(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs many cells")
	}
	t.Parallel()
}

// centred returns n bins round 0, without that one.
func centred(n int) (bins []int) {
	for bin := -n / 2; bin <= n/2; bin++ {
		if bin != 0 {
			bins = append(bins, bin)
		}
	}
	return bins
}

// packets is like 802.11a, and broadcast like LTE or DVB-T.
func packets(m int, snr float64) fixture.OFDM {
	return fixture.OFDM{Codebook: fixture.QAM(m), Bins: centred(52), FFT: 64, Training: 2, Spacing: 14, SNR: snr}
}

func broadcast(m int, snr float64) fixture.OFDM {
	return fixture.OFDM{Codebook: fixture.QAM(m), Bins: centred(600), FFT: 1024, Spacing: 12, Stagger: 3, SNR: snr, Spread: 6}
}

func configFor(l fixture.OFDM) ofdm.Config {
	return ofdm.Config{Codebook: must(codebook.New(l.Codebook, 2)), Bins: l.Bins}
}

func newFor(l fixture.OFDM) *ofdm.Receiver { return must(ofdm.New(configFor(l))) }

func track(r *ofdm.Receiver, rows fixture.Rows) []uint16 {
	got := make([]uint16, len(rows.Symbols))
	return got[:must(r.Track(got, rows.Cells, rows.Sent))]
}

func trackSoft(r *ofdm.Receiver, rows fixture.Rows) []float32 {
	bits := r.Codebook().Bits()
	llr := make([]float32, bits*len(rows.Symbols))
	return llr[:bits*must(r.TrackSoft(llr, rows.Cells, rows.Sent))]
}

func isData(rows fixture.Rows, cell int) bool { return math.IsNaN(float64(rows.Sent[2*cell])) }

// part returns the cells from one up to another.
func part(rows fixture.Rows, from, to int) fixture.Rows {
	return fixture.Rows{Cells: rows.Cells[2*from : 2*to], Sent: rows.Sent[2*from : 2*to], Symbols: rows.Symbols[from:to], Gains: rows.Gains[from:to]}
}

// transform applies f to each cell, in place.
func transform(rows fixture.Rows, f func(cell int, y complex128) complex128) fixture.Rows {
	for i := range rows.Symbols {
		y := f(i, complex(float64(rows.Cells[2*i]), float64(rows.Cells[2*i+1])))
		rows.Cells[2*i], rows.Cells[2*i+1] = float32(real(y)), float32(imag(y))
	}
	return rows
}

// wrong counts the errors among the data from a cell on.
func wrong(rows fixture.Rows, got []uint16, from int) (errors float64) {
	for i := from; i < len(got); i++ {
		if isData(rows, i) && got[i] != rows.Symbols[i] {
			errors++
		}
	}
	return errors
}

// lost returns the nats by which the soft bits of the data fall short of certainty, from a cell on.
func lost(rows fixture.Rows, llr []float32, from int) (nats float64) {
	bits := len(llr) / len(rows.Symbols)
	for i := from * bits; i < len(llr); i++ {
		if sign := float64(2*int(rows.Symbols[i/bits]>>(bits-1-i%bits)&1) - 1); isData(rows, i/bits) {
			nats += math.Log1p(math.Exp(-sign * float64(llr[i])))
		}
	}
	return nats
}

// knowing returns the decisions and soft bits of a receiver that knows each gain and the white noise.
func knowing(l fixture.OFDM, rows fixture.Rows) (got []uint16, llr []float32) {
	d := must(receiver.NewDecoder(&receiver.Model{Dim: 2, Means: l.Codebook, Precision: []float64{2, 0, 0, 2}, SoftScale: math.Pow(10, l.SNR/10), SoftClip: 20}))
	z, weights := make([]complex64, len(rows.Gains)), make([]float32, len(rows.Gains))
	for i, gain := range rows.Gains {
		z[i], weights[i] = complex(rows.Cells[2*i], rows.Cells[2*i+1])/complex64(gain), float32(real(gain*cmplx.Conj(gain)))
	}
	got, llr = make([]uint16, len(z)), make([]float32, len(z)*configFor(l).Codebook.Bits())
	must(d.Decode(got, receiver.Floats(z)))
	must(d.SoftWeighted(llr, receiver.Floats(z), weights))
	return got, llr
}

// behind returns by how many dB the receiver that knows the channel could lower the SNR, and still
// make no more errors and lose no more information than a new one does after so many rows. It
// sums over several draws.
func behind(l fixture.OFDM, draws, rows, settling int) (dB float64) {
	var ours, theirs, worse [2]float64
	noisier, from, r := l, settling*len(l.Bins), newFor(l)
	noisier.SNR--
	for seed := range uint64(draws) {
		own := draw(l, seed, rows)
		r.Reset()
		ours[0] += wrong(own, track(r, own), from)
		r.Reset()
		ours[1] += lost(own, trackSoft(r, own), from)
		for sums, link := range map[*[2]float64]fixture.OFDM{&theirs: l, &worse: noisier} {
			own := draw(link, seed, rows)
			got, llr := knowing(link, own)
			sums[0], sums[1] = sums[0]+wrong(own, got, from), sums[1]+lost(own, llr, from)
		}
	}
	for i := range ours {
		dB = max(dB, math.Log(ours[i]/theirs[i])/math.Log(worse[i]/theirs[i]))
	}
	return dB
}
