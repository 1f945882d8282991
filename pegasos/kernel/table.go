package kernel

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

// Table is the exact learner for inputs from a finite set of points. Equal inputs
// share a coefficient, so memory and the cost of an update stay in proportion to
// the number of points. A point that was never sent still learns from its neighbours.
type Table struct {
	config Config
	points linalg.Matrix
	kappa2 float64
	state  State
	move   []float64     // one output
	moves  linalg.Matrix // one for each point
}

// State is everything in a Table that updates change. Each matrix has a row of
// outputs for each point.
type State struct {
	Coefficients linalg.Matrix // of K(point, ·) in the last iterate
	Values       linalg.Matrix // of the last iterate
	Predictions  linalg.Matrix // Values, or their running average
	Steps        uint64
}

func (s State) matrices() [3]linalg.Matrix {
	return [...]linalg.Matrix{s.Coefficients, s.Values, s.Predictions}
}

// NewTable returns a learner for the inputs in the rows of points, which it copies.
func NewTable(points linalg.Matrix, c Config) (*Table, error) {
	c, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	m := points.Rows
	if !points.HasShape(m, points.Cols) || m < 1 || m > MaxPoints || points.Cols < 1 || points.Cols > MaxDim {
		return nil, badSetting("%d×%d points with %d values; the most is %d×%d", m, points.Cols, len(points.Data), MaxPoints, MaxDim)
	}
	var kappa2 float64
	for j := range m {
		kappa2 = max(kappa2, c.kernel(points.Row(j), points.Row(j)))
	}
	if checkVector(points.Data, len(points.Data)) != nil || !(kappa2 <= maxValue) {
		return nil, badSetting("a point or its kernel value is NaN, infinite or above 1e100")
	}
	points.Data = slices.Clone(points.Data)
	outputs := func() linalg.Matrix { return linalg.NewMatrix(m, c.Outputs) }
	return &Table{
		config: c, points: points, kappa2: kappa2,
		state: State{Coefficients: outputs(), Values: outputs(), Predictions: outputs()},
		move:  make([]float64, c.Outputs), moves: outputs(),
	}, nil
}

// TableFootprint returns the bytes that NewTable allocates for that many points
// of that many reals, apart from the allocator's rounding.
func TableFootprint(points, inputs, outputs int) int {
	const structBytes, floatBytes = 384, 8
	return structBytes + floatBytes*(points*(inputs+4*outputs)+outputs)
}

// Update learns that the point in row symbol gave the output y.
func (t *Table) Update(symbol int, y []float64) error {
	if err := t.checkPair(symbol, y); err != nil {
		return err
	}
	step := float64(t.state.Steps) + 1
	rate := t.config.rate(step, t.kappa2)
	t.config.influence(t.move, y, t.state.Values.Row(symbol), rate)
	t.shrink(1 - t.config.Lambda*rate)
	t.add(symbol, t.move)
	t.config.blend(t.state.Predictions.Data, t.state.Values.Data, step)
	t.state.Steps++
	return nil
}

func (t *Table) checkPair(symbol int, y []float64) error {
	if symbol < 0 || symbol >= t.points.Rows {
		return ErrSymbol
	}
	return checkVector(y, t.config.Outputs)
}

func (t *Table) shrink(factor float64) {
	linalg.Scale(t.state.Coefficients.Data, factor)
	linalg.Scale(t.state.Values.Data, factor)
}

// add adds coefficient·K(x, ·) to the iterate, for the point x in row symbol.
func (t *Table) add(symbol int, coefficient []float64) {
	linalg.AddScaled(t.state.Coefficients.Row(symbol), 1, coefficient)
	x := t.points.Row(symbol)
	for j := range t.points.Rows {
		linalg.AddScaled(t.state.Values.Row(j), t.config.kernel(x, t.points.Row(j)), coefficient)
	}
}

// Minimise moves to the batch solution that updates drawn from these pairs converge
// to: the minimiser of their mean loss plus (λ/2)‖f‖². outputs has a row for each
// symbol. It makes about 25κ²/λ passes, and refuses a λ below κ²/100,000.
func (t *Table) Minimise(symbols []int, outputs linalg.Matrix) error {
	const digits, smallestGain = 25, 1e-5 // natural digits; the least that a pass may gain
	if len(symbols) == 0 || !outputs.HasShape(len(symbols), t.config.Outputs) {
		return ErrShape
	}
	for i, symbol := range symbols {
		if err := t.checkPair(symbol, outputs.Row(i)); err != nil {
			return err
		}
	}
	// A full gradient step of this length shrinks the distance by the share gain.
	rate := 1 / (t.config.Lambda + t.kappa2)
	gain := t.config.Lambda * rate
	if t.config.Lambda < smallestGain*t.kappa2 {
		return ErrSetting
	}
	for range int(digits / gain) {
		clear(t.moves.Data)
		for i, symbol := range symbols {
			t.config.influence(t.move, outputs.Row(i), t.state.Values.Row(symbol), rate/float64(len(symbols)))
			linalg.AddScaled(t.moves.Row(symbol), 1, t.move)
		}
		t.shrink(1 - gain)
		for symbol := range t.moves.Rows {
			t.add(symbol, t.moves.Row(symbol))
		}
	}
	copy(t.state.Predictions.Data, t.state.Values.Data)
	return nil
}

// Predict writes the learned output for the point in row symbol to dst.
func (t *Table) Predict(dst []float64, symbol int) error {
	if symbol < 0 || symbol >= t.points.Rows {
		return ErrSymbol
	}
	if len(dst) != t.config.Outputs {
		return ErrShape
	}
	copy(dst, t.state.Predictions.Row(symbol))
	return nil
}

// Norm returns ‖f‖ of the last iterate, in the kernel's space. By Lemma 3.1 it
// never passes κσ/λ.
func (t *Table) Norm() float64 {
	return math.Sqrt(max(0, linalg.Dot(t.state.Coefficients.Data, t.state.Values.Data)))
}

// Distance returns ‖f − g‖ in the kernel's space, between the last iterates of two
// tables with the same points, kernel and outputs.
func (t *Table) Distance(g *Table) (float64, error) {
	if g == nil || g.points.Rows != t.points.Rows || !slices.Equal(g.points.Data, t.points.Data) ||
		g.config.Outputs != t.config.Outputs || g.config.Width != t.config.Width || g.config.Degree != t.config.Degree {
		return 0, ErrShape
	}
	var square float64
	for i, coefficient := range t.state.Coefficients.Data {
		square += (coefficient - g.state.Coefficients.Data[i]) * (t.state.Values.Data[i] - g.state.Values.Data[i])
	}
	return math.Sqrt(max(0, square)), nil
}

// SetSigma changes σ for the updates that follow, as when the noise level is
// being estimated alongside.
func (t *Table) SetSigma(sigma float64) error {
	return t.config.setSigma(sigma)
}

// State returns the table's state. Its matrices are the table's own storage, which
// later updates overwrite: read or copy them, and do not write to them.
func (t *Table) State() State {
	return t.state
}

// SetState copies in a State from a table with the same points and settings.
func (t *Table) SetState(s State) error {
	for _, m := range s.matrices() {
		if !m.HasShape(t.points.Rows, t.config.Outputs) {
			return ErrShape
		}
		if !plausible(m.Data) {
			return ErrNotFinite
		}
	}
	for i, m := range t.state.matrices() {
		copy(m.Data, s.matrices()[i].Data)
	}
	t.state.Steps = s.Steps
	return nil
}

// Reset returns the table to f = 0.
func (t *Table) Reset() {
	for _, m := range t.state.matrices() {
		clear(m.Data)
	}
	t.state.Steps = 0
}

// plausible reports whether learned values are small enough to square.
func plausible(values []float64) bool {
	return linalg.Dot(values, values) <= math.MaxFloat64
}
