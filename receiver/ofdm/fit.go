package ofdm

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A fit to known cells alternates between gains, roughness and noise. It takes at most
	// so many rounds with cells on new carriers and without, and ends when nothing moves by settled.
	firstRounds, laterRounds, settled = 16, 3, 1.25
	// It starts by taking firstNoise of the cells' power for noise, and smooths over firstWidth known cells.
	firstNoise, firstWidth = 0.1, 1.5
	// The mean delay is taken out again once it turns the rms carrier by so many radians.
	strayDelay = 0.15

	// A survey waits surveyPatience rows for further known cells, and longestSurvey in all.
	surveyPatience, longestSurvey = 6, 24
	// Pilots that stay on their carriers need combRows to show their noise apart from the channel.
	combRows = 4
)

// A survey opens each channel. One row's scattered pilots may be too far apart to tell echoes from
// noise, and decisions would confirm whatever they seemed to show. So until the pilots' pattern is
// complete the sums hold known cells alone, and their residuals are taken afresh at each fit.
type survey struct {
	energy   []float64 // Σ |y|²
	cells    []uint16
	patience int // rows; 0 once it is over
}

func (s *survey) layout(st *store.Store, carriers int) {
	st.Part("survey")
	s.energy, s.cells = st.Floats("energy", carriers), st.Symbols("cells", carriers, longestSurvey)
	st.Int("patience", &s.patience, surveyPatience)
}

func (s *survey) on() bool { return s.patience > 0 }

// open starts a channel on the row's known cells, if any has a signal.
func (r *Receiver) open() bool {
	w, n := &r.row, &r.noise
	var received, sent float64
	for _, k := range w.pilots {
		if x := r.sentOn(k); x != 0 {
			received, sent = received+dense.Power(complex128(pairAt(w.cells, int(r.tones[k].cell)))), sent+dense.Power(x)
		}
	}
	if !(sent > dense.Tiny) {
		return false
	}
	r.channel.forget()
	clear(r.survey.energy)
	clear(r.survey.cells)
	if n.scale(r.frame.start(received / sent)); n.pooled == 0 {
		n.assume(firstNoise)
	}
	r.derotate()
	r.widenSurvey()
	r.lock.Start(lock.Settled, 1, float64(len(w.pilots)))
	return true
}

// widenSurvey fits afresh, with known cells on carriers that had none.
func (r *Receiver) widenSurvey() {
	c := &r.channel
	r.survey.patience = surveyPatience
	r.gatherKnown()
	var l lag
	for k, knot := range c.knots {
		if knot.Sum != 0 { // a root keeps an interferer from deciding
			l.add(r.tones[k].bin, dense.Times(knot.Sum, 1/math.Sqrt(cmplx.Abs(knot.Sum))))
		}
	}
	perBin, gap, _ := l.slope()
	r.moveDelay(perBin)
	r.derotate()
	// A start that is too smooth takes the rest for noise.
	c.roughness = max(c.roughness, min(r.noise.pooled, firstNoise)*gap/math.Pow(firstWidth*gap, 4))
	r.refit(firstRounds)
}

// continueSurvey lets a later row's known cells take effect, or ends the survey if they bring nothing new.
func (r *Receiver) continueSurvey() {
	w, s := &r.row, &r.survey
	fresh := slices.ContainsFunc(w.pilots, func(k uint16) bool { return s.cells[k] == 0 })
	training, sparse := 2*len(w.pilots) > len(r.tones), slices.Contains(s.cells, 0)
	switch {
	case r.channel.age >= longestSurvey:
		r.closeSurvey()
	case fresh:
		r.widenSurvey()
	case len(w.pilots) == 0 && sparse && s.patience > 1:
		s.patience--
	case training || sparse && len(w.pilots) > 0 && r.channel.age < combRows:
		r.refit(laterRounds)
	default:
		r.closeSurvey()
	}
}

func (r *Receiver) closeSurvey() {
	r.takeResiduals(nil)
	r.noise.commit()
	r.survey.patience = 0
}

// refit solves for gains and noise with the row's known cells, as well as the past.
func (r *Receiver) refit(rounds int) {
	c, n := &r.channel, &r.noise
	for range rounds {
		r.gatherKnown()
		before := n.pooled
		step := c.smooth(hasty)
		if ratio, count := r.takeResiduals(r.row.pilots); count > 1 && differs(ratio, count) { // as behind an AGC
			if n.scale(ratio); n.pooled == 0 {
				n.assume(dense.Clamp(before*ratio, minNoise, maxNoise))
			}
		}
		n.solve()
		if change := n.pooled / before; max(step, 1/step, change, 1/change) < settled {
			break
		}
	}
	r.gatherKnown()
	c.smooth(0)
}

// gatherKnown sets the knots to the sums and the row's known cells.
func (r *Receiver) gatherKnown() {
	c, precision := &r.channel, r.noise.precision
	c.gather(precision)
	for _, k := range r.row.pilots {
		if x, y := r.sentOn(k), complex128(r.row.y[k]); y != 0 {
			c.knots[k].Weight += precision[k] * dense.Power(x)
			c.knots[k].Sum += dense.Times(y*cmplx.Conj(x), precision[k])
		}
	}
}

// takeResiduals makes what the gains leave of the survey's cells, and of some known ones of the row,
// the pending noise. Each counts as far as the fit has left it free. It returns their ratio to the
// noise so far, and their count.
func (r *Receiver) takeResiduals(pilots []uint16) (ratio, count float64) {
	c, n, energy := &r.channel, &r.noise, 0.0
	clear(n.pending)
	add := func(k int, left, cells, weight float64) {
		free := max(cells-weight*c.variance[k]*n.precision[k], 0)
		n.pending[k].energy, n.pending[k].count = n.pending[k].energy+float32(left), n.pending[k].count+float32(free)
		energy, count = energy+min(left*n.precision[k], outlier*cells), count+free
	}
	for k, cells := range r.survey.cells {
		if cells > 0 {
			left := r.survey.energy[k] - 2*dense.Along(c.sum[k], c.gain[k]) + c.weight[k]*dense.Power(c.gain[k])
			add(k, max(left, 0), float64(cells), c.weight[k])
		}
	}
	for _, k := range pilots {
		if x, y := r.sentOn(k), complex128(r.row.y[k]); y != 0 {
			add(int(k), dense.Power(y-c.gain[k]*x), 1, dense.Power(x))
		}
	}
	return energy / count, count
}

// learnKnown takes a row of the survey into the sums.
func (r *Receiver) learnKnown() {
	c, s := &r.channel, &r.survey
	for _, k := range r.row.pilots {
		x, y := r.sentOn(k), complex128(r.row.y[k])
		if y == 0 {
			continue
		}
		c.sum[k], c.weight[k] = c.sum[k]+y*cmplx.Conj(x), c.weight[k]+dense.Power(x)
		s.energy[k], s.cells[k] = s.energy[k]+dense.Power(y), min(s.cells[k]+1, longestSurvey)
	}
	clear(r.noise.pending)
	c.age++
}

// moveDelay moves a slope of the gains' phase into the frame, as the smoother suits gains that have none.
func (r *Receiver) moveDelay(perBin float64) {
	if s := (shift{delay: perBin / r.frame.perBin}); math.Abs(s[delay]) > strayDelay {
		r.channel.turn(r.tones, r.frame.undo(s))
		r.frame.value[delay] += s[delay]
	}
}
