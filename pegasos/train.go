package pegasos

import "math"

const (
	// burnIn is the number of first iterates that are never chosen. Their long
	// steps make them little better than guesses.
	burnIn = 50
	// The test for divergence estimates the hinge loss from checkDraws samples, and
	// forgives an excess within checkSlack standard errors.
	checkDraws = 1024
	checkSlack = 3
)

// Train runs that many steps of Algorithm 1 on data, from the current iterate;
// call Reset first to start again from zero. General runs that many on H, and
// then as many on S.
//
// With heldOut nil, the result is the last iterate. Otherwise it is the one after
// step 50 with the lowest ErrorRate on heldOut, and the later of two that tie.
//
// Train returns ErrDiverged if a step is not finite, or if the result's objective
// is clearly above that of zero. It estimates the objective from a fixed number
// of draws, so without heldOut no part of its cost depends on data.Len().
func (l *Learner) Train(data, heldOut Data, steps int) error {
	if steps < 1 {
		return ErrSetting
	}
	l.before.copyFrom(&l.now)
	copy(l.warmBefore, l.warmStart())
	for _, moving := range [...]stage{stageH, stageS} {
		if l.stages()&moving == 0 {
			continue
		}
		l.now.steps = l.before.steps
		if err := l.run(data, heldOut, steps, moving); err != nil {
			l.now.copyFrom(&l.before)
			copy(l.warmStart(), l.warmBefore)
			return err
		}
	}
	return nil
}

// run is Algorithm 1 for one stage.
func (l *Learner) run(data, heldOut Data, steps int, moving stage) error {
	fewest := int64(math.MaxInt64)
	for left := steps - 1; left >= 0; left-- {
		if err := l.step(data, moving); err != nil { // sample, update, project
			return err
		}
		if heldOut != nil && l.now.steps > burnIn && left%l.config.CheckEvery == 0 {
			if err := l.consider(heldOut, moving, &fewest); err != nil {
				return err
			}
		}
	}
	if fewest < math.MaxInt64 {
		l.next.copyFrom(&l.now)
		l.now.copyFrom(&l.chosen)
		if l.checkObjective(data, moving) == nil {
			return nil
		}
		l.now.copyFrom(&l.next)
	}
	return l.checkObjective(data, moving)
}

// consider makes the current iterate the chosen one if it has no more errors.
func (l *Learner) consider(heldOut Data, moving stage, fewest *int64) error {
	if !(l.penalty(moving) <= 1) { // already worse than zero
		return nil
	}
	errors, _, err := l.countErrors(heldOut, moving, *fewest)
	if err == nil && errors <= *fewest {
		*fewest = errors
		l.chosen.copyFrom(&l.now)
	}
	return err
}

// checkObjective returns ErrDiverged if a stage's objective is clearly above 1.
func (l *Learner) checkObjective(data Data, of stage) error {
	if of == stageH {
		l.nonlinear.setEnergies(&l.now)
	}
	random, s := l.now.random, &l.batch[0]
	var mean, square float64
	for range checkDraws {
		if err := l.draw(s, data, &random); err != nil {
			return err
		}
		var loss float64
		if of == stageH {
			loss = l.nonlinear.hinge(&l.now, s)
		} else {
			loss = max(0, 1-l.additive.margin(&l.now, s))
		}
		mean += loss / checkDraws
		square += loss * loss / checkDraws
	}
	slack := checkSlack * math.Sqrt(max(square-mean*mean, 0)/checkDraws)
	if !(l.penalty(of)+max(mean-slack, 0) <= 1) {
		return ErrDiverged
	}
	return nil
}
