package receiver_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// A passage is a stretch of a link with no pilots.
type passage struct {
	book      *codebook.Codebook
	symbols   int
	snr       float64 // in dB, at a gain of 1
	gain      complex128
	frequency float64
	level     float64 // multiplies signal and noise alike, if it is not 0
	impulses  float64 // the power of the noise in 3% of the samples, if it is not 0
	walk      float64 // the phase's deviation from one symbol to the next
	dc        complex128
	bend      func(complex128) complex128 // the transmitter's, or nil
}

// A take is what a passage sent and what arrived.
type take struct {
	passage
	points  []complex128
	sent    []uint16
	samples []float32
	ideal   []uint16 // the decisions of a slicer that knows the channel
}

func bookOf(name string) *codebook.Codebook { return must(codebook.Named(name)) }

func blindFor(book *codebook.Codebook) *receiver.Receiver {
	return must(receiver.New(receiver.Config{Codebook: book, Blind: true}))
}

func nearestOf(points []complex128, y complex128) (best uint16) {
	least := math.Inf(1)
	for j, p := range points {
		if d := real(y-p)*real(y-p) + imag(y-p)*imag(y-p); d < least {
			least, best = d, uint16(j)
		}
	}
	return best
}

func (p passage) take(rng *rand.Rand) (t take) {
	dim, flat := p.book.Dim(), p.book.AppendPoints(nil)
	var arriving []complex128
	for j := 0; j < len(flat); j += dim {
		z := complex(flat[j], float64(dim-1)*flat[j+dim-1])
		if t.points = append(t.points, z); p.bend != nil {
			z = p.bend(z)
		}
		arriving = append(arriving, z*p.gain)
	}
	if t.passage = p; p.level == 0 {
		p.level = 1
	}
	phase := 0.0
	for range p.symbols {
		symbol, power := rng.IntN(len(t.points)), math.Pow(10, -p.snr/10)
		if rng.Float64() < 0.03 && p.impulses > 0 {
			power = p.impulses
		}
		y := arriving[symbol] + gaussianOf(rng, power/float64(dim))
		t.sent, t.ideal = append(t.sent, uint16(symbol)), append(t.ideal, nearestOf(arriving, y))
		y, phase = y*cmplx.Rect(p.level, phase)+p.dc, phase+p.frequency+p.walk*rng.NormFloat64()
		t.samples = append(t.samples, []float32{float32(real(y)), float32(imag(y))}[:dim]...)
	}
	return t
}

func gaussianOf(rng *rand.Rand, variance float64) complex128 {
	return complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Sqrt(variance), 0)
}

// part returns the samples of some symbols.
func (t *take) part(from, to int) []float32 {
	dim := len(t.samples) / len(t.sent)
	return t.samples[dim*from : dim*to]
}

func (t *take) track(r *receiver.Receiver, from, to int) []uint16 {
	got := make([]uint16, to-from)
	must(r.Track(got, t.part(from, to)))
	return got
}

func (t *take) trackSoft(r *receiver.Receiver, from, to int) []float32 {
	llr := make([]float32, (to-from)*t.book.Bits())
	must(r.TrackSoft(llr, t.part(from, to)))
	return llr
}

// readings returns the symbols from a place on, as each turn that keeps the codebook would show them.
func (t *take) readings(from int) (all [][]uint16) {
	const turns = 48 // a multiple of every symmetry here
	for k := range turns {
		images, kept := make([]uint16, len(t.points)), true
		for j := 0; j < len(images) && kept; j++ {
			z := t.points[j] * cmplx.Rect(1, 2*math.Pi*float64(k)/turns)
			images[j] = nearestOf(t.points, z)
			kept = cmplx.Abs(t.points[images[j]]-z) < 1e-3
		}
		if kept {
			all = append(all, nil)
			for _, symbol := range t.sent[from:] {
				all[len(all)-1] = append(all[len(all)-1], images[symbol])
			}
		}
	}
	return all
}

func differing(got, sent []uint16) (count float64) {
	for i, symbol := range got {
		if symbol != sent[i] {
			count++
		}
	}
	return count
}

// errors returns those of decisions from a place on, at the best single turn.
func (t *take) errors(got []uint16, from int) float64 {
	least := math.Inf(1)
	for _, sent := range t.readings(from) {
		least = min(least, differing(got, sent))
	}
	return least
}

// excess returns those over the ideal slicer's, with a few to spare for chance.
func (t *take) excess(got []uint16, from int) float64 {
	const spare = 30
	return t.errors(got, from) / (differing(t.ideal[from:][:len(got)], t.sent[from:]) + spare)
}

// lost returns the information that soft bits from a place on lose, at the best single turn.
func (t *take) lost(llr []float32, from int) float64 {
	least := math.Inf(1)
	for _, sent := range t.readings(from) {
		least = min(least, softLoss(llr, sent[:len(llr)/t.book.Bits()]))
	}
	return least
}
