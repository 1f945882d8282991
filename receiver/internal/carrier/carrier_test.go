package carrier

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// level is the noise's variance in each real at unit signal power, and so that of one
// pilot's measurement of the phase.
const level = 0.01

func newCarrier(dim int, course Course) *Carrier {
	c := new(Carrier)
	new(store.Store).Build(func(st *store.Store) { c.Layout(st, link.NewGeometry(fixture.QAM(4), 2, dim, 1, dim%2 == 0)) })
	c.SetLoops(true)
	c.Start(link.Frame{Offset: make([]float64, dim), Gain: 1}, level/link.Block, course)
	return c
}

func gaussian(rng *rand.Rand, variance float64) complex128 {
	return complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Sqrt(variance), 0)
}

// A bench sends an unmodulated carrier, which is what known symbols leave of a signal.
type bench struct {
	*Carrier
	rng   *rand.Rand
	noise Noise

	phase, frequency, amplitude float64
	phaseNoise, frequencyNoise  float64 // deviations of a step, for each symbol
	tiltPhase, tiltFrequency    float64 // of non-circular noise, against the carrier
}

func newBench(stream uint64) *bench {
	return &bench{Carrier: newCarrier(2, Course{}), rng: rand.New(rand.NewPCG(seed, stream)), noise: Noise{Now: level, Usual: level, Spacing: 2}, amplitude: 1}
}

func (b *bench) gain() complex128 { return cmplx.Rect(b.amplitude, b.phase) }

// miss returns the errors of the log-amplitude and of the phase at the next symbol.
func (b *bench) miss() complex128 { return cmplx.Log(b.gain() / b.Frame().Gain) }

func (b *bench) advance() {
	b.phase += b.frequency + b.phaseNoise*b.rng.NormFloat64()
	b.frequency += b.frequencyNoise * b.rng.NormFloat64()
	b.tiltPhase += b.tiltFrequency
}

// read returns the reading of vectors in the frame, at refit times the inverse gain.
func read(ys []complex128, refit complex128) (r link.Reading) {
	for _, y := range ys {
		residual := y*refit - 1
		r.AddNoise(dense.Power(residual), 2, math.Inf(1))
		r.Symbols++
		r.Amplitude.Add(1, real(residual), 0, 1)
		r.Phase.Add(1, imag(residual), 0, 1)
	}
	return r
}

// pilots steers by a block of pilots, and returns them as they were received.
func (b *bench) pilots() (received [link.Block]complex128) {
	var ys [link.Block]complex128
	var sum complex128
	var tilts [link.Block]float64 // the noise's angle in the frame
	inverse, step := b.Rotor()
	for i := range ys {
		received[i] = b.gain() + gaussian(b.rng, level)
		ys[i] = received[i] * inverse
		tilts[i] = cmplx.Phase(b.gain()*inverse) + b.tiltPhase
		sum, inverse = sum+ys[i], inverse*step
		b.advance()
	}
	r, refit := read(ys[:], 1), complex128(1)
	if b.Suspects(&r, b.noise) {
		refit = link.Block / sum
		r = read(ys[:], refit)
	}
	for _, angle := range tilts {
		r.Tilt += b.noise.Tilt*math.Sin(2*(angle+cmplx.Phase(refit)))/2 + math.Sqrt(b.noise.Tilt*level)*b.rng.NormFloat64()
	}
	b.SteerByPilots(link.Block, &r, refit, b.noise)
	return received
}

// decisions steers by a block of decisions that are all right, unless spoil changes their reading.
func (b *bench) decisions(spoil func(*link.Reading)) {
	ys := make([]complex128, b.Block())
	for i := range ys {
		y := b.gain() + gaussian(b.rng, level)
		vector := []float32{float32(real(y)), float32(imag(y))}
		b.Derotate(vector, vector, 2, 1)
		ys[i] = complex(float64(vector[0]), float64(vector[1]))
		b.advance()
	}
	r := read(ys, 1)
	if spoil != nil {
		spoil(&r)
	}
	b.SteerByDecisions(len(ys), &r, b.noise)
}

// jitter returns the mean squared phase error after each of so many blocks of pilots.
func (b *bench) jitter(blocks int) (mean float64) {
	for range blocks {
		b.pilots()
		mean += math.Pow(imag(b.miss()), 2) / float64(blocks)
	}
	return mean
}

func TestLoopsPullInAFrequencyAndFollowAFade(t *testing.T) {
	for name, steer := range map[string]func(*bench){
		"pilots":    func(b *bench) { b.pilots() },
		"decisions": func(b *bench) { b.decisions(nil) },
	} {
		for _, frequency := range []float64{0.002, -0.02} {
			b, mean := newBench(0), 0.0
			b.frequency = frequency
			for i := range 600 {
				b.amplitude *= 0.9995
				if steer(b); i >= 500 {
					mean += b.Frequency() / 100
				}
			}
			if !(math.Abs(mean-frequency) < 2e-4 && cmplx.Abs(b.miss()) < 0.1) {
				t.Errorf("%s at %g: the frequency is %.5f, and the gain is off by %.3f", name, frequency, mean, b.miss())
			}
		}
	}
}

// A line fitted to n pilots has the variance 4·level/n at its end.
func TestJitterOnAStillLinkIsNearThatOfAveraging(t *testing.T) {
	const runs, blocks = 100, 100
	var jitter, claimed float64
	for run := range uint64(runs) {
		b := newBench(run)
		b.jitter(blocks - 5)
		jitter += b.jitter(10) / runs
		claimed += b.phaseVariance() / runs
	}
	ratio := jitter / (4 * level / (blocks * link.Block))
	if !(ratio < 2.5 && claimed > jitter/2.5 && claimed < jitter*2.5) {
		t.Errorf("the jitter of %.2g is %.1f times the bound, and the loop claims %.2g", jitter, ratio, claimed)
	}
}

// A fixedPLL is a second-order loop that closes after each block.
type fixedPLL struct{ proportional, integral, phase, frequency, jitter float64 }

func (p *fixedPLL) steer(mean complex128) {
	miss := cmplx.Phase(mean * cmplx.Rect(1, -p.phase-p.frequency*(link.Block-1)/2))
	p.phase += p.frequency*link.Block + p.proportional*miss
	p.frequency += p.integral * miss / link.Block
}

func TestTheLoopRivalsTheBestFixedPLL(t *testing.T) {
	const settle, blocks = 200, 2000
	for name, c := range map[string]struct{ phaseNoise, frequencyNoise, limit float64 }{
		"weak phase noise":   {0.002, 0, 1.6},
		"strong phase noise": {0.012, 0, 1.15},
		"a wandering CFO":    {0, 2e-5, 1.4},
	} {
		var grid []fixedPLL
		for gain := 1.0; gain > 0.02; gain /= 1.5 {
			grid = append(grid, fixedPLL{proportional: gain}, fixedPLL{proportional: gain, integral: gain * gain / 2})
		}
		b, jitter, best := newBench(0), 0.0, math.Inf(1)
		b.phaseNoise, b.frequencyNoise = c.phaseNoise, c.frequencyNoise
		for i := range settle + blocks {
			var sum complex128
			for _, y := range b.pilots() {
				sum += y
			}
			counts := float64(min(i/settle, 1))
			jitter += counts * math.Pow(imag(b.miss()), 2)
			for k := range grid {
				grid[k].steer(sum)
				miss := grid[k].phase - b.phase
				grid[k].jitter += counts * miss * miss
			}
		}
		for _, p := range grid {
			best = min(best, p.jitter)
		}
		if !(jitter < c.limit*best) {
			t.Errorf("%s: %.2f times the best fixed loop's jitter", name, jitter/best)
		}
	}
}

func TestBlocksOfDecisionsShortenUnderPhaseNoise(t *testing.T) {
	mean := func(phaseNoise float64) (block float64) {
		b := newBench(0)
		b.phaseNoise = phaseNoise
		for range 500 {
			b.decisions(nil)
			block += float64(b.Block()) / 500
		}
		return block
	}
	if still, restless := mean(0), mean(0.02); still < 0.8*MaxBlock || restless > still/2 {
		t.Errorf("blocks average %.1f on a still link, and %.1f on a restless one", still, restless)
	}
}

func TestOneBlockOfPilotsUndoesAJump(t *testing.T) {
	for _, loops := range []bool{true, false} {
		for _, jump := range []struct{ phase, amplitude float64 }{{1, 1}, {math.Pi, 1}, {-2, 3}} {
			b := newBench(0)
			b.SetLoops(loops)
			b.jitter(200)
			b.phase, b.amplitude = jump.phase, jump.amplitude
			if b.pilots(); !(cmplx.Abs(b.miss()) < 6*math.Sqrt(level/link.Block) && math.Abs(b.Frequency()) < 2e-3) {
				t.Errorf("loops %v, jump %v: the gain is off by %.3f, at the frequency %.2g", loops, jump, b.miss(), b.Frequency())
			}
		}
	}
}

// A step of three deviations is otherwise taken largely for noise.
func TestAfterJumpsASmallStepIsTakenForOne(t *testing.T) {
	const runs, step = 200, 0.1
	for name, c := range map[string]struct{ jumps, decisions int }{"among pilots": {20, 0}, "at each burst": {3, 1}} {
		left := 0.0
		for run := range uint64(runs) {
			b := newBench(run)
			b.jitter(5)
			for _, jump := range append(slices.Repeat([]float64{2}, c.jumps), step) {
				for range c.decisions {
					b.decisions(nil)
				}
				b.phase += jump
				b.pilots()
			}
			left += imag(b.miss()) / (step * runs)
		}
		if !(math.Abs(left) < 0.2) {
			t.Errorf("%s: %.2f of the step is left", name, left)
		}
	}
}

func TestWithTheLoopsOffTheGainHolds(t *testing.T) {
	b := newBench(0)
	b.frequency = 0.01
	b.jitter(100)
	b.SetLoops(false)
	want := b.Frame().Gain
	for range 20 {
		b.decisions(nil)
	}
	if got := b.Frame().Gain; !(cmplx.Abs(got-want) < 1e-9) {
		t.Errorf("the gain went from %.4f to %.4f", want, got)
	}
}

func TestAPreambleMayBeGivenAgainAfterRealign(t *testing.T) {
	const runs, frequency, preamble = 30, 0.001, 100
	mean := 0.0
	for run := range uint64(runs) {
		b := newBench(run)
		b.Carrier, b.frequency = newCarrier(2, Steady(frequency, 1e-12)), frequency
		if b.Realign(cmplx.Rect(1, frequency*preamble), 1e-6); b.Frequency() != frequency {
			t.Fatalf("the frequency became %g", b.Frequency())
		}
		b.MayRepeat(preamble)
		b.pilots()
		mean += imag(b.miss()) / runs
	}
	if !(math.Abs(mean) < frequency*preamble/2) {
		t.Errorf("the phase is off by %.3f on average", mean)
	}
}

// Decisions that are mostly wrong agree with whatever phase they are made at.
func TestTheWitnessFreesAFalseLock(t *testing.T) {
	const frequency = 0.003
	b := newBench(0)
	b.frequency = frequency
	for range 12 {
		for symbols := 0; symbols < 300; {
			symbols += b.Block()
			b.decisions(func(r *link.Reading) {
				*r = link.Reading{Count: r.Count, Symbols: r.Count, Noise: level * r.Exposure, Exposure: r.Exposure}
				r.Phase = link.Score{Information: r.Count, Square: 1, Doubt: 3}
			})
		}
		b.pilots()
	}
	if !(math.Abs(b.Frequency()-frequency) < frequency/5) {
		t.Errorf("the frequency is %.5f", b.Frequency())
	}
}

func TestATiltSteersOnlyIfItTurnsWithTheCarrier(t *testing.T) {
	jitter := func(information, frequency float64) float64 {
		b := newBench(0)
		b.phaseNoise, b.noise.Tilt, b.tiltFrequency = 0.002, information, frequency
		b.jitter(200)
		return b.jitter(2000)
	}
	alone := jitter(0, 0)
	ours, foreign := jitter(30, 0)/alone, jitter(30, 5e-4)/alone
	if !(ours < 0.5 && foreign < 2) {
		t.Errorf("a tilt multiplies the jitter by %.2f on our carrier, and by %.2f on its own", ours, foreign)
	}
}

func TestTheOffsetIsAppliedOnlyIfThereIsOne(t *testing.T) {
	const runs, looks, each, gain = 40, 10, 50, 3i
	rng := rand.New(rand.NewPCG(seed, 0))
	x := link.Sample{Y: make([]float64, 2), Weight: 1, Level: 1}
	for _, dc := range []complex128{0, 0.2 - 0.1i} {
		applied, square := 0, 0.0
		for range runs {
			c := newCarrier(2, Course{})
			c.SetGain(gain)
			offset := func() complex128 { return complex(c.Frame().Offset[0], c.Frame().Offset[1]) }
			for range looks {
				for range each {
					residual := (dc-offset())/gain + gaussian(rng, level)
					x.Residual = []float64{real(residual), imag(residual)}
					c.AddResidual(&x)
				}
				c.EndResiduals()
				c.MoveOffset([]float64{1, 0, 0, 1}, level)
			}
			if square += dense.Power((offset()-dc)/gain) / runs; offset() != 0 {
				applied++
			}
		}
		if bound := 2 * level / (looks * each); !(square < 2*bound) || dc == 0 && applied > runs/4 {
			t.Errorf("a DC of %g: applied in %d runs of %d, with %.1f times a mean's variance", dc, applied, runs, square/bound)
		}
	}
}

func TestDerotateUndoesTheFrameInAndOutOfThePlane(t *testing.T) {
	const n, stride, gain, frequency = 20, 5, 2 - 1i, 0.03
	rng, offset := rand.New(rand.NewPCG(seed, 0)), []float64{0.1, -0.2, 0.3, 0.4}
	samples := make([]float32, n*stride)
	for i := range samples {
		samples[i] = rng.Float32()
	}
	for _, dim := range []int{2, 4} {
		c, got := newCarrier(dim, Course{}), make([]float32, n*dim)
		c.Start(link.Frame{Offset: offset[:dim], Gain: gain}, level, Steady(frequency, 1e-8))
		c.Derotate(got, samples, stride, 3)
		c.Derotate(got[3*dim:], samples[3*stride:], stride, n-3)
		for at := 0; at < n*dim; at += 2 {
			i, k := at/dim, at%dim
			want := (pair(samples[i*stride+k:]) - complex(offset[k], offset[k+1])) / (gain * cmplx.Rect(1, frequency*float64(i)))
			if !(cmplx.Abs(pair(got[at:])-want) < 1e-6) {
				t.Fatalf("%d reals: vector %d has %.6f, want %.6f", dim, i, pair(got[at:]), want)
			}
		}
	}
}

func pair(v []float32) complex128 { return complex(float64(v[0]), float64(v[1])) }

// A capture is QPSK pilots on the last of some antennas.
type capture struct {
	antennas, n, gap int
	gain, dc         complex128
	mirrored         bool
	phase            func(pilot int, time float64) float64
}

// straighten returns the course that a search finds, and the power by which the
// pilots then miss a still gain, over the noise's.
func (c capture) straighten(rng *rand.Rand) (course Course, miss float64) {
	carrier := newCarrier(2*c.antennas, Course{})
	p, sent := link.Pilots{Geometry: carrier.g, Len: c.n, Stride: carrier.g.Dim}, make([]complex128, c.n)
	for i := range sent {
		p.Sent = append(p.Sent, uint16(i+i/4*3)%4)
		codeword := p.Codeword(int(p.Sent[i]))
		if sent[i] = complex(codeword[0], codeword[1]); c.mirrored {
			sent[i] = cmplx.Conj(sent[i])
		}
		for antenna := range c.antennas {
			y := gaussian(rng, level)
			if antenna == c.antennas-1 {
				y += c.dc + c.gain*sent[i]*cmplx.Rect(1, c.phase(i, float64(-1-(c.n-1-i)*(1+c.gap))))
			}
			p.Samples = append(p.Samples, float32(real(y)), float32(imag(y)))
		}
	}
	var s Search
	new(store.Store).Build(func(st *store.Store) { s.Layout(st, carrier.g) })
	p, course = s.Straighten(carrier, p, slices.Repeat([]uint16{uint16(c.gap)}, c.n), true)
	for i, x := range sent {
		miss += dense.Power(pair(p.Vector(i)[p.Dim-2:])-c.dc-c.gain*x) / (2 * level * float64(c.n))
	}
	return course, miss
}

func TestSearchStraightensPilots(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	ramp := func(frequency float64) func(int, float64) float64 {
		return func(_ int, time float64) float64 { return frequency * time }
	}
	bursts := func(pilot int, _ float64) float64 { return math.Sin(float64(7-pilot/link.Block)*2.4) * math.Pi }
	for name, c := range map[string]struct {
		capture
		frequency, phases float64
	}{
		"still":          {capture{1, 64, 15, 1i, 0, false, ramp(0)}, 0, 0},
		"a preamble":     {capture{1, 64, 0, 1i, 0, false, ramp(0.03)}, 0.03, 0},
		"a comb":         {capture{1, 64, 15, 1i, 0, false, ramp(-0.0123)}, -0.0123, 0},
		"a sparse comb":  {capture{1, 8, 199, 1i, 0, false, ramp(0.002)}, 0.002, 0},
		"a fast comb":    {capture{1, 32, 199, 1i, 0, false, ramp(0.004)}, 0.004, 0},
		"with DC":        {capture{1, 64, 15, 1i, 3 - 2i, false, ramp(0.01)}, 0.01, 0},
		"mirrored":       {capture{1, 64, 15, 1i, 0, true, ramp(0.01)}, 0.01, 0},
		"a dead antenna": {capture{2, 64, 15, 1i, 0, false, ramp(0.01)}, 0.01, 0},
		"bursts":         {capture{1, 64, 0, 1i, 0, false, bursts}, 0, 7},
	} {
		const runs = 20
		right := 0
		for range runs {
			course, miss := c.straighten(rng)
			deviation := math.Sqrt(12*level/float64(c.n)) / float64(c.n*(1+c.gap)) // Cramér–Rao
			found := newCarrier(2, course).Frequency()
			if course.Phases == c.phases && math.Abs(found-c.frequency) < 4*deviation && miss < 2.5 {
				right++
			}
		}
		if right < runs*3/4 {
			t.Errorf("%s: straightened in %d runs of %d", name, right, runs)
		}
	}
}

func TestPilotsAreHeardWhileTheLoopsRest(t *testing.T) {
	b := newBench(0)
	for blocks := 0; blocks < 400 || b.rested > 0; blocks++ {
		b.pilots()
	}
	before := b.Frame().Gain * cmplx.Rect(1, 4*link.Block*b.Frequency())
	for _, phase := range []float64{0.05, 0.05, 0.05, 0} {
		r := read(slices.Repeat([]complex128{cmplx.Rect(1, phase)}, link.Block), 1)
		b.SteerByPilots(link.Block, &r, 1, b.noise)
	}
	if turn := cmplx.Phase(b.Frame().Gain / before); !(turn > 1e-4) {
		t.Errorf("the phase moved by %.2g", turn)
	}
}

func TestATiltShortensTheBlocks(t *testing.T) {
	b := newBench(0)
	b.decisions(nil)
	plain := b.Block()
	b.noise.Tilt = tiltWorth * 1000
	b.tilt.pause = tiltPause
	if b.decisions(nil); b.Block() > plain/4 {
		t.Errorf("blocks of %d under a strong tilt, and of %d without", b.Block(), plain)
	}
}

// Once the phase is uncertain by the codewords' spacing, a decision cannot show it.
func TestDecisionsOnABlurredPhaseLeaveItUncertain(t *testing.T) {
	b := newBench(0)
	b.noise.Spacing = 0.01
	b.Realign(1, 0.1)
	if b.decisions(nil); b.phaseVariance() < 0.09 {
		t.Errorf("the variance fell from 0.1 to %.3g", b.phaseVariance())
	}
}

func TestAnOffsetThatDwarfsTheGainIsDropped(t *testing.T) {
	c := newCarrier(2, Course{})
	c.offset.estimate[0], c.offset.weight = 1, 100
	c.SetGain(1e-20)
	c.AddResidual(&link.Sample{Y: make([]float64, 2), Residual: make([]float64, 2), Weight: 1, Level: 1})
	if c.MoveOffset([]float64{1, 0, 0, 1}, 1); !c.Frame().Possible() {
		t.Errorf("no samples can have the frame %v", c.Frame())
	}
}
