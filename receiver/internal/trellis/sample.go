package trellis

// A level is how a sample is treated, by its power.
type level uint8

const (
	usual  level = iota
	loud         // it would swamp the precision of later metrics, so they are levelled after it
	erased       // all branches are alike
)

const (
	// loudPower trades the precision of the metrics against short kernel calls.
	loudPower   = 32
	erasedPower = 1e6
)

func power(v complex64) float32 { return real(v)*real(v) + imag(v)*imag(v) }

// admit copies the samples, and finds their levels.
func (d *Detector) admit(z []complex64) {
	samples, levels, isReal := d.samples[:len(z)], d.levels[:len(z)], d.real
	clear(levels)
	for t, v := range z {
		if isReal {
			v = complex(real(v), 0)
		}
		switch p := power(v); {
		case p <= loudPower:
		case p <= erasedPower:
			levels[t] = loud
		default:
			levels[t], v = erased, 0
		}
		samples[t] = v
	}
}
