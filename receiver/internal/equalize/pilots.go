package equalize

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// strongestPilot bounds the amplitude of one that is no codeword, over the codewords'.
const strongestPilot = 100

// Observe takes pilots. p has the centres of their windows, whose samples begin with window.
func (e *Equalizer) Observe(window []float32, p *link.Pilots) {
	l, s := e.learner, &e.stream
	e.begin(window, p.Len, pilots)
	for done, count := 0, 0; done < p.Len; done += count {
		if s.used == 0 {
			e.open(window[done*e.Dim:])
		}
		count = min(p.Len-done, block-s.used)
		part := p.Slice(done, done+count)
		for i := range count {
			l.name(s.used+i, &part, i)
		}
		if e.Structure == None && e.rule.structure == None {
			_ = l.plain.Observe(&part) // the default learner refuses nothing
		} else {
			l.count(&part)
		}
		if s.used += count; s.used == block {
			e.close()
		}
	}
}

// count adds pilots that the plain demapper does not get to its counters, which are the receiver's.
func (l *learner) count(p *link.Pilots) {
	usable, _, _ := p.Census()
	l.plain.Pilots, l.plain.Skipped = l.plain.Pilots+uint64(p.Len), l.plain.Skipped+uint64(p.Len-usable)
}

// name makes pilot i of p the symbol at a place in the block.
func (l *learner) name(at int, p *link.Pilots, i int) {
	e, s := l.e, &l.e.stream
	x, label := e.pilot(p, i)
	if s.sent[e.reach+at] = x; label < e.M {
		s.labels[e.reach+at] = uint16(label)
	} else {
		l.strange = true
	}
}

// pilot returns what was sent for pilot i of p, with its label.
func (s *shape) pilot(p *link.Pilots, i int) (x complex128, label int) {
	label, point := p.Label(i)
	if label < s.M {
		return s.points[label], label
	}
	x = s.enter(dense.Complex(point))
	return x * complex(min(1, strongestPilot/cmplx.Abs(x)), 0), label
}

// EndPilots lets pilots that wait for their block to fill take effect, since other symbols follow.
func (e *Equalizer) EndPilots() {
	if e.stream.mode == pilots {
		e.change(fixed)
	}
}
