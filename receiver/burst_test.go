package receiver_test

import (
	"bytes"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// A burstLink sends bursts from one radio to another, each through a channel of its own.
type burstLink struct {
	config           receiver.Config
	pilots, payload  int
	snr, drive       float64
	frequency, drift float64   // the latter is the deviation of each burst's own
	swing            float64   // of the gain, ± dB
	echoes           []float64 // after the main path
	jammer, impulses float64   // the former's amplitude; it lies on a line, at each antenna
	agc              bool      // noise and jammer come before the gain
}

func (l burstLink) antennas() int { return max(l.config.Dim/2, 1) }

// burst returns one, with the window's neighbours.
func (l burstLink) burst(rng *rand.Rand, c receiver.Config, phase *float64) ([]float32, []uint16) {
	points, n, antennas := c.Codebook.AppendPoints(nil), l.pilots+l.payload+overlap(c), l.antennas()
	sent, x := make([]uint16, n), make([]complex128, n)
	for i := range sent {
		sent[i] = uint16(rng.IntN(c.Codebook.Len()))
		x[i] = saturated(complex(points[2*sent[i]], points[2*sent[i]+1]), l.drive)
	}
	samples, frequency := make([]complex64, n*antennas), l.frequency+l.drift*rng.NormFloat64()
	size, jamming := math.Pow(10, l.swing*(2*rng.Float64()-1)/20), make([]float64, n)
	for i := range jamming {
		jamming[i] = l.jammer * rng.NormFloat64()
	}
	angle := 7 * rng.Float64()
	if l.jammer > 0 && !l.agc && antennas == 1 { // at most other angles some codewords coincide behind the null
		angle = float64(2*rng.IntN(2)) + float64(rng.IntN(4))*math.Pi/2
	}
	for a := range antennas {
		// The antennas see the signal well apart from the jammer.
		gain, taps := cmplx.Rect(size, angle+float64(a)*(4+2*rng.Float64())), []complex128{1}
		for _, echo := range l.echoes {
			taps = append(taps, cmplx.Rect(echo, 7*rng.Float64()))
		}
		for i := range n {
			var y complex128
			for k, tap := range taps[:min(len(taps), i+1)] {
				y += tap * x[i-k]
			}
			noise := noiseAt(rng, l.snr)
			if rng.Float64() < l.impulses {
				noise *= 20
			}
			if noise += cmplx.Rect(jamming[i], float64(1+2*a)); l.agc {
				noise *= gain
			}
			samples[i*antennas+a] = complex64(gain*y*cmplx.Rect(1, *phase+frequency*float64(i)) + noise)
		}
	}
	*phase += frequency * float64(l.pilots+l.payload)
	return receiver.Floats(samples), sent[c.Before : n-c.After]
}

// receive runs one burst, and returns its payload's decisions.
func (l burstLink) receive(t *testing.T, r *receiver.Receiver, samples []float32, sent []uint16) []uint16 {
	c, got := r.Config(), make([]uint16, l.payload)
	check(t, r.Observe(samples[:c.Dim*(l.pilots+overlap(c))], sent[:l.pilots]))
	if _, err := r.Track(got, samples[c.Dim*l.pilots:]); !errors.Is(err, receiver.ErrUntrained) {
		check(t, err)
	}
	return got
}

// errorRate is that after the first quarter of the bursts, before each of which start is called.
func (l burstLink) errorRate(t *testing.T, bursts int, start func(*receiver.Receiver) error) float64 {
	r, rng, phase := must(receiver.New(l.config)), random(1), 0.0
	var rates []float64
	for range bursts {
		samples, sent := l.burst(rng, r.Config(), &phase)
		check(t, start(r))
		rates = append(rates, fixture.ErrorRate(l.receive(t, r, samples, sent), sent[l.pilots:]))
	}
	return mean(rates[bursts/4:])
}

func startCold(r *receiver.Receiver) error {
	r.Reset()
	return nil
}

func burstLinks() map[string]burstLink {
	qam16, qam64 := receiver.Config{Codebook: named("qam16")}, receiver.Config{Codebook: named("qam64")}
	return map[string]burstLink{
		"frequency": {config: qam16, pilots: 8, payload: 120, snr: 16, frequency: 0.01},
		"amplifier": {config: qam64, pilots: 16, payload: 120, snr: 27, drive: 0.6, swing: 4},
		"jammer":    {config: receiver.Config{Codebook: named("qpsk")}, pilots: 12, payload: 120, snr: 20, jammer: 1, swing: 4},
		"turning":   {config: receiver.Config{Codebook: named("qpsk")}, pilots: 12, payload: 120, snr: 17, jammer: 1, swing: 10, agc: true},
		"impulses":  {config: qam16, pilots: 16, payload: 120, snr: 20, impulses: 0.03, swing: 6},
		"antennas":  {config: receiver.Config{Codebook: qam64.Codebook, Dim: 4}, pilots: 16, payload: 300, snr: 24, drive: 0.6, jammer: 0.5, frequency: 0.003},
		"window":    {config: receiver.Config{Codebook: qam64.Codebook, Before: 2, After: 2}, pilots: 64, payload: 600, snr: 28, drive: 0.6, echoes: []float64{0.2}, frequency: 0.005},
		"equalizer": {config: receiver.Config{Codebook: qam16.Codebook, Equalizer: receiver.AutoEqualizer, Before: 4, After: 4, States: 16}, pilots: 96, payload: 400, snr: 19, echoes: []float64{0.5, 0.2}, frequency: 0.03},
		"drift":     {config: qam64, pilots: 16, payload: 200, snr: 24, drift: 0.006},
	}
}

func TestBurstsKeepWhatBelongsToTheRadio(t *testing.T) {
	statistical(t)
	// The most errors, over those of a receiver that starts cold on each burst.
	for name, limit := range map[string]float64{
		"frequency": 0.3, "amplifier": 0.3, "jammer": 0.4, "turning": 0.4, "impulses": 1.15, "antennas": 0.5, "window": 0.2, "drift": 1.5,
	} {
		l := burstLinks()[name]
		n := 20000 / l.payload
		atMost(t, name, l.errorRate(t, n, (*receiver.Receiver).StartBurst)/l.errorRate(t, n, startCold), limit)
	}
}

// A host's detector may announce bursts that are not there.
func TestBurstsOfNoiseLeaveTheAmplifier(t *testing.T) {
	statistical(t)
	l := burstLinks()["amplifier"]
	r, rng, phase := must(receiver.New(l.config)), random(1), 0.0
	var rates []float64
	for burst := range 400 {
		samples, sent := l.burst(rng, r.Config(), &phase)
		empty := burst > 50 && burst%4 != 0
		if empty {
			samples = transform(samples, func(int, complex128) complex128 { return noiseAt(rng, l.snr) })
		}
		check(t, r.StartBurst())
		if got := l.receive(t, r, samples, sent); !empty && burst > 100 {
			rates = append(rates, fixture.ErrorRate(got, sent[l.pilots:]))
		}
	}
	atMost(t, "errors", mean(rates), 0.05)
}

func TestAnEqualizerKeepsTheFrequencyOfBursts(t *testing.T) {
	statistical(t)
	l := burstLinks()["equalizer"]
	atMost(t, "symbol errors", l.errorRate(t, 24, func(r *receiver.Receiver) error {
		if r.Health().Symbols == 0 {
			return r.SetFrequency(l.frequency)
		}
		return r.StartBurst()
	}), 0.01)
}

func TestBurstsResumeExactlyAndAllocateNothing(t *testing.T) {
	for name, l := range burstLinks() {
		l.payload = 60
		whole, rng, phase := must(receiver.New(l.config)), random(1), 0.0
		resumed := must(receiver.New(l.config))
		for burst := range 4 {
			samples, sent := l.burst(rng, whole.Config(), &phase)
			check(t, errors.Join(whole.StartBurst(), resumed.StartBurst()))
			resumed = must(receiver.Load(saved(resumed)))
			if !slices.Equal(l.receive(t, whole, samples, sent), l.receive(t, resumed, samples, sent)) || !bytes.Equal(saved(whole), saved(resumed)) {
				t.Fatalf("%s: burst %d differs after a save", name, burst)
			}
		}
		samples, sent := l.burst(rng, whole.Config(), &phase)
		if count, _ := mallocs(func() {
			_, _, _ = whole.StartBurst(), whole.Skip(5), whole.SetFrequency(l.frequency)
			_ = whole.Observe(samples, sent)
		}); count > 0 {
			t.Errorf("%s: a burst allocates %v times", name, count)
		}
	}
}

func TestSoftBitsWaitForTheChannelOfABurst(t *testing.T) {
	link := qamLink(16, whiteAt(20))
	r := trained(t, link, 1)
	samples, sent := draw(link, 2, 100)
	samples = turned(samples, 3i)
	check(t, r.StartBurst())
	llr := make([]float32, 400)
	must(r.TrackSoft(llr, samples))
	if atMost(t, "the largest soft bit", float64(slices.Max(llr)), 0.01); r.Health().Locked {
		t.Error("locked before the burst's pilots")
	}
	check(t, r.Observe(samples[:16], sent[:8]))
	if atMost(t, "errors after 8 pilots", errorRate(r, samples, sent), 0.03); !r.Health().Locked {
		t.Error("not locked after them")
	}
}

func TestSkippedSymbolsKeepThePhase(t *testing.T) {
	const start, gap, end = 3000, 400, 3800
	for name, c := range withEqualizers(map[string]receiver.Config{"auto": {Codebook: named("qam16")}}) {
		// Far beyond what the loop finds by itself.
		samples, sent := pilotsFor(c, qamLink(16, whiteAt(24)), 1, end)
		samples = drifting(samples, 0.7)
		r, got := must(receiver.New(c)), make([]uint16, end-start-gap)
		check(t, r.SetFrequency(0.701))
		check(t, r.Observe(samples[:2*(start+overlap(c))], sent[:start]))
		check(t, r.Skip(gap))
		must(r.Track(got, samples[2*(start+gap):]))
		atMost(t, name+": errors after the gap", fixture.ErrorRate(got, sent[start+gap:]), 0.01)
		atMost(t, name+": error of the frequency", math.Abs(r.Health().Frequency-0.7), 1e-3)
	}
}

func TestCarrierCallsRefuseWhatTheyCannotDo(t *testing.T) {
	all := configs()
	auto, paper, frozen := must(receiver.New(all["auto"])), must(receiver.New(all["additive"])), must(receiver.New(all["auto"]))
	frozen.SetFrozen(true)
	before := saved(auto)
	for i, call := range [][2]error{
		{auto.SetFrequency(math.NaN()), receiver.ErrSetting}, {auto.SetFrequency(4), receiver.ErrSetting}, {auto.Skip(-1), receiver.ErrSetting},
		{must(receiver.New(all["real"])).SetFrequency(0), receiver.ErrNotIQ},
		{paper.StartBurst(), receiver.ErrUnsupported}, {paper.SetFrequency(0), receiver.ErrUnsupported}, {paper.Skip(math.MaxInt), nil},
		{frozen.StartBurst(), receiver.ErrFrozen}, {new(receiver.Receiver).Skip(1), receiver.ErrUntrained},
	} {
		if !errors.Is(call[0], call[1]) {
			t.Errorf("call %d: %v, want %v", i, call[0], call[1])
		}
	}
	if !bytes.Equal(saved(auto), before) {
		t.Error("a refused call changed the receiver")
	}
}

// Bursts of garbage at any level, long gaps and wrong frequencies must leave a receiver that can
// be saved, and that decodes the next good bursts about as well as a cold one.
func TestAnyBurstsLeaveAWorkingReceiver(t *testing.T) {
	statistical(t)
	for name, l := range burstLinks() {
		l.payload = 100
		r, rng, phase := must(receiver.New(l.config)), random(2), 0.0
		for range 30 {
			samples, sent := l.burst(rng, r.Config(), &phase)
			switch rng.IntN(7) {
			case 0:
				samples = turned(samples, complex(math.Pow(10, 60*rng.Float64()-30), 0))
			case 1:
				rng.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
			case 2:
				samples = turned(samples, []complex128{0, cmplx.NaN()}[rng.IntN(2)])
			case 3:
				check(t, errors.Join(r.Skip(rng.IntN(math.MaxInt32)), r.SetFrequency(6*rng.Float64()-3)))
			}
			check(t, r.StartBurst())
			l.receive(t, r, samples, sent)
			if _, err := receiver.Load(saved(r)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		check(t, r.SetFrequency(l.frequency))
		var rates []float64
		for range 40 {
			samples, sent := l.burst(rng, r.Config(), &phase)
			check(t, r.StartBurst())
			rates = append(rates, fixture.ErrorRate(l.receive(t, r, samples, sent), sent[l.pilots:]))
		}
		slices.Sort(rates[20:])
		atMost(t, name+": median errors afterwards", rates[30], 1.5*l.errorRate(t, 20, startCold)+0.03)
	}
}

// A new receiver takes a large offset from the first preamble, where a phase for each block of pilots fits nearly as well.
func TestALargeOffsetIsFoundInTheFirstBurst(t *testing.T) {
	const trials = 200
	l, rng := burstLink{config: receiver.Config{Codebook: named("qpsk")}, pilots: 48, payload: 100, snr: 12, frequency: 0.045}, random(1)
	r, lost := must(receiver.New(l.config)), 0.0
	for range trials {
		samples, sent := l.burst(rng, r.Config(), new(float64))
		if r.Reset(); fixture.ErrorRate(l.receive(t, r, samples, sent), sent[l.pilots:]) > 0.1 {
			lost++
		}
	}
	atMost(t, "share of first bursts lost", lost/trials, 0.1)
}

// A false alarm of a lost link falls back on the frequency that pilots alone have shown.
func TestBurstsHoldALargeOffset(t *testing.T) {
	l, rng := burstLink{config: receiver.Config{Codebook: named("qam16")}, pilots: 48, payload: 100, snr: 22, swing: 5, frequency: 0.045}, random(1)
	r, phase, strayed := must(receiver.New(l.config)), 0.0, 0.0
	for range 40 {
		r.Reset()
		for burst := range 8 {
			samples, sent := l.burst(rng, r.Config(), &phase)
			if burst == 7 { // its pilots are lost in noise after the first few
				for i := 2 * 16; i < 2*40; i++ {
					samples[i] = float32(rng.NormFloat64())
				}
			}
			check(t, r.Skip(rng.IntN(400)))
			check(t, r.StartBurst())
			l.receive(t, r, samples, sent)
		}
		if math.Abs(r.Health().Frequency-l.frequency) > 0.01 {
			strayed++
		}
	}
	atMost(t, "share of links that lose the frequency", strayed/40, 0.15)
}
