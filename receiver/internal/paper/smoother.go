package paper

import (
	"math"
	"math/rand/v2"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos/kernel"
)

const (
	// Without a number of passes, Train replays the pilots to about targetUpdates, but
	// no more than maxDefaultPasses times, after which it would fit their noise.
	targetUpdates    = 4000
	maxDefaultPasses = 16
	// sigmaPerDeviation puts σ where it leaves ordinary noise nearly untouched.
	sigmaPerDeviation = 2
	// onlineRecency discounts the first residuals, which hold the misfit of that time.
	onlineRecency = 2
	// Online, the affine map is solved at each of the first refitAlways pilots, and
	// then at every refitEvery.
	refitAlways = 64
	refitEvery  = 16
)

// smoother is the Kernel learner: the exact kernel algorithm on the residuals of an
// affine fit gives the means, and what is left gives the precision.
type smoother struct {
	config KernelConfig
	seed   uint64
	fit    *fit
	table  *kernel.Table
	// rootSize is the mean square root of the residuals' lengths. Its square is a
	// deviation that outliers hardly move.
	rootSize float64

	saved       kernel.State
	y, residual []float64
	covariance  linalg.Matrix
}

func newSmoother(c Config) (*smoother, error) {
	x := c.codewords()
	table, err := kernel.NewTable(x, c.tableConfig())
	if err != nil {
		return nil, err
	}
	features := standardise(x)
	outputs := func() linalg.Matrix { return linalg.NewMatrix(x.Rows, c.Dim) }
	return &smoother{
		config: c.Kernel, seed: c.Seed, table: table, fit: newFit(features, features.Cols, c.Dim),
		saved: kernel.State{Coefficients: outputs(), Values: outputs(), Predictions: outputs()},
		y:     make([]float64, c.Dim), residual: make([]float64, c.Dim), covariance: linalg.NewMatrix(c.Dim, c.Dim),
	}, nil
}

func (s *smoother) reset() {
	s.fit.reset()
	s.table.Reset()
	s.rootSize = 0
}

func (*smoother) trainSNR() float64 { return 0 }

func (s *smoother) started() bool { return s.fit.noiseCount > 0 }

func (s *smoother) train(d Data) error {
	eachSample(d, s.y, func(sent int) { s.fit.add(s.y, sent) })
	if !s.fit.solve() {
		return ErrTooFewPilots
	}
	passes := s.config.Passes
	if passes == 0 {
		passes = min(int(math.Ceil(targetUpdates/s.fit.count)), maxDefaultPasses)
	}
	random := rand.NewPCG(s.seed, 0)
	for range passes {
		s.measure(d)
		if err := s.replay(d, random); err != nil {
			return err
		}
	}
	s.measure(d)
	return nil
}

// measure takes the noise afresh from the residuals of d.
func (s *smoother) measure(d Data) {
	s.fit.noiseCount = 0
	eachSample(d, s.y, func(sent int) {
		s.removeAffine(s.y, sent)
		s.addResidual(s.y, sent, 0)
	})
}

// replay updates on each sample once. A random stride breaks up any order in them.
func (s *smoother) replay(d Data, random *rand.PCG) error {
	n := uint64(d.Len())
	at, stride := random.Uint64()%n, random.Uint64()%n
	for gcd(stride, n) != 1 {
		stride++
	}
	for range n {
		at = (at + stride) % n
		if sent, ok := d.At(int(at), s.y); ok {
			s.removeAffine(s.y, sent)
			if err := s.update(s.y, sent); err != nil {
				return err
			}
		}
	}
	return nil
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (s *smoother) observe(y []float64, sent int) error {
	f := s.fit
	if s.started() {
		copy(s.y, y)
		s.removeAffine(s.y, sent)
		if !(linalg.Dot(s.y, s.y) <= maxEnergy*maxEnergy) {
			return ErrDiverged
		}
		s.addResidual(s.y, sent, onlineRecency)
		if err := s.update(s.y, sent); err != nil {
			return err
		}
	}
	f.add(y, sent)
	due := f.count <= refitAlways || math.Mod(f.count, refitEvery) == 0 || !s.started()
	if f.count >= warmUp && due && f.solve() && !s.started() {
		f.covariance(s.covariance, true)
		s.start(s.covariance, f.freedom())
	}
	return nil
}

// start takes the noise to have that covariance, as if from count residuals.
func (s *smoother) start(covariance linalg.Matrix, count float64) {
	copy(s.fit.noise.Data, covariance.Data)
	s.fit.noiseCount = count
	s.rootSize = math.Sqrt(math.Sqrt(covariance.Trace()))
}

func (s *smoother) removeAffine(y []float64, sent int) {
	linalg.AddScaled(y, -1, s.fit.offset)
	addProduct(y, -1, s.fit.slope, s.fit.features.Row(sent))
}

// addResidual takes in, as noise, what the table leaves of target.
func (s *smoother) addResidual(target []float64, sent int, recency float64) {
	copy(s.residual, target)
	linalg.AddScaled(s.residual, -1, s.table.State().Predictions.Row(sent))
	share := s.fit.addNoise(s.residual, recency)
	s.rootSize += share * (math.Sqrt(math.Sqrt(linalg.Dot(s.residual, s.residual))) - s.rootSize)
}

func (s *smoother) update(target []float64, sent int) error {
	sigma := s.config.Sigma
	if sigma == 0 {
		sigma = max(sigmaPerDeviation*s.rootSize*s.rootSize, math.SmallestNonzeroFloat64)
	}
	if s.table.SetSigma(sigma) != nil || s.table.Update(sent, target) != nil {
		return ErrDiverged
	}
	return nil
}

func (s *smoother) model(means, precision linalg.Matrix) bool {
	s.fit.fillMeans(means, s.fit.slope, s.fit.offset)
	linalg.AddScaled(means.Data, 1, s.table.State().Predictions.Data)
	s.fit.covariance(s.covariance, false)
	return s.started() && invert(precision, s.covariance, s.covariance)
}

// adopt holds what the affine map leaves of the means as the table's values. Only
// its norm, which is never used here, would need coefficients to match.
func (s *smoother) adopt(means, precision linalg.Matrix) {
	if !s.fit.adopt(means) || !invert(s.fit.noise, precision, s.covariance) {
		s.reset()
		return
	}
	s.start(s.fit.noise, adoptedCount)
	clear(s.saved.Coefficients.Data)
	copy(s.saved.Values.Data, means.Data)
	for j := range means.Rows {
		s.removeAffine(s.saved.Values.Row(j), j)
	}
	copy(s.saved.Predictions.Data, s.saved.Values.Data)
	s.saved.Steps = adoptedCount
	if s.table.SetState(s.saved) != nil {
		s.reset()
	}
}

func (s *smoother) transfer(c *codec) bool {
	s.fit.transfer(c)
	c.amounts(&s.rootSize)
	state := s.table.State()
	if c.reading {
		state = s.saved
	}
	c.floats(state.Coefficients.Data, state.Values.Data, state.Predictions.Data)
	c.word(&state.Steps)
	return !c.reading || s.table.SetState(state) == nil
}
