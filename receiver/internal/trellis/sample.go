package trellis

const (
	// A loud sample would swamp the precision of later metrics, so they are
	// levelled after it. loudPower trades that against short kernel calls.
	loudPower = 32
	// On an erased sample all branches are alike.
	erasedPower = 1e6
)

// marks has a bit for each sample of a Run, the first lowest.
type marks uint64

const _ marks = 1 << (Block + Lag - 1)

func (m marks) has(t int) bool { return m>>(t&63)&1 != 0 }

func power(v complex64) float32 { return real(v)*real(v) + imag(v)*imag(v) }

// admit copies the samples, and marks those that are loud or erased.
func (d *Detector) admit(z []complex64) {
	samples := d.samples[:len(z)]
	d.loud, d.erased = 0, 0
	if d.real {
		for t := range z {
			x := real(z[t])
			if samples[t] = complex(x, 0); !(x*x <= loudPower) {
				d.mark(t)
			}
		}
		return
	}
	copy(samples, z)
	for t, v := range samples {
		if !(power(v) <= loudPower) {
			d.mark(t)
		}
	}
}

func (d *Detector) mark(t int) {
	if power(d.samples[t]) <= erasedPower {
		d.loud |= 1 << t
	} else {
		d.erased |= 1 << t
	}
}
