package dense

import (
	"math"
	"math/bits"
)

// Tiny is a weight or an energy that counts as none. Sums that fade below it are
// cleared, as denormal numbers are slow.
const Tiny = 1e-9

// Chance returns the χ², of the given degrees of freedom, that is as rare as so
// many deviations of a Gaussian (Wilson and Hilferty's approximation).
func Chance(freedom, deviations float64) float64 {
	variance := 2 / (9 * freedom)
	root := 1 - variance + deviations*math.Sqrt(variance)
	return freedom * root * root * root
}

// Evidence returns the share of an estimated effect that is worth keeping: none
// up to the energy that chance reaches, and nearly all soon above it.
func Evidence(energy, chance float64) float64 {
	if !(energy > chance) {
		return 0
	}
	return 1 - chance*chance/(energy*energy)
}

// An Average is a weighted mean that forgets beyond a given weight.
type Average struct{ Value, Weight float64 }

// Add takes in samples by their weighted sum and their weight.
func (a *Average) Add(sum, weight, memory float64) {
	if !(weight > 0) {
		return
	}
	a.Weight = Clamp(a.Weight+weight, weight, max(memory, weight))
	if a.Value += (sum - weight*a.Value) / a.Weight; math.Abs(a.Value) < Tiny*Tiny {
		a.Value = 0
	}
}

// Random draws numbers by Knuth's 64-bit linear congruence. Its whole state is
// one integer, which a save holds.
type Random uint64

// Below returns a number from 0 to n−1.
func (r *Random) Below(n int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	high, _ := bits.Mul64(uint64(*r), uint64(n))
	return int(high)
}
