package main

import (
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// A modelFile is a saved receiver, of one carrier or of OFDM. Its zero value is none.
type modelFile struct {
	in     *files.Input
	single *receiver.Receiver
	ofdm   *ofdm.Receiver
}

func openModel(e *env, path string) (m modelFile, err error) {
	if m.in, err = e.files.Open(path); err != nil {
		return m, err
	}
	data, err := m.in.ReadAll("a model")
	switch {
	case err != nil:
		return m, err
	case ofdm.IsSaved(data):
		m.ofdm, err = ofdm.Load(data)
	default:
		m.single, err = receiver.Load(data)
	}
	return m, files.Describe(m.in.Name, err)
}

// loadModel returns the receiver of one carrier that is saved at path.
func loadModel(e *env, path string) (*receiver.Receiver, error) {
	m, err := openModel(e, path)
	if m.ofdm != nil {
		return nil, fmt.Errorf("%s is an OFDM receiver, which only receive and inspect take; receive --model --freeze decodes without learning", m.in.Name)
	}
	return m.single, err
}

// createModel starts the output of a model. Old is the model it may replace, or nil.
func createModel(e *env, path string, old *files.Input) (*files.Output, error) {
	out, err := e.files.Update(path, old)
	if err == nil && out.Terminal {
		return nil, usagef("a model is binary, and cannot go to a terminal; name a file for it")
	}
	return out, err
}

// A savable is a receiver of either kind.
type savable interface {
	SetFrozen(frozen bool)
	MarshalBinary() ([]byte, error)
}

// save writes the model and the learner's state. Freezing belongs to one run, and is left out.
func save(r savable, out *files.Output) error {
	r.SetFrozen(false)
	state, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	return out.Finish(state)
}
