package noise

import (
	"encoding/json"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// The links have this gain and DC offset, which no finding may depend on.
const gain, dc = 30, 100

// precision is that of variances along an angle and across it, before the gain.
func precision(angle, along, across float64) []float64 {
	sin, cos := math.Sincos(angle)
	a, b := 1/(gain*gain*along), 1/(gain*gain*across)
	return []float64{a*cos*cos + b*sin*sin, (a - b) * sin * cos, (a - b) * sin * cos, a*sin*sin + b*cos*cos}
}

func white(variance float64) []float64 { return precision(0, variance, variance) }

type mixture struct{ receiver.Mixture }

func (m mixture) with(share float64, offset complex128, precision []float64) mixture {
	m.Shares, m.Precisions = slices.Concat(m.Shares, []float64{share}), slices.Concat(m.Precisions, precision)
	m.Offsets = slices.Concat(m.Offsets, []float64{gain * real(offset), gain * imag(offset)})
	return m
}

// circle has points with variances across it and along it.
func circle(points int, radius, across, along float64) (m mixture) {
	for k := range points {
		angle := 2 * math.Pi * float64(k) / float64(points)
		m = m.with(1/float64(points), cmplx.Rect(radius, angle), precision(angle, across, along))
	}
	return m
}

// varying gives each codeword variances along it and across it.
func varying(book []float64, variances func(x complex128) (along, across float64)) mixture {
	m := mixture{}.with(1, 0, white(0.01))
	for pair := range slices.Chunk(book, 2) {
		x := complex(pair[0], pair[1])
		along, across := variances(x)
		m.PerSymbol = append(m.PerSymbol, precision(cmplx.Phase(x), along, across)...)
	}
	return m
}

func TestEveryFormIsPutInWords(t *testing.T) {
	qpsk, qam, pam := fixture.QAM(4), fixture.QAM(16), []float64{-3, 0, -1, 0, 3, 0, 1, 0}
	power := func(x complex128) float64 { return real(x * cmplx.Conj(x)) }
	jitter := func(x complex128) (along, across float64) { return 0.002, 0.002 + 0.0031*power(x) }
	var none, grid mixture
	for pair := range slices.Chunk(qam, 2) {
		grid = grid.with(1.0/16, complex(pair[0], pair[1]), white(0.05))
	}
	shaped := none.with(1, 0, white(0.01))
	shaped.Priors = []float64{0.5, 0.25, 0.125, 0.125}
	for _, c := range []struct {
		m    mixture
		book []float64
		want string
	}{
		{circle(4, math.Sqrt2, 0.01, 0.01), qpsk, "a second signal with 4 points, at +3 dB"},
		{circle(8, 1, 0.01, 0.01), qpsk, "a second signal with 8 points, at 0 dB"},
		{grid, qpsk, "a second signal with 16 points, at 0 dB"},
		{circle(2, 0.1, 0.02, 0.02), qpsk, "a second signal too blurred to count its points, at −20 dB"},
		{circle(2, 0.03, 0.02, 0.02), qpsk, "nearly Gaussian noise, with room for a rare outlier"},
		{circle(8, 0.52, 0.005, 0.02), qpsk, "a carrier of constant envelope, at −5 dB"},
		{circle(16, 3.14, 0.003, 0.13), qpsk, "a carrier of constant envelope, at +10 dB"},
		{none.with(0.9, -0.1, white(0.01)).with(0.1, 0.9, white(0.01)), qpsk, "interference in 2 clusters, at −10 dB"},
		{none.with(0.03, 0, white(1.26)).with(0.97, 0, white(0.01)), qam, "impulses on 3% of the symbols, 21 dB above the background"},
		{none.with(0.5, 0, white(0.1)).with(0.5, 0, white(0.01)), qam, "louder noise on 50% of the symbols, 10 dB above the background"},
		{none.with(0.5, 0, white(0.02)).with(0.5, 0, white(0.01)), qam, "noise whose power varies by 3 dB"},
		{none.with(0.5, 0, precision(0, 0.1, 0.01)).with(0.5, 0, precision(1, 0.1, 0.01)), qam, "noise that switches between 2 shapes"},
		{varying(qam, jitter), qam, "phase noise of about 3.2°"},
		{varying(qpsk, jitter), qpsk, "phase noise of about 3.2°"},
		{varying(qam, func(x complex128) (_, _ float64) { return power(x), 1 }), qam, "noise that grows with the level, by 10 dB"},
		{varying(pam, func(x complex128) (_, _ float64) { return 4 + real(x), 9 }), pam, "noise that grows with the level, by 8 dB"},
		{varying(pam, func(x complex128) (_, _ float64) { return 4 - real(x), 9 }), pam, "noise that falls with the level, by 8 dB"},
		{varying(qpsk, func(complex128) (_, _ float64) { return 2, 1 }), qpsk, "noise that depends on the symbol"},
		{shaped, qpsk, "shaped: 1.8 bits a symbol"},
		{none.with(0.992, 0, white(0.01)), qam, "outliers on 0.8% of the symbols"},
		{none.with(0.998, 0, white(0.01)), qam, "nearly Gaussian noise, with room for a rare outlier"},
	} {
		var means []float64
		for _, x := range c.book {
			means = append(means, gain*x+dc)
		}
		if c.m.Priors == nil {
			c.m.Priors = slices.Repeat([]float64{2 / float64(len(means))}, len(means)/2)
		}
		findings := explain(&c.m.Mixture, means, c.book, 5000)
		if _, err := json.Marshal(findings); err != nil || Summary(findings) != c.want {
			t.Errorf("got %q, want %q (%v)", Summary(findings), c.want, err)
		}
	}
}
