package receiver

import (
	"errors"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/equalize"
)

// fillEqualizerWire shows the equaliser in the model that is to be saved.
func (r *Receiver) fillEqualizerWire() {
	c, e, w := &r.config, r.decoder.equalizer, r.saved.Equalizer
	*w = equalizerWire{Kind: c.Equalizer.String(), States: c.States, Delay: c.Delay}
	if !e.Active() {
		return
	}
	s := e.Saved()
	w.Structure, w.Filter, w.Shrink = structureName(s.Structure), reals(s.Filter), s.Shrink
	w.Bias, w.Aim = [2]float64{real(s.Bias), imag(s.Bias)}, [2]float64{real(s.Aim), imag(s.Aim)}
	w.Feedback, w.Memory, w.Bends, w.Response = reals(s.Feedback), s.Memory, reals(s.Bends), reals(s.Response)
	w.Noise, w.SoftScale, w.SoftClip, w.Pilots, w.ErrorRate = s.Noise, s.SoftScale, s.SoftClip, s.Pilots, s.ErrorRate
}

// reals returns the same memory as real and imaginary parts.
func reals(values []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}

func (w *equalizerWire) adopt(e *equalize.Equalizer) error {
	if w.Structure == "" {
		return nil
	}
	odd := false
	pairs := func(values []float64) (all []complex128) {
		for odd = odd || len(values)%2 != 0; len(values) >= 2; values = values[2:] {
			all = append(all, complex(values[0], values[1]))
		}
		return all
	}
	structure, _ := ParseEqualizer(w.Structure)
	saved := equalize.Saved{
		Structure: equalize.Structure(structure - AutoEqualizer), Filter: pairs(w.Filter), Bias: complex(w.Bias[0], w.Bias[1]),
		Aim: complex(w.Aim[0], w.Aim[1]), Shrink: w.Shrink,
		Feedback: pairs(w.Feedback), Memory: w.Memory, Bends: pairs(w.Bends), Response: pairs(w.Response),
		Noise: w.Noise, SoftScale: w.SoftScale, SoftClip: w.SoftClip, Pilots: w.Pilots, ErrorRate: w.ErrorRate,
	}
	if odd || structure < LinearEqualizer {
		return errors.New("its equaliser has an unknown structure, or half a complex number")
	}
	return e.Adopt(&saved)
}
