package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/cheader"
	"github.com/marginrx/marginrx/cmd/internal/isi"
)

func exportCommand() command {
	return command{
		name:    "export",
		summary: "write a trained model as a C99 header that needs no library",
		usage:   "--model MODEL [--name NAME] [-o FILE.h]",
		about: `The header holds the model's table, NAME_decode for symbols and, if the codebook's
size is a power of two, NAME_soft for soft bits. Both use the model's noise mixture,
if it has one. The header uses no heap and no libc, so it suits a microcontroller.
It does not learn, or follow phase or gain.`,
		example: exampleModel + "marginrx export --model link.mrx --name link -o link.h",
		define: func(flags *pflag.FlagSet) func(*env) error {
			model := flags.String("model", "", "the trained `MODEL`")
			name := flags.String("name", "demapper", "start every identifier with `NAME`")
			out := outFlag(flags, "write the header to `FILE`")
			return func(e *env) error {
				if err := require(flags, "model"); err != nil {
					return err
				}
				if err := cheader.CheckName(*name); err != nil {
					return usagef("--name: %w", err)
				}
				return export(e, *model, *name, *out)
			}
		},
	}
}

func export(e *env, modelPath, name, out string) error {
	r, err := loadModel(e, modelPath)
	if err != nil {
		return err
	}
	if isi.Asked(r.Config()) {
		return fmt.Errorf("%s has an equaliser, and a header holds only a demapper, which keeps no state; "+
			"train without --equalizer (--window gives a linear filter that a header can hold), or load the model with the C library", modelPath)
	}
	if !r.Trained() {
		return fmt.Errorf("%s: the model has learned nothing yet", modelPath)
	}
	header, err := cheader.Render(r.NewModel(), r.NewMixture(), name)
	if err != nil {
		return fmt.Errorf("%s: %w", modelPath, err)
	}
	return e.files.WriteFile(out, header)
}
