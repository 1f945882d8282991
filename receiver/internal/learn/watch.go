package learn

import (
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The threshold follows the residuals' 90th percentile in the metric.
	thresholdUp, thresholdDown = 1.036, 0.996

	// Pilots beyond the threshold add to the suspicion, and others take from it.
	// A steady link reaches the limit about once in 10⁶ pilots.
	suspicionRelief, suspicionLimit = 0.4, 4.5

	// Decisions add to the doubt in the same way. Above the limit they teach nothing.
	doubtRelief, doubtLimit, maxDoubt = 0.4, 6, 24
	// A decision this near its mean, over the squared distance between means, is
	// beyond doubt however small the noise was.
	confidentShare = 0.1
	// So is one within this many times the usual energy. In many dimensions the
	// threshold is so tight that the least misfit would pass it.
	usualEnergy = 2

	vetoErrorRate = 0.15 // above this share of wrong pilots, decisions do not teach the shape
	vetoDepth     = 9    // the squared distance between means, in deviations, that errs about as often
	guessingShare = 0.75 // of a guess's error rate, at which the shape is given up

	// Decisions flatter the candidate that made them. They score the candidates
	// only when no pilot has for so many symbols.
	pilotReach = 2048

	youth     = 512  // residuals after a start that teach the noise even if the pilots are alike
	stuckRun  = 3    // equal samples in a row that are no longer taken for chance
	noiseless = 1e-8 // the noise power below which they are no surprise

	alikeRun = 8 // equal codewords in a row that are no longer taken for chance
)

// watch notices when the samples stop fitting the shape.
type watch struct {
	threshold   float64
	suspicion   float64    // of the shape, from pilots
	doubt       float64    // of the decisions, from themselves
	confidence  [2]float64 // the q, and the energy, within which a decision is beyond doubt
	unpiloted   int        // decisions since a pilot last scored the candidates
	provisional bool       // the shape rests on so few pilots that the next ones refit it
	searching   bool       // the pilots no longer fit the shape

	condemned bool // the search is for a shape to replace this one

	lastInput []float32
	repeats   int // how many samples before it were the same
	lastLabel int
	lastPoint []float32
	run       int // how many pilots before the last were the same
	grace     int // residuals for which even pilots that are all alike teach the noise
}

func (w *watch) layout(st *store.Store, s *sizes) {
	st.Part("watch")
	st.Float("threshold", &w.threshold)
	st.Float("suspicion", &w.suspicion)
	st.Float("doubt", &w.doubt)
	st.Array("confidence", w.confidence[:])
	st.Int("unpiloted", &w.unpiloted, pilotReach)
	st.Bool("searching", &w.searching)
	st.Bool("provisional", &w.provisional)
	st.Bool("condemned", &w.condemned)
	st.Int("last label", &w.lastLabel, s.silentLabel())
	w.lastPoint = st.Samples("last point", s.codeDim)
	w.lastInput = st.Samples("last input", s.dim)
	st.Int("repeats", &w.repeats, stuckRun)
	st.Int("run", &w.run, alikeRun)
	st.Int("grace", &w.grace, youth)
}

func (w *watch) restart(dim int) {
	w.threshold = (1 + 0.7/float64(dim)) * chanceLevel(float64(dim), 1.3)
	w.suspicion, w.doubt, w.searching, w.provisional = 0, 0, false, false
	w.grace, w.unpiloted, w.lastLabel, w.run = 0, 0, 0, 0
	w.repeats, w.condemned = 0, false
	clear(w.lastPoint)
	clear(w.lastInput)
}

func (w *watch) adjustThreshold(q float64, dim int) {
	step := thresholdDown
	if q > w.threshold {
		step = thresholdUp
	}
	w.threshold = clamp(w.threshold*step, float64(dim)/2, 1e3*float64(dim))
}

// stuck notes a sample, and reports whether it continues a run of equal ones on
// a link that has noise, as from a dead converter.
func (e *Engine) stuck(vector []float32) bool {
	if !slices.Equal(vector, e.lastInput) {
		copy(e.lastInput, vector)
		e.repeats = 0
		return false
	}
	e.repeats = min(e.repeats+1, stuckRun)
	return e.dead()
}

// dead reports whether the last sample noted was stuck.
func (e *Engine) dead() bool {
	return e.repeats == stuckRun && e.live.noise.robust.power(e.dim) > noiseless
}

// alike notes a pilot, and reports whether it continues a run of equal ones.
// Such pilots can fit a gain and nothing more.
func (e *Engine) alike(label int, point []float32) bool {
	isPoint := label == e.pointLabel()
	if label != e.lastLabel || isPoint && !slices.Equal(point, e.lastPoint) {
		e.lastLabel, e.run = label, 0
		if isPoint {
			copy(e.lastPoint, point)
		}
		return false
	}
	e.run = min(e.run+1, alikeRun)
	return isPoint || e.run == alikeRun
}

// setConfidence follows the threshold and the distance between the means.
func (e *Engine) setConfidence() {
	white := &e.live.noise.cells[whiteCandidate]
	usual := max(e.threshold, usualEnergy*float64(e.dim))
	e.confidence[0] = max(usual, confidentShare*e.live.noise.metricCell().depth)
	e.confidence[1] = max(usual, confidentShare*white.depth) / max(white.precision[0], forgotten)
}

// confident reports whether a decision lies within reach times the distance
// that is beyond doubt. Plain distance serves too, as the metric may be stale.
func (w *watch) confident(x *sample, reach float64) bool {
	return x.q <= reach*w.confidence[0] || x.energy <= reach*w.confidence[1]
}

// guessing reports whether the pilots are decided little better than by chance.
func (e *Engine) guessing() bool {
	return e.pilotErrors.samples >= errorMemory/2 && e.pilotErrors.value > guessingShare*e.guessRate()
}

func (s *sizes) guessRate() float64 { return 1 - 1/float64(s.m) }
