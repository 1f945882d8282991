package main

import (
	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/live"
	"github.com/marginrx/marginrx/receiver"
)

func selftestCommand() command {
	return command{
		name:    "selftest",
		summary: "check and time the decoding kernels and the live loop on this CPU",
		about: `Compares every kernel that this CPU can run (Go, and AVX2 or NEON) with a plain
float64 decoder, then times each on one core. Then it times a receiver that learns
as it decodes, and says what symbol rate one core sustains. The status is 1 if anything
decodes wrongly.`,
		example: "marginrx selftest",
		define: func(*pflag.FlagSet) func(*env) error {
			return func(e *env) error {
				if err := receiver.SelfTest(e.stdout); err != nil {
					return err
				}
				return live.Report(e.stdout)
			}
		},
	}
}
