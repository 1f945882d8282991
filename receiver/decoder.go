package receiver

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/equalize"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/score"
)

// stageBits is how many soft bits wait as float32 on their way to int8.
const stageBits = 384

// A Decoder decodes with a fixed model, and never learns. One goroutine can use
// it while another goes on teaching the Receiver that it came from.
type Decoder struct {
	geometry
	tables      demap.Tables
	room        *score.MixtureTable // a snapshot's own, for when the receiver has a mixture
	equalizer   *equalize.Equalizer // decodes in the tables' place while it is active
	codewords   int
	bits        int // in a symbol; 0 if the codebook's size is no power of two
	ready       bool
	tracks      bool // the equaliser learns from this call
	scale, clip float32
	format      SoftFormat
	stage       [stageBits]float32

	// What the last call met, for a Receiver's Health.
	skipped, clipped int
}

func (d *Decoder) init(g geometry, codewords int, format SoftFormat) {
	d.geometry, d.format = g, format
	d.setCodewords(codewords)
}

func (d *Decoder) setCodewords(n int) { d.codewords, d.bits = n, link.Book{Len: n}.Bits() }

// setRule takes the tables, and the scale and clip of the nearest-neighbour rule's soft bits.
func (d *Decoder) setRule(tables demap.Tables, scale, clip float64) {
	if d.tables = tables; d.equalizer.Active() {
		clip = d.equalizer.Clip()
	} else if tables.Mixture != nil {
		clip = demap.MixtureClip
	}
	d.scale, d.clip = float32(min(scale, math.MaxFloat32)), float32(clip)
}

// SetSoftFormat changes how soft bits are written.
func (d *Decoder) SetSoftFormat(f SoftFormat) error {
	f, ok := f.resolve()
	if !ok || d == nil {
		return ErrSetting
	}
	d.format = f
	return nil
}

// centred returns the samples for the tables, which see no window of an equaliser's.
func (d *Decoder) centred(samples []float32) []float32 {
	if d.equalizer != nil && !d.equalizer.Active() {
		return samples[d.before*d.dim:]
	}
	return samples
}

// prepare checks a call whose dst has the given length, and returns the number of symbols.
func (d *Decoder) prepare(room int, samples []float32, soft bool) (int, error) {
	if d == nil || !d.ready {
		return 0, ErrUntrained
	}
	d.skipped, d.clipped = 0, 0
	if soft {
		if d.bits == 0 {
			return 0, ErrNotBinary
		}
		room /= d.bits
	}
	n, err := d.symbols(samples)
	if n > room {
		return 0, ErrShortBuffer
	}
	return n, err
}

// Decode writes the likeliest symbol for each vector, and returns
// their number. A tie goes to the lower symbol.
func (d *Decoder) Decode(dst []uint16, samples []float32) (symbols int, err error) {
	switch symbols, err = d.prepare(len(dst), samples, false); {
	case symbols == 0:
	case d.equalizer.Active():
		d.skipped = d.equalizer.Decode(&equalize.Output{Hard: dst}, samples, symbols, d.tracks)
	default:
		d.skipped = d.tables.Hard(dst[:symbols], d.centred(samples), d.dim)
	}
	return symbols, err
}

// Soft writes each symbol's soft bits, the LLRs ln P(1)/P(0), the most
// significant first. It returns the number of symbols, not of bits.
func (d *Decoder) Soft(dst, samples []float32) (symbols int, err error) {
	if symbols, err = d.prepare(len(dst), samples, true); symbols > 0 {
		d.skipped = d.soft(dst[:symbols*d.bits], d.centred(samples), d.dim, d.clip)
	}
	return symbols, err
}

func (d *Decoder) soft(dst, samples []float32, stride int, clip float32) (skipped int) {
	sign := d.sign()
	if d.equalizer.Active() {
		return d.equalizer.Decode(&equalize.Output{Soft: dst, Sign: sign, Unclipped: clip == math.MaxFloat32}, samples, len(dst)/d.bits, d.tracks)
	}
	return d.tables.Soft(dst, samples, stride, sign*d.scale, clip)
}

// SoftInt8 is Soft, multiplied by SoftFormat.Int8Scale and rounded into ±127.
func (d *Decoder) SoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	if symbols, err = d.prepare(len(dst), samples, true); symbols > 0 {
		d.softInt8(dst[:symbols*d.bits], d.centred(samples), d.dim, nil)
	}
	return symbols, err
}

func (d *Decoder) softInt8(dst []int8, samples []float32, stride int, weights link.Weights) {
	if t := d.tables.Nearest; weights == nil && d.tables.Mixture == nil && !d.equalizer.Active() && t.Quantizes() {
		skipped, clipped := t.SoftInt8(dst, samples, stride, d.sign()*d.scale, d.clip, d.format.Int8Scale)
		d.skipped, d.clipped = d.skipped+skipped, d.clipped+clipped
		return
	}
	step := stageBits / d.bits &^ 7 // whole tiles of the kernel
	for first := 0; first*d.bits < len(dst); first += step {
		rest := dst[first*d.bits:]
		stage := d.stage[:min(len(rest), step*d.bits)]
		d.skipped += d.softWeighted(stage, samples[first*stride:], stride, weights.From(first))
		d.clipped += score.Quantize(rest, stage, d.format.Int8Scale)
	}
}

// SoftWeighted is Soft with each symbol's bits multiplied by its weight before
// they are clipped; a [Mixture] is narrowed by it instead. A host that equalises
// fading subcarriers passes each one's power gain over their mean, which is its
// channel state information (CSI). A weight that is not positive and finite gives zeros.
func (d *Decoder) SoftWeighted(dst, samples, weights []float32) (symbols int, err error) {
	if symbols, err = d.prepare(len(dst), samples, true); err != nil {
		return 0, err
	}
	if len(weights) != symbols {
		return 0, ErrLength
	}
	if symbols > 0 {
		d.skipped = d.softWeighted(dst[:symbols*d.bits], d.centred(samples), d.dim, weights)
	}
	return symbols, nil
}

// softWeighted is soft at the decoder's clip, with a weight for each symbol if any are given.
func (d *Decoder) softWeighted(dst, samples []float32, stride int, weights link.Weights) (skipped int) {
	switch {
	case weights == nil:
		return d.soft(dst, samples, stride, d.clip)
	case d.equalizer.Active():
		skipped = d.soft(dst, samples, stride, math.MaxFloat32)
		demap.Weigh(dst, d.bits, weights, d.clip)
		return skipped
	}
	return d.tables.SoftWeighted(dst, samples, stride, d.bits, weights, d.sign()*d.scale, d.clip)
}

func (d *Decoder) sign() float32 {
	if d.format.Invert {
		return -1
	}
	return 1
}
