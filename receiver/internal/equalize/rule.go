package equalize

import (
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
	gain     float64      // of the present symbol in the output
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
	st.Float("gain", &r.gain)
	st.Int("memory", &r.memory, s.maxMemory)
	r.filter.Layout(st, s.width())
	r.channel = trellis.Channel{Means: store.Make[complex64](st, s.branches), Points: store.Make[complex64](st, s.M), Tail: store.Make[complex64](st, s.reach)}
}

func (r *rule) copyFrom(o *rule) {
	r.trained, r.active, r.structure, r.dc, r.bias, r.gain, r.memory = o.trained, o.active, o.structure, o.dc, o.bias, o.gain, o.memory
	r.unit = o.unit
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

// linear returns a pattern's mean without its bend.
func (r *rule) linear(points []complex128, pattern int) complex128 {
	m := len(points)
	mean := complex(r.gain, 0) * points[pattern%m]
	for _, tap := range r.feedback[:r.memory] {
		pattern /= m
		mean += tap * points[pattern%m]
	}
	return mean
}

// power returns that of the filter's output.
func (r *rule) power() float64 {
	sum := r.gain
	for _, tap := range r.feedback[:r.length] {
		sum += dense.Power(tap)
	}
	return max(sum, dense.Tiny)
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
		c.Means[pattern] = complex64(r.linear(e.points, pattern) + r.bends[pattern])
	}
	for k := range c.Tail {
		c.Tail[k] = complex64(r.feedback[r.memory+k])
	}
	e.stream.detector.Set(c)
}
