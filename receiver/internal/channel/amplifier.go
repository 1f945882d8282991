package channel

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// An amplifier's distortion at unit power is far below maxBend, and counts from leastBend.
	leastBend, maxBend = 1e-6, 10
	// doubtedBend is the share that a poor burst leaves of it.
	doubtedBend = 0.7
)

// An amplifier is the transmitter's distortion, kept from one burst for the next. The gain is then
// fitted to the point as it leaves the amplifier, and the other terms to what that lacks. Only
// vectors that are longer than the codeword need one: the others keep their means whole.
type amplifier struct {
	bend []float64 // count × CodeDim: what each feature adds to the point
	kept bool
}

func (a *amplifier) layout(st *store.Store, b *Basis) {
	if b.CodeDim <= 2 && !b.Flat() {
		st.Part("amplifier")
		a.bend = st.Floats("bend", b.maxWidth()*b.CodeDim)
		st.Bool("kept", &a.kept)
	}
}

// UseAmplifier says whether fits start from the amplifier that was kept, and returns whether they
// did. The sums of every channel must then be gathered anew.
func (b *Basis) UseAmplifier(on bool) (was bool) {
	if was = b.amplifier.kept; on != was {
		b.amplifier.kept = on
		b.Resume()
	}
	return was
}

// DoubtAmplifier takes the one that was kept part of the way back to none. The sums must then be
// gathered anew.
func (b *Basis) DoubtAmplifier() {
	if b.amplifier.kept {
		linalg.Scale(b.amplifier.bend, doubtedBend)
		b.amplifier.kept = linalg.Dot(b.amplifier.bend, b.amplifier.bend) > leastBend
		b.Resume()
	}
}

// Resume derives the features from the amplifier, and reports whether that is possible.
func (b *Basis) Resume() bool {
	for j := 0; j < b.M && b.amplifier.bend != nil; j++ {
		expand(b, b.scratch.raw, b.Codeword(j))
		b.mixInto(b.of(j), b.scratch.raw)
	}
	return linalg.Dot(b.amplifier.bend, b.amplifier.bend) < maxBend
}

// KeepAmplifier hands the non-linear part of the means to the basis, as it was before the linear
// channel. The sums must then be gathered anew.
func (c *Channel) KeepAmplifier(metric []float64) {
	b, d := c.basis, c.basis.CodeDim
	if b.amplifier.bend == nil || c.kind < Amplifier || b.affine != 1+d {
		return
	}
	// Take the means and the points apart into features, which are orthonormal.
	var points, gram, inverse [4]float64
	clear(c.effects)
	for j := range b.M {
		c.rows(c.effects[:b.count*c.dim]).AddOuter(1/float64(b.M), b.of(j)[:b.count], c.of(j))
		for l := range d {
			linalg.AddScaled(points[l*d:][:d], b.of(j)[1+l]/(b.Amplitude*float64(b.M)), b.Codeword(j))
		}
	}
	for l := range d {
		dense.Apply(c.vector, metric, c.effect(1+l))
		for i := range d {
			gram[l*d+i] = linalg.Dot(c.vector, c.effect(1+i))
		}
	}
	if !dense.Factor(gram[:d*d], d) {
		return
	}
	dense.AddInverse(inverse[:d*d], 1, gram[:d*d], d)
	dense.Square(inverse[:d*d], d).Mirror()
	// Each further feature's effect is projected on those of the linear ones.
	clear(b.amplifier.bend)
	for k := b.affine; k < b.count; k++ {
		dense.Apply(c.vector, metric, c.effect(k))
		for i := range d * d {
			share := inverse[i] * linalg.Dot(c.vector, c.effect(1+i%d))
			linalg.AddScaled(dense.Row(b.amplifier.bend, k, d), share, points[i/d*d:])
		}
	}
	if b.amplifier.kept = true; !b.Resume() {
		clear(b.amplifier.bend)
		b.UseAmplifier(false)
	}
}
