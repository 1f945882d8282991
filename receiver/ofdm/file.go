package ofdm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/envelope"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var header = envelope.Header{Magic: envelope.OFDM, Format: 1, State: 1}

func newWire(c *Config) modelWire {
	w := modelWire{Bins: make([]int32, len(c.Bins)), FFT: c.FFT, Shifted: c.Shifted, NoAmplifier: c.NoAmplifier}
	for _, book := range c.books() {
		w.Codebooks = append(w.Codebooks, codebookWire{book.Name(), book.AppendPoints(nil)})
	}
	for i, bin := range c.Bins {
		w.Bins[i] = int32(bin)
	}
	return w
}

// MaxSavedSize returns a size that no save of this receiver ever exceeds.
func (r *Receiver) MaxSavedSize() int {
	if !r.built() {
		return 0
	}
	return envelope.Size + r.saved.Msgsize() + r.state.MaxSize()
}

// MarshalBinary returns the settings and all that has been learned, from which Load resumes exactly.
func (r *Receiver) MarshalBinary() ([]byte, error) {
	return r.AppendBinary(make([]byte, 0, r.MaxSavedSize()))
}

// AppendBinary appends what MarshalBinary returns. It does not allocate if b has MaxSavedSize bytes to spare.
func (r *Receiver) AppendBinary(b []byte) ([]byte, error) {
	if !r.built() {
		return b, receiver.ErrUntrained
	}
	r.saved.PayloadOnly, r.saved.Invert, r.saved.Int8Scale = r.config.PayloadOnly, r.config.Soft.Invert, r.config.Soft.Int8Scale
	file, err := r.saved.MarshalMsg(header.Open(b))
	if err == nil {
		file, err = r.state.Append(file)
	}
	if err != nil {
		return b, err
	}
	return envelope.Seal(file, len(b))
}

// IsSaved reports whether a file starts as a saved Receiver does, and so is for this package's Load.
func IsSaved(file []byte) bool {
	return len(file) >= len(header.Magic) && string(file[:len(header.Magic)]) == header.Magic
}

// Load is New from a saved receiver.
func Load(file []byte) (*Receiver, error) {
	body, _, err := header.Unseal(file)
	if err != nil {
		return nil, err
	}
	r, err := load(body)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", receiver.ErrCorrupt, err)
	}
	return r, nil
}

func load(body []byte) (*Receiver, error) {
	var w modelWire
	rest, err := w.UnmarshalMsg(body)
	if err != nil {
		return nil, err
	}
	c, err := w.config()
	if err != nil {
		return nil, err
	}
	r, err := New(c)
	if err != nil {
		return nil, err
	}
	saved := store.Entries{}
	if rest, err = saved.Read(rest); err != nil {
		return nil, err
	}
	if err := r.state.Load(saved); err != nil {
		return nil, err
	}
	if len(rest) > 0 || !r.possible() {
		return nil, errors.New("its state is impossible")
	}
	return r, nil
}

func (w *modelWire) config() (c Config, err error) {
	c = Config{
		FFT: w.FFT, Shifted: w.Shifted, PayloadOnly: w.PayloadOnly, NoAmplifier: w.NoAmplifier,
		Soft: receiver.SoftFormat{Invert: w.Invert, Int8Scale: w.Int8Scale},
	}
	if len(w.Codebooks) > 1+len(c.Others) {
		return c, errors.New("it has too many codebooks")
	}
	for i, book := range w.Codebooks {
		own := &c.Codebook
		if i > 0 {
			own = &c.Others[i-1]
		}
		if *own, err = envelope.Codebook(book.Name, book.Points, 2); err != nil {
			return c, err
		}
	}
	for _, bin := range w.Bins {
		c.Bins = append(c.Bins, int(bin))
	}
	return c, nil
}

// possible reports whether a loaded state can run.
func (r *Receiver) possible() bool {
	c, n := &r.channel, &r.noise
	least := min(slices.Min(c.weight), slices.Min(c.variance), slices.Min(n.count), slices.Min(n.precision), c.power, c.age, c.fresh, c.roughness, n.pooled)
	return r.frame.possible() && least >= 0 && (!c.known() || c.memory >= minMemory && n.pooled > 0 && slices.Min(n.precision) > 0)
}
