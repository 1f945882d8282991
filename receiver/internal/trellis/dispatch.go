package trellis

//go:generate go run -C ../score/gen .

// The functions here run a kernel on the detector's own buffers, in assembly or
// in Go.

// A variant is one of the kernels of kernel.go.
type variant int

const (
	stepComplex variant = iota
	stepReal
	stepFrom
	stepInto
)

// steps makes a step for each sample. The first leads from one row to another,
// and each further one to the row that follows that.
func (s *section) steps(to, from []float32, samples []complex64, isReal bool) {
	if s.width > 1 {
		v := stepComplex
		if isReal {
			v = stepReal
		}
		s.runVector(v, to[:len(samples)*s.pitch], from, &samples[0], len(samples))
		return
	}
	for _, z := range samples {
		if isReal {
			s.stepRealGo(to, from, real(z))
		} else {
			s.stepGo(to, from, z)
		}
		from, to = to, to[s.pitch:]
	}
}

func (s *section) stepFrom(to, from []float32, gap int) {
	if s.width > 1 {
		s.runVector(stepFrom, to, from[:2*gap+s.pitch], nil, 4*gap)
	} else {
		s.stepFromGo(to, from, gap)
	}
}

func (s *section) stepInto(to, from []float32, samples []complex64) {
	if s.width > 1 {
		s.runVector(stepInto, to, from, &samples[:s.pitch][0], 0)
	} else {
		s.stepIntoGo(to, from, samples)
	}
}
