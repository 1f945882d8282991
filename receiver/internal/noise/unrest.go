package noise

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Noise that has changed its shape restless times within unrestMemory samples will do
	// so again, as an interferer does on a carrier of its own. Any precision lags it.
	restless, unrestMemory = 1.5, 4096

	youngRecord = 512 // samples; see Succeed

	// Such noise is white on average. If settledSymbols of it have an anisotropy of
	// settledShape, as one axis with 2.6 times the other's power does, it has settled.
	settledSymbols, settledShape = 4000, 0.4
)

// unrest says whether the noise keeps its shape for long enough to be learned.
type unrest struct {
	changes float64
	sum     []float64 // of the residuals' outer products while restless; lower triangle
	symbols float64   // over which they came
}

func (u *unrest) layout(st *store.Store, dim int) {
	st.Part("unrest")
	st.Float("changes", &u.changes)
	u.sum = st.Floats("sum", dim*dim)
	st.Float("symbols", &u.symbols)
}

func (u *unrest) restless() bool { return u.changes > restless }

// pass takes the residuals of so many symbols. white is a multiple of the identity.
func (u *unrest) pass(recent *scatter, symbols float64, white, scratch []float64) {
	u.changes *= math.Exp(-recent.count / unrestMemory)
	linalg.AddScaled(u.sum, 1, recent.sum)
	if u.symbols += symbols; u.restless() {
		if u.symbols < settledSymbols {
			return
		}
		if energy, trace := anisotropy(u.sum, white, scratch, recent.dim); energy > settledShape*trace*trace {
			u.changes = 0
		}
	}
	clear(u.sum)
	u.symbols = 0
}
