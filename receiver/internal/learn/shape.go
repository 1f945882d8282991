package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// absurd is the energy, at unit signal power, above which a residual is a
	// fault of the input and teaches nothing.
	absurd = 1e9

	// The gains that may be learned. The float32 table can undo a hundred times
	// more, which leaves room for a shape that has strayed from unit power.
	minGain, maxGain = 1e-27, 1e27
	maxStray         = 1e4  // of the shape's power
	maxOffset        = 1e18 // the pivot's power over the signal's; float32 samples hold no more
)

// shape is all that is learned about a link. It lives in a frame of its own,
// in which a sample y is (y − pivot)/gain and the signal has unit power, so
// that phase and gain can move without touching it.
type shape struct {
	*workspace
	state store.Store
	pivot []float64
	gain  complex128
	line  line
	means means
	noise noise
}

func (s *shape) layout(w *workspace, measuring bool) {
	s.workspace = w
	st := &s.state
	st.Begin(measuring, 83, 4)
	st.Part("frame")
	s.pivot = st.Floats("pivot", w.dim)
	st.Complex("gain", &s.gain)
	s.line.layout(st)
	s.means.layout(st, w)
	s.noise.layout(st, w, &s.means)
}

// A sample is a received vector in the shape's frame, set against what was sent.
type sample struct {
	y, mean, residual []float64
	pull              []float64 // metric · residual
	label             int
	energy            float64 // |residual|²
	q                 float64 // the same in the metric
	weight            float64 // Student-t
}

func (x *sample) layout(st *store.Store, dim int) {
	x.y = store.Make[float64](st, dim)
	x.mean = store.Make[float64](st, dim)
	x.residual = store.Make[float64](st, dim)
	x.pull = store.Make[float64](st, dim)
}

// usable is false for a sample that is not finite or is absurdly far off.
func (x *sample) usable() bool { return x.energy < absurd }

// enter sets dst to vector in the shape's frame, given the inverse of the gain.
func (s *shape) enter(dst []float64, vector []float32, inverse complex128) {
	for i, v := range vector {
		dst[i] = float64(v) - s.pivot[i]
	}
	rotate(dst, dst, inverse)
}

// read fills x from a received vector and what was sent.
func (s *shape) read(x *sample, vector []float32, label int, point []float32, inverse complex128) {
	x.label = label
	if len(vector) == 2 && label < s.m {
		mean, metric := (*[2]float64)(s.means.table[2*label:]), (*[4]float64)(s.noise.metric())
		y := complex(float64(vector[0])-s.pivot[0], float64(vector[1])-s.pivot[1]) * inverse
		a, b := real(y)-mean[0], imag(y)-mean[1]
		pull := [2]float64{metric[0]*a + metric[1]*b, metric[2]*a + metric[3]*b}
		*(*[2]float64)(x.y), *(*[2]float64)(x.mean) = [2]float64{real(y), imag(y)}, *mean
		*(*[2]float64)(x.residual), *(*[2]float64)(x.pull) = [2]float64{a, b}, pull
		x.energy, x.q = a*a+b*b, a*pull[0]+b*pull[1]
	} else {
		s.enter(x.y, vector, inverse)
		s.means.predict(x.mean, label, point)
		subtract(x.residual, x.y, x.mean)
		x.energy, x.q = linalg.Dot(x.residual, x.residual), apply(x.pull, s.noise.metric(), x.residual)
	}
	x.weight = s.tailWeight(x.q)
}

// readPilot fills x from pilot i and reports whether it is usable.
func (s *shape) readPilot(x *sample, p *Pilots, i int) bool {
	return s.readPilotAt(x, p, i, reciprocal(s.gain))
}

func (s *shape) readPilotAt(x *sample, p *Pilots, i int, inverse complex128) bool {
	label, point := p.label(i, s.basis)
	s.read(x, p.vector(i, s.dim), label, point, inverse)
	if s.span > 1 && i/folds%2 == 1 && s.line.misleads(s.basis) {
		rotate(x.residual, x.residual, 1i)
	}
	return x.usable()
}

// recentre moves the frame so that the zero point's image is its origin and the
// means have unit power. The sums are left behind: the caller gathers them anew.
func (s *shape) recentre() {
	e, origin := &s.means, s.vector[0]
	size := math.Sqrt(e.centre(origin))
	clear(origin)
	for j, share := range s.basis.origin {
		linalg.AddScaled(origin, share, e.of(j))
	}
	if !(size > minGain/maxStray) {
		size = 1
	}
	for j := range s.m {
		subtract(e.of(j), e.of(j), origin)
	}
	subtract(e.coefficients[:s.dim], e.coefficients, origin) // the first feature is the constant
	linalg.Scale(e.table, 1/size)
	linalg.Scale(e.coefficients, 1/size)
	linalg.Scale(s.noise.metric(), size*size)
	rotate(origin, origin, s.gain)
	linalg.AddScaled(s.pivot, 1, origin)
	s.gain *= complex(size, 0)
}

func inRange(gain complex128) bool {
	p := power(gain)
	return p > minGain*minGain && p < maxGain*maxGain
}

// allows reports whether samples could have the given gain.
func (s *shape) allows(gain complex128) bool {
	return inRange(gain) && linalg.Dot(s.pivot, s.pivot) < maxOffset*power(gain)
}

// sound reports whether the shape can be decoded with.
func (s *shape) sound() bool {
	spread := s.means.centre(s.vector[0])
	return s.allows(s.gain) && spread > 1/maxStray && spread < maxStray &&
		finite(s.noise.metric()) && finite(s.noise.cells[s.noise.chosen].precision)
}

// leave sets means and precision to those of the shape, and the given precision
// of its frame, in the units of the samples.
func (s *shape) leave(means, precision, own []float64) {
	for j := range s.m {
		mean := row(means, j, s.dim)
		rotate(mean, s.means.of(j), s.gain)
		linalg.AddScaled(mean, 1, s.pivot)
	}
	// With G the gain as a matrix this is G⁻ᵀ·own·G⁻¹, and G⁻ᵀ is G/|gain|².
	turn, n := s.gain*complex(1/power(s.gain), 0), s.dim
	half := s.matrix
	for i := range n {
		rotate(s.vector[0], row(own, i, n), turn)
		for j, v := range s.vector[0] {
			half[j*n+i] = v
		}
	}
	for i := range n {
		rotate(row(precision, i, n), row(half, i, n), turn)
	}
	mirror(precision, n)
}

// adopt starts the shape from a saved model whose soft scale is given, as if so
// many samples had shown it. It sets own to the precision in the new frame.
func (s *shape) adopt(own, means, precision []float64, softScale, samples float64) {
	s.state.Clear()
	s.gain = 1
	n, metric := &s.noise, s.noise.metric()
	copy(s.means.table, means)
	copy(metric, precision)
	s.recentre()
	copy(own, metric)

	root := s.matrix
	copy(root, own)
	linalg.Scale(root, softScale)
	addDiagonal(root, s.dim, relativeFloor*trace(root, s.dim)+absoluteFloor)
	if factor(root, s.dim) {
		addInverse(n.plain.sum, samples, root, s.dim)
	}
	n.plain.weight, n.plain.weight2 = samples, samples
	n.plain.energy2 = samples * n.plain.power(s.dim) * n.plain.power(s.dim)
	n.robust.set(&n.plain)
	n.older.set(&n.plain)
	n.restartMargins()
	n.solve(0)
	s.means.believe(samples, metric)
	n.aim()
	n.judge.setGamma()
}
