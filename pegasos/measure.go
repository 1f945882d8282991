package pegasos

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// noiseTrials is the number of codewords on which the additive model tries each
// noise sample in counting errors. It trades their cost against chance.
const noiseTrials = 4

// Hinge returns the average hinge loss of the current iterate on data: (9) for
// Additive, at a cost of the codebook's size squared for each sample; (18) for
// Nonlinear; and the sum of the two for General. Where overflow leaves the loss
// undefined, it returns ErrNotFinite.
func (l *Learner) Hinge(data Data) (float64, error) {
	if l.additive != nil {
		l.setDecoder(stageS)
	}
	if l.nonlinear != nil {
		l.nonlinear.setEnergies(&l.now)
	}
	var sum float64
	n, err := l.each(data, func(s *sample) bool {
		if l.additive != nil {
			sum += l.additive.hinge(&l.now, &l.decoder, s)
		}
		if l.nonlinear != nil {
			sum += l.nonlinear.hinge(&l.now, s)
		}
		return true
	})
	if err != nil {
		return 0, err
	}
	return definedLoss(sum / float64(n))
}

// definedLoss refuses the NaN that scores leave when they overflow.
func definedLoss(loss float64) (float64, error) {
	if math.IsNaN(loss) {
		return 0, ErrNotFinite
	}
	return loss, nil
}

// Objective returns Hinge plus the regulariser: (10), (19), or their sum. Each is
// 1 at the zero iterate.
func (l *Learner) Objective(data Data) (float64, error) {
	hinge, err := l.Hinge(data)
	if err != nil {
		return 0, err
	}
	return definedLoss(hinge + l.penalty(l.stages()))
}

func (l *Learner) penalty(of stage) (sum float64) {
	if of&stageH != 0 {
		sum += l.nonlinear.penalty(&l.now)
	}
	if of&stageS != 0 {
		sum += l.additive.penalty(&l.now)
	}
	return sum
}

// ErrorRate returns the current decoder's share of errors on data, where a tie is
// an error. If S is learned, the means are scaled by Γ as in (7). Additive tries
// the noise of each sample on up to four codewords, taking them in turn.
func (l *Learner) ErrorRate(data Data) (float64, error) {
	errors, trials, err := l.countErrors(data, l.stages(), math.MaxInt64)
	if err != nil {
		return 0, err
	}
	return float64(errors) / float64(trials), nil
}

// countErrors gives up once there are more than limit. Without stageS, it decodes
// by Euclidean distance.
func (l *Learner) countErrors(data Data, using stage, limit int64) (errors, trials int64, err error) {
	l.setDecoder(using)
	d, m, turn := &l.decoder, l.config.Codebook.Rows, 0
	try := func(y []float64, sent int) {
		trials++
		if d.errs(y, sent) {
			errors++
		}
	}
	_, err = l.each(data, func(s *sample) bool {
		switch {
		case using&stageS == 0:
			try(s.y, s.sent)
		case l.nonlinear != nil: // the residual holds the misfit of its own codeword
			try(d.place(l.additive.residual(&l.now, s), s.sent), s.sent)
		default:
			noise := l.additive.residual(&l.now, s)
			for range min(m, noiseTrials) {
				try(d.place(noise, turn), turn)
				if turn++; turn == m {
					turn = 0
				}
			}
		}
		return errors <= limit
	})
	return errors, trials, err
}

// decoder is an iterate in the form argmax w_j·y − b_j, on the means Γμ_j.
type decoder struct {
	means   linalg.Matrix // Γμ_j
	weights linalg.Matrix // Sμ_j
	bias    []float64
	y       []float64
}

func newDecoder(m, dim int) decoder {
	return decoder{linalg.NewMatrix(m, dim), linalg.NewMatrix(m, dim), make([]float64, m), make([]float64, dim)}
}

func (l *Learner) setDecoder(using stage) {
	d := &l.decoder
	l.fillMeans(d.means)
	for j := range d.bias {
		mean, weights := d.means.Row(j), d.weights.Row(j)
		if using&stageS == 0 {
			copy(weights, mean)
		} else {
			l.now.s.MulVec(weights, mean)
			linalg.Scale(mean, l.config.TrainSNR)
		}
		d.bias[j] = linalg.Dot(weights, mean) / 2
	}
}

// place returns the point at which codeword j arrives with that noise.
func (d *decoder) place(noise []float64, j int) []float64 {
	for i, v := range d.means.Row(j) {
		d.y[i] = v + noise[i]
	}
	return d.y
}

func (d *decoder) score(y []float64, j int) float64 {
	return linalg.Dot(d.weights.Data[j*len(y):], y) - d.bias[j]
}

// errs reports whether any other codeword scores as well as the sent one.
func (d *decoder) errs(y []float64, sent int) bool {
	own := d.score(y, sent)
	for j := range d.bias {
		if !(d.score(y, j) < own) && j != sent {
			return true
		}
	}
	return false
}
