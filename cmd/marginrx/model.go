package main

import (
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/receiver"
)

// loadModel returns the receiver that is saved at path.
func loadModel(e *env, path string) (*receiver.Receiver, error) {
	in, err := e.files.Open(path)
	if err != nil {
		return nil, err
	}
	return readModel(in)
}

func readModel(in *files.Input) (*receiver.Receiver, error) {
	data, err := in.ReadAll("a model")
	if err != nil {
		return nil, err
	}
	r, err := receiver.Load(data)
	return r, files.Describe(in.Name, err)
}

// createModel starts the output of a model. Old is the model it may replace, or nil.
func createModel(e *env, path string, old *files.Input) (*files.Output, error) {
	out, err := e.files.Update(path, old)
	if err == nil && out.Terminal {
		return nil, usagef("a model is binary, and cannot go to a terminal; name a file for it")
	}
	return out, err
}

// save writes the model and the learner's state. Freezing belongs to one run, and is left out.
func save(r *receiver.Receiver, out *files.Output) error {
	r.SetFrozen(false)
	state, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	return out.Finish(state)
}
