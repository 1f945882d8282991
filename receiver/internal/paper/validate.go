package paper

import (
	"math"

	"github.com/marginrx/marginrx/pegasos"
)

const (
	// folds is the number of parts of the samples: one is held out to choose the
	// iterate, and in cross-validation another scores the result.
	folds = 3
	// minHeldOutCount is the fewest samples of which a part is worth holding out.
	minHeldOutCount = 48
	// maxHeldOutSpan bounds the cost of trying an iterate: at most about a third of
	// so many samples are held out.
	maxHeldOutSpan = 3 * 4096
)

// trainSNRs are the candidates for Γ, 3 dB apart. The earlier wins a tie.
func trainSNRs() [7]float64 {
	return [...]float64{1, math.Sqrt2 / 2, math.Sqrt2, 0.5, 2, math.Sqrt2 / 4, 0.25}
}

// fold is some parts of the samples, in the learner's frame.
type fold struct {
	data  Data
	frame *frame // nil for none
	parts uint   // bit i is set if part i belongs
	// One sample of each run of stride is dealt into parts. The others are for training.
	stride   int
	training bool
}

func (f *fold) Len() int {
	if f.training {
		return f.data.Len()
	}
	return f.data.Len() / f.stride
}

func (f *fold) At(i int, y []float64) (sent int, ok bool) {
	run := i
	if f.training {
		run = i / f.stride
	}
	dealt := run*f.stride + scramble(run)%f.stride
	if !f.training {
		i = dealt
	}
	// Each three dealt samples go one to each part.
	if part := (run%folds + scramble(run/folds)) % folds; i == dealt && f.parts>>part&1 == 0 {
		return 0, false
	}
	if sent, ok = f.data.At(i, y); ok && f.frame != nil {
		f.frame.enter(y, y, sent)
	}
	return sent, ok
}

// scramble hashes i, so that a part of periodic pilots still holds every codeword.
func scramble(i int) int {
	const golden = 0x9e3779b9
	hash := uint32(i) * golden
	return int((hash ^ hash>>15) * golden >> 8)
}

// view sets up one of m.folds, of which the first is for training.
func (m *margin) view(index int, d Data, parts uint) *fold {
	f := &m.folds[index]
	*f = fold{data: d, parts: parts, stride: d.Len()/maxHeldOutSpan + 1, training: index == 0}
	if !m.exact() {
		f.frame = m.frame
	}
	return f
}

const allParts = 1<<folds - 1

func (m *margin) train(d Data) error {
	defer func() { m.folds = [folds]fold{} }() // keep nothing of the caller's
	eachSample(d, m.y, func(sent int) { m.record(m.y, sent) })
	count := m.fit.samples()
	if count < 2 {
		return ErrTooFewPilots
	}
	plenty := count >= minHeldOutCount
	if m.config.AutoTrainSNR && plenty {
		m.setTrainSNR(m.chooseTrainSNR(d))
	}
	err := m.run(d, allParts, 0, plenty)
	m.scheduleRestart(count, trainedGrowth)
	return err
}

// run trains from the start on those parts of d, holding one of them out if it may.
func (m *margin) run(d Data, parts uint, held int, mayHoldOut bool) error {
	m.learner.Reset()
	if !m.exact() && !m.restart() {
		return ErrTooFewPilots
	}
	var heldOut pegasos.Data
	if mayHoldOut && !m.config.LastIterate {
		heldOut, parts = m.view(1, d, 1<<held), parts&^(1<<held)
	}
	if err := m.learner.Train(m.view(0, d, parts), heldOut, m.config.Steps); err != nil {
		return translate(err)
	}
	if !m.model(m.means, m.precision) || !usable(m.means, m.precision) {
		return ErrDiverged
	}
	return nil
}

// chooseTrainSNR returns the Γ whose decoders err least at the link's own SNR, each
// on a part of the samples that it has not been trained on.
func (m *margin) chooseTrainSNR(d Data) float64 {
	best, lowest := 1.0, math.Inf(1)
	for _, gamma := range trainSNRs() {
		var total float64
		for scored := 0; scored < folds && total < lowest; scored++ {
			total += m.errorRate(d, gamma, scored)
		}
		if total < lowest {
			best, lowest = gamma, total
		}
	}
	return best
}

// errorRate trains without one part and scores on it. A failure scores 1.
func (m *margin) errorRate(d Data, gamma float64, scored int) float64 {
	m.setTrainSNR(gamma)
	if m.run(d, allParts&^(1<<scored), (scored+1)%folds, true) != nil {
		return 1
	}
	m.setTrainSNR(1)
	rate, err := m.learner.ErrorRate(m.view(2, d, 1<<scored))
	if err != nil {
		return 1
	}
	return rate
}
