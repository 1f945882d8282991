// Count runs each kernel once between two marks on standard error, so that
// count.awk can find its instructions in an emulator's trace. `make
// count-instructions` runs both.
package main

import (
	"fmt"
	"os"

	"github.com/marginrx/marginrx/receiver/internal/score"
)

// symbols is few, since a trace is slow, but enough to hide the cost of a call.
const symbols = 256

func main() {
	for _, size := range []struct{ m, dim int }{{4, 2}, {16, 2}, {64, 2}, {256, 2}, {16, 16}} {
		for _, kernels := range score.Kernels() {
			hard, soft := score.Workload(kernels, size.m, size.dim, symbols)
			for i, decode := range []func(){hard, soft} {
				fmt.Fprintln(os.Stderr, "\nbegin")
				decode()
				fmt.Fprintln(os.Stderr, "\nend", size.m, size.dim, []string{"hard", "soft"}[i], kernels, symbols)
			}
		}
	}
	fmt.Fprintln(os.Stderr, "\ndone")
}
