package linalg_test

import (
	"fmt"
	"log"

	"github.com/marginrx/marginrx/linalg"
)

func ExamplePSD() {
	psd, err := linalg.NewPSD(2)
	if err != nil {
		log.Fatal(err)
	}
	a := linalg.Matrix{Rows: 2, Cols: 2, Data: []float64{1, 2, 2, 1}} // eigenvalues 3 and −1
	if err := psd.Project(a); err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Data)
	// Output: [1.5 1.5 1.5 1.5]
}

func ExampleGram() {
	gram, err := linalg.NewGram(1, 1)
	if err != nil {
		log.Fatal(err)
	}
	h, k := linalg.NewMatrix(1, 1), linalg.NewMatrix(1, 1)
	h.Data[0] = 3 // the point (3, 0) lies below the parabola k = h²
	if err := gram.Project(h, k); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", h.Data, k.Data)
	// Output: [1.000] [1.000]
}
