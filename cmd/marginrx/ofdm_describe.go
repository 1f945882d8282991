package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/bins"
	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

const (
	// noisyRise is how many dB above the median a carrier's noise must be to be listed.
	noisyRise = 6
	// mostNoisy is how many runs of such carriers the text names.
	mostNoisy = 5
)

// An ofdmDescription is what inspect says of a saved OFDM receiver.
type ofdmDescription struct {
	OFDM           bool        `json:"ofdm"`
	Codebook       string      `json:"codebook"` // "" for a user's own
	OtherCodebooks []string    `json:"other_codebooks,omitempty"`
	FFT            int         `json:"fft"`
	Shifted        bool        `json:"fft_shifted"`
	NoAmplifier    bool        `json:"no_amplifier"`
	Trained        bool        `json:"trained"`
	Locked         bool        `json:"locked"`
	MER            float64     `json:"mer_db"`
	Frequency      float64     `json:"frequency"`
	Clock          float64     `json:"clock"`
	Distortion     float64     `json:"distortion"`
	Rows           uint64      `json:"rows"`
	Pilots         uint64      `json:"pilots"`
	Footprint      int         `json:"footprint_bytes"`
	Codewords      [][]float64 `json:"codewords"`
	Carriers       carriers    `json:"carriers"`

	config ofdm.Config
}

func describeOFDM(r *ofdm.Receiver) (ofdmDescription, error) {
	c, h, book := r.Config(), r.Health(), r.Codebook()
	footprint, err := ofdm.Footprint(c)
	all := readCarriers(r, c)
	return ofdmDescription{
		OFDM: true, Codebook: book.Name(), OtherCodebooks: nameOthers(listCodebooks(c.Codebook, c.Others), book),
		FFT: c.FFT, Shifted: c.Shifted, NoAmplifier: c.NoAmplifier, Trained: all.learned(),
		Locked: h.Locked, MER: h.MER, Frequency: h.Frequency, Clock: h.Clock, Distortion: h.Distortion, Rows: h.Rows, Pilots: h.Pilots,
		Footprint: footprint, Codewords: rows(book.AppendPoints(nil), book.Dim()), Carriers: all, config: c,
	}, err
}

func (d ofdmDescription) String() string {
	var b listing
	b.codebooks(d.Codebook, d.Codewords, d.OtherCodebooks)
	b.line("OFDM", "%d carriers: %s", len(d.Carriers), spellOFDM(d.config))
	if d.Trained {
		b.line("link", "%s, MER %.1f dB", lockText(d.Locked), d.MER)
		b.line("SNR", "%s", d.Carriers.snrRange())
		if noisy := d.Carriers.noisy(); noisy != "" {
			b.line("noisy", "%s", noisy)
		}
		b.line("CFO", "%.2g rad a row", d.Frequency)
		b.line("clock", "%.2g rad a bin in each row", d.Clock)
		if d.Distortion > 0 {
			b.line("amplifier", "distortion at %.1f dB is cancelled", decibels(d.Distortion))
		}
		b.line("pilots", "%d in %d rows", d.Pilots, d.Rows)
	} else {
		b.line("channel", "none at present")
	}
	b.line("footprint", "%d bytes", d.Footprint)
	return b.String()
}

// noisy names the runs of carriers whose noise stands out, or returns "".
func (cs carriers) noisy() string {
	noises := make([]float64, len(cs))
	for i, c := range cs {
		noises[i] = c.Noise
	}
	slices.Sort(noises)
	median := noises[(len(noises)-1)/2]
	var loud []int
	for _, c := range cs {
		if decibels(c.Noise/median) >= noisyRise {
			loud = append(loud, c.Bin)
		}
	}
	if loud == nil {
		return ""
	}
	slices.Sort(loud)
	runs := strings.Split(bins.Format(loud), ",")
	list := strings.Join(runs[:min(len(runs), mostNoisy)], ",")
	if len(runs) > mostNoisy {
		list += " and others"
	}
	return fmt.Sprintf("at %s, up to %.0f dB above the median", list, decibels(noises[len(noises)-1]/median))
}

// carrierPanels show each carrier's gain and noise, and their ratio.
func carrierPanels(d ofdmDescription) []chart.Panel {
	var signal, noise, snr []float64
	for _, c := range d.Carriers {
		signal, noise, snr = append(signal, decibels(c.signal)), append(noise, decibels(c.Noise)), append(snr, c.snr())
	}
	at := bins.Frequencies(d.config.Bins, d.FFT)
	return []chart.Panel{
		chart.Spectrum{Title: "Gain and noise", YLabel: "power of a cell (dB)", Bins: at, Series: []chart.Series{
			{Name: "gain × codebook", Y: signal}, {Name: "noise and interference", Y: noise},
		}},
		chart.Spectrum{Title: "Signal over noise", YLabel: "dB", Bins: at, Series: []chart.Series{{Name: "SNR", Y: snr}}},
	}
}
