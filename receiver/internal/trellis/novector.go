//go:build !(amd64 || arm64 || arm) || purego

package trellis

const lanes = 1

func hasVector() bool { return false }

// This build has no assembly, so nothing calls runVector.
func (*section) runVector(variant, []float32, []float32, *complex64, int) {}
