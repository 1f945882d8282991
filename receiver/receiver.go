// Package receiver learns a channel decoder from pilots, or from noise alone,
// and turns symbol-rate samples into symbols and soft bits, which are
// log-likelihood ratios (LLRs).
//
// The decoder is a nearest-neighbour rule, argmin_j (μ_j − y)ᵀS(μ_j − y), and a
// learner supplies the means μ_j and the precision S. Where no one precision describes
// the noise, the default learner adds a [Mixture]. [Receiver.Train] fits
// them to a block of pilots; [Receiver.Observe] and [Receiver.Track] follow a
// changing link; [Receiver.Decode] and [Receiver.Soft] never learn.
//
// # Samples
//
// Samples are float32, vector after vector; [Floats] views complex samples so.
// No call keeps any. With a window, n vectors give n − Before − After symbols,
// and dst[i] and sent[i] belong to vector i + Before. To stream, advance by the
// count that a call returns. A vector with a NaN or an infinity decodes as
// symbol 0 with zero soft bits, is counted, and teaches nothing.
//
// With an [Equalizer], the calls that take samples continue one stream, Decode and Soft too.
// Give each symbol to one of them, once.
//
// # Memory and errors
//
// After [New] or [Load], only [Receiver.MarshalBinary] and the methods whose
// names start with New allocate. Arguments are checked before anything changes.
// A Receiver or a [Decoder] serves one goroutine at a time.
package receiver

import (
	"fmt"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/equalize"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// A Receiver learns a decoder and decodes with it. Make one with New or Load;
// the methods of any other return ErrUntrained.
type Receiver struct {
	config   Config
	geometry *link.Geometry
	engine   *learn.Engine
	decoder  Decoder // over the engine's table
	saved    modelWire
	mixture  *mixtureWire // for saved, if there is room for one
	decided  [learn.TrackBlock]uint16
}

// New returns a receiver that has learned nothing. It allocates all that the
// receiver will ever use.
func New(c Config) (*Receiver, error) {
	c, settings, err := c.resolve()
	if err != nil {
		return nil, err
	}
	engine, err := learn.New(settings)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetting, err)
	}
	r := &Receiver{config: c, geometry: settings.Geometry, engine: engine}
	r.decoder.init(c.geometry(), c.Codebook.Len(), c.Soft)
	if settings.Room > 0 {
		r.mixture = new(mixtureWire)
	}
	if c.Equalizer != NoEqualizer {
		r.decoder.equalizer, r.saved.Equalizer = equalize.New(c.equalizer(settings.Geometry), engine), new(equalizerWire)
		r.configure()
		r.decoder.equalizer.Reset()
	}
	r.saved.Codebook, r.saved.Points = c.Codebook.Name(), settings.Books[0].Rows(settings.Codebook, settings.CodeDim)
	for i, book := range settings.Books[1:] {
		r.saved.Others = append(r.saved.Others, codebookWire{c.Others[i].Name(), book.Rows(settings.Codebook, settings.CodeDim)})
	}
	r.saved.Means = make([]float64, settings.M*settings.Dim)
	r.saved.Precision = make([]float64, settings.Dim*settings.Dim)
	return r, nil
}

// Floats returns the same memory as I,Q pairs.
func Floats(samples []complex64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(samples))), 2*len(samples))
}

func (r *Receiver) built() bool { return r != nil && r.engine != nil }

// Config returns the receiver's settings, with the defaults filled in.
func (r *Receiver) Config() Config {
	if !r.built() {
		return Config{}
	}
	return r.config
}

// Train learns afresh from a block of pilots: sent[i] is the symbol behind
// vector i. It discards earlier learning, but only if it succeeds.
func (r *Receiver) Train(samples []float32, sent []uint16) error {
	p, err := r.symbolPilots(samples, sent)
	return r.train(samples, &p, err)
}

// TrainPoints is Train for pilots that need not be codewords. points holds what
// was sent, in the codebook's dimension and units. Pilots that are all alike
// give the codebook at one complex gain. Only Auto takes points that are not
// codewords.
func (r *Receiver) TrainPoints(samples, points []float32) error {
	p, err := r.pointPilots(samples, points)
	return r.train(samples, &p, err)
}

// TrainNoise learns afresh from samples with no signal in them, for a channel
// that only adds noise. The vectors must have the codebook's dimension, with no
// window.
func (r *Receiver) TrainNoise(samples []float32) error {
	p, err := r.silence(samples, false)
	return r.train(samples, &p, err)
}

func (r *Receiver) train(samples []float32, p *link.Pilots, err error) error {
	switch {
	case err != nil:
		return err
	case r.engine.Frozen():
		return ErrFrozen
	case r.decoder.equalizer != nil:
		return r.decoder.equalizer.Train(samples, p)
	}
	return r.engine.Train(p)
}

// Observe goes on learning from pilots. They are processed in blocks of eight, and the size of a
// call never changes what is learned. With Auto a pilot adds to running sums, from which the
// decoder is solved at intervals; only one near a decision boundary also makes a margin step.
//
// Auto needs no Train first: it has a model after 8 or 16 pilots of a good
// link. It realigns by itself when phase or gain jump, and starts again when
// the link has changed beyond that.
func (r *Receiver) Observe(samples []float32, sent []uint16) error {
	p, err := r.symbolPilots(samples, sent)
	return r.observe(samples, &p, err)
}

// ObservePoints is Observe for pilots that need not be codewords. Pilots that
// are all alike move the gain, and leave the rest alone.
func (r *Receiver) ObservePoints(samples, points []float32) error {
	p, err := r.pointPilots(samples, points)
	return r.observe(samples, &p, err)
}

// ObserveNoise is Observe for samples with no signal in them, which teach the
// precision. It takes no window, whose interference comes from the signal.
func (r *Receiver) ObserveNoise(samples []float32) error {
	p, err := r.silence(samples, r.Trained())
	return r.observe(samples, &p, err)
}

func (r *Receiver) observe(samples []float32, p *link.Pilots, err error) error {
	if err != nil {
		return err
	}
	if e := r.decoder.equalizer; e != nil {
		if p.Len > 0 {
			e.Observe(samples, p)
		}
		return nil
	}
	return r.engine.Observe(p)
}

// Align refits one complex gain to a short preamble, and keeps all else. With an
// equaliser it returns ErrUnsupported: Observe refits the gain.
func (r *Receiver) Align(samples []float32, sent []uint16) error {
	p, err := r.symbolPilots(samples, sent)
	return r.align(&p, err)
}

// AlignPoints is Align for a preamble that need not be codewords.
func (r *Receiver) AlignPoints(samples, points []float32) error {
	p, err := r.pointPilots(samples, points)
	return r.align(&p, err)
}

func (r *Receiver) align(p *link.Pilots, err error) error {
	switch {
	case err != nil:
		return err
	case r.decoder.equalizer != nil:
		return ErrUnsupported
	case r.config.Real:
		return ErrNotIQ
	case r.engine.Frozen():
		return ErrFrozen
	case !r.engine.Usable():
		return ErrUntrained
	}
	return r.engine.Align(p)
}
