package learn

import (
	"errors"
	"math"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/paper"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// sureDecision is the weight from which a decision is taken for a pilot.
const sureDecision = 0.5

// named is one of the papers' learners. It takes every pilot at full weight, in the
// samples' own units, less any gain that Align has found since it began.
type named struct {
	g       *link.Geometry
	config  paper.Config
	learner *paper.Learner
	scale   complex128 // from the model's frame to the learner's units

	// The papers' learners fit anything, so an estimate says whether there is something
	// to fit. At other times it holds their model, or fits points that are no codewords.
	basis    channel.Basis
	estimate estimate
	believed bool // the estimate has been fitted to the rule in use

	engine     *store.Store
	checkpoint store.Checkpoint
	pilots     link.Pilots
	y          []float64
}

func (n *named) layout(st *store.Store) {
	st.Reserve(int(unsafe.Sizeof(*n)) + paper.Footprint(n.config))
	n.basis.Layout(st, n.g)
	n.estimate.layout(st, &n.basis, false)
	n.y = store.Make[float64](st, n.g.Dim)
	st.Part("named")
	store.Struct(st, "scale", &n.scale)
	n.engine, n.checkpoint = st, st.NewCheckpoint()
}

func (n *named) build() (err error) {
	n.learner, err = paper.New(n.config)
	return err
}

func (n *named) reset() {
	n.learner.Reset()
	n.scale, n.believed = 1, false
}

func (n *named) follows() bool { return false }
func (n *named) resume() bool  { return true }
func (n *named) changed() bool { return false }

func (n *named) review(float64) float64 { return 0 }

func (n *named) begin(p link.Pilots) error {
	for i := 0; p.Sent == nil && i < p.Len; i++ {
		if label, _ := p.Label(i); label == n.g.PointLabel() || label == n.g.SilentLabel() && !n.learner.TakesNoise() {
			return paper.ErrUnsupported
		}
	}
	n.engine.Save(n.checkpoint)
	n.learner.Checkpoint()
	return nil
}

func (n *named) undo() {
	n.engine.Restore(n.checkpoint)
	n.learner.Rollback()
	n.believed = false
}

// Len and At show pilots to the learner.
func (n *named) Len() int { return n.pilots.Len }

func (n *named) At(i int, y []float64) (sent int, ok bool) {
	vector := n.pilots.Vector(i)
	for k, v := range vector {
		y[k] = float64(v)
	}
	label, _ := n.pilots.Label(i)
	return n.sent(label), dense.Finite(vector)
}

// sent turns a label into the learner's symbol.
func (n *named) sent(label int) int {
	if label == n.g.SilentLabel() {
		return -1
	}
	return label
}

func (n *named) train(p link.Pilots, _ float64) (model, error) {
	usable, signals, _ := p.Census()
	if n.believed = false; signals > 0 {
		if err := n.estimate.check(&p, n.config.Seed, quickRounds); err != nil {
			return model{}, err
		}
	}
	n.pilots = p
	err := n.learner.Train(n)
	if n.pilots = (link.Pilots{}); err != nil {
		return model{}, err
	}
	n.scale = 1
	m, ok := n.refresh(link.Frame{Gain: 1}, forgetting{})
	if !ok {
		n.undo()
		return model{}, paper.ErrDiverged
	}
	m.pilots = float64(usable)
	return m, nil
}

// acquire finds nothing new, since the learner has had every pilot.
func (n *named) acquire(_ link.Pilots, s situation) (model, verdict) {
	if s.lost && !s.guessing {
		return model{}, kept
	}
	return model{}, nothing
}

func (n *named) adopt(saved *Saved, _ float64) (model, bool) {
	means, precision := n.room()
	copy(precision, saved.Precision)
	linalg.Scale(precision, saved.SoftScale) // to the scale of an inverse covariance
	n.learner.Adopt(saved.Means, precision)
	copy(means, saved.Means)
	copy(precision, saved.Precision)
	m := n.enter(1)
	linalg.Scale(precision, dense.Power(n.scale))
	return m, saved.Mixture == nil
}

// room returns where a model is put together.
func (n *named) room() (means, precision []float64) {
	n.believed = false
	n.estimate.reset(0)
	return n.estimate.channel.Means(), n.estimate.noise.Metric()
}

// enter brings the means in the room to unit power, when the learner's units are the
// samples' over turn.
func (n *named) enter(turn complex128) model {
	m := model{Rule: demap.Rule{Means: n.estimate.channel.Means(), Precision: n.estimate.noise.Metric(), Metric: n.estimate.noise.Metric()}}
	n.scale = complex(n.estimate.channel.Normalise(), 0)
	m.frame, m.choice.TrainSNR = link.Frame{Offset: n.estimate.frame.Offset, Gain: turn * n.scale}, n.learner.TrainSNR()
	return m
}

func (n *named) refresh(frame link.Frame, _ forgetting) (model, bool) {
	means, precision := n.room()
	if !n.learner.Model(means, precision) {
		return model{}, false
	}
	before := n.scale
	m := n.enter(frame.Gain / n.scale)
	size := dense.Square(precision, n.g.Dim).Trace() / float64(n.g.Dim)
	linalg.Scale(precision, 1/size)
	if !m.frame.Possible() || !(link.Frame{Gain: n.scale}).Possible() || !(size < math.MaxFloat64) || !dense.Finite(means) || !dense.Finite(precision) {
		n.scale = before
		return model{}, false
	}
	return m, true
}

func (n *named) mean(x *link.Sample, rule *demap.Rule) []float64 {
	if c := &n.estimate.channel; !n.believed && x.Label == n.g.PointLabel() {
		means, _ := n.room()
		copy(means, rule.Means)
		c.Believe(codebookTrust, rule.Metric, channel.Codebook)
		n.believed = true
	}
	return n.estimate.channel.Mean(x)
}

func (n *named) learn(x *link.Sample, _ float64) (float64, error) {
	if !x.Known && x.Weight <= sureDecision {
		return 0, nil
	}
	dense.Rotate(n.y, x.Y, n.scale)
	if err := n.learner.Observe(n.y, n.sent(x.Label)); err != nil {
		return 0, err
	}
	return 1, nil
}

func (n *named) maxStateSize() int { return n.learner.MaxStateSize() }

func (n *named) appendState(b []byte) ([]byte, error) { return n.learner.AppendState(b), nil }

func (n *named) loadState(b []byte, saved store.Entries) error {
	if scale, _ := saved["named/scale"].([]float64); len(scale) == 2 && !(link.Frame{Gain: complex(scale[0], scale[1])}).Loadable() {
		return errors.New("its gain is out of range")
	}
	return n.learner.LoadState(b)
}
