// Command libmarginrx is the C library: `make lib` builds it as libmarginrx.so
// and libmarginrx.a. Its interface is documented in include/marginrx.h.
//
// Each function of that header is a few lines of C, in calls.c, that refuse the
// child of a fork and otherwise call the Go function of the same name after "go_".
//
// The folders beside it hold what is built on that library: python (NumPy and
// the GNU Radio blocks), gnuradio (the blocks' descriptions and example
// flowgraphs) and liquid (a worked receiver).
package main

// #include "binding.h"
import "C"

import "github.com/marginrx/marginrx/cmd/internal/build"

// Short names for the C types in signatures. Tests, which cannot import C, use them too.
type (
	handle = C.marginrx_receiver
	size   = C.size_t
	status = C.int
	// A count is a number of things or, if negative, a status.
	count = C.ptrdiff_t
)

func init() { C.go_marginrx_description = C.CString(build.Describe()) }

//export go_marginrx_version
func go_marginrx_version() *C.const_char { return C.go_marginrx_description }

func flag(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

func main() {}
