package score

// usualNoise, in spacings, makes about one symbol in forty wrong.
const usualNoise = 0.2

// Workload returns calls that decode n noisy vectors, to symbols and to soft
// bits, with one of Kernels. The model is a skewed plane of m codewords, a
// power of two, received in dim reals.
func Workload(kernels string, m, dim, n int) (hard, soft func()) {
	c := newTrial(shape{m: m, span: plane, dim: dim, stride: dim}, n, usualNoise, 1)
	t := c.table(kernels != portableName)
	symbols, llr := make([]uint16, n), make([]float32, n*t.bits)
	return func() { t.Hard(symbols, c.samples, dim) },
		func() { t.Soft(llr, c.samples, dim, 1, int8Limit) }
}

// LatticeWorkload is Workload for Gray QAM in the plane, whose axes correlate as given
// in the metric. Its decisions use no grid, and its soft bits are bytes. m is 4, 16, 64 or 256.
func LatticeWorkload(kernels string, m int, correlation float64, n int) (hard, soft func()) {
	c := newLatticeTrial(latticeShape{m: m, dim: plane, correlation: correlation, gray: true}, n, usualNoise, 1)
	t := New(m, plane)
	t.vector = kernels != portableName
	t.Set(c.means, c.precision)
	symbols, llr := make([]uint16, n), make([]int8, n*t.bits)
	return func() { t.Scan(symbols, c.samples, plane) },
		func() { t.SoftInt8(llr, c.samples, plane, 1, int8Limit, 1) }
}
