package pegasos

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

func fromRows(rows [][]float64) linalg.Matrix {
	if rows == nil {
		return linalg.Matrix{}
	}
	return linalg.Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

func toRows(m linalg.Matrix) [][]float64 {
	if m.Rows == 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(slices.Clone(m.Data), m.Cols))
}

// assertClose compares matrices to 1e-8 of the size of want.
func assertClose(t *testing.T, what string, got linalg.Matrix, want [][]float64) {
	t.Helper()
	flat := slices.Concat(want...)
	if gap := squaredDistance(got.Data, flat); len(flat) != len(got.Data) || !(gap <= 1e-16*linalg.Dot(flat, flat)) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got.Data, flat)
	}
}

func randomMatrix(seed uint64, rows, cols int) linalg.Matrix {
	rng, m := rand.New(rand.NewPCG(seed, 1)), linalg.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64() / math.Sqrt(2*float64(cols))
	}
	return m
}

// squareQAM returns side² points on [−1, 1]².
func squareQAM(side int) linalg.Matrix {
	x := linalg.NewMatrix(side*side, 2)
	for j := range x.Rows {
		x.Data[2*j], x.Data[2*j+1] = float64(j/side)*2/float64(side-1)-1, float64(j%side)*2/float64(side-1)-1
	}
	return x
}

// transmit sends n random codewords through h, or as they are if h is empty, and
// adds white noise and a stronger one along the diagonal.
func transmit(seed uint64, x, h linalg.Matrix, n int, white, diagonal float64) *Samples {
	rng, channel := rand.New(rand.NewPCG(seed, 2)), iterate{h: h}
	dim := h.Rows
	if dim == 0 {
		dim = x.Cols
	}
	data := &Samples{linalg.NewMatrix(n, dim), make([]int, n)}
	for i := range n {
		data.Sent[i] = rng.IntN(x.Rows)
		y, common := data.Received.Row(i), diagonal*rng.NormFloat64()
		channel.through(y, x.Row(data.Sent[i]))
		for k := range y {
			y[k] += white*rng.NormFloat64() + common
		}
	}
	return data
}

// problem returns a small learner's settings and data that suit them.
func problem(model Model, m, dx, dy int) (Config, *Samples) {
	c := Config{Model: model, Codebook: randomMatrix(3, m, dx), Dim: dy, Lambda: 0.05, LambdaH: 0.1, LambdaK: 0.04, Batch: 3, Seed: 5}
	var h linalg.Matrix
	if model != Additive {
		h = randomMatrix(4, dy, dx)
		linalg.Scale(h.Data, 3)
	}
	return c, transmit(6, c.Codebook, h, 40, 0.1, 0.3)
}

// snapshot copies everything that steps change.
func snapshot(l *Learner) State {
	s := l.State()
	for _, data := range []*[]float64{&s.H.Data, &s.K.Data, &s.S.Data, &s.WarmStart} {
		*data = slices.Clone(*data)
	}
	return s
}

// eachShape runs test on every model, in the plane and beyond it.
func eachShape(t *testing.T, test func(t *testing.T, c Config, data *Samples)) {
	t.Helper()
	for name, shape := range map[string][4]int{
		"additive line": {int(Additive), 4, 1, 1}, "additive plane": {int(Additive), 9, 2, 2},
		"additive pair": {int(Additive), 2, 2, 2}, "additive space": {int(Additive), 9, 5, 5},
		"additive flat":  {int(Additive), 3, 4, 4},
		"nonlinear tall": {int(Nonlinear), 6, 2, 3}, "nonlinear wide": {int(Nonlinear), 7, 4, 2},
		"general plane": {int(General), 6, 2, 2}, "general tall": {int(General), 6, 3, 4},
	} {
		t.Run(name, func(t *testing.T) {
			c, data := problem(Model(shape[0]), shape[1], shape[2], shape[3])
			test(t, c, data)
		})
	}
}
