package noise

import (
	"math"

	"github.com/marginrx/marginrx/pegasos"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// marginDistance is the deviations within which Γ brings the nearest rivals.
	marginDistance = 5
	// With a rival within 1/maxNearness deviations no margin can be kept, and steps only wander.
	maxNearness = 1

	// A young learner keeps the last replaySize residuals that it stepped on, and for
	// each new one steps on replaySteps of them again, so that it converges in about
	// as many pilots as Train needs. After replayUntil of them fresh ones suffice.
	replaySize, replaySteps, replayUntil = 128, 12, 1024
)

// margin is a start refined by PEGASOS on the hinge loss.
type margin struct {
	refiner    *pegasos.Refiner
	kind       Kind
	start, own *cell

	ring   []float32
	seen   int // residuals that came near a boundary
	random dense.Random

	difference, replayed []float64 // scratch
}

func (m *margin) layout(st *store.Store, kind Kind, start, own *cell, dim int, online bool) {
	m.kind, m.start, m.own = kind, start, own
	var state []float64
	if st.Reserve(pegasos.RefinerFootprint(dim)) {
		m.refiner, _ = pegasos.NewRefiner(dim) // a receiver's limit on dim is the same
		state = m.refiner.State()
	}
	st.Attach("refiner", state, 3*dim*dim+1)
	ring := 0
	if online {
		ring = replaySize * dim
	}
	m.ring = st.Samples("ring", ring)
	st.Int("seen", &m.seen, replayUntil)
	st.Uint64("random", (*uint64)(&m.random))
	m.difference, m.replayed = store.Make[float64](st, dim), store.Make[float64](st, dim)
}

func (m *margin) restart() {
	m.refiner.Reset()
	m.seen = 0
}

// gamma returns the training SNR Γ.
func (m *margin) gamma() float64 { return dense.Clamp(marginDistance*m.start.nearness, 0, 1) }

// near reports whether the hinge has a slope at a gauge.
func (m *margin) near(gauge float64) bool {
	return gauge > m.gamma()-2*m.start.nearness && m.start.nearness <= maxNearness
}

// learn takes no step on a decision, whose errors cannot be seen.
func (m *margin) learn(x *link.Sample, gauge float64) {
	if !x.Known || !m.near(gauge) || !m.step(x.Residual, gauge) || m.seen == replayUntil {
		return
	}
	dim := len(x.Residual)
	for i, v := range x.Residual {
		m.ring[m.seen%replaySize*dim+i] = float32(v)
	}
	m.seen++
	for range min(replaySteps, m.seen/8) {
		for i, v := range m.ring[m.random.Below(min(m.seen, replaySize))*dim:][:dim] {
			m.replayed[i] = float64(v)
		}
		m.step(m.replayed, m.own.gauge(m.replayed))
	}
}

// step is one round of Algorithm 1, on a residual against the rival that it
// threatens most. It reports whether the residual was near enough for that.
func (m *margin) step(residual []float64, gauge float64) bool {
	if !m.near(gauge) {
		return false
	}
	gamma := m.gamma()
	facet, along := m.own.nearestFacet(residual)
	for i, v := range dense.Row(m.own.steps, facet, len(residual)) {
		m.difference[i] = -math.Copysign(gamma, along) * v
	}
	return m.refiner.Step(residual, m.difference) == nil
}

func (m *margin) solve(precision []float64) Kind {
	dim := len(m.difference)
	if m.refiner.SetStart(dense.Square(m.start.precision, dim)) != nil || m.refiner.Precision(dense.Square(precision, dim)) != nil {
		m.restart()
		copy(precision, m.start.precision)
	}
	return m.kind
}

// fade does nothing: the steps forget by themselves.
func (m *margin) fade(float64) {}
