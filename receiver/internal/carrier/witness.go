package carrier

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A witness follows the phase by pilots alone. Decisions that are often wrong can lock
// the loop to a false frequency, and make it sure of that; pilots cannot.
type witness struct {
	loop    loop
	behind  float64 // its phase less the carrier's, at the last pilots
	elapsed float64 // symbols since then, pooled pilots included
}

func (w *witness) layout(st *store.Store) {
	w.loop.layout(st, "witness", true)
	st.Float("behind", &w.behind)
	st.Float("elapsed", &w.elapsed)
}

// pass notes n decisions, over which the carrier has turned by an angle.
func (w *witness) pass(n, turn float64) {
	w.elapsed += n
	w.behind = math.Remainder(w.behind+n*w.loop.slope-turn, 2*math.Pi)
}

// follow takes the measurement of n pilots, made while the carrier turned at slope.
func (w *witness) follow(n, slope float64, m measurement, r, reach float64) {
	m.base = math.Remainder(m.base-w.behind-(n-1)/2*(w.loop.slope-slope), 2*math.Pi)
	w.behind += n * (w.loop.slope - slope)
	w.behind += w.loop.follow(w.elapsed, n, m, r, reach)
	w.elapsed = 0
}
