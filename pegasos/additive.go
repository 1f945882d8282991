package pegasos

import "github.com/marginrx/marginrx/linalg"

// additive is the step and the loss of S. If the model has an H, every codeword
// and difference first goes through it.
type additive struct {
	config *Config
	psd    *linalg.PSD
	gap    float64 // between the nearest two codewords, if addPairs needs it
	// regulariser is that of S·H, and curvature that of H.
	regulariser, curvature regulariser

	sh, pull               linalg.Matrix // S·H, and the regulariser's gradient in it
	difference             []float64     // before H
	delta, a, noise, image []float64
}

func newAdditive(c *Config, p *partition, ofH regulariser) (*additive, error) {
	psd, err := linalg.NewPSD(c.Dim)
	if err != nil {
		return nil, err
	}
	vectors := linalg.NewMatrix(4, c.Dim)
	m := &additive{
		config: c, psd: psd, regulariser: newRegulariser(p, c.Dim), curvature: ofH,
		difference: make([]float64, c.Codebook.Cols),
		delta:      vectors.Row(0), a: vectors.Row(1), noise: vectors.Row(2), image: vectors.Row(3),
	}
	if c.hasH() {
		m.sh, m.pull = linalg.NewMatrix(c.Dim, c.Codebook.Cols), linalg.NewMatrix(c.Dim, c.Codebook.Cols)
	}
	if c.planar() && c.Batch > 1 {
		m.gap = leastDistance(c.Codebook.Data)
	}
	return m, nil
}

// step sets next.s by the sub-gradient (27) at now and the projection (28).
func (m *additive) step(next, now *iterate, batch []sample, t float64) error {
	c, gradient := m.config, next.s
	if c.hasH() {
		m.regulariser.gradient(m.pull, c.Lambda, m.metric(now))
		gradient.MulTransposed(m.pull, now.h)
		t = c.calmTime(t, m.curvature.value(now.h))
	} else {
		m.regulariser.gradient(gradient, c.Lambda, now.s)
	}
	for i := range batch {
		if m.margin(now, &batch[i]) < 1 {
			gradient.AddOuter(-1/float64(len(batch)), m.a, m.delta)
		}
	}
	descendSymmetric(gradient, now.s, 1/(c.Lambda*t), c.offDiagonal())
	return m.psd.Project(next.s)
}

// calmTime returns the t of a step of S, given the regulariser of H. The step 1/(λt)
// overshoots while t is below the regulariser's curvature. A user can scale a codebook
// to suit, but not means that change.
func (c *Config) calmTime(t, regulariser float64) float64 {
	return max(t, 4*c.offDiagonal()*regulariser)
}

// margin returns aᵀSδ, for δ = x_p − x_q and a = noise + Γδ/2, and leaves those
// in m.delta and m.a.
func (m *additive) margin(it *iterate, s *sample) float64 {
	x := m.config.Codebook
	linalg.Subtract(m.difference, row(x, s.p), row(x, s.q))
	it.through(m.delta, m.difference)
	for i, noise := range m.residual(it, s) {
		m.a[i] = noise + m.config.TrainSNR/2*m.delta[i]
	}
	it.s.MulVec(m.image, m.delta)
	return linalg.Dot(m.a, m.image)
}

// residual returns the noise in a sample.
func (m *additive) residual(it *iterate, s *sample) []float64 {
	if s.sent == Noise {
		return s.y
	}
	it.through(m.noise, row(m.config.Codebook, s.sent))
	linalg.Subtract(m.noise, s.y, m.noise)
	return m.noise
}

// metric returns S·H, the matrix that the regulariser applies to differences.
func (m *additive) metric(it *iterate) linalg.Matrix {
	if it.h.Rows == 0 {
		return it.s
	}
	clear(m.sh.Data)
	for k := range it.h.Rows {
		m.sh.AddOuter(1, it.s.Row(k), it.h.Row(k))
	}
	return m.sh
}

// penalty is the second term of (10).
func (m *additive) penalty(it *iterate) float64 {
	return m.config.Lambda * m.regulariser.value(m.metric(it))
}

// hinge returns one sample's share of (9): its loss averaged over all ordered
// pairs. d holds the decoder of it.
func (m *additive) hinge(it *iterate, d *decoder, s *sample) float64 {
	noise, count := m.residual(it, s), d.means.Rows
	var sum float64
	for p := range count {
		// aᵀSδ is the lead of p's score over q's at the point Γμ_p + noise.
		y := d.place(noise, p)
		own := d.score(y, p)
		for q := range count {
			if loss := 1 - (own - d.score(y, q)); q != p && !(loss <= 0) {
				sum += loss
			}
		}
	}
	return sum / (float64(count) * float64(count-1))
}
