package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const (
	simulatedSymbols = 100_000
	simulatedBlock   = 4096 // symbols drawn at a time
)

type simulation struct {
	flags             *pflag.FlagSet
	codebook, channel string
	snr               float64
	symbols           int64
	seed              uint64
	out               *string
	sweep             *sweep
	ofdm              *ofdmSimulation
}

func simulatedChannels() []fixture.Channel {
	return append(fixture.AllChannels(), fixture.DispersiveChannels()...)
}

func simulateCommand() command {
	about := `Writes NAME.sigmf-meta and NAME.sigmf-data with one complex sample a symbol, and the sent
symbols as NAME.tx.u8 (NAME.tx.u16 above 256 codewords). A real codebook is sent on I; the
optical and band-limited channels then record one real a symbol. Unless --codebook is given,
multipath sends qpsk and band-limited sends pam4.

With --sweep it trains the receivers of compare at each SNR, and writes their error rates
and GMI.

Channels:`
	for _, channel := range simulatedChannels() {
		about += fmt.Sprintf("\n  %-19s %s", channel.Name, channel.Summary)
	}
	about += ofdmSimulationHelp()
	return command{
		name:    "simulate",
		summary: "record a simulated link, or sweep its SNR",
		usage: "[--codebook NAME|FILE] [--channel NAME] [--snr DB] [--symbols N] -o NAME\n" +
			"[--codebook NAME|FILE] [--channel NAME] --carriers=BINS [--fft N] [--frame N] [--burst] -o NAME\n" +
			"[--codebook NAME|FILE] [--channel NAME] --sweep FROM:TO:STEP [-o CSV] [--plot FILE]",
		about: about,
		example: "marginrx simulate --codebook qam64 --channel amplifier-64 --snr 25 -o link\n" +
			"marginrx simulate --channel impulses --sweep 8:16:4 --symbols 20000 -o curve.csv --plot curve.png",
		define: func(flags *pflag.FlagSet) func(*env) error {
			s := &simulation{flags: flags, symbols: simulatedSymbols}
			flags.StringVar(&s.codebook, "codebook", "qam16", "send the codebook of this `NAME`, or in this file")
			flags.StringVar(&s.channel, "channel", "coloured", "through the channel of this `NAME`")
			flags.Var(checkedFlag{set: s.setSNR}, "snr", "received signal power over that of noise and interference, in `DB` (default: where errors are few, but not rare)")
			countFlag(flags, &s.symbols, "symbols", 1, fmt.Sprintf("send `N` symbols (default %d)", simulatedSymbols))
			flags.Uint64Var(&s.seed, "seed", 1, "fix the random draws by `N`")
			s.out = outFlag(flags, "the recording's `NAME`, or the file for a sweep's CSV")
			s.sweep, s.ofdm = addSweepFlags(flags), addOFDMSimulationFlags(flags)
			return s.run
		},
	}
}

func (s *simulation) run(e *env) error {
	if err := s.check(); err != nil {
		return err
	}
	if s.flags.Changed("carriers") {
		return s.recordOFDM(e)
	}
	book, link, err := s.link(e)
	if err != nil {
		return err
	}
	if s.sweep.snrs != nil {
		return s.runSweep(e, book, link)
	}
	snr := link.SNR()
	if s.flags.Changed("snr") {
		link, snr = link.Boost(s.snr-snr), s.snr
	}
	description := fmt.Sprintf("%s through the %s channel at %.1f dB", s.codebook, link.Name, snr)
	return s.record(e, book, link, description)
}

func (s *simulation) setSNR(value string) (err error) {
	s.snr, err = parseDecibels(value)
	return err
}

func (s *simulation) check() error {
	if err := s.ofdm.check(); err != nil {
		return err
	}
	switch _, name := filepath.Split(*s.out); {
	case s.sweep.pilots > maxTrainingReals/2:
		return usagef("--pilots is limited to %d", maxTrainingReals/2)
	case s.sweep.snrs != nil:
		return forbid(s.flags, "with --sweep", "snr")
	case *s.out == files.Standard || *s.out == "":
		return usagef("-o NAME is required: a recording is three files")
	case slices.Contains([]string{"", ".", ".."}, name):
		return usagef("-o %s is a folder; add the recording's name, as in %s", *s.out, filepath.Join(*s.out, "link"))
	}
	return forbid(s.flags, "without --sweep", "pilots", "trials", "plot")
}

// link sends the chosen codebook through the chosen channel.
func (s *simulation) link(e *env) (*codebook.Codebook, fixture.Link, error) {
	channels := simulatedChannels()
	names := make([]string, len(channels))
	for i, channel := range channels {
		names[i] = channel.Name
	}
	chosen := slices.Index(names, strings.ToLower(s.channel))
	if chosen < 0 {
		return nil, fixture.Link{}, usagef("unknown channel %q; choose from %s", s.channel, strings.Join(names, ", "))
	}
	if !s.flags.Changed("codebook") {
		switch names[chosen] {
		case "multipath":
			s.codebook = "qpsk"
		case "band-limited":
			s.codebook = "pam4"
		}
	}
	book, err := input.Codebook(e.files, s.codebook)
	if err != nil {
		return nil, fixture.Link{}, err
	}
	if book.Dim() > 2 {
		return nil, fixture.Link{}, fmt.Errorf("%s has %d reals a codeword, but the simulated channels carry one or two", s.codebook, book.Dim())
	}
	points, pairs := book.AppendPoints(nil), make([]float64, 2*book.Len())
	for j := range book.Len() {
		copy(pairs[2*j:], points[j*book.Dim():][:book.Dim()])
	}
	link := channels[chosen].Link(pairs)
	link.Codebook, link.CodeDim = points, book.Dim()
	return book, link, nil
}

func (s *simulation) record(e *env, book *codebook.Codebook, link fixture.Link, description string) error {
	base := sigmf.Base(*s.out)
	rx, err := sigmf.Create(e.files, base, link.Dim, fmt.Sprintf("Simulated: %s, seed %d", description, s.seed))
	if err != nil {
		return err
	}
	tx, err := e.files.Create(base + ".tx" + output.SymbolExt(book.Len()))
	if err != nil {
		return err
	}
	symbols := output.NewWriter(tx, book.Len())
	err = drawBlocks(link.Stream(s.seed), link.Dim, s.symbols, func(samples []float32, sent []uint16) error {
		symbols.Symbols(sent)
		if err := symbols.Flush(); err != nil {
			return err
		}
		return rx.Write(samples)
	})
	if err != nil {
		return err
	}
	if err := rx.Commit(); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	e.logf("Wrote %d symbols of %s to %s and %s.", s.symbols, description, base+sigmf.MetaExt, tx.Name)
	return nil
}

// drawBlocks visits the next n symbols of a stream, in constant memory.
func drawBlocks(stream *fixture.Stream, dim int, n int64, visit func(samples []float32, sent []uint16) error) error {
	samples, sent := make([]float32, simulatedBlock*dim), make([]uint16, simulatedBlock)
	for ; n > 0; n -= simulatedBlock {
		size := int(min(n, simulatedBlock))
		stream.Fill(samples, sent[:size])
		if err := visit(samples[:size*dim], sent[:size]); err != nil {
			return err
		}
	}
	return nil
}
