package codebook_test

import (
	"fmt"
	"log"

	"github.com/marginrx/marginrx/receiver/codebook"
)

func ExampleNamed() {
	book, err := codebook.Named("qpsk-dvbs2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bits: %.2f\n", book.Bits(), book.AppendPoints(nil))
	// Output: 2 bits: [0.71 0.71 0.71 -0.71 -0.71 0.71 -0.71 -0.71]
}

func ExampleNew() {
	// Three levels carry symbols, though not bits.
	book, err := codebook.New([]float64{-1, 0, 1}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(book.Len(), book.Dim(), book.Bits())
	// Output: 3 1 0
}
