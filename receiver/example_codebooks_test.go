package receiver_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// Each frame has QPSK pilots, a QPSK header and a 64-QAM payload. The pilots cannot show the
// amplifier's compression, which is learned from the payload.
func ExampleReceiver_UseCodebook() {
	const header, payload = 0, 1
	qpsk, _ := codebook.Named("qpsk")
	qam64, _ := codebook.Named("qam64")
	rx, err := receiver.New(receiver.Config{Codebook: qpsk, Others: receiver.Codebooks{qam64}})
	if err != nil {
		log.Fatal(err)
	}

	// The link: a saturating amplifier, 0.003 radians a symbol of offset, and 28 dB.
	rng, phase := rand.New(rand.NewPCG(1, 2)), 0.0
	send := func(book *codebook.Codebook, n int) (samples []float32, sent []uint16) {
		points := book.AppendPoints(nil)
		for range n {
			j := rng.IntN(book.Len())
			x := complex(points[2*j], points[2*j+1])
			phase += 0.003
			y := x*cmplx.Rect(math.Pow(1+math.Pow(0.6*cmplx.Abs(x), 4), -0.25), phase) + 0.028*complex(rng.NormFloat64(), rng.NormFloat64())
			samples, sent = append(samples, float32(real(y)), float32(imag(y))), append(sent, uint16(j))
		}
		return samples, sent
	}

	var wrong [2]int
	decided := make([]uint16, 900)
	for frame := range 40 {
		_ = rx.UseCodebook(header)
		_ = rx.Observe(send(qpsk, 32))
		for part, n := range [...]int{header: 64, payload: 900} {
			_ = rx.UseCodebook(part)
			samples, sent := send(rx.Codebook(), n)
			_, _ = rx.Track(decided, samples)
			for i := range sent {
				if frame >= 10 && decided[i] != sent[i] {
					wrong[part]++
				}
			}
		}
	}
	fmt.Println("header errors:", wrong[header])
	fmt.Println("under 1 in 1000 of the payload:", wrong[payload] < 27)
	// Output:
	// header errors: 0
	// under 1 in 1000 of the payload: true
}
