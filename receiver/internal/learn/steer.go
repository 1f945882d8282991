package learn

// evidenceOfGain is what a block of symbols says about amplitude and phase.
type evidenceOfGain struct {
	amplitude, phase         float64 // scores
	echo, symbols            float64 // the residuals' own score for the phase, and their number
	amplitudeInfo, phaseInfo float64 // Fisher information
	reliable                 bool    // it rests on pilots, or on decisions that are seldom wrong
}

// steer moves the gain by a block of n symbols. A zero information lets that
// loop coast. It returns the angle by which it turned.
func (e *Engine) steer(n int, block *evidenceOfGain) float64 {
	if !e.phaseLoop || !e.iq {
		return 0
	}
	growth := e.amplitude.measure(block.amplitude+e.leak*block.amplitudeInfo, block.amplitudeInfo, block.reliable)
	growth += e.amplitude.advance(float64(n), e.amplitudeInfo)
	e.checkEcho(n, block)
	turn := e.phase.measure(block.phase+e.echo.share*block.echo, block.phaseInfo+block.symbols*e.echo.information, block.reliable)
	half := (turn + e.phase.advance(float64(n), e.phaseInfo+e.echo.information)) / 2
	// The Cayley form has exactly unit length, with no sine to pay for.
	size := (1 + clamp(growth, -0.5, 1)) / (1 + half*half)
	e.setGain(e.live.gain * complex(size*(1-half*half), size*2*half))
	return 2 * half
}

func (e *Engine) setGain(gain complex128) {
	if e.live.allows(gain) {
		e.live.gain = gain
		e.Table.SetInput(e.live.pivot, gain)
	}
}

// information returns the Fisher information about amplitude and phase in one
// sample of the given mean.
func (w *workspace) information(metric, mean []float64) (amplitude, phase float64) {
	if len(mean) == 2 {
		m, a, b := (*[4]float64)(metric), mean[0], mean[1]
		cross := 2 * m[2] * a * b
		return m[0]*a*a + m[3]*b*b + cross, m[0]*b*b + m[3]*a*a - cross
	}
	rotate(w.vector[0], mean, 1i)
	return quadratic(metric, mean), quadratic(metric, w.vector[0])
}
