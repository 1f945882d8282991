package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/paper"
)

// A named learner supplies the means and the precision itself, in the samples'
// own units. The engine adds the soft scale, the meter and Align's gain. It keeps
// the precision as the metric, whose cell is the only one in use.
const (
	spreadRounds  = 4   // the spread's cap depends on the spread
	namedTeaching = 0.8 // the gauge up to which a decision is confident
)

// source shows pilots to a named learner.
type source struct {
	pilots Pilots
	basis  *basis
}

func (s *source) Len() int { return s.pilots.Len }

func (s *source) At(i int, y []float64) (sent int, ok bool) {
	vector := s.pilots.vector(i, len(y))
	for k, v := range vector {
		y[k] = float64(v)
	}
	label, _ := s.pilots.label(i, s.basis)
	return s.basis.sent(label), finite(vector)
}

// sent turns a label into a named learner's symbol.
func (s *sizes) sent(label int) int {
	if label == s.silentLabel() {
		return -1
	}
	return label
}

// checkNamed refuses points that are not codewords.
func (e *Engine) checkNamed(p *Pilots) error {
	for i := 0; p.Points != nil && i < p.Len; i++ {
		if label, _ := p.label(i, &e.basis); label == e.pointLabel() {
			return paper.ErrUnsupported
		}
	}
	return nil
}

func (e *Engine) trainNamed(p *Pilots) error {
	if err := e.checkNamed(p); err != nil {
		return err
	}
	usable, signals, _ := p.census(&e.basis)
	if signals > 0 {
		// The named learners fit anything, so the default one says whether there
		// is something to fit.
		before := e.random
		_, err := e.fitSpare(p, quickRounds)
		if e.random = before; err != nil {
			return err
		}
	}
	e.source = source{*p, &e.basis}
	err := e.named.Train(&e.source)
	e.source = source{}
	if err != nil {
		return err
	}
	e.random, e.turn = generator(e.seed), 1
	e.live.state.Clear()
	e.calibrator.restart()
	if !e.takeNamed() {
		e.abandon()
		return paper.ErrDiverged
	}
	x, c := &e.block[0], &e.live.noise.cells[robustCandidate]
	for range spreadRounds {
		c.fadeSpread(0)
		for i := range p.Len {
			if i%(p.Len/e.aims()+1) == 0 {
				c.aim(&e.live.means, e.random.below(e.m))
			}
			if e.live.readPilot(x, p, i) {
				c.addSpread(linalg.Dot(x.residual, c.facets))
			}
		}
		c.settle()
	}
	e.publish()
	e.begin(float64(usable))
	e.conclude(p, usable)
	return nil
}

// takeNamed moves the named learner's model into the live shape, at unit power
// and unit mean precision, if it has a usable one.
func (e *Engine) takeNamed() bool {
	s, fresh := &e.live, &e.spare
	if !e.named.Model(fresh.means.table, fresh.noise.metric()) {
		return false
	}
	size, level := math.Sqrt(fresh.means.centre(e.vector[0])), trace(fresh.noise.metric(), e.dim)/float64(e.dim)
	gain := e.turn * complex(size, 0)
	if !inRange(gain) || !(level > 0) {
		return false
	}
	linalg.Scale(fresh.means.table, 1/size)
	linalg.Scale(fresh.noise.metric(), 1/level)
	if !finite(fresh.means.table) || !finite(fresh.noise.metric()) {
		return false
	}
	copy(s.means.table, fresh.means.table)
	copy(s.noise.metric(), fresh.noise.metric())
	clear(s.pivot)
	s.gain, s.noise.chosen = gain, robustCandidate
	s.noise.cells[robustCandidate].aim(&s.means, e.random.below(e.m))
	e.choice.TrainSNR = e.named.TrainSNR()
	return true
}

func (e *Engine) observeNamed(p *Pilots) error {
	e.readBlock(p)
	if e.Trained() {
		e.mark(p, true)
	}
	for i := range p.Len {
		x := &e.block[i]
		if e.Trained() && !x.usable() {
			e.Skipped++
			continue
		}
		if err := e.teachNamed(x); err != nil {
			return err
		}
		e.choice.Pilots++
	}
	e.upkeep()
	return nil
}

func (e *Engine) trackNamed(x *sample) {
	if e.live.noise.cells[robustCandidate].gauge(x.residual) < namedTeaching && e.teachNamed(x) != nil {
		e.Skipped++
	}
}

func (e *Engine) teachNamed(x *sample) error {
	rotate(x.y, x.y, e.live.gain)
	linalg.AddScaled(x.y, 1, e.live.pivot)
	rotate(x.y, x.y, reciprocal(e.turn))
	if err := e.named.Observe(x.y, e.sent(x.label)); err != nil {
		return err
	}
	if e.Trained() {
		c := &e.live.noise.cells[robustCandidate]
		c.addSpread(linalg.Dot(x.residual, c.facets))
	}
	e.judged++
	return nil
}

func (e *Engine) refreshNamed() {
	e.age += e.judged
	e.calibrator.solve(false)
	e.calibrator.fade(math.Exp(-e.judged / min(e.memory, e.age)))
	e.live.noise.limitSpread(min(e.age/2, spreadMemory))
	e.judged = 0
	if e.takeNamed() {
		e.publish()
	}
}
