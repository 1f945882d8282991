package report

import (
	"math"
	"sync"
)

// A Loss sums the information that one receiver's soft bits lose.
type Loss struct {
	symbols uint64
	bits    float64
}

// Add counts a block of soft bits, ln P(1)/P(0), with width of them for each sent
// symbol and the most significant first.
func (l *Loss) Add(soft []float32, sent []uint16, width int) {
	table := lossTable()
	var nats float64
	for i, symbol := range sent {
		for b, llr := range soft[i*width:][:width] {
			// ln(1 + exp(−x)) = max(−x, 0) + ln(1 + exp(−|x|))
			x := float64(llr) * float64(2*int(symbol>>(width-1-b)&1)-1)
			size := math.Abs(x)
			nats += (size - x) / 2
			if place := size * lossSteps; place < lossReach*lossSteps {
				k := int(place)
				nats += table[k] + (place-float64(k))*(table[k+1]-table[k])
			}
		}
	}
	l.symbols += uint64(len(sent))
	l.bits += nats / math.Ln2
}

// A logarithm and an exponential for every bit would cost many times the decoding.
// Between these steps a straight line is within 1e-6 nats, as is zero beyond the reach.
const lossSteps, lossReach = 256, 24

var lossTable = sync.OnceValue(func() *[lossSteps*lossReach + 1]float64 {
	var table [lossSteps*lossReach + 1]float64
	for k := range table {
		table[k] = math.Log1p(math.Exp(-float64(k) / lossSteps))
	}
	return &table
})

// GMI returns the generalised mutual information, in bits a symbol, for symbols
// of this entropy. It is negative where the soft bits mislead more than they tell.
func (l *Loss) GMI(entropy float64) float64 {
	return entropy - l.bits/float64(max(l.symbols, 1))
}

// A Histogram counts how often each codeword was sent.
type Histogram []uint64

// Add counts a block of symbols.
func (h Histogram) Add(sent []uint16) {
	for _, symbol := range sent {
		h[symbol]++
	}
}

// Entropy returns that of a symbol, in bits. Counts understate it, by much if they
// are few, so it is log2 of the codebook's size unless Pearson's test rejects that.
func (h Histogram) Entropy() float64 {
	const deviations = 5 // so that a uniform source all but never passes for a shaped one
	var total float64
	for _, count := range h {
		total += float64(count)
	}
	even := total / float64(len(h))
	var entropy, chiSquare float64
	for _, count := range h {
		n := float64(count)
		chiSquare += (n - even) * (n - even) / even
		if n > 0 {
			entropy -= n / total * math.Log2(n/total)
		}
	}
	// Wilson and Hilferty: the cube root of χ²/k is normal, with mean 1 − v and variance v.
	k := float64(len(h) - 1)
	if v := 2 / (9 * k); math.Cbrt(chiSquare/k) > 1-v+deviations*math.Sqrt(v) {
		return entropy
	}
	return math.Log2(float64(len(h)))
}
