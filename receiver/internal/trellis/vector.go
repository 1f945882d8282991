//go:build (amd64 || arm64 || arm) && !purego

package trellis

// runVector runs the assembly. A kernel takes the sources of a vector's lanes to
// rise from that of the first, by one every fan lanes. So fans below the widest
// vector have kernels of their own.
func (s *section) runVector(v variant, to, from []float32, samples *complex64, n int) {
	kernels[v][min(s.fan/4, 2)](&to[0], n, samples, &from[0], &s.words[0], s.pitch, s.fan, ^int(s.sourceMask))
}

// A kernel keeps those bits of a metric that keep has, and puts its source in the rest.
type kernel = func(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

var kernels = [...][3]kernel{
	stepComplex: {stepTwoVector, stepFourVector, stepVector},
	stepReal:    {stepRealTwoVector, stepRealFourVector, stepRealVector},
	stepFrom:    {stepFromTwoVector, stepFromFourVector, stepFromVector},
	stepInto:    {stepIntoTwoVector, stepIntoFourVector, stepIntoVector},
}

// stepVector is stepGo for n samples, each to the row after the last.
func stepVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepTwoVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepFourVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

// stepRealVector is stepVector for real means.
func stepRealVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepRealTwoVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepRealFourVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

// stepFromVector is stepFromGo, with n the gap in bytes.
func stepFromVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepFromTwoVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepFromFourVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

// stepIntoVector is stepIntoGo.
func stepIntoVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepIntoTwoVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)

func stepIntoFourVector(to *float32, n int, samples *complex64, from *float32, words *uint32, pitch, fan, keep int)
