// Package live times receivers that learn as they decode, as a radio runs them.
package live

import (
	"encoding"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

const (
	frameSymbols, framePilots = 1000, 64
	blockSymbols              = 1024
	passFrames                = 16 // in a recording

	// A receiver settles on so many passes of its recording, and is then timed on further ones.
	// A young one tries noise mixtures often, which on 256-QAM costs several times all the rest.
	settlingPasses, passes = 24, 8
	// Those are replayed from the same state for span, but at least leastReplays times.
	span, leastReplays = 30 * time.Millisecond, 3

	ofdmCarriers, packetBlocks, blockRows = 52, 10, 20
	// noiseShare is the noise's deviation over half the gap between points, at which errors are rare but happen.
	noiseShare = 0.3
	// mostWrong is the share of wrong bits above which a time would be that of a lost receiver.
	mostWrong = 0.02
)

// A loop is a recording that can be played again and again, and the receiver for it.
type loop struct {
	name    string
	symbols int      // in the recording, pilots included
	blocks  int      // the calls that it takes
	payload []uint16 // what it carries
	bits    int
	// start returns a player with a new receiver, or with the one that was saved.
	start func(saved []byte) (player, error)
}

// A player is a receiver that takes a recording's blocks.
type player struct {
	encoding.BinaryMarshaler
	play func(soft []int8, block int) (written int, err error)
}

// Report times the live loops on one core, and writes what symbol rate they sustain. It returns an
// error if one does not decode its link.
func Report(w io.Writer) error {
	var report strings.Builder
	fmt.Fprintf(&report, "\nThe live loop learns from pilots and from its own decisions, and writes int8 soft bits.\n"+
		"Frames have %d symbols, %d of them pilots. One core that does nothing else sustains:\n", frameSymbols, framePilots)
	fmt.Fprintf(&report, "%-26s %12s %12s\n", "", "ns a symbol", "Msymbols/s")
	loops := []func() (loop, error){framed("qpsk"), framed("qam16"), framed("qam64"), framed("qam256"), packets}
	for _, build := range loops {
		l, err := build()
		if err != nil {
			return err
		}
		nanos, err := l.time()
		if err != nil {
			return fmt.Errorf("the live loop on %s: %w", l.name, err)
		}
		fmt.Fprintf(&report, "%-26s %12.1f %12.2f\n", l.name, nanos, 1000/nanos)
	}
	_, err := io.WriteString(w, report.String())
	return err
}

// time returns the mean nanoseconds of a symbol. Each call counts by its quickest replay: that
// leaves out other programs' time, and keeps the calls in which the receiver refreshes its model.
func (l loop) time() (float64, error) {
	least := slices.Repeat([]time.Duration{math.MaxInt64}, passes*l.blocks)
	settled, err := l.run(nil, make([]time.Duration, settlingPasses*l.blocks))
	if err != nil {
		return 0, err
	}
	saved, err := settled.MarshalBinary()
	for replays, begun := 0, time.Now(); err == nil && (replays < leastReplays || time.Since(begun) < span); replays++ {
		_, err = l.run(saved, least)
	}
	var total time.Duration
	for _, call := range least {
		total += call
	}
	return float64(total) / float64(passes*l.symbols), err
}

// run makes a call for each of the least times, lowers them, and checks the last pass's output.
func (l loop) run(saved []byte, least []time.Duration) (player, error) {
	p, err := l.start(saved)
	if err != nil {
		return p, err
	}
	soft, written := make([]int8, (l.symbols+2*blockSymbols)*l.bits), 0
	for call := range least {
		if call%l.blocks == 0 {
			written = 0
		}
		begun := time.Now()
		n, err := p.play(soft[written:], call%l.blocks)
		if err != nil {
			return p, err
		}
		least[call], written = min(least[call], time.Since(begun)), written+n
	}
	return p, l.check(soft[:written])
}

func (l loop) check(soft []int8) error {
	if len(soft) != len(l.payload)*l.bits {
		return fmt.Errorf("it wrote %d soft bits for %d", len(soft), len(l.payload)*l.bits)
	}
	wrong := 0
	for i, x := range soft {
		if one := l.payload[i/l.bits]>>(l.bits-1-i%l.bits)&1 == 1; x == 0 || x > 0 != one {
			wrong++
		}
	}
	if float64(wrong) > mostWrong*float64(len(soft)) {
		return fmt.Errorf("%d of %d bits are wrong", wrong, len(soft))
	}
	return nil
}

// framed returns the loop of a framer on a square QAM, behind a gain, a turn and I/Q imbalance.
func framed(name string) func() (loop, error) {
	return func() (loop, error) {
		book, err := codebook.Named(name)
		if err != nil {
			return loop{}, err
		}
		points, sigma := book.AppendPoints(nil), noiseShare*math.Sqrt(1.5/float64(book.Len()-1))
		noise := fixture.Link{Codebook: points, CodeDim: 2, Means: make([]float64, len(points)), Dim: 2, Noise: fixture.Ellipse(0.6, sigma, 0.8*sigma)}
		samples, sent := noise.Draw(1, passFrames*frameSymbols)
		l := loop{name: name, symbols: len(sent), bits: book.Bits()}
		for i := range sent {
			if i%frameSymbols < framePilots {
				sent[i] = sent[i%frameSymbols]
			} else {
				l.payload = append(l.payload, sent[i])
			}
			x, y := points[2*sent[i]], points[2*sent[i]+1]
			samples[2*i] += float32(0.9*x - 0.5*y)
			samples[2*i+1] += float32(0.55*x + 0.85*y)
		}
		blocks := slices.Collect(slices.Chunk(samples, 2*blockSymbols))
		l.blocks = len(blocks)
		l.start = func(saved []byte) (player, error) {
			r, err := newOrSaved(saved, receiver.Load, receiver.New, receiver.Config{Codebook: book})
			if err != nil {
				return player{}, err
			}
			frames, err := framer.New(r, framer.Config{Length: frameSymbols, Pilots: sent[:framePilots], Sync: framer.Search})
			return player{r, func(soft []int8, block int) (int, error) {
				result, err := frames.SoftInt8(soft, blocks[block])
				return result.Written, err
			}}, err
		}
		return l, nil
	}
}

func newOrSaved[R, C any](saved []byte, load func([]byte) (R, error), build func(C) (R, error), config C) (R, error) {
	if saved != nil {
		return load(saved)
	}
	return build(config)
}

// packets returns the loop of an OFDM receiver on Wi-Fi's carriers, each packet with a channel to learn.
func packets() (loop, error) {
	book, err := codebook.Named("qam64")
	if err != nil {
		return loop{}, err
	}
	link := fixture.OFDM{Codebook: book.AppendPoints(nil), FFT: 64, Training: 2, Spacing: 13, SNR: 30, Spread: 0.5, Frequency: 0.02}
	for bin := -ofdmCarriers / 2; bin <= ofdmCarriers/2; bin++ {
		if bin != 0 {
			link.Bins = append(link.Bins, bin)
		}
	}
	rows := link.Draw(1, packetBlocks*blockRows)
	l := loop{name: fmt.Sprintf("qam64 on %d OFDM carriers", ofdmCarriers), symbols: len(rows.Symbols), blocks: packetBlocks, bits: book.Bits()}
	for i, symbol := range rows.Symbols {
		if math.IsNaN(float64(rows.Sent[2*i])) {
			l.payload = append(l.payload, symbol)
		}
	}
	l.start = func(saved []byte) (player, error) {
		r, err := newOrSaved(saved, ofdm.Load, ofdm.New, ofdm.Config{Codebook: book, Bins: link.Bins, PayloadOnly: true})
		return player{r, func(soft []int8, block int) (int, error) {
			if block == 0 {
				if err := r.StartBurst(); err != nil {
					return 0, err
				}
			}
			const size = 2 * ofdmCarriers * blockRows
			cells, err := r.TrackSoftInt8(soft, rows.Cells[block*size:][:size], rows.Sent[block*size:][:size])
			return cells * l.bits, err
		}}, err
	}
	return l, nil
}
