package radio

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver/codebook"
)

// The stream opens inside a frame, and nine whole ones follow.
func TestReceive(t *testing.T) {
	book, _ := codebook.Named("qam16")
	rng, points, pilots := rand.New(rand.NewPCG(1, 2)), book.AppendPoints(nil), make([]uint16, 64)
	for i := range pilots {
		pilots[i] = uint16(rng.IntN(16))
	}
	var stream []complex64
	var want, got []bool
	for i := 377; i < 10_000; i++ {
		symbol := rng.IntN(16)
		if i%1000 < len(pilots) {
			symbol = int(pilots[i%1000])
		} else if i >= 1000 {
			want = append(want, symbol&8 != 0, symbol&4 != 0, symbol&2 != 0, symbol&1 != 0)
		}
		stream = append(stream, 3i*complex64(complex(points[2*symbol]+0.04*rng.NormFloat64(), points[2*symbol+1]+0.04*rng.NormFloat64())))
	}
	blocks := make(chan []complex64, 3)
	for block := range slices.Chunk(stream, 4096) {
		blocks <- block
	}
	close(blocks)
	err := Receive(blocks, pilots, func(llr []int8) {
		for _, value := range llr {
			got = append(got, value > 0)
		}
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%v: the %d bits received are not the %d sent", err, len(got), len(want))
	}
}
