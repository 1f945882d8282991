package learn

import "github.com/marginrx/marginrx/receiver/internal/store"

const (
	lineKeep = 1 - 1.0/128 // of the sums, for each pilot
	onLine   = 0.8         // the impropriety from which points lie on a line
)

// line notices pilots that lie on a line, such as a BPSK preamble, when the
// codewords do not. In a window their neighbours interfere along that line
// alone, and a precision fitted to that would let the data's neighbours
// through. So half of their residuals are turned by a right angle.
type line struct {
	square complex128 // Σ x²
	power  float64    // Σ |x|²
}

func (l *line) layout(st *store.Store) {
	st.Part("line")
	st.Complex("square", &l.square)
	st.Float("power", &l.power)
}

func (l *line) add(b *basis, label int, point []float32) {
	if b.codeDim != 2 || !b.iq || label == b.silentLabel() {
		return
	}
	var x complex128
	if label == b.pointLabel() {
		x = complex(float64(point[0]), float64(point[1]))
	} else {
		x = complex(b.codebook[2*label], b.codebook[2*label+1])
	}
	l.square, l.power = lineKeep*l.square+x*x, lineKeep*l.power+power(x)
}

func (l *line) misleads(b *basis) bool {
	return b.improper < onLine && power(l.square) > onLine*onLine*l.power*l.power
}
