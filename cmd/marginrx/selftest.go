package main

import (
	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/receiver"
)

func selftestCommand() command {
	return command{
		name:    "selftest",
		summary: "check and time the decoding kernels on this CPU",
		about: `Compares every kernel that this CPU can run (Go, and AVX2 or NEON) with a plain
float64 decoder, then times each on one core. The status is 1 if any is wrong.`,
		example: "marginrx selftest",
		define: func(*pflag.FlagSet) func(*env) error {
			return func(e *env) error { return receiver.SelfTest(e.stdout) }
		},
	}
}
