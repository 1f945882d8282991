package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	echoWorth = 2 // times the signal's information, from which a tilt must be followed

	discordMemory = 0.95    // of the signal's running score, for each block
	discordLimit  = 5.5     // deviations of it at which the tilt is not on our carrier
	discordPause  = 1 << 17 // symbols until the tilt gets another chance
)

// echo decides how far the residuals themselves steer the phase. Improper
// residuals that turn with the carrier can show its phase far better than the
// symbol does, and leak past the precision at the least error of it.
//
// In a window they are the neighbouring symbols, which always turn with the
// carrier; each counts once over all the windows that hold it. Otherwise they
// are a tilted interferer, which may not: it steers only while the symbols agree.
type echo struct {
	share       float64 // of its score that counts
	information float64 // in a symbol, with that share
	discord     float64
	pause       int
}

func (c *echo) layout(st *store.Store) {
	st.Part("echo")
	st.Float("share", &c.share)
	st.Float("information", &c.information)
	st.Float("discord", &c.discord)
	st.Int("pause", &c.pause, discordPause)
}

// surveyEcho sets the echo's share and information from the live shape.
func (e *Engine) surveyEcho() {
	c, n, covariance := &e.echo, &e.live.noise, e.matrix
	c.share, c.information = 0, 0
	if !e.iq || e.named != nil || c.pause > 0 {
		return
	}
	n.robust.covariance(covariance, e.dim)
	whole := linalg.Dot(covariance, n.metric())
	circularise(covariance, e.dim)
	information := 2 * (linalg.Dot(covariance, n.metric()) - whole)
	if information > 0 && (e.span > 1 || information > echoWorth*e.phaseInfo) {
		c.share = 1 / float64(e.span)
		c.information = c.share * information
	}
}

// checkEcho stops a tilt from steering once the symbols have fallen behind it.
func (e *Engine) checkEcho(n int, block *evidenceOfGain) {
	c := &e.echo
	c.pause = max(c.pause-n, 0)
	if c.share == 0 || e.span > 1 || !(block.phaseInfo > forgotten) {
		return
	}
	surprise := clamp(block.phase/math.Sqrt(block.phaseInfo), -4, 4)
	c.discord = discordMemory*c.discord + math.Sqrt(1-discordMemory*discordMemory)*surprise
	if math.Abs(c.discord) > discordLimit {
		*c = echo{pause: discordPause}
		e.phase.reopen(1/block.phaseInfo, math.Hypot(startFrequency, e.phase.slope))
	}
}
