package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The taps are solved for solvesAMemory times, and the bends once in bendRows.
	solvesAMemory, bendRows = 12, 256
	// The memory holds at least so many rows for each tap.
	rowsATap = 8

	// If the errors agree with the way that the taps have been moving, the taps lag. Each deviation
	// of that, beyond lagAllowance, shortens the memory by lagRate. trendKeep is the share of
	// that way that a solve keeps.
	lagRate, lagAllowance, trendKeep = 0.08, 0.25, 0.75

	// At the longest memory, one block of decisions in steadyStride teaches.
	steadyStride = 3

	maxShrink = 0.99
)

// A follower keeps the chosen columns' fit up, as recursive least squares (RLS) would, and finds
// the memory that suits the channel's drift.
type follower struct {
	sums
	chosen       []uint16 // the columns, and then the target's
	count        int
	rows, memory float64

	coefficients, trend []complex128
	lag, swing          float64 // Σ of the error along the trend's output, and of that output's energy
	unsolved, unbent    float64 // rows
	turn                int     // of steadyStride
}

func (f *follower) layout(st *store.Store, columns int) {
	st.Part("follower")
	f.sums, f.chosen = st.Pairs("sums", packed(columns)), st.Symbols("chosen", columns, columns-1)
	st.Int("count", &f.count, columns-1)
	st.Float("rows", &f.rows)
	st.Float("memory", &f.memory)
	f.coefficients, f.trend = st.Pairs("coefficients", columns), st.Pairs("trend", columns)
	st.Float("lag", &f.lag)
	st.Float("swing", &f.swing)
	st.Float("unsolved", &f.unsolved)
	st.Float("unbent", &f.unbent)
	st.Int("turn", &f.turn, steadyStride-1)
}

// start takes the columns of a regression, and their part of the sums.
func (f *follower) start(r *regression, all sums, rows float64) {
	f.count, f.rows, f.lag, f.swing, f.unsolved = 0, rows, 0, 0, 0
	clear(f.chosen)
	clear(f.sums)
	clear(f.trend)
	clear(f.coefficients)
	for k, in := range r.chosen[:r.size] {
		if in {
			f.chosen[f.count], f.coefficients[f.count] = uint16(k), r.coefficient(k)
			f.count++
		}
	}
	f.chosen[f.count] = uint16(r.target)
	for i := range f.count + 1 {
		for j := range i + 1 {
			f.sums[packed(i)+j] = all.at(int(f.chosen[i]), int(f.chosen[j]))
		}
	}
}

// follow learns from the open block, which has been measured.
func (l *learner) follow(weight float64) (sound bool) {
	f, s := &l.follower, &l.e.stream
	if f.turn = (f.turn + 1) % steadyStride; f.count == 0 || s.mode == tracked && f.turn != 0 && f.memory >= l.limit && l.patterns.rows > l.limit/2 {
		return true
	}
	v := l.row[:f.count+1]
	for i, rotor := 0, s.rotor; i < s.used; i, rotor = i+1, rotor*s.step {
		m, r := &l.measured[i], l.rowAt(i, rotor)
		var trend, fitted complex128
		for k, column := range f.chosen[:len(v)] {
			v[k] = l.columns[column].of(&r)
			trend, fitted = trend+f.trend[k]*v[k], fitted+f.coefficients[k]*v[k]
		}
		if !l.usable(i) || !(dense.Power(trend) < link.Absurd) {
			continue
		}
		own, miss := weight*l.trust(m), v[f.count]-fitted
		f.add(own, v)
		f.lag, f.swing = f.lag+own*real(cmplx.Conj(trend)*miss), f.swing+own*dense.Power(trend)
		f.rows, f.unsolved = f.rows+own, f.unsolved+own
		l.addPattern(m, own)
	}
	if f.unsolved < min(f.memory, f.rows)/solvesAMemory {
		return true
	}
	l.refresh()
	return l.sound()
}

func (l *learner) addPattern(m *measurement, weight float64) {
	if e := l.e; !l.strange {
		l.patterns.add(m.pattern, m.output-m.mean+e.rule.bends[m.pattern]+(e.deciding()-e.rule.gain())*e.points[m.pattern%e.M], weight)
	}
}

// refresh solves for what has been learned, and then forgets.
func (l *learner) refresh() {
	f := &l.follower
	deviations := dense.Clamp(f.lag/math.Sqrt(f.swing*l.lock.Level()*l.e.rule.power()+dense.Tiny*dense.Tiny), -3, 3)
	f.memory = dense.Clamp(f.memory*math.Exp(-lagRate*(deviations-lagAllowance)), min(rowsATap*float64(f.count), l.limit), l.limit)
	l.solve()
	if f.unbent += f.unsolved; f.unbent >= min(bendRows, l.patterns.rows/2) {
		keep := math.Exp(-f.unbent / l.limit)
		l.bend()
		l.patterns.fade(keep)
		l.calibrate()
		l.calibrator.Fade(keep)
		f.unbent = 0
	}
	keep := min(1, f.memory/f.rows)
	f.sums[:packed(f.count+1)].fade(keep)
	f.rows, f.lag, f.swing, f.unsolved = keep*f.rows, 0, 0, 0
	l.e.publish()
}

// calibrate fits the soft bits to the pilots marked. An error that is fed back causes confident
// ones, in proportion to the feedback's energy, of which the pilots may have shown none.
func (l *learner) calibrate() {
	const leastClip = 2
	r, c := &l.e.rule, &l.calibrator
	head, tail := dense.Power(r.aim), 0.0
	for k, tap := range r.feedback {
		if k < r.memory {
			head += dense.Power(tap)
		} else {
			tail += dense.Power(tap)
		}
	}
	c.Solve(true)
	bits, errors := c.Expected()
	c.Clip = dense.Clamp(math.Log((bits+1)*head/(errors*tail+dense.Tiny)), min(leastClip, c.Clip), c.Clip)
}

// solve writes the follower's fit to the rule.
func (l *learner) solve() {
	f, fit, r := &l.follower, &l.regression, &l.e.rule
	fit.start(f.sums, f.count+1, f.count)
	for k, column := range f.chosen[:f.count] {
		fit.needs(k, l.columns[column].leastEnergy(f.rows))
		fit.include(k)
	}
	clear(r.weights)
	clear(r.feedback)
	// The error is the fit less its target, or the other way round, so that the samples count as positive.
	target, sign := l.columns[f.chosen[f.count]], complex(1, 0)
	if r.bias, r.dc, r.aim, r.shrink = 0, [2]complex128{}, 0, 0; target.sample() {
		sign = -1
	} else { // the symbol shrinks by the share of it that is error
		r.shrink = dense.Clamp(fit.residual()/f.rows, dense.Tiny, maxShrink)
	}
	target.apply(r, -sign)
	for k, column := range f.chosen[:f.count] {
		coefficient := fit.coefficient(k)
		f.trend[k], f.coefficients[k] = trendKeep*f.trend[k]+coefficient-f.coefficients[k], coefficient
		l.columns[column].apply(r, sign*coefficient)
	}
}
