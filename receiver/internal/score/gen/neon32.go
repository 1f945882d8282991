package main

// neon32 is the machine on ARMv7. Vector register v is qv, which is also the
// pair of registers d(2v) and d(2v+1).
type neon32 struct {
	neon
	listOffset int // how far loadList has moved the spare register
}

func newNEON32(t *text) machine {
	t.dialect = dialect{
		word: 4, regs: neonRegs(),
		move: "MOVW", add: "ADD", sub: "SUB", shift: "SRL", count: "SUB.S", compare: "CMP $%[2]d, %[1]s",
		jump: "B", ifEqual: "BEQ", ifMore: "BGT",
	}
	return &neon32{neon: neon{t}}
}

// fieldD, fieldN and fieldM place the number of a d register.
func fieldD(d vec) int { return int(d%16<<12 | d/16<<22) }
func fieldN(d vec) int { return int(d%16<<16 | d/16<<7) }
func fieldM(d vec) int { return int(d%16 | d/16<<5) }

// half returns the d register that holds a lane of v.
func half(v vec, lane int) vec { return 2*v + vec(lane/2) }

func (m *neon32) do(o op, d, a, b vec) {
	e := map[op]encoding{
		add: {"vadd.f32", 0xf2000d40}, sub: {"vsub.f32", 0xf2200d40},
		mul: {"vmul.f32", 0xf3000d50}, mulAdd: {"vmla.f32", 0xf2000d50},
		maximum: {"vmax.f32", 0xf2000f40}, minimum: {"vmin.f32", 0xf2200f40},
		greater: {"vcgt.f32", 0xf3200e40}, equal: {"vceq.f32", 0xf2000e40},
		and: {"vand", 0xf2000150}, or: {"vorr", 0xf2200150}, insert: {"vbit", 0xf3200150},
		addInt: {"vadd.i32", 0xf2200840}, subInt: {"vsub.i32", 0xf3200840}, mulInt: {"vmul.i32", 0xf2200950},
		maxInt: {"vmax.s32", 0xf2200640}, minInt: {"vmin.s32", 0xf2200650}, greaterInt: {"vcgt.s32", 0xf2200340},
	}[o]
	m.encode(e.word|fieldD(2*d)|fieldN(2*a)|fieldM(2*b), "%s q%d, q%d, q%d", e.name, d, a, b)
}

func (m *neon32) truncate(d vec) {
	m.encode(0xf3bb0740|fieldD(2*d)|fieldM(2*d), "vcvt.s32.f32 q%d, q%[1]d", d)
}

func (m *neon32) toFloat(d vec) {
	m.encode(0xf3bb0640|fieldD(2*d)|fieldM(2*d), "vcvt.f32.s32 q%d, q%[1]d", d)
}

// nearest goes by way of unsigned halves, since ARMv7 only truncates. They stop at zero by themselves.
func (m *neon32) nearest(d, a []vec, _, last vec) {
	for i, v := range d {
		m.do(minInt, v, a[i], last)
	}
	for _, e := range []encoding{
		{"vcvt.u32.f32 q%d, q%[1]d, #1", 0xf3bf0f50}, {"vrshr.u32 q%d, q%[1]d, #1", 0xf3bf0250}, {"vcvt.f32.u32 q%d, q%[1]d", 0xf3bb06c0},
	} {
		for _, v := range d {
			m.encode(e.word|fieldD(2*v)|fieldM(2*v), e.name, v)
		}
	}
}

func (m *neon32) fill(d vec, r reg) {
	m.encode(0xeea00b10|fieldN(2*d)|int(r)<<12, "vdup.32 q%d, r%d", d, r)
}

func (m *neon32) transpose(a, b, c, d vec) {
	for _, p := range [][2]vec{{a, b}, {c, d}} {
		m.encode(0xf3ba00c0|fieldD(2*p[0])|fieldM(2*p[1]), "vtrn.32 q%d, q%d", p[0], p[1])
	}
	for _, p := range [][2]vec{{2*a + 1, 2 * c}, {2*b + 1, 2 * d}} {
		m.encode(0xf3b20000|fieldD(p[0])|fieldM(p[1]), "vswp d%d, d%d", p[0], p[1])
	}
}

// whole loads or stores a vector. Those instructions take no offset.
func (m *neon32) whole(e encoding, v vec, p reg, offset int) {
	if offset != 0 {
		m.emit("ADD $%d, %s, R%d", offset, m.regs[p], spareReg)
		p = spareReg
	}
	m.encode(e.word|fieldD(2*v)|int(p)<<16, "%s {d%d-d%d}, [r%d]", e.name, 2*v, 2*v+1, p)
}

func (m *neon32) load(d vec, p reg, offset int) {
	m.whole(encoding{"vld1.32", 0xf4200a8f}, d, p, offset)
}
func (m *neon32) store(p reg, offset int, a vec) {
	m.whole(encoding{"vst1.32", 0xf4000a8f}, a, p, offset)
}

func (m *neon32) loadPairs(x, y vec, p reg) {
	m.encode(0xf420038f|fieldD(2*x)|int(p)<<16, "vld2.32 {d%d-d%d}, [r%d]", 2*x, 2*y+1, p)
}

func (m *neon32) storePairs(p reg, x, y vec) {
	m.encode(0xf400038f|fieldD(2*x)|int(p)<<16, "vst2.32 {d%d-d%d}, [r%d]", 2*x, 2*y+1, p)
}

// laneFields places the operands of a strided load or store of one lane.
func laneFields(v vec, lane int, stride reg) int {
	return fieldD(half(v, lane)) | lane%2<<7 | spareReg<<16 | int(stride)
}

func (m *neon32) pairLanes(e encoding, x, y vec, p, stride reg) {
	m.eachLane(p, func(lane int) {
		m.encode(e.word|laneFields(x, lane, stride), "%s {d%d[%d], d%d[%[3]d]}, [r%[5]d], r%d",
			e.name, half(x, lane), lane%2, half(y, lane), spareReg, stride)
	})
}

func (m *neon32) gatherPairs(x, y vec, p, stride reg) {
	m.pairLanes(encoding{"vld2.32", 0xf4a00940}, x, y, p, stride)
}

func (m *neon32) scatterPairs(p, stride reg, x, y vec) {
	m.pairLanes(encoding{"vst2.32", 0xf4800940}, x, y, p, stride)
}

func (m *neon32) scatter(p, stride reg, a vec) {
	m.eachLane(p, func(lane int) {
		m.encode(0xf4800800|laneFields(a, lane, stride),
			"vst1.32 {d%d[%d]}, [r%d], r%d", half(a, lane), lane%2, spareReg, stride)
	})
}

func (m *neon32) narrow(a vec) { m.encode(0xf3b60200|fieldM(2*a), "vmovn.i32 d0, q%d", a) }

func (m *neon32) storeUint16s(p reg, a vec) {
	m.narrow(a)
	m.encode(0xf400074f|int(p)<<16, "vst1.16 {d0}, [r%d]", p)
}

func (m *neon32) storeInt8s(p reg, a vec) {
	m.narrow(a)
	m.encode(0xf3b20200, "vmovn.i16 d0, q0")
	m.encode(0xf480080f|int(p)<<16, "vst1.32 {d0[0]}, [r%d]", p)
}

func (m *neon32) storeBytes(p reg, first vec, count int) {
	pairs := vec(count / 2)
	for i := range pairs {
		low := first + 2*i
		m.encode(0xf3a80550|fieldD(2*low)|fieldM(2*low+2), "vsli.32 q%d, q%d, #8", low, low+1)
	}
	for i := range pairs {
		m.encode(0xf3b60200|fieldD(i)|fieldM(2*(first+2*i)), "vmovn.i32 d%d, q%d", i, first+2*i)
	}
	opcode := [...]int{1: 7, 2: 8, 3: 4, 4: 0}[pairs]
	list := [...]string{1: "d0", 2: "d0-d1", 3: "d0-d2", 4: "d0-d3"}[pairs]
	m.encode(0xf400004f|opcode<<8|int(p)<<16, "vst%d.16 {%s}, [r%d]", pairs, list, p)
}

func (m *neon32) index(d, base, p reg, offset int) {
	m.emit("MOVW %d(%s), %s", offset, m.regs[p], m.regs[d])
	m.emit("ADD %s<<2, %s, %[1]s", m.regs[d], m.regs[base])
}

func (m *neon32) translate(p reg, offset int, table reg, scratch ...reg) {
	m.translateBy(p, offset, scratch,
		func(r string) { m.emit("ADD %s<<1, %s, %[1]s", r, m.regs[table]) },
		func(r string) { m.emit("MOVHU (%s), %[1]s", r) })
}

func (m *neon32) spread(d vec, p reg, repeat int) {
	if repeat == 2 {
		m.encode(0xf4a00d8f|fieldD(2*d)|int(p)<<16, "vld2.32 {d%d[], d%d[]}, [r%d]", 2*d, 2*d+1, p)
	} else {
		m.encode(0xf4a00caf|fieldD(2*d)|int(p)<<16, "vld1.32 {d%d[], d%d[]}, [r%d]", 2*d, 2*d+1, p)
	}
}

func (m *neon32) useQuad(p reg, offset int) { m.load(0, p, offset) }

func (m *neon32) splat(d vec, i int) {
	m.encode(0xf3b40c40|i%2<<19|fieldD(2*d)|fieldM(half(0, i)), "vdup.32 q%d, d%d[%d]", d, half(0, i), i%2)
}

func (m *neon32) mulQuad(d, a vec, i int) {
	m.encode(0xf3a00940|fieldD(2*d)|fieldN(2*a)|i%2<<5|int(half(0, i)), "vmul.f32 q%d, q%d, d%d[%d]", d, a, half(0, i), i%2)
}

func (m *neon32) mulAddQuad(d, a vec, i int) { m.mulAddLane(d, a, 0, i) }

func (m *neon32) useList(lists, cells, numbers reg, i int) {
	m.emit("MOVW %d(%s), R%d", 4*i, m.regs[numbers], spareReg)
	m.emit("ADD R%d<<1, %s, R%[1]d", spareReg, m.regs[cells])
	m.emit("MOVHU (R%d), R%[1]d", spareReg)
	m.emit("ADD R%d<<6, %s, R%[1]d", spareReg, m.regs[lists])
	m.listOffset = 0
}

// loadList advances as it reads, so it takes a list's quads only in order.
func (m *neon32) loadList(d vec, offset int) {
	if offset != m.listOffset {
		panic("a list is read out of order")
	}
	m.encode(0xf4200a8d|fieldD(2*d)|spareReg<<16, "vld1.32 {d%d-d%d}, [r%d]!", 2*d, 2*d+1, spareReg)
	m.listOffset += quadSize
}

func (m *neon32) mulAddLane(d, a, b vec, i int) {
	m.encode(0xf3a00140|fieldD(2*d)|fieldN(2*a)|i%2<<5|int(half(b, i)),
		"vmla.f32 q%d, q%d, d%d[%d]", d, a, half(b, i), i%2)
}
