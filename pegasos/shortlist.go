package pegasos

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// A shortlist holds at most shortlistSize pairs, of at least shortlistShare of the
	// widest's length. A longer one takes longer to draw up and to check, and lasts longer.
	shortlistSize  = 32
	shortlistShare = 0.85
	// roundingShare is far above the rounding in ‖M‖², as a share of that, and in a
	// length, as a share of ‖M‖ times the longest codeword.
	roundingShare = 1e-11
	// listWork is about the cost of drawing a list up, in pairs tried for each codeword.
	listWork = 8
	// maxServed keeps the counts of a list within an int.
	maxServed = 1 << 20
	// maxRest is the most calls for which a shortlist that keeps failing is not drawn up.
	maxRest = 16
)

// shortlist is the fast path of diameter, for a matrix M that moves little from call
// to call. It keeps the widest pairs under an earlier M₀. For any s ≥ 0,
//
//	‖Mδ‖ ≤ s·‖M₀δ‖ + ‖M − s·M₀‖·‖δ‖
//
// which mostly leaves a few of them to try, and none of the others. It answers only if
// one pair wins by more than rounding, so what it remembers never changes a result.
type shortlist struct {
	diameter *diameter
	ranking  ranking
	past     []float64 // M₀
	size     float64   // ‖M₀‖²

	// Since it was drawn up: the calls that it has served, and the work for them and for
	// itself, in pairs tried.
	served, work int
	stale        bool // the last call failed, or took more than their average
	rest, wait   int  // calls between failed lists, and those left till the next

	delta, image []float64
}

func newShortlist(d *diameter, rows int) *shortlist {
	cols := d.codebook.Cols
	return &shortlist{
		diameter: d, ranking: ranking{chords: make([]chord, 0, shortlistSize), share: shortlistShare},
		past: make([]float64, rows*cols), delta: make([]float64, cols), image: make([]float64, rows),
	}
}

// widest returns the pair that maximises ‖m(x_p − x_q)‖.
func (s *shortlist) widest(m linalg.Matrix) chord {
	if !s.stale {
		if c, tried, sure := s.recall(m); sure {
			s.served, s.work, s.rest, s.wait = s.served+1, s.work+tried, 0, 0
			s.stale = tried*s.served > s.work || s.served == maxServed
			return c
		}
		s.stale = true
	}
	if s.wait > 0 {
		s.wait--
		return s.diameter.widest(m)
	}
	s.rest, s.wait = min(2*s.rest+1, maxRest), s.rest
	s.served, s.work, s.stale = 0, listWork*s.diameter.codebook.Rows, false
	copy(s.past, m.Data)
	s.size = linalg.Dot(m.Data, m.Data)
	s.diameter.rank(&s.ranking, m)
	return s.ranking.chords[0]
}

// recall returns the widest pair, if the list is sure of it.
func (s *shortlist) recall(m linalg.Matrix) (widest chord, tried int, sure bool) {
	var along, size float64
	now := m.Data[:len(s.past)]
	for i, v := range s.past {
		along, size = along+v*now[i], size+now[i]*now[i]
	}
	// Within these bounds no square below overflows, or loses what matters to underflow.
	if !(along > 1e-100 && size > 1e-100 && size < 1e100 && s.size < 1e100 && s.diameter.span > 1e-50 && s.diameter.extent < 1e50) {
		return chord{}, 0, false
	}
	scale, tie := along/s.size, roundingShare*s.diameter.extent*math.Sqrt(size)
	reach := math.Sqrt((1+roundingShare)*size-scale*along)*s.diameter.span + tie

	x, second := s.diameter.codebook, 0.0
	for _, c := range s.ranking.chords {
		if scale*c.length+reach < widest.length {
			break
		}
		tried++
		linalg.Subtract(s.delta, row(x, int(c.p)), row(x, int(c.q)))
		m.MulVec(s.image, s.delta)
		if c.length = math.Sqrt(linalg.Dot(s.image, s.image)); c.length > widest.length {
			c, widest = widest, c
		}
		if c.length > second {
			second = c.length
		}
	}
	return widest, tried, second+tie < widest.length && scale*s.ranking.floor+reach < widest.length
}
