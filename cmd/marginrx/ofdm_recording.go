package main

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// An ofdmRecording is the files of a simulated OFDM link.
type ofdmRecording struct {
	rx                         *sigmf.Writer
	pilots, positions, payload *files.Output
	book                       *codebook.Codebook
}

func createOFDMRecording(e *env, base string, rx *sigmf.Writer, book *codebook.Codebook) (r ofdmRecording, err error) {
	r.rx, r.book = rx, book
	if r.pilots, err = e.files.Create(base + ".tx.cf32"); err != nil {
		return r, err
	}
	if r.positions, err = e.files.Create(base + ".map.txt"); err != nil {
		return r, err
	}
	r.payload, err = e.files.Create(base + ".payload" + output.SymbolExt(book.Len()))
	return r, err
}

// draw writes so many frames, a row at a time, and puts the files in place.
func (r ofdmRecording) draw(link fixture.OFDM, o *ofdmSimulation, seed uint64, frames int64) error {
	var (
		row       fixture.Rows
		next      func(*fixture.Rows)
		seeds     = rand.New(rand.NewPCG(seed, 0))
		payload   = output.NewWriter(r.payload, r.book.Len())
		transform = make([]float32, 2*o.fft)
	)
	for i := range frames * int64(link.Frame) {
		if i == 0 || o.burst && i%int64(link.Frame) == 0 {
			next = link.Stream(seeds.Uint64())
		}
		row = fixture.Rows{Cells: row.Cells[:0], Sent: row.Sent[:0], Symbols: row.Symbols[:0], Gains: row.Gains[:0]}
		next(&row)
		for k := range row.Symbols {
			if math.IsNaN(float64(row.Sent[2*k])) {
				payload.Symbols(row.Symbols[k : k+1])
			}
		}
		if i < int64(link.Frame) {
			if err := r.writePilots(row.Sent, i*int64(len(link.Bins))); err != nil {
				return err
			}
		}
		cells := row.Cells
		if o.fft > 0 {
			for k, bin := range link.Bins {
				copy(transform[2*((bin+o.fft)%o.fft):], row.Cells[2*k:][:2])
			}
			cells = transform
		}
		if err := cmp.Or(r.rx.Write(cells), payload.Flush()); err != nil {
			return err
		}
	}
	for _, commit := range []func() error{r.rx.Commit, r.pilots.Commit, r.positions.Commit, r.payload.Commit} {
		if err := commit(); err != nil {
			return err
		}
	}
	return nil
}

// writePilots adds the known cells of a row that starts at a position of the frame, in the codebook's units.
func (r ofdmRecording) writePilots(sent []float32, position int64) error {
	var (
		amplitude = float32(math.Sqrt(meanPower(r.book.AppendPoints(nil))))
		points    []float32
		lines     []byte
	)
	for k := range len(sent) / 2 {
		if !math.IsNaN(float64(sent[2*k])) {
			points = append(points, amplitude*sent[2*k], amplitude*sent[2*k+1])
			lines = append(strconv.AppendInt(lines, position+int64(k), 10), '\n')
		}
	}
	if _, err := r.positions.Write(lines); err != nil {
		return err
	}
	return binary.Write(r.pilots, binary.LittleEndian, points)
}
