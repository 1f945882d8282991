package link

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Absurd is the energy, at unit signal power, from which a residual is a fault of
// the input and teaches nothing.
const Absurd = 1e9

// A Sample is a received vector in the model's frame, set against what was sent.
// Pilots, decisions and silence differ only in label and weight.
type Sample struct {
	Y, Mean, Residual []float64
	Pull              []float64 // metric · residual
	Energy            float64   // |residual|²
	Q                 float64   // the same in the metric

	Label int
	Point []float32 // what was sent, if the label is PointLabel
	Known bool      // the label is a pilot's, and no decision
	Faded bool      // the noise is far above its usual level, as when the signal has gone
	Key   uint32    // of the vector as it was received: equal ones have equal keys

	Weight float64 // in samples of the usual noise whose label is certain
	CSI    float64 // a host's weight for it: its noise is the usual one over this
	white  bool    // see Whiten
	Level  float64 // how many times what the metric expects the noise now is; at least 1
}

// Layout gives x its memory.
func (x *Sample) Layout(st *store.Store, dim int) {
	x.Y, x.Mean = store.Make[float64](st, dim), store.Make[float64](st, dim)
	x.Residual, x.Pull = store.Make[float64](st, dim), store.Make[float64](st, dim)
}

// Enter sets Y to (vector − offset)·inverse, at a CSI of 1.
func (x *Sample) Enter(vector []float32, offset []float64, inverse complex128) {
	x.CSI, x.white = 1, false
	x.Key = math.Float32bits(vector[0]) ^ bits.RotateLeft32(math.Float32bits(vector[len(vector)-1]), 16)
	if len(vector) == 2 {
		y := complex(float64(vector[0])-offset[0], float64(vector[1])-offset[1]) * inverse
		x.Y[0], x.Y[1] = real(y), imag(y)
		return
	}
	for i, v := range vector {
		x.Y[i] = float64(v) - offset[i]
	}
	dense.Rotate(x.Y, x.Y, inverse)
}

// Compare sets Y against a mean, which may be x.Mean.
func (x *Sample) Compare(mean, metric []float64) {
	if len(mean) == 2 {
		m, a, b := (*[4]float64)(metric), x.Y[0]-mean[0], x.Y[1]-mean[1]
		pull := [2]float64{m[0]*a + m[1]*b, m[2]*a + m[3]*b}
		*(*[2]float64)(x.Mean), *(*[2]float64)(x.Residual), *(*[2]float64)(x.Pull) = [2]float64(mean), [2]float64{a, b}, pull
		x.Energy, x.Q = a*a+b*b, a*pull[0]+b*pull[1]
		return
	}
	copy(x.Mean, mean)
	linalg.Subtract(x.Residual, x.Y, mean)
	x.Energy, x.Q = linalg.Dot(x.Residual, x.Residual), dense.Apply(x.Pull, metric, x.Residual)
}

// ReadPlanar is Enter and then Compare, in the plane.
func (x *Sample) ReadPlanar(vector *[2]float32, offset *[2]float64, inverse complex128, mean *[2]float64, m *[4]float64) {
	x.CSI, x.white = 1, false
	x.Key = math.Float32bits(vector[0]) ^ bits.RotateLeft32(math.Float32bits(vector[1]), 16)
	y := complex(float64(vector[0])-offset[0], float64(vector[1])-offset[1]) * inverse
	a, b := real(y)-mean[0], imag(y)-mean[1]
	pullA, pullB := m[0]*a+m[1]*b, m[2]*a+m[3]*b
	x.Y[1], x.Y[0] = imag(y), real(y)
	x.Mean[1], x.Mean[0] = mean[1], mean[0]
	x.Residual[1], x.Residual[0] = b, a
	x.Pull[1], x.Pull[0] = pullB, pullA
	x.Energy, x.Q = a*a+b*b, a*pullA+b*pullB
}

// Whiten scales the residual by the root of the CSI, so that it is one of the usual noise.
func (x *Sample) Whiten() {
	if x.CSI != 1 && !x.white {
		x.stretch(math.Sqrt(x.CSI))
		x.Q, x.white = x.CSI*x.Q, true
	}
}

// Restore undoes Whiten, for an estimate of a mean: the CSI goes into the weight instead. Q stays, as
// it tells an outlier.
func (x *Sample) Restore() {
	if x.white {
		x.stretch(1 / math.Sqrt(x.CSI))
		x.Weight, x.CSI, x.white = x.CSI*x.Weight, 1, false
	}
}

func (x *Sample) stretch(by float64) {
	for i, mean := range x.Mean {
		x.Residual[i], x.Pull[i] = by*x.Residual[i], by*x.Pull[i]
		x.Y[i] = mean + x.Residual[i]
	}
	x.Energy *= by * by
}

// Usable is false for a sample that is not finite or is absurdly far off.
func (x *Sample) Usable() bool { return x.Energy < Absurd }

// Inlier is a weight for estimates of a mean. It is 1 short of the outliers, which
// wastes nothing of Gaussian noise and keeps the mean of a skewed one.
func (x *Sample) Inlier() float64 {
	if reach := float64(10+2*len(x.Y)) * x.Level; x.Q > reach {
		return reach / x.Q
	}
	return 1
}
