package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Of repeatBits, at most repeatRun are set, so that few fresh samples pass for old ones.
const repeatBits, repeatRun = 2048, 192

// repeats notices samples that have been given before, on which a component would collapse. It
// looks at three in a row, since a converter repeats single ones by chance.
type repeats struct {
	bits  []uint16
	count int
	last  uint64 // the last key, and above it a 1 if that had followed the same one before
}

func (r *repeats) layout(st *store.Store) {
	r.bits = st.Symbols("seen", repeatBits/16, math.MaxUint16)
	st.Int("seen count", &r.count, repeatRun)
	st.Uint64("last seen", &r.last)
}

func (r *repeats) forget() {
	clear(r.bits)
	r.count, r.last = 0, 0
}

// seen takes a sample's key, and reports whether it has lately followed the same two.
func (r *repeats) seen(key uint32) bool {
	const mixer = 0x9e3779b97f4a7c15
	bit := (r.last<<32 | uint64(key)) * mixer
	bit = (bit ^ bit>>32) * mixer >> 32 * repeatBits >> 32
	word, mask := &r.bits[bit/16], uint16(1)<<(bit%16)
	again := r.last>>32 != 0
	if r.last = uint64(key); *word&mask != 0 {
		r.last |= 1 << 32
		return again
	}
	if r.count++; r.count > repeatRun {
		clear(r.bits)
		r.count = 1
	}
	*word |= mask
	return false
}
