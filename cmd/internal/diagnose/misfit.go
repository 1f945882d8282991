package diagnose

import (
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
	"github.com/marginrx/marginrx/receiver"
)

// usualShare of the symbols have no more than a mixture's usual noise. The samples' median is
// judged by it, so it lies beyond a half by 5 deviations of a count among levelSymbols.
const usualShare = 0.65

// A MisfitWatch judges a model by the first samples of a stream.
type MisfitWatch struct {
	r       *receiver.Receiver
	model   []byte    // as it was at the start, if it has an equaliser
	samples []float32 // for that model, which needs more than one read may bring
	done    bool
}

// NewMisfitWatch watches the stream that r is about to decode.
func NewMisfitWatch(r *receiver.Receiver) *MisfitWatch {
	w := &MisfitWatch{r: r}
	if isi.Asked(r.Config()) {
		var err error
		w.model, err = r.AppendModel(nil)
		w.done = err != nil
	}
	return w
}

// Add takes the stream's next samples. It returns any fault once, and otherwise "".
func (w *MisfitWatch) Add(samples []float32) string {
	if w.done || len(samples) == 0 {
		return ""
	}
	if w.done = w.model == nil; w.done {
		return misfit(samples, w.r)
	}
	c := w.r.Config()
	overlap := (c.Before + c.After) * c.Dim
	w.samples = append(w.samples, samples...)
	if w.done = len(w.samples) >= overlap+refitRuns*refitSymbols*c.Dim; !w.done {
		return ""
	}
	return equalizedMisfit(w.samples, c.Dim, w.model)
}

// misfit says why samples cannot be from the link that r learned, or returns "". R has no equaliser.
func misfit(samples []float32, r *receiver.Receiver) string {
	model, mixture := r.NewModel(), r.NewMixture()
	points, precision, scale := model.Means, model.Precision, model.SoftScale
	if mixture != nil {
		components := noise.Components(mixture)
		points, precision, scale = gatheringPoints(model, components), reaching(components, usualShare).Precision, 1
	}
	fault := wrongLevel(samples, model.Dim, points, precision, mixture != nil)
	if fault == "" && r.Config().Learner == receiver.Auto { // the others' precision need not describe the noise
		fault = wrongShape(samples, model.Dim, points, precision, scale)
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
