package learn

// mirrorAdvantage is how much better a mirrored gain must fit; collinear pilots tie.
const mirrorAdvantage = 1.2

// fitGain fits one gain to each copy of the codeword in the received vector: a
// complex one, perhaps mirrored, for I,Q pairs. Where the vector holds no whole
// number of copies, the linear terms do all the work.
func (e *means) fitGain() {
	r, d, n := &e.regression, e.codeDim, e.basis.count
	energy := 0.0
	for i := n; i < n+d; i++ {
		energy += r.gram[i*e.basis.width+i]
	}
	if e.dim%d != 0 || !(energy > 0) {
		e.kind, e.fitted = int(AffineMeans), 0
		return
	}
	cross, gains := r.cross[n*e.dim:], e.coefficients[n*e.dim:]
	if !e.iq || d%2 != 0 {
		for at := 0; at < e.dim; at += d {
			gain := 0.0
			for i := range d {
				gain += cross[i*e.dim+at+i] / energy
			}
			for i := range d {
				gains[i*e.dim+at+i] = gain
			}
		}
		return
	}
	var straight, mirrored float64
	for at := 0; at < e.dim; at += d {
		straight += power(e.correlation(cross[at:], 1))
		mirrored += power(e.correlation(cross[at:], -1))
	}
	hand := 1.0
	if mirrored > mirrorAdvantage*straight {
		hand = -1
	}
	for at := 0; at < e.dim; at += d {
		gain := e.correlation(cross[at:], hand) * complex(1/energy, 0)
		for i := 0; i < d; i += 2 {
			block := gains[i*e.dim+at+i:]
			block[0], block[1] = real(gain), imag(gain)
			block[e.dim], block[e.dim+1] = -hand*imag(gain), hand*real(gain)
		}
	}
}

// correlation returns Σ y·x̄ over the pairs of one copy, or Σ y·x if hand is −1.
func (e *means) correlation(cross []float64, hand float64) (sum complex128) {
	for i := 0; i < e.codeDim; i += 2 {
		block := cross[i*e.dim+i:]
		sum += complex(block[0]+hand*block[e.dim+1], block[1]-hand*block[e.dim])
	}
	return sum
}
