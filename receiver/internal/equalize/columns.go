package equalize

import "github.com/marginrx/marginrx/receiver/internal/store"

// mirrorReach is how far from the symbol a sample's conjugate may be a regressor. That undoes
// I/Q imbalance and a mirrored spectrum, at twice the parameters where it is used.
const mirrorReach = 8

// A source says what a regressor is.
type source uint8

const (
	constant source = iota
	rotorPart
	single // a real of the window
	straight
	mirrored
	earlier // a symbol
)

// A column is a regressor that a fit may have.
type column struct {
	source source
	at     int16 // the place in the window, or which part of the rotor
	lag    int16 // vectors after the symbol; for a symbol, how many before it
}

// columns lists all the candidates. The constant is first, and the symbol itself last.
func (s *shape) columns(st *store.Store) (all []column, count int) {
	add := func(c source, at, lag int) {
		if count < len(all) {
			all[count] = column{c, int16(at), int16(lag)}
		}
		count++
	}
	for pass := range 2 {
		if pass == 1 {
			all, count = store.Make[column](st, count), 0
		}
		add(constant, 0, 0)
		for part := 0; s.IQ && part < 2; part++ {
			add(rotorPart, part, 0)
		}
		for at := range s.width() {
			switch lag := at/s.Dim - s.Before; {
			case s.line || !s.IQ:
				add(single, at, lag)
			case at%2 == 0:
				if add(straight, at, lag); max(lag, -lag) <= mirrorReach {
					add(mirrored, at, lag)
				}
			}
		}
		for lag := 1; lag <= s.reach; lag++ {
			add(earlier, 0, lag)
		}
		add(earlier, 0, 0)
	}
	return all, count
}

// A row is one symbol with all that it may be fitted to.
type row struct {
	window []float32
	scale  float64 // on that
	rotor  complex128
	sent   []complex128 // the symbols before it, and then its own
}

func (c column) of(r *row) complex128 {
	switch c.source {
	case constant:
		return 1
	case rotorPart:
		return complex([2]float64{real(r.rotor), imag(r.rotor)}[c.at], 0)
	case single:
		return complex(r.scale*float64(r.window[c.at]), 0)
	case straight:
		return complex(r.scale*float64(r.window[c.at]), r.scale*float64(r.window[c.at+1]))
	case mirrored:
		return complex(r.scale*float64(r.window[c.at]), -r.scale*float64(r.window[c.at+1]))
	}
	return r.sent[len(r.sent)-1-int(c.lag)]
}

// apply adds to a rule a column's coefficient in the output's error.
func (c column) apply(r *rule, coefficient complex128) {
	switch c.source {
	case constant:
		r.bias = coefficient
	case rotorPart:
		r.dc[c.at] = coefficient
	case earlier:
		if c.lag == 0 {
			r.aim = -coefficient
		} else {
			r.feedback[c.lag-1] = -coefficient
		}
	case straight:
		r.weights[c.at+1] += 1i * coefficient
		r.weights[c.at] += coefficient
	case mirrored:
		r.weights[c.at+1] -= 1i * coefficient
		r.weights[c.at] += coefficient
	default:
		r.weights[c.at] += coefficient
	}
}

// sample reports whether the column is from the window.
func (c column) sample() bool { return c.source >= single && c.source <= mirrored }
