package carrier

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tiltWorth is the information, over the signal's, from which a tilt is followed.
	tiltWorth = 2

	// The signal's own score for the phase is summed over about 1/(1 − biasKeep)
	// blocks. Beyond biasLimit deviations the tilt is not on our carrier, and is
	// ignored for tiltPause symbols.
	biasKeep, biasLimit, tiltPause = 0.9, 5, 1 << 17
)

// tilt decides whether non-circular noise steers the phase. If it turns with the
// carrier, it shows the phase far better than the symbols do, and leaks past the
// precision's null at the least error of it.
//
// In a window it is the ISI of real-valued symbols, and each counts once over all
// the windows that hold it. Otherwise it is an interferer, which may have a carrier
// of its own: it steers only while the symbols agree.
type tilt struct {
	bias, variance float64 // of the signal's score
	pause          float64
}

func (t *tilt) layout(st *store.Store) {
	st.Part("tilt")
	st.Float("bias", &t.bias)
	st.Float("variance", &t.variance)
	st.Float("pause", &t.pause)
}

// aid adds the tilt's score to the signal's, given its information in one symbol.
func (t *tilt) aid(m measurement, r *link.Reading, information float64, span int) measurement {
	if t.pause = max(t.pause-r.Symbols, 0); t.pause > 0 || span == 1 && information < tiltWorth {
		return m
	}
	t.bias = biasKeep*t.bias + m.score
	t.variance = biasKeep*biasKeep*t.variance + m.level*m.information + dense.Tiny*dense.Tiny
	if span == 1 && math.Abs(t.bias) > biasLimit*math.Sqrt(t.variance) {
		*t = tilt{pause: tiltPause}
		return m
	}
	m.score += r.Tilt / float64(span)
	m.information += r.Symbols * information / float64(span)
	return m
}
