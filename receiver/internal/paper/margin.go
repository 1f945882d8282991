package paper

import (
	"cmp"
	"errors"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

// checkWork is the size of decoder, in values, whose every iterate is tried on the
// held-out samples. A larger one is tried less often in proportion.
const checkWork = 128

// margin is the Additive, Nonlinear and General learners.
type margin struct {
	kind    Kind
	config  MarginConfig
	learner *pegasos.Learner
	gamma   float64
	frame   *frame
	fit     *fit
	// nextRestart is the number of samples at which to start again from the fit.
	nextRestart float64

	// The additive model's means, as a map of the features, until pilots give one.
	priorSlope  linalg.Matrix
	priorOffset []float64

	folds             [folds]fold
	saved             pegasos.State
	means             linalg.Matrix
	slope             linalg.Matrix
	square, precision linalg.Matrix
	y                 []float64
}

func (c *Config) pegasosConfig(features linalg.Matrix) pegasos.Config {
	m := c.Margin
	return pegasos.Config{
		Model:    [...]pegasos.Model{Additive: pegasos.Additive, Nonlinear: pegasos.Nonlinear, General: pegasos.General}[c.Kind],
		Codebook: features, Dim: c.Dim, KnownH: m.Lambda == 0,
		Lambda: m.Lambda, LambdaH: m.Lambda, LambdaK: m.LambdaK,
		SharedStep: m.SharedStep, Frobenius: m.Frobenius, Batch: m.Batch,
		CheckEvery: max(1, features.Rows*c.Dim/checkWork), Seed: c.Seed,
	}
}

func newMargin(c Config) (*margin, error) {
	features, err := pegasos.Monomials(c.codewords(), max(c.Margin.Degree, 1))
	if err != nil {
		return nil, err
	}
	settings, linear := c.pegasosConfig(features), 0
	if c.Margin.Lambda == 0 {
		linear = setDefaultProblem(&settings, c.codewords())
	}
	learner, err := pegasos.New(settings)
	if err != nil {
		return nil, err
	}
	features = settings.Codebook
	m := &margin{
		kind: c.Kind, config: c.Margin, learner: learner, saved: learner.State(),
		frame: newFrame(c.Dim), fit: newFit(features, linear, c.Dim),
		means: linalg.NewMatrix(features.Rows, c.Dim), slope: linalg.NewMatrix(c.Dim, features.Cols),
		square: linalg.NewMatrix(c.Dim, c.Dim), precision: linalg.NewMatrix(c.Dim, c.Dim), y: make([]float64, c.Dim),
	}
	for _, list := range []*[]float64{&m.saved.H.Data, &m.saved.K.Data, &m.saved.S.Data, &m.saved.WarmStart} {
		*list = slices.Clone(*list)
	}
	if c.Kind == Additive && m.fit.adopt(c.codewords()) {
		m.priorSlope, m.priorOffset = m.fit.slope, slices.Clone(m.fit.offset)
		m.priorSlope.Data = slices.Clone(m.priorSlope.Data)
	}
	return m, nil
}

// exact reports whether this is Algorithm 1 from zero, in the caller's units.
func (m *margin) exact() bool { return m.config.Lambda != 0 }

func (m *margin) started() bool { return m.learner.State().Steps > 0 }

func (m *margin) reset() {
	m.learner.Reset()
	m.frame.reset()
	m.fit.reset()
	m.nextRestart = warmUp
	m.setTrainSNR(cmp.Or(m.config.TrainSNR, 1))
}

// setTrainSNR reports whether gamma is valid.
func (m *margin) setTrainSNR(gamma float64) bool {
	m.gamma = gamma
	return m.learner.SetTrainSNR(gamma) == nil
}

func (m *margin) trainSNR() float64 {
	if m.kind == Nonlinear {
		return 0
	}
	return m.gamma
}

// record adds a sample to the least-squares fit.
func (m *margin) record(y []float64, sent int) {
	if sent == pegasos.Noise {
		m.fit.addNoise(y, 0)
	} else {
		m.fit.add(y, sent)
	}
}

func (m *margin) observe(y []float64, sent int) error {
	if m.exact() {
		return translate(m.learner.Observe(y, sent))
	}
	if m.started() {
		m.frame.enter(m.y, y, sent)
		if err := m.learner.Observe(m.y, sent); err != nil {
			return translate(err)
		}
	}
	m.record(y, sent)
	if m.restartDue() {
		m.restart()
	}
	return nil
}

// translate turns an error of pegasos, on samples that were checked, into ours.
func translate(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pegasos.ErrNoData):
		return ErrTooFewPilots
	}
	return ErrDiverged
}

func (m *margin) model(means, precision linalg.Matrix) bool {
	if !m.started() {
		return false
	}
	if m.exact() {
		return m.learner.Decoder(means.Data, precision.Data) == nil
	}
	m.leaveFrame(means, precision)
	return true
}

func (m *margin) adopt(means, precision linalg.Matrix) {
	switch {
	case !m.fit.adopt(means):
	case m.exact():
		copy(m.saved.S.Data, precision.Data)
		m.startAt(m.fit.slope, uint64(m.config.Steps))
	case invert(m.square, precision, m.frame.work):
		m.enterFrame(m.fit.slope, m.fit.offset, m.square)
	}
}

// startAt starts the learner from H = h, K = hᵀh and the S in m.saved.
func (m *margin) startAt(h linalg.Matrix, steps uint64) bool {
	s := m.saved
	copy(s.H.Data, h.Data)
	clear(s.K.Data)
	for i := 0; s.K.Rows > 0 && i < h.Rows; i++ {
		s.K.AddOuter(1, h.Row(i), h.Row(i))
	}
	s.Steps, s.Random, s.WarmStart = steps, m.learner.State().Random, nil
	return m.learner.SetState(s) == nil
}

func (m *margin) transfer(c *codec) bool {
	c.amounts(&m.gamma, &m.nextRestart)
	if !m.exact() {
		m.fit.transfer(c)
		m.frame.transfer(c)
	}
	state := m.learner.State()
	if c.reading {
		state = m.saved
	}
	c.floats(state.H.Data, state.K.Data, state.S.Data, state.WarmStart)
	c.word(&state.Steps)
	c.word(&state.Random)
	return !c.reading || m.setTrainSNR(m.gamma) && m.learner.SetState(state) == nil
}
