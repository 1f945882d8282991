// Package ofdm is the stage of an OFDM receiver between the FFT and error correction. It takes rows
// of cells, and returns symbols or soft bits (LLRs), row by row and with no delay. A row is one OFDM
// symbol, and a cell is one subcarrier of it. Known cells are pilots or training.
// With t the row and k the carrier, it learns
//
//	cell(t,k) = rowGain(t) · exp(j·delay(t)·k) · gain(k) · (sent(t,k) + distortion(t,k)) + noise(k)
//
// from the known cells and from its own soft decisions. docs/ofdm.md has the method.
//
// # Rows
//
// A call takes any whole number of rows of I,Q pairs, as [receiver.Floats] gives them, and sent, with
// a pair for each carrier of each row: the point that was sent, or NaN where that is not known. A nil
// sent knows none. The size of a call never changes what is learned. A cell that is not finite, or
// is exactly 0, gives symbol 0 and soft bits of 0; so do all until a row has had a known cell.
//
// # Memory and errors
//
// After [New] or [Load], only MarshalBinary and Config allocate. The errors are those
// of package receiver, and a refused call changes nothing. A Receiver serves one goroutine at a time.
package ofdm

import (
	"slices"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/amplifier"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/slicer"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A Receiver learns an OFDM link and decodes it. Make one with New or Load.
type Receiver struct {
	config Config
	state  store.Store
	saved  modelWire
	tones  []tone
	ranks  []uint16 // each carrier's place among the tones
	width  int      // cells in a row
	unit   float64  // the factor that takes the first codebook to unit power

	slicers []slicer.Slicer
	inUse   int
	frozen  bool
	counts  struct{ rows, pilots, skipped, clipped, restarts uint64 }

	frame     frame
	channel   channel
	survey    survey
	noise     noise
	amplifier *amplifier.Amplifier // nil if it is not wanted
	lock      lock.Lock
	row       row
}

// signs is the link as the lock sees it: a known cell errs if it is nearer to its opposite.
var signs = link.NewGeometry([]float64{1, 0, -1, 0}, 2, 2, 1, true)

// New returns a receiver that has learned nothing. It allocates all that it will ever use.
func New(c Config) (*Receiver, error) {
	r, err := plan(c)
	if err != nil {
		return nil, err
	}
	r.state.Build(r.layout)
	for k, t := range r.tones {
		r.ranks[t.index] = uint16(k)
	}
	r.Reset()
	return r, nil
}

// Footprint returns the bytes that a receiver with this configuration holds, without building it.
func Footprint(c Config) (int, error) {
	r, err := plan(c)
	if err != nil {
		return 0, err
	}
	return store.Measure(r.layout), nil
}

func plan(c Config) (*Receiver, error) {
	c, err := c.resolve()
	if err != nil {
		return nil, err
	}
	r := &Receiver{config: c, tones: c.tones(), width: max(c.FFT, len(c.Bins)), unit: 1 / amplitude(c.Codebook), saved: newWire(&c)}
	r.config.Bins = nil // the wire holds them
	return r, nil
}

func (r *Receiver) layout(st *store.Store) {
	books, n, bits := r.saved.Codebooks, len(r.tones), 0
	st.Reserve(int(unsafe.Sizeof(*r)) + n*int(unsafe.Sizeof(tone{})+4))
	st.Part("receiver")
	st.Int("codebook", &r.inUse, len(books)-1)
	st.Bool("frozen", &r.frozen)
	st.Uint64("rows", &r.counts.rows)
	st.Uint64("pilots", &r.counts.pilots)
	st.Uint64("skipped", &r.counts.skipped)
	st.Uint64("clipped", &r.counts.clipped)
	st.Uint64("restarts", &r.counts.restarts)
	r.ranks = store.Make[uint16](st, n)
	r.slicers = store.Parts(st, len(books), func(i int, s *slicer.Slicer) {
		points := slices.Clone(books[i].Points)
		st.Reserve(8 * len(points))
		linalg.Scale(points, r.unit)
		s.Layout(st, points)
		bits = max(bits, s.Bits)
	})
	r.frame.layout(st, r.tones)
	r.channel.layout(st, r.tones)
	r.survey.layout(st, n)
	r.noise.layout(st, n)
	r.lock.Layout(st, signs)
	r.row.layout(st, n, bits)
	if !r.config.NoAmplifier {
		store.Keep(st, &r.amplifier).Layout(st, n, int(r.tones[n-1].bin)+1)
	}
}

func (r *Receiver) built() bool { return r != nil && r.slicers != nil }

// Config returns a copy of the receiver's settings, with the defaults filled in.
func (r *Receiver) Config() Config {
	if !r.built() {
		return Config{}
	}
	c := r.config
	for _, bin := range r.saved.Bins {
		c.Bins = append(c.Bins, int(bin))
	}
	return c
}

// Reset forgets all learning, clears the counters, unfreezes, and goes back to the first codebook.
func (r *Receiver) Reset() {
	if r.built() {
		r.state.Clear()
		r.frame.start(1)
	}
}

// StartBurst says that the next row opens a packet, with a channel of its own. The noise on each
// carrier and the amplifier are kept, with how fast channels have varied in frequency and in time.
func (r *Receiver) StartBurst() error {
	switch {
	case !r.built():
		return receiver.ErrUntrained
	case r.frozen:
		return receiver.ErrFrozen
	}
	r.channel.forget()
	r.lock.StartBurst()
	return nil
}

// UseCodebook says which codebook the next rows are from: 0 is Config.Codebook, and i is Config.Others[i-1].
func (r *Receiver) UseCodebook(index int) error {
	switch {
	case !r.built():
		return receiver.ErrUntrained
	case index < 0 || index >= len(r.slicers):
		return receiver.ErrSetting
	}
	r.inUse = index
	return nil
}

// Codebook returns the codebook in use; see [Receiver.UseCodebook].
func (r *Receiver) Codebook() *codebook.Codebook {
	switch {
	case !r.built():
		return nil
	case r.inUse > 0:
		return r.config.Others[r.inUse-1]
	}
	return r.config.Codebook
}

// SetFrozen stops or resumes learning the gains, the noise and the amplifier. Each row's phase and
// delay are followed even so.
func (r *Receiver) SetFrozen(frozen bool) {
	if r.built() {
		r.frozen = frozen
	}
}

// SetSoftFormat changes Config.Soft.
func (r *Receiver) SetSoftFormat(f receiver.SoftFormat) error {
	if !r.built() {
		return receiver.ErrUntrained
	}
	f, err := resolveFormat(f)
	if err == nil {
		r.config.Soft = f
	}
	return err
}

// SetPayloadOnly changes Config.PayloadOnly.
func (r *Receiver) SetPayloadOnly(on bool) {
	if r.built() {
		r.config.PayloadOnly = on
	}
}
