package learn

import "github.com/marginrx/marginrx/linalg"

const (
	jumpLevel     = 24 // χ², of two degrees of freedom, at which the gain has jumped
	jumpMinPilots = 4

	turnedNoise = 4 // times the usual power, up to which noise may only have turned
)

// A reading sums up how a block fits the shape.
type reading struct {
	evidenceOfGain
	growth, turn float64 // the scores for amplitude and phase, with no weights
	signals      int     // pilots that are not silence
	strays       int     // those beyond the watch's threshold
	energy       float64 // of their residuals, in the metric
	mismatch     float64 // the part of it that another gain would explain
}

// fits reports whether at most half of the block strays.
func (r *reading) fits() bool { return 2*r.strays <= max(r.signals, 2) }

func (e *Engine) assess(n int) (r reading) {
	var echoes float64
	r.reliable = true
	metric := e.live.noise.metric()
	for i := range e.block[:n] {
		x := &e.block[i]
		if x.label == e.silentLabel() {
			continue
		}
		r.signals++
		if !(x.q <= e.threshold) {
			r.strays++
		}
		along, across := linalg.Dot(x.mean, x.pull), turnedDot(x.mean, x.pull)
		echo := turnedDot(x.residual, x.pull)
		amplitudeInfo, phaseInfo := e.information(metric, x.mean)
		r.growth, r.turn, echoes = r.growth+along, r.turn+across, echoes+echo
		r.echo += x.weight * echo
		r.amplitude += x.weight * along
		r.phase += x.weight * across
		r.amplitudeInfo += amplitudeInfo
		r.phaseInfo += phaseInfo
		r.energy += x.q
	}
	r.mismatch = r.growth * r.growth / r.amplitudeInfo
	if r.symbols = float64(r.signals); e.iq {
		phase := r.turn + e.echo.share*echoes
		r.mismatch += phase * phase / (r.phaseInfo + r.symbols*e.echo.information)
	}
	return r
}

// tryJump refits the gain to the block, and keeps it if the block then fits,
// and clearly better than before.
func (e *Engine) tryJump(p *Pilots, before *reading) {
	gain, ok := e.live.realigned(&e.block[0], p, min(e.span, alignRounds))
	if ok {
		e.readBlockAt(p, gain)
		after := e.assess(p.Len)
		noise := max(1, e.live.means.level.value, after.energy/float64(after.signals*e.dim-2))
		if after.fits() && before.energy-after.energy > jumpLevel*noise {
			e.jump(gain, after.amplitudeInfo)
			*before = reading{signals: after.signals, strays: after.strays}
			return
		}
	}
	e.readBlock(p)
}

// scoreMisfit scores the candidates on a block that teaches nothing, if its noise
// is as strong as ever and has only turned. A stale precision does its worst
// there, and the record must show it.
func (e *Engine) scoreMisfit(pilots int) {
	n, energy := &e.live.noise, 0.0
	for i := range pilots {
		energy += e.block[i].energy
	}
	if energy < turnedNoise*float64(pilots)*n.robust.power(e.dim) {
		for i := range pilots {
			n.gauge(&e.gauges, e.block[i].residual)
			n.judge.survey(&e.gauges)
			n.judge.score(&e.gauges)
		}
	}
}
