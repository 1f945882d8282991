package equalize

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

// A rule is what decodes. It takes samples that the rotor has brought into its frame.
type rule struct {
	trained   bool
	active    bool // see Active
	structure Structure

	weights  []complex128  // of each real in the window
	dc       [2]complex128 // of the rotor's parts, which undo the radio's own DC
	unit     float64       // the factor on the rotor there, which makes it about 1
	bias     complex128
	aim      complex128   // the present symbol's part in the output, as the fit wants it
	shrink   float64      // the share of that which least squares gives up
	feedback []complex128 // of the earlier ones, the latest first
	memory   int          // ν
	bends    []complex128 // what each pattern's mean has beyond those
	response []complex128 // of the channel, tap by tap, for people to see

	// Derived.
	first, last int // the reals whose weights are not 0 lie within these
	length      int // of the feedback
	filter      score.Filter
	channel     trellis.Channel
}

func (r *rule) layout(st *store.Store, s *shape) {
	st.Part("equaliser")
	st.Bool("trained", &r.trained)
	st.Bool("active", &r.active)
	st.Int("structure", (*int)(&r.structure), int(MLSE))
	r.weights, r.feedback, r.bends = st.Pairs("weights", s.width()), st.Pairs("feedback", s.reach), st.Pairs("bends", s.branches)
	r.response = st.Pairs("response", Channels(s.width(), s.IQ))
	store.Struct(st, "dc", &r.dc)
	store.Struct(st, "bias", &r.bias)
	st.Float("unit", &r.unit)
	store.Struct(st, "aim", &r.aim)
	st.Float("shrink", &r.shrink)
	st.Int("memory", &r.memory, s.maxMemory)
	r.filter.Layout(st, s.width())
	r.channel = trellis.Channel{Means: store.Make[complex64](st, s.branches), Points: store.Make[complex64](st, s.M), Tail: store.Make[complex64](st, s.reach)}
}

func (r *rule) copyFrom(o *rule) {
	r.trained, r.active, r.structure, r.dc, r.bias, r.memory = o.trained, o.active, o.structure, o.dc, o.bias, o.memory
	r.unit, r.aim, r.shrink = o.unit, o.aim, o.shrink
	copy(r.weights, o.weights)
	copy(r.feedback, o.feedback)
	copy(r.bends, o.bends)
}

// patterns returns how many there are of the present symbol with those in the trellis.
func (r *rule) patterns(m int) int {
	count := m
	for range r.memory {
		count *= m
	}
	return count
}

// direct reports whether the samples were fitted to the symbols, and not the symbol to the samples.
func (r *rule) direct() bool { return r.shrink == 0 }

// gain returns the present symbol's part in the output, on average.
func (r *rule) gain() complex128 { return r.aim * complex(1-r.shrink, 0) }

// deciding returns the part that the trellis takes it to have. The exact likelihood is the distance
// from the aim less a term in the symbol's energy, which the gain stands in for where that varies.
func (e *Equalizer) deciding() complex128 {
	if e.round {
		return e.rule.aim
	}
	return e.rule.gain()
}

// linear returns a pattern's mean without its bend.
func (e *Equalizer) linear(pattern int) complex128 {
	mean := e.deciding() * e.points[pattern%e.M]
	for _, tap := range e.rule.feedback[:e.rule.memory] {
		pattern /= e.M
		mean += tap * e.points[pattern%e.M]
	}
	return mean
}

// power returns that of the filter's output.
func (r *rule) power() float64 {
	sum := dense.Power(r.aim) * (1 - r.shrink)
	for _, tap := range r.feedback[:r.length] {
		sum += dense.Power(tap)
	}
	return max(sum, dense.Tiny)
}

// size returns that of the largest weight.
func (r *rule) size() (size float64) {
	for _, weight := range r.weights {
		size = max(size, dense.Power(weight))
	}
	return math.Sqrt(size)
}

// offset returns the constant in the output, at a rotor.
func (r *rule) offset(rotor complex128) complex128 {
	return r.bias + r.dc[0]*complex(r.unit*real(rotor), 0) + r.dc[1]*complex(r.unit*imag(rotor), 0)
}

// publish derives what decoding needs from the rule.
func (e *Equalizer) publish() {
	r := &e.rule
	r.first, r.last, r.length = 0, len(r.weights)-1, len(r.feedback)
	for r.first < r.last && r.weights[r.first] == 0 {
		r.first++
	}
	for r.first < r.last && r.weights[r.last] == 0 {
		r.last--
	}
	for r.length > r.memory && r.feedback[r.length-1] == 0 {
		r.length--
	}
	r.filter.Set(r.weights[r.first : r.last+1])

	c := &r.channel
	c.Memory, c.Means, c.Tail = r.memory, c.Means[:r.patterns(e.M)], c.Tail[:r.length-r.memory]
	for j, point := range e.points {
		c.Points[j] = complex64(point)
	}
	for pattern := range c.Means {
		c.Means[pattern] = complex64(e.linear(pattern) + r.bends[pattern])
	}
	for k := range c.Tail {
		c.Tail[k] = complex64(r.feedback[r.memory+k])
	}
	e.stream.detector.Set(c)
}
