package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Credit is in nats, for steering by decisions against coasting.
const (
	minCredit, maxCredit = -12, 4
	discredit            = -4   // below which decisions do not steer
	creditRecovery       = 0.05 // for each run of pilots, so that they get another try
	worstRun             = -2.5 // a burst with a new phase can favour coasting by chance
	coastingFits         = 9    // χ² within which coasting would have been right
	coastingFailed       = 3    // the credit when it would not

	wildFrequency = 4e-3 // a change, between two runs of pilots, that only they can confirm
)

// credit lets each run of pilots judge how decisions steered the phase before
// it. An interferer with a constellation of its own can make a wrong phase look
// right to decisions, and then coasting between the pilots does better.
type credit struct {
	balance float64
	turn    float64 // what decisions have added to coasting since the last pilots
	slope   float64 // the frequency at those pilots
	pending bool    // symbols have been tracked since
}

func (c *credit) layout(st *store.Store) {
	st.Part("credit")
	st.Float("balance", &c.balance)
	st.Float("turn", &c.turn)
	st.Float("slope", &c.slope)
	st.Bool("pending", &c.pending)
}

// settleCredit takes the phase error that a block of pilots shows.
func (e *Engine) settleCredit(r *reading) {
	c, information := &e.credit, r.phaseInfo
	if !c.pending || !(information > forgotten) {
		return
	}
	offset := math.Atan2(r.turn/information, 1+r.growth/r.amplitudeInfo)
	coasted := (offset + c.turn) * (offset + c.turn) * information
	gain := float64(coastingFailed)
	if coasted < coastingFits {
		gain = max((coasted-offset*offset*information)/2, worstRun) + creditRecovery
	}
	before := c.balance
	if c.balance = clamp(before+gain, minCredit, maxCredit); c.balance < discredit && before >= discredit ||
		math.Abs(e.phase.slope-c.slope) > wildFrequency && offset*offset*information > coastingFits {
		e.recallFrequency()
	}
	c.turn, c.pending = 0, false
}

// recallFrequency drops what decisions have made of the frequency since the last
// good pilots. One far off could settle at a whole turn for each frame, where
// the pilots would hardly see it.
func (e *Engine) recallFrequency() {
	e.phase.slope, e.phase.bandwidth, e.amplitude.bandwidth = e.credit.slope, startBandwidth, startBandwidth
}
