package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// dependent is the share of a column's energy that must be its own, beyond rounding.
const dependent = 1e-11

// rowsAColumn is the fewest that a fit has.
const rowsAColumn = 3

// A regression takes columns into a least-squares fit, and out again, by the sweep operator.
// The target's row then holds the coefficients, and its diagonal the energy that they leave.
type regression struct {
	sums
	size, target int
	chosen       []bool
	count        int
	energy       []float64 // of each column, at the start
	column       []complex128
}

// start begins from a copy of sums of so many columns, one of which is the target.
func (r *regression) start(from sums, size, target int) {
	copy(r.sums, from[:packed(size)])
	r.size, r.target, r.count = size, target, 0
	clear(r.chosen)
	for k := range size {
		r.energy[k] = r.diagonal(k)
	}
}

// needs says how much energy of its own a column must have, at least.
func (r *regression) needs(k int, least float64) { r.energy[k] = max(r.energy[k], least/dependent) }

// residual returns the energy that the fit leaves.
func (r *regression) residual() float64 {
	return max(r.diagonal(r.target), dense.Tiny*r.energy[r.target], dense.Tiny*dense.Tiny)
}

// free reports whether a column that is not in the fit adds anything to it.
func (r *regression) free(k int) bool { return k != r.target && r.diagonal(k) > dependent*r.energy[k] }

// toggle takes a column in or out.
func (r *regression) toggle(k int) {
	sign, pivot, column := 1.0, r.diagonal(k), r.column[:r.size]
	if r.chosen[k] = !r.chosen[k]; !r.chosen[k] {
		sign = -1
	}
	for i := range column {
		column[i] = r.at(i, k)
	}
	r.add(-1/pivot, column)
	for i, v := range column {
		if v *= complex(sign/pivot, 0); i < k {
			r.sums[packed(k)+i] = cmplx.Conj(v)
		} else {
			r.sums[packed(i)+k] = v
		}
	}
	r.sums[packed(k)+k] = complex(-1/pivot, 0)
	r.count += int(sign)
}

// include takes a column in, if it adds anything.
func (r *regression) include(k int) {
	if !r.chosen[k] && r.free(k) {
		r.toggle(k)
	}
}

func (r *regression) coefficient(k int) complex128 {
	if !r.chosen[k] {
		return 0
	}
	return r.at(r.target, k)
}

// worth returns ln of the factor by which a column lowers the residual, or would.
func (r *regression) worth(k int) float64 {
	residual, change := r.residual(), dense.Power(r.at(r.target, k))/r.diagonal(k)
	return math.Abs(math.Log(max(residual-change, dense.Tiny*r.energy[r.target]) / residual))
}

// stepwise takes in the column that is worth most over its cost, and drops any that is no
// longer worth the least cost, until nothing changes. The cost is over so many rows.
func (r *regression) stepwise(rows, least float64, cost func(k int) float64) {
	for range 4 * r.size {
		freedom, best, margin := rows-float64(r.count), -1, 0.0
		for k := range r.size {
			var own float64
			switch {
			case r.chosen[k]:
				if own = 0.9*least - freedom*r.worth(k); own > 0 {
					own += math.MaxFloat32 // dropping comes first
				}
			case r.free(k) && rowsAColumn*float64(r.count+1) <= rows:
				own = freedom*r.worth(k) - cost(k)
			}
			if own > margin {
				best, margin = k, own
			}
		}
		if best < 0 {
			return
		}
		r.toggle(best)
	}
}

// expected returns the mean squared error that the fit will have on other rows.
func (r *regression) expected(rows float64) float64 {
	freedom := max(rows-float64(r.count), 1)
	return r.residual() * rows / (freedom * freedom)
}
