package score

// The methods here run a kernel on the table's own buffers, in assembly or in
// Go. They branch rather than call through a variable, which would move every
// caller's slices to the heap.

func (t *Table) filter(z *[2]row, at, n int, samples []float32, stride int, taps []quad) float32 {
	dim := max(t.dim, plane)
	return filterGo(z, at, n, samples, stride, dim, taps)
}

func (t *Table) hard(dst []uint16) {
	groups := t.groups[:t.groupCount()*(1+t.rank)]
	if t.rank == plane {
		hardPlaneGo(dst, (*[2]row)(t.z), groups)
	} else {
		hardGo(dst, t.z[:t.rank], groups)
	}
}

func (t *Table) lookUp(dst []uint16) bool { return lookUpGo(dst, (*[2]row)(t.z), &t.grid) }

func (t *Table) soft(dst []float32, _ int, limits *quad) {
	softGo(dst, t.z[:t.rank], t.groups[:t.groupCount()*(1+t.rank)], t.bits, limits, t.maxima)
}

func quantize(dst []int8, llr []float32, scale float32, _ bool) int {
	return quantizeGo(dst, llr, scale)
}

func hasVector() bool { return false }
