package channel

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A step gathers about stepProducts terms of the normal equations, but a fit takes at most maxSteps.
	stepProducts, maxSteps = 16000, 16

	// Of so many fits in steps, one tries every feature. The others keep to the kinds of term that the
	// means have or nearly have, which is far cheaper, and gives the same means unless a further kind has come.
	fullPeriod = 3
)

// A draft holds normal equations that are gathered over several calls. Samples may come in between,
// since each codeword's weight and sum enter together. Only the features of a kernel need one.
type draft struct {
	normal, effects []float64
	next            int  // codeword; past the last once the coefficients have been fitted
	fits            int  // since the last that tried every feature
	hinted          Kind // by the last
}

// LayoutSteps follows Layout. Only a channel that is online takes Step.
func (c *Channel) LayoutSteps(st *store.Store, online bool) {
	b, d, width := c.basis, &c.draft, 0
	if !b.hasKernel() || b.Dim > b.CodeDim {
		return
	}
	if online {
		width = b.maxWidth()
	}
	st.Part("draft")
	d.normal, d.effects = st.Floats("normal", width*width), st.Floats("effects", width*b.Dim)
	st.Int("next", &d.next, b.M+1)
	st.Int("fits", &d.fits, fullPeriod-1)
	st.Int("hinted", (*int)(&d.hinted), int(Centroids))
}

// plan returns how many features the next fit tries, and how many codewords a step gathers for it.
func (c *Channel) plan() (n, run int) {
	b, d := c.basis, &c.draft
	if n = b.count; d.fits < fullPeriod-1 {
		n = b.through(max(c.kind, d.hinted, Affine))
	}
	rows := n + b.CodeDim
	return n, max(stepProducts/(rows*(rows/2+b.Dim+4)), b.M/maxSteps)
}

// Steps returns how many the next fit takes.
func (c *Channel) Steps() int {
	if len(c.draft.normal) == 0 {
		return 1
	}
	_, run := c.plan()
	return (c.basis.M+run-1)/run + 2
}

// Step makes a short part of a Solve, for means that have settled, and reports whether that is the last.
// Whatever changes all the sums makes it begin again.
func (c *Channel) Step(metric []float64) (done bool) {
	b, d := c.basis, &c.draft
	if len(d.normal) == 0 {
		c.Solve(metric)
		return true
	}
	if d.next > b.M {
		d.next, c.available = 0, c.Weight()
		c.finish(metric)
		return true
	}
	n, run := c.plan()
	if d.next == 0 {
		clear(d.normal)
		clear(d.effects)
	}
	if d.next < b.M {
		end := min(d.next+run, b.M)
		c.gather(d.normal, d.effects, d.next, end, n)
		d.next = end
		return false
	}
	copy(c.normal, d.normal)
	copy(c.effects, d.effects)
	if c.pointWeight > 0 {
		linalg.AddScaled(c.normal, 1, c.gram)
		linalg.AddScaled(c.effects, 1, c.cross)
	}
	d.fits = (d.fits + 1) % fullPeriod
	if !c.fit(metric, n) {
		return true
	}
	d.next, d.hinted = b.M+1, c.hinted
	return false
}
