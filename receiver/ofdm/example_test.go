package ofdm_test

import (
	"fmt"
	"log"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// A packet of 2 training rows and 20 of 16-QAM, through multipath and under a tone.
func Example() {
	link := fixture.OFDM{Codebook: fixture.QAM(16), FFT: 64, Training: 2, Spacing: 14, SNR: 25, Spread: 1, Tone: 2, ToneBin: 9}
	for bin := -26; bin <= 26; bin++ {
		if bin != 0 {
			link.Bins = append(link.Bins, bin)
		}
	}
	packet := link.Draw(1, 22) // Sent holds the known points, and NaN for the data

	book, _ := codebook.Named("qam16")
	rx, err := ofdm.New(ofdm.Config{Codebook: book, Bins: link.Bins, PayloadOnly: true})
	if err != nil {
		log.Fatal(err)
	}
	llr := make([]float32, 4*22*52)
	cells, err := rx.TrackSoft(llr, packet.Cells, packet.Sent)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cells, "cells of data; locked:", rx.Health().Locked)
	for i, carrier := range rx.Carriers(nil) {
		if carrier.Noise > 1 {
			fmt.Println("an interferer at bin", link.Bins[i])
		}
	}
	// Output:
	// 960 cells of data; locked: true
	// an interferer at bin 9
}
