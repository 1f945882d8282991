package receiver

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/marginrx/marginrx/receiver/internal/score"
)

const (
	// selfTestBlock is the symbols in a timed call: enough to hide the clock's
	// cost, and for a branch predictor not to learn them.
	selfTestBlock = 4096
	// selfTestSpan is how long each call is repeated, for its least time.
	selfTestSpan = 30 * time.Millisecond
)

// SelfTest checks every decoding kernel that this CPU can run against a plain
// float64 decoder, times those that agree, and writes a report for people to w.
// It returns an error if a kernel is wrong or w fails.
//
// It is for bringing up a board, not for a signal path: it allocates, and takes
// about a second.
func SelfTest(w io.Writer) error {
	var report strings.Builder
	var faults error
	all := score.Kernels()
	fmt.Fprintf(&report, "%s/%s: receivers use the %s kernels.\n", runtime.GOOS, runtime.GOARCH, all[len(all)-1])
	for _, kernels := range all {
		if err := score.Check(kernels); err != nil {
			fmt.Fprintf(&report, "\nThe %s kernels are WRONG.\n", kernels)
			faults = errors.Join(faults, fmt.Errorf("%s kernels: %w", kernels, err))
			continue
		}
		fmt.Fprintf(&report, "\nThe %s kernels agree with the plain decoder. Nanoseconds a symbol:\n", kernels)
		timeKernels(&report, kernels)
	}
	_, err := io.WriteString(w, report.String())
	return errors.Join(faults, err)
}

func timeKernels(report *strings.Builder, kernels string) {
	fmt.Fprintf(report, "%8s %6s %9s %9s\n", "points", "reals", "hard", "soft")
	for _, size := range []struct{ m, dim int }{{4, 2}, {16, 2}, {64, 2}, {256, 2}, {256, 16}} {
		hard, soft := score.Workload(kernels, size.m, size.dim, selfTestBlock)
		fmt.Fprintf(report, "%8d %6d %9.2f %9.2f\n", size.m, size.dim, nanosASymbol(hard), nanosASymbol(soft))
	}
}

func nanosASymbol(decode func()) float64 {
	least := time.Duration(math.MaxInt64)
	for begun := time.Now(); ; {
		start := time.Now()
		decode()
		least = min(least, time.Since(start))
		if time.Since(begun) >= selfTestSpan {
			return float64(least) / selfTestBlock
		}
	}
}
