package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// TrackBlock is the number of decisions between two moves of the gain.
	TrackBlock = 16

	// All decisions steer the loops, but the shape moves slowly and learns from
	// one in so many: a prime, which no frame keeps step with. Longer vectors
	// have more to learn, and take every one.
	planarStride = 31
	denseAge     = 2048 // until which the noise may still be moving, and every decision counts

	// Decisions that are often wrong show the phase with a bias, and count for less.
	weakTrust         = 0.2
	restlessErrorRate = 0.03 // which is often enough under restless noise
	steeringShare     = 0.55 // of a guess's error rate, beyond which they would only make it slip

)

// tracker gathers a block of decisions.
type tracker struct {
	followed int
	skip     int        // decisions until the next that is learned from
	scores   [3]float64 // for amplitude, phase and echo
	strays   float64
	powerSum float64
	counted  float64 // the decisions that were finite
}

func (t *tracker) layout(st *store.Store) {
	st.Part("tracker")
	st.Int("followed", &t.followed, TrackBlock-1)
	st.Int("skip", &t.skip, planarStride)
	st.Array("scores", t.scores[:])
	st.Float("strays", &t.strays)
	st.Float("power", &t.powerSum)
	st.Float("counted", &t.counted)
}

func (t *tracker) emptyBlock() {
	t.followed, t.scores, t.strays, t.powerSum, t.counted = 0, [3]float64{}, 0, 0, 0
}

// Room returns how many vectors Table may decode before Follow must see them.
// It first deals with any pilots that are waiting.
func (e *Engine) Room() int {
	if e.queue.fresh > 0 && e.endPilotBlock() != nil {
		e.Skipped++ // a named learner refused a step, and there is no caller to tell
	}
	if e.provisional { // later pilots will come at another phase
		e.provisional, e.queue.len = false, 0
	}
	return TrackBlock - e.followed
}

// Follow learns from Table's decisions on at most Room vectors.
func (e *Engine) Follow(decisions []uint16, samples []float32, stride int) {
	if e.dim == 2 && e.codeDim == 2 {
		e.gatherPlanar(decisions, samples, stride)
	} else {
		e.gather(decisions, samples, stride)
	}
	step := 1
	if e.dim <= 2 && e.age >= denseAge {
		step = planarStride
	}
	i := e.skip
	for ; i < len(decisions); i += step {
		e.learnDecision(samples[i*stride:][:e.dim], int(decisions[i]))
	}
	e.skip = i - len(decisions)
	if e.followed += len(decisions); e.followed == TrackBlock {
		e.endTrackBlock()
	}
}

// gather sums up what decisions say about the gain and about themselves.
func (e *Engine) gather(decisions []uint16, samples []float32, stride int) {
	x, inverse := &e.block[0], reciprocal(e.live.gain)
	for i, decision := range decisions {
		if e.live.read(x, samples[i*stride:][:e.dim], int(decision), nil, inverse); !x.usable() {
			continue
		}
		e.counted++
		e.scores[0] += x.weight * linalg.Dot(x.mean, x.pull)
		e.scores[1] += x.weight * turnedDot(x.mean, x.pull)
		e.scores[2] += x.weight * turnedDot(x.residual, x.pull)
		e.powerSum += e.errorPowerOf(x)
		if !e.confident(x, 1) {
			e.strays++
		}
	}
}

// gatherPlanar is gather for I,Q samples, with everything in registers.
func (e *Engine) gatherPlanar(decisions []uint16, samples []float32, stride int) {
	s, inverse := &e.live, reciprocal(e.live.gain)
	metric, table := *(*[4]float64)(s.noise.metric()), s.means.table
	pivot := complex(s.pivot[0], s.pivot[1])
	nearQ, nearEnergy := e.confidence[0], e.confidence[1]
	amplitude, phase, echo := e.scores[0], e.scores[1], e.scores[2]
	power, limit := e.powerSum, powerCap*e.signalPower
	counted, strays := len(decisions), 0
	for i, decision := range decisions {
		vector, mean := (*[2]float32)(samples[i*stride:]), (*[2]float64)(table[2*int(decision):])
		y := (complex(float64(vector[0]), float64(vector[1])) - pivot) * inverse
		a, b := real(y)-mean[0], imag(y)-mean[1]
		energy := a*a + b*b
		if !(energy < limit) {
			if !(energy < absurd) {
				counted--
				continue
			}
			power += limit - energy
		}
		pullA, pullB := metric[0]*a+metric[1]*b, metric[2]*a+metric[3]*b
		q := a*pullA + b*pullB
		weight := (tail + 2) / (tail + q)
		amplitude += weight * (mean[0]*pullA + mean[1]*pullB)
		phase += weight * (mean[0]*pullB - mean[1]*pullA)
		echo += weight * (a*pullB - b*pullA)
		power += energy
		strays += int((math.Float64bits(nearQ-q) & math.Float64bits(nearEnergy-energy)) >> 63) // both negative
	}
	e.scores, e.powerSum = [3]float64{amplitude, phase, echo}, power
	e.counted += float64(counted)
	e.strays += float64(strays)
}

// trust returns how much decisions count in the phase loop. Wrong ones show the
// phase with a bias, which a tilt that turns makes wander like a real drift.
func (e *Engine) trust() float64 {
	switch {
	case e.credit.balance < discredit || e.searching && e.vetoed():
		return 0
	case e.restless() && e.pilotErrors.value > restlessErrorRate:
		return weakTrust * weakTrust * weakTrust
	case !e.reliable():
		return weakTrust
	}
	return 1
}

// endTrackBlock moves the gain by the decisions gathered, unless they are in doubt.
func (e *Engine) endTrackBlock() {
	n := float64(e.followed)
	e.errorPower.add(e.powerSum, e.counted, powerMemory)
	if e.named == nil {
		e.doubt = clamp(e.doubt+e.strays+n-e.counted-doubtRelief*n, 0, maxDoubt)
		block := evidenceOfGain{reliable: e.trust() == 1}
		if e.doubt < doubtLimit && !e.dead() && e.pilotErrors.value < steeringShare*e.guessRate() {
			trust := e.trust()
			block.phase, block.phaseInfo = trust*e.scores[1], trust*e.counted*e.phaseInfo
			block.echo, block.symbols = trust*e.scores[2], trust*e.counted
			if !e.vetoed() {
				block.amplitude, block.amplitudeInfo = e.scores[0], e.counted*e.amplitudeInfo
			}
		}
		e.credit.turn += e.steer(e.followed, &block) - n*e.credit.slope
		e.credit.pending = true
		e.unpiloted = min(e.unpiloted+e.followed, pilotReach)
	}
	e.emptyBlock()
	e.upkeep()
	e.flattered, e.tracked = false, true
}
