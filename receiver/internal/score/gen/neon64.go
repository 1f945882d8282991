package main

// neon64 is the machine on arm64.
type neon64 struct{ neon }

func newNEON64(t *text) machine {
	t.dialect = dialect{
		word: 8, regs: neonRegs(),
		move: "MOVD", add: "ADD", sub: "SUB", shift: "LSR", count: "SUBS", compare: "CMP $%[2]d, %[1]s",
		jump: "B", ifEqual: "BEQ", ifMore: "BGT",
	}
	return neon64{neon{t}}
}

// fields places the operands Rd (or Rt), Rn and Rm.
func fields[D, N, M ~int](d D, n N, m M) int { return int(d) | int(n)<<5 | int(m)<<16 }

func (m neon64) three(e encoding, lanes string, d, a, b vec) {
	m.encode(e.word|fields(d, a, b), "%s v%d.%s, v%d.%[3]s, v%[5]d.%[3]s", e.name, d, lanes, a, b)
}

func (m neon64) do(o op, d, a, b vec) {
	lanes := "4s"
	if o == and || o == or || o == insert {
		lanes = "16b"
	}
	m.three(map[op]encoding{
		add: {"fadd", 0x4e20d400}, sub: {"fsub", 0x4ea0d400}, mul: {"fmul", 0x6e20dc00}, mulAdd: {"fmla", 0x4e20cc00},
		maximum: {"fmax", 0x4e20f400}, minimum: {"fmin", 0x4ea0f400},
		greater: {"fcmgt", 0x6ea0e400}, equal: {"fcmeq", 0x4e20e400},
		and: {"and", 0x4e201c00}, or: {"orr", 0x4ea01c00}, insert: {"bit", 0x6ea01c00},
		addInt: {"add", 0x4ea08400}, subInt: {"sub", 0x6ea08400}, mulInt: {"mul", 0x4ea09c00},
		maxInt: {"smax", 0x4ea06400}, minInt: {"smin", 0x4ea06c00}, greaterInt: {"cmgt", 0x4ea03400},
	}[o], lanes, d, a, b)
}

func (m neon64) truncate(d vec) { m.encode(0x4ea1b800|fields(d, d, 0), "fcvtzs v%d.4s, v%[1]d.4s", d) }

func (m neon64) toFloat(d vec) { m.encode(0x4e21d800|fields(d, d, 0), "scvtf v%d.4s, v%[1]d.4s", d) }

func (m neon64) nearest(d, a []vec, zero, last vec) {
	for i, v := range d {
		m.do(maxInt, v, a[i], zero)
	}
	for _, v := range d {
		m.do(minInt, v, v, last)
	}
	for _, v := range d {
		m.encode(0x4e218800|fields(v, v, 0), "frintn v%d.4s, v%[1]d.4s", v)
	}
}

func (m neon64) fill(d vec, r reg) { m.encode(0x4e040c00|fields(d, r, 0), "dup v%d.4s, w%d", d, r) }

func (m neon64) transpose(a, b, c, d vec) {
	const even, odd, wide = 0x4e802800, 0x4e806800, 1 << 22
	m.three(encoding{"trn1", even}, "4s", 0, a, b)
	m.three(encoding{"trn2", odd}, "4s", 1, a, b)
	m.three(encoding{"trn1", even}, "4s", a, c, d)
	m.three(encoding{"trn2", odd}, "4s", b, c, d)
	m.three(encoding{"trn2", odd | wide}, "2d", c, 0, a)
	m.three(encoding{"trn2", odd | wide}, "2d", d, 1, b)
	m.three(encoding{"trn1", even | wide}, "2d", a, 0, a)
	m.three(encoding{"trn1", even | wide}, "2d", b, 1, b)
}

func (m neon64) load(d vec, p reg, offset int) {
	m.encode(0x3dc00000|offset/16<<10|fields(d, p, 0), "ldr q%d, [x%d, #%d]", d, p, offset)
}

func (m neon64) store(p reg, offset int, a vec) {
	m.encode(0x3d800000|offset/16<<10|fields(a, p, 0), "str q%d, [x%d, #%d]", a, p, offset)
}

func (m neon64) loadPairs(x, y vec, p reg) {
	m.encode(0x4c408800|fields(x, p, 0), "ld2 {v%d.4s, v%d.4s}, [x%d]", x, y, p)
}

func (m neon64) storePairs(p reg, x, y vec) {
	m.encode(0x4c008800|fields(x, p, 0), "st2 {v%d.4s, v%d.4s}, [x%d]", x, y, p)
}

// laneBits places a lane's number in a load or store of one lane.
func laneBits(lane int) int { return lane/2<<30 | lane%2<<12 }

func (m neon64) pairLanes(e encoding, x, y vec, p, stride reg) {
	m.eachLane(p, func(lane int) {
		m.encode(e.word|laneBits(lane)|fields(x, spareReg, stride),
			"%s {v%d.s, v%d.s}[%d], [x%d], x%d", e.name, x, y, lane, spareReg, stride)
	})
}

func (m neon64) gatherPairs(x, y vec, p, stride reg) {
	m.pairLanes(encoding{"ld2", 0x0de08000}, x, y, p, stride)
}

func (m neon64) scatterPairs(p, stride reg, x, y vec) {
	m.pairLanes(encoding{"st2", 0x0da08000}, x, y, p, stride)
}

func (m neon64) scatter(p, stride reg, a vec) {
	m.eachLane(p, func(lane int) {
		m.encode(0x0d808000|laneBits(lane)|fields(a, spareReg, stride),
			"st1 {v%d.s}[%d], [x%d], x%d", a, lane, spareReg, stride)
	})
}

func (m neon64) narrow(a vec) { m.encode(0x0e612800|fields(0, a, 0), "xtn v0.4h, v%d.4s", a) }

func (m neon64) storeUint16s(p reg, a vec) {
	m.narrow(a)
	m.encode(0xfd000000|fields(0, p, 0), "str d0, [x%d]", p)
}

func (m neon64) storeInt8s(p reg, a vec) {
	m.narrow(a)
	m.encode(0x0e212800, "xtn v0.8b, v0.8h")
	m.encode(0xbd000000|fields(0, p, 0), "str s0, [x%d]", p)
}

func (m neon64) storeBytes(p reg, first vec, count int) {
	pairs := vec(count / 2)
	for i := range pairs {
		m.encode(0x6f285400|fields(first+2*i, first+2*i+1, 0), "sli v%d.4s, v%d.4s, #8", first+2*i, first+2*i+1)
	}
	for i := range pairs {
		m.encode(0x0e612800|fields(first+i, first+2*i, 0), "xtn v%d.4h, v%d.4s", first+i, first+2*i)
	}
	opcode := [...]int{1: 7, 2: 8, 3: 4, 4: 0}[pairs]
	m.encode(0x0c000400|opcode<<12|fields(first, p, 0), "st%d {v%d.4h-v%d.4h}, [x%d]", pairs, first, first+pairs-1, p)
}

func (m neon64) index(d, base, p reg, offset int) {
	m.emit("MOVWU %d(%s), %s", offset, m.regs[p], m.regs[d])
	m.emit("ADD %s<<2, %s, %[1]s", m.regs[d], m.regs[base])
}

func (m neon64) translate(p reg, offset int, table reg, scratch ...reg) {
	m.translateBy(p, offset, scratch, func(r string) { m.emit("MOVHU (%s)(%s<<1), %[2]s", m.regs[table], r) })
}

func (m neon64) spread(d vec, p reg, repeat int) {
	if repeat == 2 {
		m.encode(0xfd400000|fields(d, p, 0), "ldr d%d, [x%d]", d, p)
		m.three(encoding{"zip1", 0x4e803800}, "4s", d, d, d)
	} else {
		m.encode(0x4d40c800|fields(d, p, 0), "ld1r {v%d.4s}, [x%d]", d, p)
	}
}

func (m neon64) useQuad(p reg, offset int) { m.load(0, p, offset) }

func (m neon64) splat(d vec, i int) {
	m.encode(0x4e040400|i<<19|fields(d, 0, 0), "dup v%d.4s, v0.s[%d]", d, i)
}

func (m neon64) mulQuad(d, a vec, i int) {
	m.encode(0x4f809000|i%2<<21|i/2<<11|fields(d, a, 0), "fmul v%d.4s, v%d.4s, v0.s[%d]", d, a, i)
}

func (m neon64) mulAddQuad(d, a vec, i int) { m.mulAddLane(d, a, 0, i) }

func (m neon64) useList(lists, cells, numbers reg, i int) {
	m.emit("MOVWU %d(%s), R%d", 4*i, m.regs[numbers], spareReg)
	m.emit("MOVHU (%s)(R%d<<1), R%[2]d", m.regs[cells], spareReg)
	m.emit("ADD R%d<<6, %s, R%[1]d", spareReg, m.regs[lists])
}

func (m neon64) loadList(d vec, offset int) { m.load(d, spareReg, offset) }

func (m neon64) mulAddLane(d, a, b vec, i int) {
	m.encode(0x4f801000|i%2<<21|i/2<<11|fields(d, a, b), "fmla v%d.4s, v%d.4s, v%d.s[%d]", d, a, b, i)
}
