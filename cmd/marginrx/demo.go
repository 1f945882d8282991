package main

import (
	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const (
	demoTitle   = "64-QAM through a saturating amplifier, with an interferer"
	demoPilots  = 256
	demoSymbols = 200_000
)

func demoCommand() command {
	return command{
		name:    "demo",
		summary: "learn and decode a built-in link",
		usage:   "[--plot FILE]",
		about: "Simulates " + demoTitle + ". It learns from a few\n" +
			"pilots and scores the rest, as compare does for a capture of your own.",
		example: "marginrx demo --plot demo.png",
		define: func(flags *pflag.FlagSet) func(*env) error {
			plot := plotFlag(flags, "draw the slicer's decisions beside ours in `FILE`, a .png or .svg")
			return func(e *env) error { return demo(e, *plot) }
		},
	}
}

func demo(e *env, plot string) error {
	pic, err := createPicture(e, plot)
	if err != nil {
		return err
	}
	book, err := codebook.Named("qam64")
	if err != nil {
		return err
	}
	codewords := book.AppendPoints(nil)
	link := fixture.Link{
		Codebook: codewords, CodeDim: 2, Dim: 2, Pilots: demoPilots,
		Means: fixture.Saleh(codewords, 0.3),
		Noise: fixture.Ellipse(0.95, 0.07, 0.02),
	}
	match, err := simulatedContest(receiver.Config{Codebook: book, Seed: 1}, link, demoSymbols)
	if err != nil {
		return err
	}
	if err := pic.draw(match.figure(demoTitle)); err != nil {
		return err
	}
	if err := e.printf("%s (simulated).\n%s", demoTitle, match.comparison()); err != nil {
		return err
	}
	e.logf("\nFor a capture of your own, see 'marginrx compare --help'.")
	return nil
}
