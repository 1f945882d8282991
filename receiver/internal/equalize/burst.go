package equalize

// StartBurst forgets the channel, here and in the plain demapper, and keeps the frequency of
// whichever decoded.
func (e *Equalizer) StartBurst() {
	l := e.learner
	e.EndBlock()
	l.carrier.StartBurst()
	if l.plain.StartBurst(); e.rule.active {
		l.plain.SetTuning(l.carrier.Tuning())
	}
	e.Reset()
	l.carrier.SetTuning(l.plain.Tuning())
}

// Tune takes a frequency from the host.
func (e *Equalizer) Tune(frequency float64) {
	e.EndBlock()
	e.learner.carrier.Tune(frequency)
}

// Skip notes that n symbols have gone by without arriving.
func (e *Equalizer) Skip(n int) {
	if e.Gap(); !e.learner.frozen {
		e.learner.carrier.Pass(n, e.learner.noise())
	}
}
