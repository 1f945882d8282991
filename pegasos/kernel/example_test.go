package kernel_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/marginrx/marginrx/pegasos/kernel"
)

// Learn an amplifier's gain curve from readings of which one in twenty is wild.
func ExampleRegressor() {
	amplifier, err := kernel.NewRegressor(1, kernel.Budget{Centres: 16}, kernel.Config{Width: 0.5, Sigma: 0.05, Average: true})
	if err != nil {
		log.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		in := 3 * rng.Float64()
		out := math.Tanh(in) + 0.02*rng.NormFloat64()
		if i%20 == 0 {
			out = 100
		}
		if err := amplifier.Update([]float64{in}, []float64{out}); err != nil {
			log.Fatal(err)
		}
	}
	out := make([]float64, 1)
	for _, in := range []float64{0.5, 1, 2} {
		if err := amplifier.Predict(out, []float64{in}); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.1f gives %.1f\n", in, out[0])
	}
	// Output:
	// 0.5 gives 0.5
	// 1.0 gives 0.8
	// 2.0 gives 1.0
}
