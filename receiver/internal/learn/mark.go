package learn

import "math"

// mark decodes the block that was read, and meters it. It returns the number
// of errors and of pilots with a signal.
func (e *Engine) mark(p *Pilots, calibrate bool) (errors, known float64) {
	decisions := e.decisions[:p.Len]
	e.Table.Scan(decisions, p.Samples, p.Stride)
	chosen := &e.live.noise.cells[e.live.noise.chosen]
	if calibrate = calibrate && e.bits > 0; calibrate {
		e.Table.Soft(e.soft[:p.Len*e.bits], p.Samples, p.Stride, float32(1/chosen.spread), math.MaxFloat32)
	}
	power := 0.0
	for i, decision := range decisions {
		x := &e.block[i]
		if !x.usable() && !finite(p.vector(i, e.dim)) {
			power += e.errorPower.value
			continue
		}
		power += e.errorPowerOf(x)
		switch x.label {
		case e.silentLabel():
			continue
		case e.pointLabel(): // it errs if its noise would have carried a codeword out of its cell
			if !(chosen.gauge(x.residual) < 1) {
				errors++
			}
		default:
			if int(decision) != x.label {
				errors++
			}
			if calibrate && x.usable() {
				e.calibrator.add(e.soft[i*e.bits:][:e.bits], x.label)
			}
		}
		known++
	}
	e.errorPower.add(power, float64(p.Len), powerMemory)
	e.pilotErrors.add(errors, known, errorMemory)
	return errors, known
}
