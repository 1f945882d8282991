// Command libmarginrx is the C library: `make lib` builds it as libmarginrx.so
// and libmarginrx.a. Its interface is documented in include/marginrx.h.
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

var version = C.CString(build.Describe())

//export marginrx_version
func marginrx_version() *C.const_char { return version }

func flag(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

func main() {}
