package paper

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// warmUp is the number of samples after which an online learner has a model.
	warmUp = 16
	// adoptedCount is the number of pilots that an adopted model counts for.
	adoptedCount = 1024
	// fitRidge is relative to the features' variance. It settles the slope along
	// features in which the pilots do not vary.
	fitRidge = 1e-10
	// noiseFloor is relative to the samples' variance, and keeps the covariance of a
	// noiseless link invertible.
	noiseFloor = 1e-12
)

// fit is the least-squares affine map from features of the codeword to the received
// vector, from running moments, with the second moment of the noise.
type fit struct {
	features linalg.Matrix // a row for each codeword
	// linear is the number of leading features, those of the codeword itself, in which
	// the pilots must vary.
	linear int

	count   float64
	mean    []float64     // of a pilot's features and then its vector
	scatter linalg.Matrix // of the same, about the mean

	slope  linalg.Matrix // with offset, the map as last solved
	offset []float64

	noiseCount float64
	noise      linalg.Matrix // second moment of the vectors given to addNoise

	joint  []float64
	factor linalg.Matrix
}

func newFit(features linalg.Matrix, linear, dim int) *fit {
	n := features.Cols + dim
	return &fit{
		features: features, linear: linear,
		mean: make([]float64, n), scatter: linalg.NewMatrix(n, n),
		slope: linalg.NewMatrix(dim, features.Cols), offset: make([]float64, dim),
		noise: linalg.NewMatrix(dim, dim),
		joint: make([]float64, n), factor: linalg.NewMatrix(features.Cols, features.Cols),
	}
}

func (f *fit) reset() {
	f.count, f.noiseCount = 0, 0
	for _, list := range [...][]float64{f.mean, f.scatter.Data, f.slope.Data, f.offset, f.noise.Data} {
		clear(list)
	}
}

func (f *fit) transfer(c *codec) {
	c.amounts(&f.count, &f.noiseCount)
	c.floats(f.mean, f.scatter.Data, f.slope.Data, f.offset, f.noise.Data)
}

// add takes in a pilot, by Welford's update, which a DC offset does not harm.
func (f *fit) add(y []float64, sent int) {
	f.count++
	share := 1 / f.count
	if len(y) == 2 && len(f.mean) == 4 {
		f.addPlanar((*[2]float64)(f.features.Data[2*sent:]), (*[2]float64)(y), share)
		return
	}
	copy(f.joint[copy(f.joint, f.features.Row(sent)):], y)
	linalg.AddScaled(f.joint, -1, f.mean)
	linalg.AddScaled(f.mean, share, f.joint)
	f.scatter.AddOuter(1-share, f.joint, f.joint)
}

// addPlanar is the rest of add, unrolled for two features and an I,Q pair.
func (f *fit) addPlanar(x, y *[2]float64, share float64) {
	mean, scatter := (*[4]float64)(f.mean), (*[16]float64)(f.scatter.Data)
	a, b, c, d := x[0]-mean[0], x[1]-mean[1], y[0]-mean[2], y[1]-mean[3]
	for i, v := range [4]float64{a, b, c, d} {
		mean[i] += share * v
		row, weight := (*[4]float64)(scatter[4*i:]), (1-share)*v
		row[0], row[1], row[2], row[3] = row[0]+weight*a, row[1]+weight*b, row[2]+weight*c, row[3]+weight*d
	}
}

// addNoise takes in a noise vector. Vector i weighs about i^recency. It returns
// the share that this one got.
func (f *fit) addNoise(z []float64, recency float64) float64 {
	f.noiseCount++
	share := (recency + 1) / (f.noiseCount + recency)
	linalg.Scale(f.noise.Data, 1-share)
	f.noise.AddOuter(share, z, z)
	return share
}

// adopt starts from noiseless pilots at those means, and solves.
func (f *fit) adopt(means linalg.Matrix) bool {
	f.reset()
	for j := range means.Rows {
		f.add(means.Row(j), j)
	}
	linalg.Scale(f.scatter.Data, adoptedCount/f.count)
	f.count = adoptedCount
	return f.solve()
}

// solve updates slope and offset, if the pilots determine them and leave a residual.
func (f *fit) solve() bool {
	// A pivot this many times the ridge comes from the pilots.
	const determined = 100
	d := f.features.Cols
	for i := range d {
		copy(f.factor.Row(i), f.scatter.Row(i))
	}
	ridge := fitRidge * f.factor.Trace()
	dense.AddDiagonal(f.factor.Data, f.factor.Rows, ridge)
	if f.freedom() < 1 || linalg.Cholesky(f.factor, f.factor) != nil {
		return false
	}
	for i := range f.linear {
		if root := f.factor.Row(i)[i]; root*root < determined*ridge {
			return false
		}
	}
	for i := range f.offset {
		copy(f.slope.Row(i), f.cross(i))
		if linalg.CholeskySolve(f.factor, f.slope.Row(i)) != nil {
			return false
		}
	}
	f.setOffset(f.offset, f.slope)
	return true
}

func (f *fit) samples() float64 {
	return f.count + f.noiseCount
}

// freedom is the number of degrees of freedom in the residuals.
func (f *fit) freedom() float64 {
	return max(0, f.count-float64(f.features.Cols+1))
}

// cross returns the scatter of received coordinate i with the features.
func (f *fit) cross(i int) []float64 {
	return f.scatter.Row(f.features.Cols + i)[:f.features.Cols]
}

// setOffset sets dst to the least-squares offset that goes with a slope.
func (f *fit) setOffset(dst []float64, slope linalg.Matrix) {
	copy(dst, f.mean[f.features.Cols:])
	addProduct(dst, -1, slope, f.mean)
}

// gain returns the least-squares factor on a slope.
func (f *fit) gain(slope linalg.Matrix) float64 {
	var along, energy float64
	for i := range slope.Rows {
		row := slope.Row(i)
		along += linalg.Dot(row, f.cross(i))
		for k, v := range row {
			energy += v * linalg.Dot(f.scatter.Row(k), row)
		}
	}
	return along / energy
}

// fillMeans sets each row of means to the map of its codeword.
func (f *fit) fillMeans(means, slope linalg.Matrix, offset []float64) {
	means.MulTransposed(f.features, slope)
	for k, v := range offset {
		for at := k; at < len(means.Data); at += len(offset) {
			means.Data[at] += v
		}
	}
}

// covariance sets dst to the noise's covariance, and makes it positive definite.
// It pools the noise vectors and, if asked, the residuals of the map just solved.
func (f *fit) covariance(dst linalg.Matrix, residuals bool) {
	d, dim, count := f.features.Cols, float64(dst.Rows), f.noiseCount
	copy(dst.Data, f.noise.Data)
	linalg.Scale(dst.Data, count)
	var signal float64
	for i := range dst.Rows {
		received := f.scatter.Row(d + i)[d:]
		signal += received[i] / max(f.count, 1)
		for j := 0; residuals && j < dst.Cols; j++ {
			dst.Row(i)[j] += received[j] - linalg.Dot(f.slope.Row(i), f.cross(j))
		}
	}
	if residuals {
		count += f.freedom()
	}
	linalg.Scale(dst.Data, 1/max(count, 1))
	// Few samples cannot tell a shape, so lean towards white noise. The cube fades fast
	// enough to keep the deep nulls that a window of samples needs.
	lean := dim / (count + dim)
	dense.AddDiagonal(dst.Data, dst.Rows, (lean*lean*lean*max(dst.Trace(), 0)+noiseFloor*signal)/dim)
	if dst.Trace() == 0 {
		dst.SetIdentity()
	}
}
