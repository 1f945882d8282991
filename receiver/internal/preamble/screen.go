package preamble

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// screenPilots is the most that a screen correlates. Its time grows with them, and it finds
	// weaker signals.
	screenPilots = 256
	// screenCertainty is what a place must show to be tested. A lower one costs more tests; a
	// higher one misses weak frames that later ones would confirm.
	screenCertainty = 3.0
	// reachable is the share of a perfect match that is enough all the same, where pilots are few.
	reachable = 0.6
	// minChunk is the fewest vectors that are whitened alike, by their own scatter and that of as
	// many before them. Fewer follow a burst's start better, and a jammer's direction worse.
	minChunk = 32
)

// A Screen picks the places of a stream that are worth a Test, at a fraction of its cost. It whitens
// the stream once, and then only correlates.
type Screen struct {
	spectrum   *spectrum
	whitener   *whitener
	dim, chunk int
	threshold  float64

	rows       []float64 // two chunks
	white      []float64
	first, end int64 // the places that white holds
}

// NewScreen returns a screen for the test's pattern.
func (t *Test) NewScreen() *Screen {
	p, width := t.pattern, t.whitener.width
	shape := newTemplate(p, min(t.Pilots(), screenPilots), 0)
	if shape == nil || shape.centred != t.path.centred {
		shape = t.path
	}
	s := &Screen{spectrum: shape.spectrum, whitener: &t.whitener, dim: p.Dim, chunk: max(minChunk, 4*width)}
	columns := len(shape.columns)
	s.threshold = dense.Chance(float64(columns*p.Dim), math.Sqrt(screenCertainty*screenCertainty+s.spectrum.choice))
	s.threshold = min(s.threshold, reachable*shape.varying*shape.freedom()*float64(min(columns, p.Dim))) / float64(2*s.chunk)
	s.rows, s.white = make([]float64, 2*s.chunk*width), make([]float64, 2*(shape.extent()+2*s.chunk)*width)
	return s
}

// Margin returns how many symbols the screen reads before a place, and after the pilots.
func (s *Screen) Margin() int { return 2 * s.chunk }

// Needs returns the end of the samples that decide a place.
func (s *Screen) Needs(place int64) int64 {
	if end := place + int64(s.spectrum.shape.extent()); place < s.first || end > s.end {
		return s.floor(end + int64(s.chunk) - 1)
	}
	return s.end
}

func (s *Screen) floor(place int64) int64 { return place - place%int64(s.chunk) }

// Forget drops the whitened samples.
func (s *Screen) Forget() { s.first, s.end = 0, 0 }

// Passes reports whether a frame may open at a place. The samples begin at first, and any that
// are missing after them count as zeros.
func (s *Screen) Passes(samples []float32, first, place int64) bool {
	width := s.whitener.width
	if place < s.first || place >= s.end {
		s.first, s.end = s.floor(place), s.floor(place)
	}
	for s.end < place+int64(s.spectrum.shape.extent()) {
		if int(s.end-s.first)*width+s.chunk*width > len(s.white) {
			copy(s.white, s.white[int(place-s.first)*width:])
			s.first = place
		}
		s.whiten(samples[min(len(samples), (int(s.end-first)-s.chunk)*s.dim):])
	}
	return s.spectrum.power[s.spectrum.measure(s.white[int(place-s.first)*width:], false)] > s.threshold
}

// whiten adds the second chunk of samples.
func (s *Screen) whiten(samples []float32) {
	w := s.whitener
	clear(s.rows[load(s.rows, samples[:min(2*s.chunk, len(samples)/s.dim)*s.dim], s.dim):])
	w.condition(s.rows, s.spectrum.shape.centred)
	dst := s.white[int(s.end-s.first)*w.width:][:s.chunk*w.width]
	if clear(dst); w.fit(s.rows) {
		w.apply(dst, s.rows[len(dst):])
	}
	s.end += int64(s.chunk)
}
