package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

const (
	block = 4096
	// Tracking is counted over enough symbols to hold a refresh, and the rest over several.
	trackSymbols, observeSymbols, stepSymbols = 4 * block, block / 2, 512
	// A receiver has seen so many symbols before any are counted.
	settlingSymbols = 64 * block

	frameLength, framePilots = 1000, 64
)

// liveLink is the skewed link of the live calls in fixture/peers.
func liveLink(m int) fixture.Link {
	points, noise := fixture.QAM(m), math.Sqrt(6/float64(m-1))/6
	return fixture.Link{Codebook: points, CodeDim: 2, Means: fixture.Skew(points), Dim: 2, Noise: fixture.Ellipse(0.6, 1.275*noise, 0.612*noise)}
}

func liveTables() []table {
	calls := table{heads: []string{"Points", "`Observe`", "`Track`", "`TrackSoftInt8`"}, cells: counts}
	for m := 16; m <= 256; m *= 4 {
		symbols, llr := make([]uint16, block), make([]int8, 8*block)
		track := func(r *receiver.Receiver, samples []float32, _ []uint16) error {
			_, err := r.Track(symbols, samples)
			return err
		}
		trackSoft := func(r *receiver.Receiver, samples []float32, _ []uint16) error {
			_, err := r.TrackSoftInt8(llr, samples)
			return err
		}
		calls.rows = append(calls.rows, row{fmt.Sprint(m), []*job{
			liveJob(m, receiver.Auto, observeSymbols, (*receiver.Receiver).Observe),
			liveJob(m, receiver.Auto, trackSymbols, track),
			liveJob(m, receiver.Auto, trackSymbols, trackSoft),
		}})
	}
	frames := table{heads: []string{"Work", "Instructions"}, cells: counts, rows: []row{{"The README's loop, 16 points", []*job{frameJob()}}}}
	steps := table{heads: []string{"Work, 16 points", "Additive", "Non-linear", "General"}, cells: counts}
	steps.rows = []row{{name: "`pegasos.Learner.Observe`"}, {name: "`Receiver.Observe`"}}
	for _, model := range []pegasos.Model{pegasos.Additive, pegasos.Nonlinear, pegasos.General} {
		steps.rows[0].jobs = append(steps.rows[0].jobs, stepJob(model))
	}
	for _, learner := range []receiver.Learner{receiver.Additive, receiver.Nonlinear, receiver.General} {
		steps.rows[1].jobs = append(steps.rows[1].jobs, liveJob(16, learner, stepSymbols, (*receiver.Receiver).Observe))
	}
	return []table{calls, frames, steps}
}

// A call gives a receiver a block.
type call func(r *receiver.Receiver, samples []float32, sent []uint16) error

func (c call) inBlocks(r *receiver.Receiver, samples []float32, sent []uint16) error {
	for at := 0; at < len(sent); at += block {
		end := min(at+block, len(sent))
		if err := c(r, samples[2*at:2*end], sent[at:end]); err != nil {
			return err
		}
	}
	return nil
}

// liveJob counts a call on n symbols, once the receiver has settled under the same call.
func liveJob(m int, learner receiver.Learner, n int, c call) *job {
	return &job{
		items: n,
		prepare: func() ([]byte, error) {
			link := liveLink(m)
			r, err := trained(link, learner)
			if err != nil {
				return nil, err
			}
			samples, sent := link.Draw(2, min(settlingSymbols, 16*n))
			if err := c.inBlocks(r, samples, sent); err != nil {
				return nil, err
			}
			return r.MarshalBinary()
		},
		start: func(state []byte) (func() error, error) {
			samples, sent := liveLink(m).Draw(3, n)
			r, err := receiver.Load(state)
			return func() error { return c.inBlocks(r, samples, sent) }, err
		},
	}
}

func trained(link fixture.Link, learner receiver.Learner) (*receiver.Receiver, error) {
	book, err := codebook.New(link.Codebook, 2)
	if err != nil {
		return nil, err
	}
	r, err := receiver.New(receiver.Config{Codebook: book, Learner: learner})
	if err != nil {
		return nil, err
	}
	return r, r.Train(link.Draw(1, block))
}

// A stream is frames on their way to a framer.
type stream struct {
	frames  *framer.Framer
	samples []float32
	llr     []float32
}

// newStream draws n symbols, in frames that start with the same pilots.
func newStream(r *receiver.Receiver, seed uint64, n int) (*stream, error) {
	link := liveLink(16)
	_, pilots := link.Draw(1, framePilots)
	samples, sent := link.Draw(seed, n)
	for i, symbol := range sent {
		for k := 0; k < 2 && i%frameLength < framePilots; k++ {
			samples[2*i+k] += float32(link.Means[2*int(pilots[i%frameLength])+k] - link.Means[2*int(symbol)+k])
		}
	}
	frames, err := framer.New(r, framer.Config{Length: frameLength, Pilots: pilots, Sync: framer.Search})
	if err != nil {
		return nil, err
	}
	return &stream{frames, samples, make([]float32, 4*frames.Room(block))}, nil
}

// run is the README's loop, over the next n symbols. It returns the number of soft bits.
func (s *stream) run(n int) (written int, err error) {
	for part := range slices.Chunk(s.samples[:2*n], 2*block) {
		result, err := s.frames.Soft(s.llr, part)
		if err != nil {
			return 0, err
		}
		written += result.Written
	}
	s.samples = s.samples[2*n:]
	return written, nil
}

// frameJob counts that loop, once the receiver has settled and the framer has found the frames.
func frameJob() *job {
	return &job{
		items: trackSymbols,
		prepare: func() ([]byte, error) {
			r, err := trained(liveLink(16), receiver.Auto)
			if err != nil {
				return nil, err
			}
			s, err := newStream(r, 2, settlingSymbols)
			if err != nil {
				return nil, err
			}
			if _, err := s.run(settlingSymbols); err != nil {
				return nil, err
			}
			return r.MarshalBinary()
		},
		start: func(state []byte) (func() error, error) {
			r, err := receiver.Load(state)
			if err != nil {
				return nil, err
			}
			s, err := newStream(r, 3, block+trackSymbols)
			if err != nil {
				return nil, err
			}
			_, err = s.run(block)
			return func() error {
				written, err := s.run(trackSymbols)
				if err == nil && written < 4*trackSymbols*3/4 {
					err = errors.New("the framer has lost the frames")
				}
				return err
			}, err
		},
	}
}

// stepJob counts PEGASOS steps, projection included, after as many that are not counted.
func stepJob(model pegasos.Model) *job {
	return &job{items: stepSymbols, start: func([]byte) (func() error, error) {
		link := liveLink(16)
		samples, sent := link.Draw(1, 2*stepSymbols)
		learner, err := pegasos.New(pegasos.Config{
			Model: model, Lambda: 1e-3, LambdaH: 1e-2, Codebook: linalg.Matrix{Rows: 16, Cols: 2, Data: link.Codebook},
		})
		if err != nil {
			return nil, err
		}
		steps := func(from int) error {
			for i := from; i < from+stepSymbols; i++ {
				y := [2]float64{float64(samples[2*i]), float64(samples[2*i+1])}
				if err := learner.Observe(y[:], int(sent[i])); err != nil {
					return err
				}
			}
			return nil
		}
		return func() error { return steps(stepSymbols) }, steps(0)
	}}
}
