package demap

import (
	"math"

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
	gaps    gaps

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
	b.gaps.layout(st, d.g, b)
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
		b.nearest = math.Sqrt(d.unit * b.gaps.least(d.g, b, (*[4]float64)(d.Metric)))
	}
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
