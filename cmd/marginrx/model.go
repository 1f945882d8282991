package main

import (
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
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

// agree checks the flags against a saved model, which has its own of all of them. Of several
// codebooks it puts the one named in use.
func (f *linkFlags) agree(e *env, model string, r *receiver.Receiver) error {
	if err := forbid(f.flags, "with --model, which keeps the settings it was made with", f.learnerFlags()...); err != nil {
		return err
	}
	if before, after := isi.Reach(r.Config()); f.flags.Changed("window") && (f.config.Before != before || f.config.After != after) {
		return fmt.Errorf("%s is a model for --window %d,%d", model, before, after)
	}
	return f.useCodebook(e, model, r, codebooksOf(r))
}

// A switcher is a receiver of either kind, with one of its codebooks in use.
type switcher interface {
	Codebook() *codebook.Codebook
	UseCodebook(index int) error
}

// useCodebook puts in use the one of a saved receiver's books that --codebook names, if it is given.
func (f *linkFlags) useCodebook(e *env, model string, r switcher, books []*codebook.Codebook) error {
	if !f.flags.Changed("codebook") {
		return nil
	}
	book, err := f.codebook(e)
	if err != nil || indexOf([]*codebook.Codebook{r.Codebook()}, book) == 0 {
		return err
	}
	index := indexOf(books, book)
	if index < 0 {
		return fmt.Errorf("%s is a model for another codebook than %s", model, f.book)
	}
	return r.UseCodebook(index)
}
