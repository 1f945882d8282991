package diagnose

import (
	"math"
	"slices"
)

const (
	// alikeRun is how many equal pilots in a row are left out. They match every shift and every
	// neighbour alike, and would drown the pilots that can tell those apart.
	alikeRun = 8
	// Chance must pass as exp(−t): rarely for samples, which are tried at thousands of shifts, and
	// less rarely for what repeats in them, which only shifts that overlap the pilots meet.
	rareT, repeatT = 11, 5
	// wholly is the share of what repeats that a match must explain, where pilots are too few for more proof.
	wholly = 0.8
)

// pilots are those that can show a mistake.
type pilots struct {
	columns   [][]float64
	positions []int
	// slots says which pilot of the period each is, and is nil if they do not repeat.
	slots            []int
	period, distinct int
	frame            int // the symbols after which they repeat, or 0
}

func newPilots(points []float32, dim int, positions []int) pilots {
	n := len(positions)
	p := pilots{period: 1}
	for p.period < n && !slices.Equal(points[p.period*dim:n*dim], points[:(n-p.period)*dim]) {
		p.period++
	}
	if p.period < n {
		p.frame = positions[p.period] - positions[0]
	}
	var kept []float32
	for first, last := 0, 0; first < n; first = last {
		for last < n && slices.Equal(points[last*dim:][:dim], points[first*dim:][:dim]) {
			last++
		}
		for i := first; i < last && last-first < alikeRun; i++ {
			kept, p.positions = append(kept, points[i*dim:][:dim]...), append(p.positions, positions[i])
			if p.period < n {
				p.slots = append(p.slots, i%p.period)
			}
			if i < p.period {
				p.distinct++
			}
		}
	}
	p.columns = whiten(kept, dim)
	return p
}

// A match says how well samples predict the pilots.
type match struct {
	share float64 // of the pilots' variance, beyond what chance would give
	// seen says that independent samples would not give it, even among thousands of tries. But
	// where pilots repeat, so does any chance likeness to whatever else repeats; sure rules that out too.
	seen, sure bool
	once       float64 // the χ² that counts each pilot of the period once
}

// passes reports whether a χ² with k degrees of freedom is beyond what it reaches with a
// probability of exp(−t), by Laurent and Massart's bound.
func passes(statistic, k, t float64) bool { return statistic > k+2*math.Sqrt(k*t)+2*t }

// reach returns which pilots fall among the received samples at a shift.
func (p pilots) reach(received [][]float64, shift int) (first, last int) {
	first, _ = slices.BinarySearch(p.positions, -shift)
	last, _ = slices.BinarySearch(p.positions, len(received[0])-shift)
	return first, last
}

func (p pilots) dot(x, y []float64, first, last, shift int) (sum float64) {
	for i := first; i < last; i++ {
		sum += x[i] * y[p.positions[i]+shift]
	}
	return sum
}

// correlate matches each pilot with the sample of received that is shift after its position.
func (p pilots) correlate(received [][]float64, shift int) match {
	if len(p.columns) == 0 || len(received) == 0 {
		return match{}
	}
	first, last := p.reach(received, shift)
	if last-first < max(1, len(p.positions)/4) {
		return match{}
	}
	n, statistic := float64(last-first), 0.0
	for _, x := range p.columns {
		for _, y := range received {
			sum := p.dot(x, y, first, last, shift)
			statistic += sum * sum / n
		}
	}
	k := float64(len(p.columns) * len(received))
	m := match{share: min(1, max(0, statistic-k)/(n*float64(len(p.columns)))), seen: passes(statistic, k, rareT), once: statistic}
	if m.sure = m.seen; m.seen && p.slots != nil {
		m.once = p.once(received, first, last, shift)
		m.sure = passes(m.once, k, repeatT) || m.once > wholly*float64(p.distinct*min(len(p.columns), len(received)))
	}
	return m
}

// once returns the χ² of the samples' sums over the periods.
func (p pilots) once(received [][]float64, first, last, shift int) (statistic float64) {
	for _, y := range received {
		sums, energy := make([]float64, p.period), math.SmallestNonzeroFloat64
		for i := first; i < last; i++ {
			sums[p.slots[i]] += y[p.positions[i]+shift]
		}
		for _, sum := range sums {
			energy += sum * sum
		}
		for _, x := range p.columns {
			sum := p.dot(x, y, first, last, shift)
			statistic += sum * sum / energy
		}
	}
	return statistic
}

// inWindow matches the pilots with all the samples of a window. Pilots resemble their own shifts,
// so it takes the best shift first, and judges the next by what that leaves.
func (p pilots) inWindow(received [][]float64, before, after int) (total match) {
	left, taken := make([][]float64, len(received)), map[int]bool{}
	for k, y := range received {
		left[k] = slices.Clone(y)
	}
	for {
		var best match
		at := 0
		for shift := -before; shift <= after; shift++ {
			if m := p.correlate(left, shift); m.seen && !taken[shift] && m.share > best.share {
				best, at = m, shift
			}
		}
		if !best.seen {
			break
		}
		first := p.correlate(received, at) // what is left of it would flatter a later shift
		total = match{share: min(1, total.share+best.share), seen: true, sure: total.sure || first.sure, once: total.once + first.once}
		taken[at] = true
		p.subtract(left, at)
	}
	if !total.seen {
		return p.correlate(received, 0)
	}
	total.sure = total.sure || passes(total.once, float64((before+after+1)*len(p.columns)*len(received)), repeatT)
	return total
}

// subtract takes from the samples what the pilots explain of them at a shift.
func (p pilots) subtract(received [][]float64, shift int) {
	first, last := p.reach(received, shift)
	for _, x := range p.columns {
		for _, y := range received {
			gain := p.dot(x, y, first, last, shift) / float64(last-first)
			for i := first; i < last; i++ {
				y[p.positions[i]+shift] -= gain * x[i]
			}
		}
	}
}
