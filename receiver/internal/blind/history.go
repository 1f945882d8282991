package blind

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A history holds the latest symbols' samples, as they were received.
type history struct {
	samples  []float32 // in pairs
	books    []uint16  // 1 more than each one's codebook, or 0 for a pilot, a gap or no number
	evidence []float32 // for the carrier in use, entered at the end of each tick
	next     int
	held     int // how many may belong to the present signal
}

func (h *history) layout(st *store.Store, length, books int) {
	h.samples, h.books, h.evidence = st.Samples("samples", 2*length), st.Symbols("books", length, books), st.Samples("evidence", length)
	st.Int("next", &h.next, length-1)
	st.Int("held", &h.held, length)
}

// place returns where the sample of the given age is. The latest has age 1.
func (h *history) place(age int) int { return (h.next - age) & (len(h.books) - 1) }

func (h *history) push(y complex128, book int) {
	if !(dense.Power(y) <= math.MaxFloat64) {
		y, book = 0, -1
	}
	h.samples[2*h.next], h.samples[2*h.next+1] = float32(real(y)), float32(imag(y))
	h.books[h.next], h.evidence[h.next] = uint16(book+1), 0
	h.next, h.held = h.place(-1), min(h.held+1, len(h.books))
}

func missing(y complex64) bool { return math.IsNaN(float64(real(y))) }

// fill gives w a codebook's samples among the last n, and returns the evidence that they gave the carrier in use.
func (h *history) fill(w *window, n, book int) (evidence float64) {
	w.samples, w.count = w.samples[:n], 0
	for i := range w.samples {
		at := h.place(n - i)
		if evidence += float64(h.evidence[at]); int(h.books[at]) != book+1 {
			w.samples[i] = complex(float32(math.NaN()), 0)
			continue
		}
		w.samples[i] = complex(h.samples[2*at], h.samples[2*at+1])
		w.count++
	}
	return evidence
}

// credit gives the last n samples to a new carrier, with its evidence.
func (h *history) credit(n int, evidence float64) {
	for age := 1; age <= n; age++ {
		h.evidence[h.place(age)] = float32(evidence / float64(n))
	}
}
