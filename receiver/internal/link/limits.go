package link

import (
	"cmp"
	"math"
)

// A codebook's amplitude must be one that float32 samples can have.
const (
	MinAmplitude = 1e-25
	MaxAmplitude = 1e25
)

// DefaultInt8Scale is the int8 counts for a unit of LLR, unless the host says otherwise.
const DefaultInt8Scale = 8

// Int8Scale returns the counts for a unit of LLR that a setting stands for, and whether it is valid.
func Int8Scale(setting float32) (scale float32, ok bool) {
	scale = cmp.Or(setting, DefaultInt8Scale)
	return scale, scale > 0 && scale <= math.MaxFloat32
}
