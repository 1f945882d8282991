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
