package diagnose

import (
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
	"github.com/marginrx/marginrx/receiver"
)

// usualShare of the symbols have no more than a mixture's usual noise. The samples' median is
// judged by it, so it lies beyond a half by 5 deviations of a count among LevelSymbols.
const usualShare = 0.65

// Misfit says why samples cannot be from the link that r learned, or returns "".
func Misfit(samples []float32, r *receiver.Receiver) string {
	if isi.Asked(r.Config()) {
		return equalizedMisfit(samples, r)
	}
	model, mixture := r.NewModel(), r.NewMixture()
	points, precision, scale := model.Means, model.Precision, model.SoftScale
	if mixture != nil {
		components := noise.Components(mixture)
		points, precision, scale = gatheringPoints(model, components), reaching(components, usualShare).Precision, 1
	}
	fault := Level(samples, model.Dim, points, precision, mixture != nil)
	if fault == "" && r.Config().Learner == receiver.Auto { // the others' precision need not describe the noise
		fault = Fit(samples, model.Dim, points, precision, scale)
	}
	return fault
}

// reaching returns the component that, with the quieter ones, holds a share of the symbols.
func reaching(components []noise.Component, share float64) noise.Component {
	for _, c := range components {
		if share -= c.Share; share <= 0 {
			return c
		}
	}
	return components[len(components)-1]
}

// gatheringPoints returns every mean at every distinct offset, such as a second signal's points.
func gatheringPoints(model *receiver.Model, components []noise.Component) (points []float64) {
	for k, c := range components {
		if slices.ContainsFunc(components[:k], func(earlier noise.Component) bool { return slices.Equal(earlier.Offset, c.Offset) }) {
			continue
		}
		for i, x := range model.Means {
			points = append(points, x+c.Offset[i%model.Dim])
		}
	}
	return points
}
