package pegasos

import (
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

// Learner runs Algorithm 1 for one model and codebook.
type Learner struct {
	config    Config
	partition *partition
	additive  *additive  // nil unless S is learned
	nonlinear *nonlinear // nil unless H is learned
	planar    bool       // codewords and samples have two reals, so plane.go applies

	now    iterate
	next   iterate // the step under way
	chosen iterate // Train's best so far
	before iterate // what Train restores if it fails
	// warmBefore is the projection's warm start that goes with before.
	warmBefore []float64

	batch   []sample
	decoder decoder
}

// stage is a set of the blocks that a step moves.
type stage uint8

const (
	stageH stage = 1 << iota // H and K
	stageS
)

// New returns a learner at the zero iterate. It copies the slices of c.
func New(c Config) (*Learner, error) {
	c = c.withDefaults()
	if err := c.check(); err != nil {
		return nil, err
	}
	c.Codebook.Data = slices.Clone(c.Codebook.Data)
	partition, err := newPartition(c.Codebook, c.Weights, c.Dim)
	if err != nil {
		return nil, err
	}
	c.Weights = partition.weights
	l := &Learner{
		config: c, partition: partition, planar: c.planar(),
		now: newIterate(c), next: newIterate(c), chosen: newIterate(c), before: newIterate(c),
		batch: newBatch(c.Batch, c.Dim), decoder: newDecoder(c.Codebook.Rows, c.Dim),
	}
	var ofH regulariser
	if c.hasH() {
		ofH = newRegulariser(partition, c.Dim)
	}
	if c.Model != Nonlinear {
		if l.additive, err = newAdditive(&l.config, partition, ofH); err != nil {
			return nil, err
		}
		l.warmBefore = slices.Clone(l.warmStart())
	}
	if c.Model != Additive {
		if l.nonlinear, err = newNonlinear(&l.config, partition, ofH); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Step takes one step on a batch drawn from data, with replacement. Its cost does
// not depend on data.Len(). For General it moves H and S together.
func (l *Learner) Step(data Data) error {
	return l.step(data, l.stages())
}

// step is the body of Algorithm 1's loop.
func (l *Learner) step(data Data, moving stage) error {
	random := l.now.random
	for i := range l.batch {
		if err := l.draw(&l.batch[i], data, &random); err != nil {
			return err
		}
	}
	return l.advance(l.batch, moving, random)
}

// Observe takes one step on the received vector y, for the codeword in row sent
// or for Noise. The step of S tries y's noise on Batch pairs of codewords.
func (l *Learner) Observe(y []float64, sent int) error {
	if len(y) != l.config.Dim {
		return ErrShape
	}
	if err := l.checkSample(y, sent); err != nil {
		return err
	}
	if l.planar {
		return l.observePlane(pointAt(y, 0), sent)
	}
	random, batch := l.now.random, l.batch
	if l.additive == nil {
		batch = batch[:1]
	}
	for i := range batch {
		s := &batch[i]
		copy(s.y, y)
		s.sent = sent
		s.p, s.q = random.pair(l.config.Codebook.Rows)
	}
	return l.keep(random, l.stepBlocks(batch[:1], batch, l.stages(), l.now.time()))
}

// advance updates and projects the moving blocks.
func (l *Learner) advance(batch []sample, moving stage, random generator) error {
	if l.planar {
		return l.keep(random, l.stepPlane(batch, moving, l.now.time()))
	}
	return l.keep(random, l.stepBlocks(batch, batch, moving, l.now.time()))
}

// keep counts a step that ended without an error, and keeps the generator that drew
// its batch.
func (l *Learner) keep(random generator, err error) error {
	if err != nil {
		return ErrDiverged
	}
	l.now.steps++
	l.now.random = random
	return nil
}

// stepBlocks moves H and K by one batch and S by another, or changes nothing.
func (l *Learner) stepBlocks(batchH, batchS []sample, moving stage, t float64) error {
	if moving&stageH != 0 {
		if err := l.nonlinear.step(&l.next, &l.now, batchH, t); err != nil {
			return err
		}
	}
	if moving&stageS != 0 {
		if err := l.additive.step(&l.next, &l.now, batchS, t); err != nil {
			return err
		}
		copy(l.now.s.Data, l.next.s.Data)
	}
	if moving&stageH != 0 { // only now, as the step of S reads H, and may fail
		copy(l.now.h.Data, l.next.h.Data)
		copy(l.now.k.Data, l.next.k.Data)
	}
	return nil
}

func (l *Learner) stages() stage {
	switch l.config.Model {
	case Additive:
		return stageS
	case Nonlinear:
		return stageH
	default:
		return stageH | stageS
	}
}

// SetTrainSNR changes Γ for the steps and measures that follow.
func (l *Learner) SetTrainSNR(gamma float64) error {
	if !positive(gamma) {
		return ErrSetting
	}
	l.config.TrainSNR = gamma
	return nil
}

// AppendWeights appends the weight η of each group of the proper partition.
func (l *Learner) AppendWeights(dst []float64) []float64 {
	return append(dst, l.partition.weights...)
}

// Decoder writes the current decoder, which picks the row μ of means that
// minimises (μ − y)ᵀ·precision·(μ − y). means has a row of Dim values for each
// codeword, and precision is Dim×Dim.
func (l *Learner) Decoder(means, precision []float64) error {
	m, dim := l.config.Codebook.Rows, l.config.Dim
	if len(means) != m*dim || len(precision) != dim*dim {
		return ErrShape
	}
	l.fillMeans(linalg.Matrix{Rows: m, Cols: dim, Data: means})
	if l.additive == nil {
		linalg.Matrix{Rows: dim, Cols: dim, Data: precision}.SetIdentity()
	}
	copy(precision, l.now.s.Data)
	return nil
}

func (l *Learner) fillMeans(means linalg.Matrix) {
	for j := range means.Rows {
		l.now.through(means.Row(j), l.config.Codebook.Row(j))
	}
}
