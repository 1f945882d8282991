package ofdm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// MaxCarriers is the most carriers, and the furthest that a bin may be from 0.
const MaxCarriers = 32768

const (
	maxFFT = 2 * MaxCarriers

	// maxSpread is the factor by which a codebook's amplitude may differ from the first one's.
	maxSpread = 100
)

// Config describes a receiver. It needs the codebook and the bins.
type Config struct {
	// Codebook has points in the plane, a power of two of them. Others are further ones, in the
	// same units; see [Receiver.UseCodebook].
	Codebook *codebook.Codebook
	Others   receiver.Codebooks

	// Bins holds each carrier's FFT bin, in the order of a row's cells and of the output.
	Bins []int
	// FFT, if not 0, says that a row is a whole transform of that size, whose other bins are
	// dropped. Bin 0 comes first, or at FFT/2 if Shifted. Bins b and b − FFT are the same.
	FFT     int
	Shifted bool

	// PayloadOnly leaves the known cells out of the output.
	PayloadOnly bool
	// NoAmplifier saves the memory and the time of looking for the transmitter's non-linear distortion.
	NoAmplifier bool

	Soft receiver.SoftFormat
}

// books returns the codebooks in order.
func (c *Config) books() []*codebook.Codebook {
	books := append([]*codebook.Codebook{c.Codebook}, c.Others[:]...)
	for len(books) > 1 && books[len(books)-1] == nil {
		books = books[:len(books)-1]
	}
	return books
}

func amplitude(book *codebook.Codebook) float64 {
	points := book.AppendPoints(nil)
	return math.Sqrt(linalg.Dot(points, points) / float64(book.Len()))
}

// resolve checks c and fills in its defaults.
func (c Config) resolve() (Config, error) {
	for i, book := range c.books() {
		switch {
		case book == nil || book.Len() == 0:
			return c, fmt.Errorf("%w: codebook %d is missing", receiver.ErrSetting, i)
		case book.Dim() != 2 || book.Bits() == 0:
			return c, fmt.Errorf("%w: OFDM takes a power of two of complex points, and codebook %d has %d of %d reals",
				receiver.ErrSetting, i, book.Len(), book.Dim())
		}
		if own, first := amplitude(book), amplitude(c.Codebook); !(own > max(link.MinAmplitude, first/maxSpread) && own < min(link.MaxAmplitude, first*maxSpread)) {
			return c, fmt.Errorf("%w: codebook %d has an amplitude of %g; each must be within %g to %g, and %d times the first's",
				receiver.ErrLimit, i, own, link.MinAmplitude, link.MaxAmplitude, maxSpread)
		}
	}
	var err error
	if c.Soft, err = resolveFormat(c.Soft); err != nil {
		return c, fmt.Errorf("%w: the int8 scale %v is not a positive number", err, c.Soft.Int8Scale)
	}
	return c, c.checkBins()
}

func resolveFormat(f receiver.SoftFormat) (receiver.SoftFormat, error) {
	var ok bool
	if f.Int8Scale, ok = link.Int8Scale(f.Int8Scale); !ok {
		return f, receiver.ErrSetting
	}
	return f, nil
}

func (c *Config) checkBins() error {
	switch {
	case len(c.Bins) == 0:
		return fmt.Errorf("%w: there are no carriers", receiver.ErrSetting)
	case len(c.Bins) > MaxCarriers:
		return fmt.Errorf("%w of %d carriers: there are %d", receiver.ErrLimit, MaxCarriers, len(c.Bins))
	case c.FFT < 0 || c.FFT == 0 && c.Shifted:
		return fmt.Errorf("%w: a transform of %d bins", receiver.ErrSetting, c.FFT)
	case c.FFT > maxFFT:
		return fmt.Errorf("%w of %d bins for a transform: it has %d", receiver.ErrLimit, maxFFT, c.FFT)
	}
	seen := make(map[int]int, len(c.Bins))
	for _, bin := range c.Bins {
		switch other, twice := seen[c.fold(bin)]; {
		case c.FFT > 0 && (bin < -c.FFT/2 || bin >= c.FFT):
			return fmt.Errorf("%w: bin %d is outside a transform of %d (%d to %d)", receiver.ErrSetting, bin, c.FFT, -c.FFT/2, c.FFT-1)
		case c.FFT == 0 && (bin < -MaxCarriers || bin > MaxCarriers):
			return fmt.Errorf("%w of ±%d for a bin: there is %d", receiver.ErrLimit, MaxCarriers, bin)
		case twice && other == bin:
			return fmt.Errorf("%w: bin %d is given twice", receiver.ErrSetting, bin)
		case twice:
			return fmt.Errorf("%w: bins %d and %d are the same in a transform of %d", receiver.ErrSetting, other, bin, c.FFT)
		}
		seen[c.fold(bin)] = bin
	}
	return nil
}

// fold returns a bin's frequency, which in a transform's upper half is negative.
func (c *Config) fold(bin int) int {
	if c.FFT > 0 && 2*bin >= c.FFT {
		return bin - c.FFT
	}
	return bin
}

// place returns where in a row carrier i is.
func (c *Config) place(i int) int {
	switch {
	case c.FFT == 0:
		return i
	case c.Shifted:
		return c.fold(c.Bins[i]) + c.FFT/2
	}
	return (c.Bins[i] + c.FFT) % c.FFT
}

// A tone is a carrier. Inside, they stand in order of frequency.
type tone struct {
	bin   int32  // from the lowest
	cell  uint16 // its place in a row
	index uint16 // and in Config.Bins
}

func (c *Config) tones() []tone {
	tones := make([]tone, len(c.Bins))
	for i, bin := range c.Bins {
		tones[i] = tone{int32(c.fold(bin)), uint16(c.place(i)), uint16(i)}
	}
	slices.SortFunc(tones, func(a, b tone) int { return cmp.Compare(a.bin, b.bin) })
	for i := range slices.Backward(tones) {
		tones[i].bin -= tones[0].bin
	}
	return tones
}
