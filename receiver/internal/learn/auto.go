package learn

import (
	"errors"
	"math"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/mixture"
	"github.com/marginrx/marginrx/receiver/internal/noise"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// sameSize is the change of the frame's size within which a precision from just before it still holds.
const sameSize = 0.005

// auto is the default learner: a channel and a noise, fitted to a block of pilots or
// kept up from running sums.
type auto struct {
	g     *link.Geometry
	seed  uint64
	basis channel.Basis
	live  estimate
	spare estimate // a fit is made here, and copied if it succeeds

	room    int              // for components
	mixture *mixture.Learner // of the live estimate; nil if there is no room

	precision []float64 // that of an adopted model
}

func (a *auto) layout(st *store.Store) {
	st.Reserve(int(unsafe.Sizeof(*a)))
	a.basis.Layout(st, a.g)
	a.live.layout(st, &a.basis, true)
	a.spare.layout(st, &a.basis, false)
	a.precision = store.Make[float64](st, a.g.Dim*a.g.Dim)
	if a.room > 0 { // its state is the engine's
		store.Keep(st, &a.mixture).Layout(st, a.g, a.room, a.live.channel.Means(), &a.live.noise)
	}
}

func (a *auto) build() error            { return nil }
func (a *auto) follows() bool           { return true }
func (a *auto) begin(link.Pilots) error { return nil }
func (a *auto) undo()                   {} // it fails only before it has changed anything

func (a *auto) reset() {
	a.basis.Resume()
	if a.live.reset(a.seed); a.mixture != nil {
		a.mixture.Start()
	}
	if a.g.Dim == a.g.CodeDim { // so that Align can take any point
		copy(a.live.channel.Means(), a.g.Codebook)
		a.live.channel.Believe(codebookTrust, a.live.noise.Metric(), channel.Codebook)
	}
}

func (a *auto) train(p link.Pilots, memory float64) (model, error) {
	kept := a.basis.UseAmplifier(false)
	err := a.spare.check(&p, a.seed, fitRounds)
	if err == nil {
		if a.spare.validate(&p); !a.spare.sound(a.spare.frame) {
			err = ErrNoSignal
		}
	}
	if err != nil {
		a.basis.UseAmplifier(kept)
		return model{}, err
	}
	return a.takeSpare(memory, &p, p.Grain()), nil
}

// takeSpare makes the spare estimate the live one. If its pilots and their grain are given,
// a mixture is sought in them.
func (a *auto) takeSpare(memory float64, p *link.Pilots, grain float64) model {
	live := &a.live
	live.state.CopyFrom(&a.spare.state)
	frame := a.spare.frame
	if a.mixture != nil {
		if a.mixture.Start(); p != nil {
			frame = a.fitMixture(p, frame, grain)
		}
		a.mixture.Fade(min(1, memory/a.spare.usable))
	}
	m := a.model()
	m.frame, m.pilots = frame, a.spare.usable
	live.channel.Limit(max(memory, float64(a.g.M)))
	live.noise.Fade(min(1, memory/m.pilots), memory)
	return m
}

func (a *auto) adopt(saved *Saved, samples float64) (model, bool) {
	s := &a.spare
	s.reset(a.seed)
	copy(s.channel.Means(), saved.Means)
	s.channel.Believe(samples, saved.Precision, saved.Choice.Means)
	size := s.recentre()
	copy(a.precision, saved.Precision)
	linalg.Scale(a.precision, size*size*saved.SoftScale)
	s.noise.Believe(a.precision, samples, s.signal())
	s.channel.Believe(samples, s.noise.Metric(), saved.Choice.Means)
	linalg.Scale(a.precision, 1/saved.SoftScale)
	s.usable = samples
	m := a.takeSpare(samples, nil, 0)
	m.Precision = a.precision
	if saved.Mixture == nil {
		return m, true
	}
	if a.mixture == nil || !a.mixture.Believe(saved.Mixture, size, samples) {
		return m, false
	}
	m.Mixture, m.tilt = &a.mixture.Density().Parameters, a.mixture.Fisher().Tilt
	a.live.channel.Believe(samples, a.fisher(), saved.Choice.Means)
	return m, true
}

func (a *auto) mean(x *link.Sample, _ *demap.Rule) []float64 { return a.live.channel.Mean(x) }

func (a *auto) learn(x *link.Sample, memory float64) (float64, error) {
	if x.Known && a.mixture != nil && x.Usable() {
		a.mixture.Note(x)
	}
	weight := x.Weight
	if weight > 0 {
		if a.live.noise.Add(x); a.mixture.Active() {
			a.mixture.Add(x)
			a.mixture.Clean(x)
		}
		a.live.channel.Add(x, memory)
	}
	return weight, nil
}

func (a *auto) changed() bool {
	return a.live.noise.Changed() || a.live.channel.Drift(a.fisher()) > 1
}

func (a *auto) refresh(frame link.Frame, f forgetting) (model, bool) {
	c, n, moved := &a.live.channel, &a.live.noise, false
	if c.Kind() != channel.Codebook { // noise alone leaves the means as they are
		if moved = c.Drifted(a.fisher()); moved || !f.staged {
			c.Solve(a.fisher())
		}
	}
	// Gain and means could otherwise drift against each other for ever.
	size := c.Normalise()
	frame.Gain *= complex(size, 0)
	if n.Rescale(size); !f.staged || math.Abs(size-1) > sameSize {
		n.Elapse(f.symbols)
		n.Solve(a.signalOfResiduals())
	}
	if a.mixture != nil {
		a.mixture.Solve(size)
		a.mixture.Fade(f.keep * f.young)
	}

	m := a.model()
	m.frame, m.moved = frame, moved
	c.FadePoints(f.keep)
	c.Fade(f.young)
	n.Fade(f.keep*f.young, f.memory)
	return m, a.live.sound(frame)
}

// signalOfResiduals is for those of a stream, each of which was taken before the means had seen it.
func (a *auto) signalOfResiduals() noise.Signal {
	return noise.Signal{OnALine: a.live.channel.OnALine()}
}

func (a *auto) resume() bool { return a.basis.Resume() && (a.mixture == nil || a.mixture.Resume()) }

func (a *auto) maxStateSize() int { return a.live.state.MaxSize() }

func (a *auto) appendState(b []byte) ([]byte, error) { return a.live.state.Append(b) }

func (a *auto) loadState(b []byte, saved store.Entries) (err error) {
	if len(b) > 0 {
		b, err = saved.Read(b)
	}
	if err == nil && len(b) > 0 {
		err = errors.New("it has trailing bytes")
	}
	return errors.Join(err, a.live.state.Load(saved))
}
