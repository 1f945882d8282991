package main

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/bins"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

const (
	simulatedRows, simulatedTraining = 50, 2 // in a frame
	simulatedSpacing                 = 12
	// The default SNR in dB is spareSNR, and snrABit for each bit of a symbol.
	spareSNR, snrABit = 12, 3
)

// An ofdmChannel adds its effects to a link that has its bins and its transform.
type ofdmChannel struct {
	name, summary string
	apply         func(*fixture.OFDM)
}

func ofdmChannels() []ofdmChannel {
	multipath := func(l *fixture.OFDM) {
		l.Spread, l.Frequency, l.Clock = float64(l.FFT)/64, 0.02, 0.001/float64(l.FFT)
	}
	return []ofdmChannel{
		{"multipath", "eight paths, with a CFO and a sampling clock offset; the default", multipath},
		{"white", "white noise alone", func(*fixture.OFDM) {}},
		{"fading", "multipath that fades slowly", func(l *fixture.OFDM) { multipath(l); l.Doppler = 0.001 }},
		{"tone", "multipath, with a CW tone between two bins, as strong as one subcarrier", func(l *fixture.OFDM) {
			multipath(l)
			l.Tone, l.ToneBin = 1, float64(l.Bins[3*len(l.Bins)/4])+0.3
		}},
		{"amplifier", "a saturating amplifier, then multipath", func(l *fixture.OFDM) { multipath(l); l.Drive = 0.45 }},
	}
}

func ofdmSimulationHelp() string {
	help := `

With --carriers it records OFDM as it is after the FFT. NAME.tx.cf32 then holds a frame's pilots,
NAME.map.txt their positions, and NAME.payload.u8 (or .u16) the other symbols.

Channels with --carriers:`
	for _, channel := range ofdmChannels() {
		help += fmt.Sprintf("\n  %-19s %s", channel.name, channel.summary)
	}
	return help
}

// ofdmSimulation holds the flags of simulate that shape an OFDM link.
type ofdmSimulation struct {
	flags        *pflag.FlagSet
	bins         []int
	fft, spacing int
	frame        int64
	burst        bool
}

func addOFDMSimulationFlags(flags *pflag.FlagSet) *ofdmSimulation {
	o := &ofdmSimulation{flags: flags, spacing: simulatedSpacing}
	carriersFlag(flags, &o.bins, "record OFDM with subcarriers at these `BINS`, such as -26:-1,1:26")
	countFlag(flags, &o.fft, "fft", 1, "record all `N` bins of the FFT, with zeros in the unused ones")
	countFlag(flags, &o.frame, "frame", 1, fmt.Sprintf("an OFDM frame has `N` cells (subcarriers times rows, a row being one OFDM symbol), and its first %d rows are known (default: %d rows)", simulatedTraining, simulatedRows))
	boundedFlag(flags, &o.spacing, "pilot-spacing", 2, ofdm.MaxCarriers, fmt.Sprintf("in the other rows one carrier in `N` is a pilot (default %d)", simulatedSpacing))
	flags.BoolVar(&o.burst, "burst", false, "every OFDM frame has a channel of its own")
	return o
}

func (o *ofdmSimulation) check() error {
	if !o.flags.Changed("carriers") {
		return forbid(o.flags, "without --carriers", "fft", "frame", "pilot-spacing", "burst")
	}
	width := int64(len(o.bins))
	o.frame = cmp.Or(o.frame, simulatedRows*width)
	if err := cmp.Or(forbid(o.flags, "with --carriers", "sweep", "pilots", "trials", "plot"), wholeRows("--frame", o.frame, width)); err != nil {
		return err
	}
	switch rows, aRow := o.frame/width, (width-1)/int64(o.spacing)+1; {
	case rows <= simulatedTraining:
		return usagef("--frame %d leaves no payload: its first %d cells are known", o.frame, simulatedTraining*width)
	case simulatedTraining*width+(rows-simulatedTraining)*aRow > maxKnownCells:
		return usagef("--frame %d would have over %d pilots, which is the limit", o.frame, maxKnownCells)
	}
	return nil
}

// link returns the link that sends book at unit power through the channel of that name.
func (o *ofdmSimulation) link(book *codebook.Codebook, channel string) (fixture.OFDM, error) {
	if _, err := ofdm.Footprint(ofdm.Config{Codebook: book, Bins: o.bins, FFT: o.fft}); err != nil {
		return fixture.OFDM{}, usagef("--carriers: %w", err)
	}
	l := fixture.OFDM{
		Codebook: book.AppendPoints(nil), Bins: bins.Frequencies(o.bins, o.fft), SNR: float64(spareSNR + snrABit*book.Bits()),
		Training: simulatedTraining, Spacing: o.spacing, Stagger: max(1, o.spacing/4), Frame: int(o.frame) / len(o.bins),
	}
	l.FFT = cmp.Or(o.fft, 2<<bits.Len(uint(max(slices.Max(l.Bins), -slices.Min(l.Bins)))))
	linalg.Scale(l.Codebook, 1/math.Sqrt(meanPower(l.Codebook)))
	var names []string
	for _, c := range ofdmChannels() {
		if names = append(names, c.name); c.name == channel {
			c.apply(&l)
			return l, nil
		}
	}
	return l, usagef("unknown channel %q; with --carriers, choose from %s", channel, strings.Join(names, ", "))
}

func (s *simulation) recordOFDM(e *env) error {
	book, err := input.Codebook(e.files, s.codebook)
	if err != nil {
		return err
	}
	channel := ofdmChannels()[0].name
	if s.flags.Changed("channel") {
		channel = strings.ToLower(s.channel)
	}
	o, base := s.ofdm, sigmf.Base(*s.out)
	link, err := o.link(book, channel)
	if err != nil {
		return err
	}
	if s.flags.Changed("snr") {
		link.SNR = s.snr
	}
	description := fmt.Sprintf("%s on %d carriers through the %s channel at %.1f dB", s.codebook, len(o.bins), channel, link.SNR)
	rx, err := sigmf.Create(e.files, base, 2, fmt.Sprintf("Simulated: %s, seed %d", description, s.seed))
	if err != nil {
		return err
	}
	recording, err := createOFDMRecording(e, base, rx, book)
	if err != nil {
		return err
	}
	frames := (s.symbols + o.frame - 1) / o.frame
	if err := recording.draw(link, o, s.seed, frames); err != nil {
		return err
	}
	flags := spellOFDM(ofdm.Config{Bins: o.bins, FFT: o.fft})
	if o.burst {
		flags += " --burst"
	}
	e.logf("Wrote %d frames of %s to %s, with their payload in %s. To receive them:\n"+
		"  marginrx receive --codebook %s %s --frame %d --rx %[3]s --tx %[8]s --pilot-map %s --payload-only -o symbols%s",
		frames, description, base+sigmf.MetaExt, recording.payload.Name, s.codebook, flags, o.frame,
		recording.pilots.Name, recording.positions.Name, output.SymbolExt(book.Len()))
	return nil
}
