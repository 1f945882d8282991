package pegasos

import (
	"math/bits"

	"github.com/marginrx/marginrx/linalg"
)

// Noise stands for the sent symbol of a sample that holds noise alone. Only the
// Additive model learns from such samples.
const Noise = -1

// Data is a set of samples, read in any order.
type Data interface {
	Len() int
	// At fills y with received vector i and returns the row of the codeword that
	// was sent, or Noise. A sample for which ok is false is skipped.
	At(i int, y []float64) (sent int, ok bool)
}

// Samples is Data in memory.
type Samples struct {
	Received linalg.Matrix // a vector in each row
	Sent     []int         // one for each row, or nil for noise alone
}

// Len returns the number of samples, or 0 if the fields disagree about it.
func (s *Samples) Len() int {
	if s == nil || !s.Received.HasShape(s.Received.Rows, s.Received.Cols) ||
		s.Sent != nil && len(s.Sent) != s.Received.Rows {
		return 0
	}
	return s.Received.Rows
}

// At implements Data. It skips every sample if y has the wrong length.
func (s *Samples) At(i int, y []float64) (sent int, ok bool) {
	if i < 0 || i >= s.Len() || len(y) != s.Received.Cols {
		return 0, false
	}
	copy(y, s.Received.Row(i))
	if s.Sent == nil {
		return Noise, true
	}
	return s.Sent[i], true
}

// sample is one term of a step's loss.
type sample struct {
	y    []float64
	sent int
	// The additive loss adds the sample's noise to codeword p and tries it against q.
	p, q int
}

func newBatch(size, dim int) []sample {
	batch, received := make([]sample, size), linalg.NewMatrix(size, dim)
	for i := range batch {
		batch[i].y = received.Row(i)
	}
	return batch
}

func (l *Learner) checkSample(y []float64, sent int) error {
	if uint(sent) >= uint(l.config.Codebook.Rows) && (sent != Noise || l.nonlinear != nil) {
		return ErrSymbol
	}
	if !linalg.Finite(y) {
		return ErrNotFinite
	}
	return nil
}

// draw fills s with a uniform choice among the usable samples.
func (l *Learner) draw(s *sample, data Data, random *generator) error {
	// After so many misses, walk on to the next usable sample, which bounds the work.
	const maxMisses = 256
	n, i := length(data), 0
	for misses := 0; n > 0 && misses-maxMisses < n; misses++ {
		if misses < maxMisses {
			i = random.below(n)
		} else {
			i = (i + 1) % n
		}
		var ok bool
		if s.sent, ok = data.At(i, s.y); ok {
			s.p, s.q = random.pair(l.config.Codebook.Rows)
			return l.checkSample(s.y, s.sent)
		}
	}
	return ErrNoData
}

// each calls visit on the usable samples in order, until it returns false, and
// returns how many it visited.
func (l *Learner) each(data Data, visit func(s *sample) bool) (int, error) {
	s, visited := &l.batch[0], 0
	for i := range length(data) {
		var ok bool
		if s.sent, ok = data.At(i, s.y); !ok {
			continue
		}
		if err := l.checkSample(s.y, s.sent); err != nil {
			return 0, err
		}
		if visited++; !visit(s) {
			break
		}
	}
	if visited == 0 {
		return 0, ErrNoData
	}
	return visited, nil
}

func length(data Data) int {
	if data == nil {
		return 0
	}
	return data.Len()
}

// generator is SplitMix64. Its state is one word, so a step can draw from a copy
// and keep that only if it succeeds.
type generator uint64

// skipped returns the generator as it will be after n draws.
func (g generator) skipped(n int) generator { return g + generator(n)*0x9e3779b97f4a7c15 }

func (g *generator) next() uint64 {
	*g = g.skipped(1)
	z := uint64(*g)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (g *generator) below(n int) int {
	i, _ := bits.Mul64(g.next(), uint64(n))
	return int(i)
}

// pair draws two different numbers below m.
func (g *generator) pair(m int) (p, q int) {
	return pairOf(g.next(), m)
}

// pairOf turns a random word into a pair. Unlike pair, it is short enough to be inlined.
func pairOf(word uint64, m int) (p, q int) {
	first, rest := bits.Mul64(word, uint64(uint32(m))) // half the work on 32 bits
	second, _ := bits.Mul64(rest, uint64(uint32(m-1)))
	if second >= first {
		second++
	}
	return int(first), int(second)
}
