package score

//go:generate go run -C gen .

// The functions here run a kernel on the table's own buffers, in assembly or in
// Go. They branch rather than call through a variable, which would move every
// caller's slices to the heap. Each takes a whole number of tiles.

func filter(z *[2]row, n int, samples []float32, stride, dim int, taps []quad, vector bool) float32 {
	samples = samples[:(n-1)*stride+dim]
	e := new([tile]float32)
	switch {
	case !vector:
		return filterGo(z, n, samples, stride, dim, taps)
	case stride != 2:
		filterVector(&samples[0], n, &z[0], 4*stride, dim, &taps[0], e)
	case dim != 2:
		filterPackedVector(&samples[0], n, &z[0], 4*stride, dim, &taps[0], e)
	default:
		filterPlaneVector(&samples[0], n, &z[0], 4*stride, dim, &taps[0], e)
	}
	return (e[0] + e[1]) + (e[2] + e[3]) + ((e[4] + e[5]) + (e[6] + e[7]))
}

func (t *Table) hard(dst []uint16) {
	count := t.groupCount()
	switch {
	case t.fine:
		t.hardFine(dst)
	case t.vector && t.rank == plane && count == 1:
		hardFourVector(&dst[0], len(dst), &t.z[0], &t.groups[0])
	case t.vector && t.rank == plane:
		hardPlaneVector(&dst[0], len(dst), &t.z[0], &t.groups[0], count, plane)
	case t.vector:
		hardVector(&dst[0], len(dst), &t.z[0], &t.groups[0], count, t.rank)
	case t.rank == plane:
		hardPlaneGo(dst, (*[2]row)(t.z), planeGroups(t.groups)[:count])
	default:
		hardGo(dst, t.z[:t.rank], t.groups[:count*(1+t.rank)])
	}
}

func (t *Table) lookUp(dst []uint16) (misses bool) {
	g := &t.grid
	if !t.vector {
		return lookUpGo(dst, (*[2]row)(t.z), g)
	}
	lookUpVector(&dst[0], len(dst), &t.z[0], &g.frame, g.size[0], &g.cells[0], &g.lists[0], &g.numbers[0])
	var seen uint32
	for _, symbols := range g.numbers[:lanes] {
		seen |= symbols
	}
	return seen == missed
}

func (t *Table) soft(dst []float32, n int, limits *quad) {
	count := t.groupCount()
	switch {
	case t.fine:
		t.softFine(dst, limits)
	case !t.vector:
		softGo(dst, t.z[:t.rank], t.groups[:count*(1+t.rank)], t.bits, limits, t.maxima)
	case t.rank == plane:
		softPlaneVector(&dst[0], n, &t.z[0], &t.groups[0], count, plane, 4*t.bits, limits, &t.maxima[0])
	default:
		softVector(&dst[0], n, &t.z[0], &t.groups[0], count, t.rank, 4*t.bits, limits, &t.maxima[0])
	}
}

// quantize takes any number of values: the assembly does the whole tiles.
func quantize(dst []int8, llr []float32, scale float32, vector bool) (clipped int) {
	bulk := len(llr) &^ (tile - 1)
	if !vector || bulk == 0 {
		return quantizeGo(dst, llr, scale)
	}
	var counts [tile]uint32
	quantizeVector(&dst[0], bulk, &llr[0], &quad{scale, int8Edge, -int8Edge, rounder}, &counts)
	for _, count := range counts {
		clipped += int(count)
	}
	return clipped + quantizeGo(dst[bulk:], llr[bulk:], scale)
}
