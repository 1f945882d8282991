package carrier

import "github.com/marginrx/marginrx/receiver/internal/store"

const (
	// rowSymbols is how many symbols of the motions a row stands for, whatever its length. The
	// widest loop then trusts each row's own measurement nearly in full.
	rowSymbols = 32
	// maxRowStep is the most that a value is followed to move in a row.
	maxRowStep = 1.5
	// A loop closes only every steadyRows while it would take under steadyGain of a row's
	// measurement, and that has a χ² below steadyMiss.
	steadyRows, steadyGain, steadyMiss = 4, 0.1, 9
)

// A RowLoop follows a value that is measured once a row, as an OFDM symbol's common phase is.
type RowLoop struct {
	loop    loop
	waiting struct {
		pool
		rows, r float64 // since the loop closed, and as the last was predicted
	}
}

// Layout gives l its memory. A circular value is an angle.
func (l *RowLoop) Layout(st *store.Store, part string, circular bool) {
	l.loop.layout(st, part, circular)
	store.Struct(st, "waiting", &l.waiting)
}

// Start begins on a value that is known, and whose step for each row has the given deviation.
func (l *RowLoop) Start(deviation float64) {
	l.waiting.pool, l.waiting.rows = pool{}, 0
	l.loop.start(0, 0, deviation*deviation/(rowSymbols*rowSymbols))
}

// Possible reports whether a loaded loop can run.
func (l *RowLoop) Possible() bool {
	return l.loop.possible(maxRowStep/rowSymbols) && l.waiting.rows >= 0 && l.waiting.rows <= steadyRows
}

// Step returns by how much the value moves in a row.
func (l *RowLoop) Step() float64 { return rowSymbols * l.loop.slope }

// Variance returns that of the value.
func (l *RowLoop) Variance() float64 { return l.loop.mixed.p00 }

// Restless reports whether the value often jumps.
func (l *RowLoop) Restless() bool { return l.loop.hazard[runStart] > suspectHazard }

// Predict moves on by a row, on a link where a row of pilots would measure with the variance r.
func (l *RowLoop) Predict(r float64) {
	l.loop.mixed.p00 += l.loop.drift(rowSymbols, rowSymbols*r)
	l.waiting.rows, l.waiting.r = l.waiting.rows+1, r
}

// Correct takes the row's measurement of the prediction's error, and returns the correction. While
// the value holds, rows are pooled and the loop closes only now and then.
func (l *RowLoop) Correct(miss, information float64) float64 {
	w := &l.waiting
	steady := l.Variance()*information < steadyGain && miss*miss*information < steadyMiss
	if !steady { // the rows before may be of another value
		w.pool = pool{}
	}
	if w.add(measurement{score: miss * information, information: information, level: 1}); steady && w.rows < steadyRows {
		return 0
	}
	n := rowSymbols * w.rows
	if l.loop.predict(n, rowSymbols*w.r); w.information > 1.0/unknown {
		l.loop.measure(w.score/w.information, 1/w.information, runStart)
	}
	w.pool, w.rows = pool{}, 0
	return l.loop.apply(n, maxRowStep/rowSymbols)
}
