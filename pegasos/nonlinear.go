package pegasos

import "github.com/marginrx/marginrx/linalg"

// nonlinear is the step and the loss of H and K. The bracket in (17) is the lead
// of the sent codeword's score yᵀHx − ½xᵀKx over its rival's, so one pass over
// the codebook serves all rivals.
type nonlinear struct {
	config                     *Config
	gram                       *linalg.Gram
	regulariserH, regulariserK regulariser

	energy []float64 // ½xᵀKx of each codeword
	scores []float64
	share  []float64 // of each codeword's xxᵀ in the gradient of K
	chosen []int32   // room for a list of codewords
	vector []float64 // the size of a codeword
}

func newNonlinear(c *Config, p *partition, ofH regulariser) (*nonlinear, error) {
	gram, err := linalg.NewGram(c.Dim, c.Codebook.Cols)
	if err != nil {
		return nil, err
	}
	lists := linalg.NewMatrix(3, c.Codebook.Rows)
	return &nonlinear{
		config: c, gram: gram,
		regulariserH: ofH, regulariserK: newRegulariser(p, c.Codebook.Cols),
		energy: lists.Row(0), scores: lists.Row(1), share: lists.Row(2),
		chosen: make([]int32, c.Codebook.Rows), vector: make([]float64, c.Codebook.Cols),
	}, nil
}

// step sets next.h and next.k by the sub-gradients (29) and (30) at now and the
// projection (31).
func (m *nonlinear) step(next, now *iterate, batch []sample, t float64) error {
	c, gradientH, gradientK := m.config, next.h, next.k
	m.regulariserH.gradient(gradientH, c.LambdaH, now.h)
	m.regulariserK.gradient(gradientK, c.LambdaK, now.k)
	m.addHingeGradients(gradientH, gradientK, now, batch)

	rateH, rateK := c.rates(t)
	linalg.Scale(gradientH.Data, -rateH)
	linalg.AddScaled(gradientH.Data, 1, now.h.Data)
	descendSymmetric(gradientK, now.k, rateK, c.offDiagonal())
	return m.gram.Project(next.h, next.k)
}

// rates returns the lengths of step t for H and K.
func (c *Config) rates(t float64) (h, k float64) {
	h, k = 1/(c.LambdaH*t), 1/(c.LambdaK*t)
	if c.SharedStep {
		return max(h, k), max(h, k)
	}
	return h, k
}

func (m *nonlinear) addHingeGradients(gradientH, gradientK linalg.Matrix, it *iterate, batch []sample) {
	x := m.config.Codebook
	weight := 1 / (float64(len(batch)) * float64(x.Rows-1))
	m.setEnergies(it)
	clear(m.share)
	for i := range batch {
		s := &batch[i]
		m.setScores(it, s.y)
		rivals, sum := m.rivals(s.sent), m.vector // the sum of their δ
		clear(sum)
		linalg.AddScaled(sum, float64(len(rivals)), row(x, s.sent))
		m.share[s.sent] += float64(len(rivals))
		for _, j := range rivals {
			linalg.Subtract(sum, sum, row(x, int(j)))
			m.share[j]--
		}
		gradientH.AddOuter(-weight, s.y, sum)
	}
	// The symmetric part of ½(x + x′)(x − x′)ᵀ is ½(xxᵀ − x′x′ᵀ).
	addSquares(gradientK, weight/2, m.share, x, m.chosen)
}

// rivals lists the codewords whose scores lie inside the margin. The sent one is
// among them, to no effect, since its δ is 0. The loop needs no branch.
func (m *nonlinear) rivals(sent int) []int32 {
	own, list, count := m.scores[sent], m.chosen, 0
	for j, score := range m.scores {
		list[count] = int32(j)
		count += oneIf(own-score < 1)
	}
	return list[:count]
}

func (m *nonlinear) setEnergies(it *iterate) {
	halfQuadratics(m.energy, m.config.Codebook, it.k)
}

// setScores scores every codeword for y. setEnergies must have seen it.
func (m *nonlinear) setScores(it *iterate, y []float64) {
	clear(m.vector)
	for i, v := range y {
		linalg.AddScaled(m.vector, v, it.h.Row(i))
	}
	m.config.Codebook.MulVec(m.scores, m.vector)
	linalg.AddScaled(m.scores, -1, m.energy)
}

// penalty is the second term of (19).
func (m *nonlinear) penalty(it *iterate) float64 {
	return m.config.LambdaH*m.regulariserH.value(it.h) + m.config.LambdaK*m.regulariserK.value(it.k)
}

// hinge returns the loss (17) of one sample. setEnergies must have seen it.
func (m *nonlinear) hinge(it *iterate, s *sample) float64 {
	m.setScores(it, s.y)
	var sum float64
	for j, score := range m.scores {
		if j != s.sent {
			sum += max(0, 1-(m.scores[s.sent]-score))
		}
	}
	return sum / float64(len(m.scores)-1)
}
