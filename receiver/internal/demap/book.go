package demap

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A book is the rule as one codebook sees it. Its slices are indexed by symbol.
type book struct {
	link.Book
	table   score.Table
	mixture *score.MixtureTable // nil if there is no room for one
	rivals  rivals
	pairs   []uint8 // a bit for each rival, clear if that is an earlier codeword which has this one for a rival too

	means   []float64
	points  []point
	signal  float64 // the average μᵀSμ, over the metric's information
	nearest float64 // the least distance to a rival in the plane, in the same unit
}

func (b *book) layout(st *store.Store, d *Demapper, own link.Book, room int) {
	b.Book = own
	b.table.Layout(st, own.Len, d.g.Dim)
	if room > 0 {
		store.Keep(st, &b.mixture).Layout(st, own.Len, d.g.Dim, room)
	}
	if b.rivals.layout(st, d.g, own); d.points != nil {
		b.means, b.points = own.Rows(d.Means, d.g.Dim), d.points[own.First:][:own.Len]
	}
	b.pairs = store.Make[uint8](st, own.Len)
	for j := range b.pairs {
		for k, rival := range b.rivals.of(j)[1:] {
			if int(rival) > j || !slices.Contains(b.rivals.of(int(rival))[1:], uint16(j)) {
				b.pairs[j] |= 1 << k
			}
		}
	}
}

// measure derives the book's power and its nearest rivals from the rule.
func (b *book) measure(d *Demapper) {
	b.signal = 0
	for j := range b.Len {
		if !d.Mixed() { // the points are then in the metric
			b.signal += b.points[j].amplitude
			continue
		}
		b.signal += d.mixed.priors[b.First+j] * d.plainUnit * d.products(d.Metric, dense.Row(b.means, j, d.g.Dim)).amplitude
	}
	if !d.Mixed() {
		b.signal /= float64(b.Len)
	}
	if d.planar() {
		b.nearest = math.Sqrt(d.unit * b.leastGap((*[4]float64)(d.Metric)))
	}
}

// leastGap returns the least squared distance in the plane from a mean to a rival's.
func (b *book) leastGap(metric *[4]float64) float64 {
	least, means, m00, m01, m11 := math.MaxFloat64, b.means, metric[0], 2*metric[2], metric[3]
	for j, pairs := range b.pairs {
		ownY, ownX, rivals := means[2*j+1], means[2*j], b.rivals.of(j)
		for ; pairs != 0; pairs &= pairs - 1 {
			at := 2 * int(rivals[1+bits.TrailingZeros8(pairs)])
			y, x := means[at+1]-ownY, means[at]-ownX
			if gap := m00*x*x + (m01*x+m11*y)*y; gap < least {
				least = gap
			}
		}
	}
	return least
}

// Use makes decisions and tables those of another codebook.
func (d *Demapper) Use(index int) { d.inUse, d.book = index, &d.books[index] }

// InUse returns the codebook that decides, and its index.
func (d *Demapper) InUse() (link.Book, int) { return d.book.Book, d.inUse }

// Tables returns those of the codebook in use, at a noise-to-signal ratio.
func (d *Demapper) Tables(level float64) Tables { return d.tablesOf(d.book, level) }

func (d *Demapper) tablesOf(b *book, level float64) Tables {
	t := Tables{Nearest: &b.table}
	if d.Mixed() {
		t.Mixture, t.Curved = b.mixture, d.mixed.Curved()
		t.Mixture.SetSpread(d.Spread(level))
	}
	return t
}

// SetInput makes every table decode (y − pivot)/gain.
func (d *Demapper) SetInput(pivot []float64, gain complex128) {
	for i := range d.books {
		b := &d.books[i]
		if b.table.SetInput(pivot, gain); d.Mixed() {
			b.mixture.SetInput(pivot, gain)
		}
	}
}

// Index speeds the tables up for a rule that will last.
func (d *Demapper) Index() {
	for i := range d.books {
		d.books[i].table.Index()
	}
}
