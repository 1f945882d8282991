package receiver

// Reset forgets all learning, clears the counters, unfreezes, and goes back to the first
// codebook. The settings and the memory stay.
func (r *Receiver) Reset() {
	if r.built() {
		r.engine.Reset()
		r.decoder.setCodewords(r.config.Codebook.Len())
		if r.configure(); r.decoder.equalizer != nil {
			r.decoder.equalizer.Reset()
		}
	}
}

// SetFrozen stops or resumes learning. While frozen, Observe only measures,
// Track only decodes, and Train and Align return ErrFrozen.
func (r *Receiver) SetFrozen(frozen bool) {
	if !r.built() || frozen == r.Frozen() {
		return
	}
	if e := r.decoder.equalizer; e != nil {
		e.EndBlock()
	}
	r.engine.SetFrozen(frozen)
	r.configure()
}

// Frozen reports whether learning is stopped.
func (r *Receiver) Frozen() bool { return r.built() && r.engine.Frozen() }

// SetMemory changes Config.Memory, which only Auto has.
func (r *Receiver) SetMemory(symbols int) error {
	if symbols == 0 {
		symbols = defaultMemory
	}
	if !r.built() || r.config.Learner != Auto || symbols < minMemory || symbols > maxMemory {
		return ErrSetting
	}
	r.config.Memory = symbols
	r.engine.SetMemory(symbols)
	r.configure()
	return nil
}

// SetPhaseLoop switches Auto's PLL and AGC. Other learners have none, and a blind receiver
// keeps them on.
func (r *Receiver) SetPhaseLoop(on bool) {
	if r.built() && r.config.Learner == Auto && !r.config.Blind {
		r.config.NoPhaseLoop = !on
		r.engine.SetPhaseLoop(on)
		r.configure()
	}
}

// SetSoftFormat changes Config.Soft.
func (r *Receiver) SetSoftFormat(f SoftFormat) error {
	if !r.built() {
		return ErrUntrained
	}
	err := r.decoder.SetSoftFormat(f)
	r.config.Soft = r.decoder.format
	return err
}

// Trained reports whether the receiver has learned a model. Until it has, it
// decodes by Euclidean distance if the dimensions agree and no particular equaliser was asked for.
func (r *Receiver) Trained() bool {
	return r.built() && (r.engine.Trained() || r.decoder.equalizer.Active())
}
