package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// Package cheader compiles headers and checks their decisions.
func TestExport(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate --symbols 500 -o link")
	succeed(t, "train --codebook qam16 --rx link.sigmf-meta --tx link.tx.u8 --window 2,1 -o link.mrx")
	header := succeed(t, "export --model link.mrx --name uplink").stdout
	for _, want := range []string{"UPLINK_BEFORE 2\n", "UPLINK_AFTER 1\n", "UPLINK_BITS 4\n", "uplink_soft("} {
		if !strings.Contains(header, want) {
			t.Errorf("the header lacks %q", want)
		}
	}

	model := readFile(t, "link.mrx")
	refuse(t, exitUsage, "export", "--model is required")
	refuse(t, exitUsage, "export --model link.mrx --name up-link", "not a C identifier")
	refuse(t, exitFailed, "export --model link.tx.u8", "link.tx.u8", "model")
	refuse(t, exitFailed, "export --model link.mrx -o link.mrx", "link.mrx")
	if !bytes.Equal(readFile(t, "link.mrx"), model) {
		t.Error("the model was overwritten")
	}
}

func TestExportRefusesAnUntrainedModel(t *testing.T) {
	book, err := codebook.Named("qpsk")
	if err != nil {
		t.Fatal(err)
	}
	r, err := receiver.New(receiver.Config{Codebook: book})
	if err != nil {
		t.Fatal(err)
	}
	saved, err := r.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	writeFile(t, "new.mrx", saved)
	refuse(t, exitFailed, "export --model new.mrx", "learned nothing")
}

func TestExportWritesTheMixture(t *testing.T) {
	link := fixture.NamedLink("qpsk-neighbour")
	book, err := codebook.New(link.Codebook, link.CodeDim)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for components, want := range map[int]bool{0: true, 1: false} {
		r, err := receiver.New(receiver.Config{Codebook: book, Components: components})
		if err != nil {
			t.Fatal(err)
		}
		if err := r.Train(link.Draw(1, 1000)); err != nil {
			t.Fatal(err)
		}
		saved, err := r.AppendModel(nil)
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, "link.mrx", saved)
		header := succeed(t, "export --model link.mrx --name uplink").stdout
		if strings.Contains(header, "#define UPLINK_COMPONENTS ") != want {
			t.Errorf("with %d components:\n%s", components, header)
		}
	}
}
