// Package report counts receivers' errors and the information that their soft bits
// lose, and presents error rates with intervals, and GMI, as a table or as JSON.
package report

import (
	"math"
	"math/bits"
)

// A Tally counts one receiver's errors.
type Tally struct {
	symbols, symbolErrors uint64
	bitErrors             uint64
	bitErrorSquares       uint64 // the sum over symbols of their bit errors, squared
}

// Add counts a block of decisions.
func (t *Tally) Add(decided, sent []uint16) {
	t.symbols += uint64(len(sent))
	for i, symbol := range sent {
		if decided[i] != symbol {
			wrong := uint64(bits.OnesCount16(decided[i] ^ symbol))
			t.symbolErrors++
			t.bitErrors += wrong
			t.bitErrorSquares += wrong * wrong
		}
	}
}

// A Rate is a count of errors, with a 95% interval on their probability.
type Rate struct {
	Errors uint64  `json:"errors"`
	Total  uint64  `json:"total"`
	Rate   float64 `json:"rate"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// SymbolRate returns the symbol error rate. The interval takes symbols to err
// independently, and so is too narrow where errors come in bursts.
func (t *Tally) SymbolRate() Rate {
	return newRate(t.symbolErrors, t.symbols, 1)
}

// bitRate returns the bit error rate of symbols that are width bits wide. A
// symbol's bits often err together, and the interval is widened to match.
func (t *Tally) bitRate(width int) Rate {
	cluster := float64(width) // the worst case, while there is nothing to measure
	if t.bitErrors > 0 {
		cluster = float64(t.bitErrorSquares) / float64(t.bitErrors)
	}
	return newRate(t.bitErrors, t.symbols*uint64(width), cluster)
}

// newRate gives Wilson's score interval for total/cluster independent trials.
func newRate(wrong, total uint64, cluster float64) Rate {
	const z = 1.959964 // the normal quantile of 97.5%
	if total == 0 {
		return Rate{High: 1}
	}
	p, slack := float64(wrong)/float64(total), z*z*cluster/float64(total)
	centre, half := p+slack/2, math.Sqrt(slack*p*(1-p)+slack*slack/4)
	high := (centre + half) / (1 + slack)
	// The product of the two ends is p²/(1 + slack); dividing keeps a zero exact.
	return Rate{Errors: wrong, Total: total, Rate: p, Low: p * p / (centre + half), High: min(high, 1)}
}
