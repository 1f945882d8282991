package pegasos_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

// Noise that is strong in Q and weak in I calls for a decoder that trusts I.
func Example() {
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) *pegasos.Samples {
		z := linalg.NewMatrix(n, 2)
		for i := range n {
			z.Row(i)[0], z.Row(i)[1] = 0.2*rng.NormFloat64(), 2*rng.NormFloat64()
		}
		return &pegasos.Samples{Received: z}
	}
	learner, err := pegasos.New(pegasos.Config{
		Model:    pegasos.Additive,
		Codebook: linalg.Matrix{Rows: 2, Cols: 2, Data: []float64{1, 1, -1, -1}},
		Lambda:   1e-3,
		Batch:    20,
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := learner.Train(noise(1000), noise(1000), 500); err != nil {
		log.Fatal(err)
	}
	rate, err := learner.ErrorRate(noise(10000))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("error rate %.2f, where the nearest codeword gives 0.16\n", rate)
	// Output: error rate 0.00, where the nearest codeword gives 0.16
}
