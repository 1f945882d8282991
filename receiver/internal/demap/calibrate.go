package demap

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Soft bits are counted in bins, four an octave, from 2^lowOctave up.
	softBins  = 64
	lowOctave = -3
	binRatio  = 1.19

	// The scale is sought within so many bins of the Gaussian one. Each bin away
	// must gain scaleCost nats, times its distance, and scaleShare of the loss.
	// Under heavy tails it may be far lower, where the errors come from bursts,
	// and costs no more than nearScale bins do.
	nearScale          = 3
	scaleDown, scaleUp = 32, 8
	scaleCost          = 0.25
	scaleShare         = 0.006
	lightTailToll      = 4 // times as much, for scale and clip, where the Gaussian ones are likely to be right

	// With no sign of heavy tails the clip is the odds of an error, within these
	// bounds; but few pilots cannot rule impulses out, and vouch for less. A
	// lower clip must gain clipCost nats.
	minClip, maxClip = 9, 20
	fewPilotsClip    = 6
	clipCost         = 2
	lowestClip       = 1
)

// softLevel describes a soft bit of one bin's size.
type softLevel struct {
	size        float64
	right       float64 // the loss, in nats, if its sign is right
	wrongChance float64
}

var softLevels = func() (levels [scaleDown + softBins + scaleUp]softLevel) {
	for i := range levels {
		const centre = 0.74 // of a bin, as float32 divides an octave
		size := math.Exp2(lowOctave + (float64(i-scaleDown)+centre)/4)
		levels[i] = softLevel{size, math.Log1p(math.Exp(-size)), 1 / (1 + math.Exp(size))}
	}
	return levels
}()

// binOf gives twice a soft bit's bin, by its exponent and two bits more.
var binOf = func() (bins [1 << 10]uint8) {
	for i := range bins {
		bins[i] = uint8(2 * min(max(i-4*(127+lowOctave), 0), softBins-1))
	}
	return bins
}()

// A Calibrator fits a scale and a clip to soft bits by their cross-entropy, from
// a histogram. It starts from the scale that would suit Gaussian noise.
type Calibrator struct {
	counts      [2 * softBins]float64 // right and wrong, bin by bin
	Scale, Clip float64
}

// Layout makes c state.
func (c *Calibrator) Layout(st *store.Store) {
	st.Part("calibrator")
	store.Struct(st, "counts", &c.counts)
	st.Float("scale", &c.Scale)
	st.Float("clip", &c.Clip)
}

// Restart forgets all counts.
func (c *Calibrator) Restart() {
	clear(c.counts[:])
	c.Scale, c.Clip = 1, minClip
}

// Add counts the soft bits of a known symbol.
func (c *Calibrator) Add(soft []float32, symbol int) {
	zeros := ^uint32(symbol)
	for k := len(soft) - 1; k >= 0; k-- {
		pattern := math.Float32bits(soft[k])
		c.counts[(binOf[pattern<<1>>22]|uint8(pattern>>31^zeros)&1)%(2*softBins)]++
		zeros >>= 1
	}
}

// Fade keeps the given share of the counts.
func (c *Calibrator) Fade(keep float64) {
	for i, count := range c.counts {
		if c.counts[i] = keep * count; count < dense.Tiny {
			c.counts[i] = 0
		}
	}
}

// Expected returns the bits counted, and how many errors their own sizes foretell.
func (c *Calibrator) Expected() (bits, errors float64) {
	for bin := range softBins {
		count := c.counts[2*bin] + c.counts[2*bin+1]
		bits += count
		errors += count * softLevels[scaleDown+bin].wrongChance
	}
	return bits, errors
}

// Solve sets the scale and the clip. Under heavy tails, errors may come that
// the soft bits give no warning of.
func (c *Calibrator) Solve(heavyTails bool) {
	bits, errors := c.Expected()
	if !(bits > 1) {
		return
	}
	vouched := max(math.Log(2*bits), fewPilotsClip)
	usual := dense.Clamp(math.Log(bits/(errors+dense.Tiny)), min(vouched, minClip), maxClip)
	if heavyTails {
		usual = min(usual, vouched)
	}
	caution := float64(lightTailToll)
	if heavyTails {
		caution = 1
	}
	best, clip := c.fitClip(0, usual, bits, caution*clipCost)
	c.Scale, c.Clip = 1, clip
	toll := caution * scaleShare * best
	for _, way := range [...]struct{ step, end int }{{-1, -scaleDown}, {1, scaleUp}} {
		for shift := way.step; shift != way.end+way.step; shift += way.step {
			loss, clip := c.fitClip(shift, usual, bits, caution*clipCost)
			distance, free := float64(shift*way.step), heavyTails && shift < 0
			if free {
				distance = min(distance, nearScale)
			}
			if loss += (scaleCost*distance + toll) * distance; loss < best {
				best, c.Scale, c.Clip = loss, math.Exp2(float64(shift)/4), clip
			} else if !free {
				break
			}
		}
	}
}

// fitClip returns the least loss of the soft bits scaled by shift bins, and the
// clip that gives it.
func (c *Calibrator) fitClip(shift int, usual, bits, cost float64) (best, clip float64) {
	wrongAbove := 0.0
	for bin := range softBins {
		wrongAbove += c.counts[2*bin+1]
	}
	best, clip = math.Inf(1), usual
	below, above := 0.0, bits
	for bin := range softBins {
		level := &softLevels[scaleDown+shift+bin]
		if level.size >= usual {
			break
		}
		if loss := below + above*level.right + wrongAbove*level.size + cost; loss < best && level.size >= lowestClip {
			// Between the bins, the best clip is the odds of the bits above it.
			best, clip = loss, dense.Clamp(math.Log((above-wrongAbove)/wrongAbove), level.size/binRatio, level.size*binRatio)
		}
		count, wrong := c.counts[2*bin]+c.counts[2*bin+1], c.counts[2*bin+1]
		below += count*level.right + wrong*level.size
		above -= count
		wrongAbove -= wrong
	}
	if loss := below + above*math.Exp(-usual) + wrongAbove*usual; loss <= best {
		return loss, usual
	}
	return best, clip
}
