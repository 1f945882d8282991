package score

// These run the lattice's kernels, as those in dispatch.go do the others.

func (t *Table) slice(dst []uint16) (misses bool) {
	s := &t.lattice.slicer
	if !t.vector {
		return sliceGo(dst, (*[2]row)(t.z), s)
	}
	var sure [tile]uint32
	sliceVector(&dst[0], len(dst), &t.z[0], &s.terms, s.window, &s.symbols[0], &sure)
	all := uint32(1)
	for _, lane := range sure[:lanes] {
		all &= lane
	}
	return all == 0
}

func (t *Table) axes(n int, scales *[2]float32) {
	x, z := &t.lattice.axes, (*[2]row)(t.z)
	if x.method == bySigns {
		if terms := &x.each[0].terms; t.vector {
			signsVector(&scales[0], n, &z[0], terms, int(keyOf(terms.p[3])))
		} else {
			signsGo(n, z, terms, scales[0])
		}
		return
	}
	for k := range x.each {
		a, dst := &x.each[k], z[k][x.segment:]
		switch {
		case t.vector && x.method == byFolds:
			foldsVector(&dst[0], n, &z[0], 4*x.segment, &a.terms, &a.steps[0], a.bits, &scales[k])
		case t.vector && x.method == byGrayFours:
			grayFourVector(&dst[0], n, &z[0], 4*x.segment, &a.terms, &a.steps[0], &scales[k])
		case t.vector && a.bits == 3:
			eightLevelsVector(&dst[0], n, &z[0], 4*x.segment, &a.terms, &a.steps[0], &scales[k])
		case t.vector:
			levelsVector(&dst[0], n, &z[0], 4*x.segment, &a.terms, &a.steps[0], 1<<a.bits/4, &scales[k], &t.maxima[0])
		case x.method == byFolds:
			foldsGo(dst, n, z, x.segment, a, scales[k])
		case x.method == byGrayFours:
			grayFourGo(dst, n, z, x.segment, a, scales[k])
		default:
			levelsGo(dst, n, z, x.segment, a, scales[k])
		}
	}
}

func (t *Table) floats(dst []float32, n int, limits *quad) {
	if rows := t.lattice.axes.rows[:t.bits]; t.vector {
		floatsVector(&dst[0], n, &t.z[0], 4*t.bits, &rows[0], limits)
	} else {
		floatsGo(dst, n, (*[2]row)(t.z), rows, limits[2])
	}
}

func (t *Table) bytes(dst []int8, n int, limits *quad) (beyond int) {
	rows := t.lattice.axes.rows[:t.bits]
	var inside [tile]int32
	switch {
	case !t.vector:
		return bytesGo(dst, n, (*[2]row)(t.z), rows, limits[0], limits[2])
	case t.bits == 2:
		bytes2Vector(&dst[0], n, &t.z[0], &rows[0], limits, &inside)
	case t.bits == 4:
		bytes4Vector(&dst[0], n, &t.z[0], &rows[0], limits, &inside)
	case t.bits == 6:
		bytes6Vector(&dst[0], n, &t.z[0], &rows[0], limits, &inside)
	default:
		bytes8Vector(&dst[0], n, &t.z[0], &rows[0], limits, &inside)
	}
	return n*t.bits - int(inside[0]+inside[1]+inside[2]+inside[3]+inside[4]+inside[5]+inside[6]+inside[7])
}
