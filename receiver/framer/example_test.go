package framer_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// A stream opens inside a frame. Each has 64 pilots, and then 936 symbols of payload.
func Example() {
	book, _ := codebook.Named("qam16")
	rng, points := rand.New(rand.NewPCG(1, 2)), book.AppendPoints(nil)
	pilots := make([]uint16, 64)
	for i := range pilots {
		pilots[i] = uint16(rng.IntN(16))
	}
	var stream []complex64
	for i := 377; i < 10_000; i++ {
		symbol := rng.IntN(16)
		if i%1000 < len(pilots) {
			symbol = int(pilots[i%1000])
		}
		stream = append(stream, 3i*complex64(complex(points[2*symbol]+0.05*rng.NormFloat64(), points[2*symbol+1]+0.05*rng.NormFloat64())))
	}

	rx, _ := receiver.New(receiver.Config{Codebook: book})
	frames, _ := framer.New(rx, framer.Config{Length: 1000, Pilots: pilots, Sync: framer.Search})
	llr, bits := make([]float32, 4*frames.Room(4096)), 0
	for block := range slices.Chunk(stream, 4096) {
		result, err := frames.Soft(llr, receiver.Floats(block))
		if err != nil {
			log.Fatal(err)
		}
		bits += len(llr[:result.Written])
	}
	fmt.Println(frames.Status().Frames, "frames of", bits/9, "soft bits")
	// Output: 9 frames of 3744 soft bits
}
