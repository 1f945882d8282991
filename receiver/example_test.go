package receiver_test

import (
	"fmt"
	"log"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// Learn a saturating amplifier from 256 pilots, then decode.
func Example() {
	samples, sent := fixture.NamedLink("amplifier-64").Draw(1, 10256)
	pilots, payload := samples[:2*256], samples[2*256:]

	book, err := codebook.Named("qam64")
	if err != nil {
		log.Fatal(err)
	}
	rx, err := receiver.New(receiver.Config{Codebook: book})
	if err != nil {
		log.Fatal(err)
	}
	if err := rx.Train(pilots, sent[:256]); err != nil {
		log.Fatal(err)
	}
	symbols := make([]uint16, len(payload)/2)
	if _, err := rx.Decode(symbols, payload); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rx.Choice().Means, fixture.ErrorRate(symbols, sent[256:]) < 0.005)
	// Output: amplifier true
}

// Follow a link whose frames of 1000 symbols open with 64 pilots.
func ExampleReceiver_Track() {
	stream := fixture.NamedLink("coloured").Stream(1)
	rx := must(receiver.New(receiver.Config{Codebook: must(codebook.Named("qam16"))}))
	samples, sent, symbols := make([]float32, 2*1000), make([]uint16, 1000), make([]uint16, 936)
	for range 10 {
		stream.Fill(samples, sent)
		if err := rx.Observe(samples[:2*64], sent[:64]); err != nil {
			log.Fatal(err)
		}
		if _, err := rx.Track(symbols, samples[2*64:]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(rx.Health().Locked, fixture.ErrorRate(symbols, sent[64:]) < 0.02)
	// Output: true true
}

// One goroutine learns while another decodes. Two snapshots pass between them,
// so that neither waits for the other and nothing is allocated.
func ExampleReceiver_FillDecoder() {
	link := fixture.NamedLink("coloured")
	rx := must(receiver.New(receiver.Config{Codebook: must(codebook.Named("qam16"))}))
	idle, fresh := make(chan *receiver.Decoder, 2), make(chan *receiver.Decoder, 2)
	idle <- rx.NewDecoder()
	idle <- rx.NewDecoder()

	go func() {
		defer close(fresh)
		for seed := range uint64(20) {
			if err := rx.Observe(link.Draw(seed, 64)); err != nil {
				log.Fatal(err)
			}
			decoder := <-idle
			if err := rx.FillDecoder(decoder); err != nil {
				log.Fatal(err)
			}
			fresh <- decoder
		}
	}()

	payload, sent := link.Draw(100, 2000)
	symbols := make([]uint16, len(sent))
	for decoder := range fresh {
		if _, err := decoder.Decode(symbols, payload); err != nil {
			log.Fatal(err)
		}
		idle <- decoder
	}
	fmt.Println(fixture.ErrorRate(symbols, sent) < 0.02)
	// Output: true
}

func ExampleFootprint() {
	bytes, err := receiver.Footprint(receiver.Config{Codebook: must(codebook.Named("qam16"))})
	fmt.Println(bytes <= 96<<10, err)
	// Output: true <nil>
}
