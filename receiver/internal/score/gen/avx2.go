package main

import "fmt"

// avx2 is the machine on AVX2 with FMA. It keeps Y0, Y1, R11 and R12 for itself.
type avx2 struct {
	*text
	quad       reg
	quadOffset int
	lists      reg
}

func newAVX2(t *text) machine {
	t.dialect = dialect{
		word: 8, regs: []string{"DI", "CX", "SI", "DX", "AX", "BX", "R8", "R9", "R10"},
		move: "MOVQ", add: "ADDQ", sub: "SUBQ", shift: "SHRQ", count: "SUBQ", compare: "CMPQ %s, $%d",
		jump: "JMP", ifEqual: "JEQ", ifMore: "JGT",
	}
	return &avx2{text: t}
}

func (*avx2) lanes() int { return 8 }

func (m *avx2) ret() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

// three emits d = a op b, in the assembler's reversed order.
func (m *avx2) three(name string, d, a, b vec) { m.emit("%s Y%d, Y%d, Y%d", name, b, a, d) }

func (m *avx2) do(o op, d, a, b vec) {
	switch {
	case o == insert:
		m.emit("VBLENDVPS Y%d, Y%d, Y%d, Y%[3]d", b, a, d)
	case o == or && a == b:
		m.emit("VMOVAPS Y%d, Y%d", a, d)
	default:
		m.three(map[op]string{
			add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", mulAdd: "VFMADD231PS", maximum: "VMAXPS", minimum: "VMINPS",
			greater: "VCMPPS $0x1e,", equal: "VCMPPS $0,", and: "VPAND", or: "VPOR",
			addInt: "VPADDD", subInt: "VPSUBD", mulInt: "VPMULLD", maxInt: "VPMAXSD", minInt: "VPMINSD",
			greaterInt: "VPCMPGTD",
		}[o], d, a, b)
	}
}

func (m *avx2) truncate(d vec) { m.emit("VCVTTPS2DQ Y%d, Y%[1]d", d) }

func (m *avx2) toFloat(d vec) { m.emit("VCVTDQ2PS Y%d, Y%[1]d", d) }

func (m *avx2) nearest(d, a []vec, zero, last vec) {
	for i, v := range d {
		m.do(maxInt, v, a[i], zero)
		m.do(minInt, v, v, last)
		m.emit("VROUNDPS $8, Y%d, Y%[1]d", v)
	}
}

func (m *avx2) fill(d vec, r reg) {
	m.emit("VMOVD %s, X%d", m.regs[r], d)
	m.emit("VPBROADCASTD X%d, Y%[1]d", d)
}

func (m *avx2) transpose(a, b, c, d vec) {
	m.three("VUNPCKLPS", 0, a, b)
	m.three("VUNPCKHPS", 1, a, b)
	m.three("VUNPCKLPS", a, c, d)
	m.three("VUNPCKHPS", d, c, d)
	m.three("VUNPCKHPD", b, 0, a)
	m.three("VUNPCKLPD", a, 0, a)
	m.three("VUNPCKLPD", c, 1, d)
	m.three("VUNPCKHPD", d, 1, d)
}

func (m *avx2) load(d vec, p reg, offset int)  { m.emit("VMOVUPS %d(%s), Y%d", offset, m.regs[p], d) }
func (m *avx2) store(p reg, offset int, a vec) { m.emit("VMOVUPS Y%d, %d(%s)", a, offset, m.regs[p]) }

func (m *avx2) prefetch(p reg, offset int) { m.emit("PREFETCHT0 %d(%s)", offset, m.regs[p]) }

func (m *avx2) loadHalves(d vec, low, high string) {
	m.emit("VMOVUPS %s, X%d", low, d)
	m.emit("VINSERTF128 $1, %s, Y%d, Y%[2]d", high, d)
}

// unzip splits pairs 0, 1, 4, 5 in Y0 and 2, 3, 6, 7 in Y1.
func (m *avx2) unzip(x, y vec) {
	m.three("VSHUFPS $0x88,", x, 0, 1)
	m.three("VSHUFPS $0xdd,", y, 0, 1)
}

func (m *avx2) loadPairs(x, y vec, p reg) {
	for half := range vec(2) {
		m.loadHalves(half, fmt.Sprintf("%d(%s)", 16*half, m.regs[p]), fmt.Sprintf("%d(%s)", 32+16*half, m.regs[p]))
	}
	m.unzip(x, y)
}

func (m *avx2) storePairs(p reg, x, y vec) {
	m.three("VUNPCKLPS", 0, x, y)
	m.three("VUNPCKHPS", 1, x, y)
	for half := range 2 {
		m.emit("VMOVUPS X%d, %d(%s)", half, 16*half, m.regs[p])
		m.emit("VEXTRACTF128 $1, Y%d, %d(%s)", half, 32+16*half, m.regs[p])
	}
}

// strided returns the address of each lane.
func (m *avx2) strided(p, stride reg) (addresses []string) {
	s := m.regs[stride]
	m.emit("LEAQ (%s)(%s*4), R11", m.regs[p], s)
	m.emit("LEAQ (%s)(%[1]s*2), R12", s)
	for _, base := range []string{m.regs[p], "R11"} {
		for _, index := range []string{"", "(" + s + "*1)", "(" + s + "*2)", "(R12*1)"} {
			addresses = append(addresses, "("+base+")"+index)
		}
	}
	return addresses
}

// gatherPairs broadcasts and blends, which is faster than a gather instruction.
func (m *avx2) gatherPairs(x, y vec, p, stride reg) {
	addresses := m.strided(p, stride)
	for half := range vec(2) {
		m.emit("VBROADCASTSD %s, Y%d", addresses[2*half], half)
		for slot, lane := range []vec{1, 4, 5} {
			m.emit("VBROADCASTSD %s, Y%d", addresses[2*half+lane], x)
			m.three(fmt.Sprintf("VBLENDPD $%d,", 2<<slot), half, half, x)
		}
	}
	m.unzip(x, y)
}

func (m *avx2) scatterPairs(p, stride reg, x, y vec) {
	addresses := m.strided(p, stride)
	m.three("VUNPCKLPS", 0, x, y)
	m.three("VUNPCKHPS", 1, x, y)
	for lane := 0; lane < 8; lane += 2 {
		from := lane / 2 % 2
		if lane >= 4 {
			m.emit("VEXTRACTF128 $1, Y%d, X%[1]d", from)
		}
		m.emit("VMOVLPS X%d, %s", from, addresses[lane])
		m.emit("VMOVHPS X%d, %s", from, addresses[lane+1])
	}
}

func (m *avx2) scatter(p, stride reg, a vec) {
	m.emit("VEXTRACTF128 $1, Y%d, X0", a)
	for lane, address := range m.strided(p, stride) {
		m.emit("VEXTRACTPS $%d, X%d, %s", lane%4, [2]vec{a, 0}[lane/4], address)
	}
}

func (m *avx2) storeUint16s(p reg, a vec) {
	m.emit("VEXTRACTI128 $1, Y%d, X0", a)
	m.emit("VPACKUSDW X0, X%d, X0", a)
	m.emit("VMOVDQU X0, (%s)", m.regs[p])
}

func (m *avx2) storeInt8s(p reg, a vec) {
	m.emit("VEXTRACTI128 $1, Y%d, X0", a)
	m.emit("VPACKSSDW X0, X%d, X0", a)
	m.emit("VPACKSSWB X0, X0, X0")
	m.emit("VMOVQ X0, (%s)", m.regs[p])
}

// words leaves the low halves of a's and b's lanes side by side in a.
func (m *avx2) words(a, b vec) {
	m.emit("VPSLLD $16, Y%d, Y%[1]d", b)
	m.three("VPBLENDW $0xaa,", a, a, b)
}

// zipBytes narrows the words of a and b, and interleaves them in a.
func (m *avx2) zipBytes(a, b vec) {
	m.three("VPACKSSWB", a, a, a)
	m.three("VPACKSSWB", b, b, b)
	m.three("VPUNPCKLBW", a, a, b)
}

func (m *avx2) storeBytes(p reg, first vec, count int) {
	address := func(lane int) string { return fmt.Sprintf("%d(%s)", lane*count, m.regs[p]) }
	if count == 2 {
		m.words(first, first+1)
		m.emit("VEXTRACTI128 $1, Y%d, X0", first)
		m.emit("VPACKSSWB X0, X%d, X0", first)
		m.emit("VMOVDQU X0, %s", address(0))
		return
	}
	for v := first; v < first+vec(count); v += 4 {
		if v+2 < first+vec(count) {
			m.words(v, v+2)
			m.words(v+1, v+3)
		}
		m.zipBytes(v, v+1)
	}
	if count == 4 {
		m.store(p, 0, first)
		return
	}
	m.three("VPUNPCKLDQ", 0, first, first+4)
	m.three("VPUNPCKHDQ", 1, first, first+4)
	if count == 8 {
		for half := range 2 {
			m.emit("VMOVDQU X%d, %s", half, address(2*half))
			m.emit("VEXTRACTI128 $1, Y%d, %s", half, address(4+2*half))
		}
		return
	}
	// Each lane's two spare bytes are overwritten by the next, and the last writes none.
	for lane := 0; lane < 8; lane += 2 {
		from := lane / 2 % 2
		if lane >= 4 {
			m.emit("VEXTRACTI128 $1, Y%d, X%[1]d", from)
		}
		m.emit("VMOVLPS X%d, %s", from, address(lane))
		if lane < 6 {
			m.emit("VMOVHPS X%d, %s", from, address(lane+1))
		}
	}
	m.emit("VPEXTRD $2, X1, %s", address(7))
	m.emit("VPEXTRW $6, X1, %d(%s)", 7*count+4, m.regs[p])
}

func (m *avx2) index(d, base, p reg, offset int) {
	m.emit("MOVL %d(%s), %s", offset, m.regs[p], m.regs[d])
	m.emit("LEAQ (%s)(%s*4), %[2]s", m.regs[base], m.regs[d])
}

func (m *avx2) translate(p reg, offset int, table reg, scratch ...reg) {
	for i, r := range scratch {
		m.emit("MOVWLZX %d(%s), %s", offset+2*i, m.regs[p], m.regs[r])
		m.emit("MOVWLZX (%s)(%s*2), %[2]s", m.regs[table], m.regs[r])
		m.emit("MOVW %s, %d(%s)", m.regs[r], offset+2*i, m.regs[p])
	}
}

func (m *avx2) spread(d vec, p reg, repeat int) {
	if repeat == 2 {
		m.emit("VPMOVZXDQ (%s), Y%d", m.regs[p], d)
		m.emit("VMOVSLDUP Y%d, Y%[1]d", d)
		return
	}
	m.useQuad(p, 0)
	m.splat(d, 0)
	if repeat == 4 {
		m.splat(0, 1)
		m.three("VBLENDPS $0xf0,", d, d, 0)
	}
}

func (m *avx2) useQuad(p reg, offset int) { m.quad, m.quadOffset = p, offset }

func (m *avx2) splat(d vec, i int) {
	m.emit("VBROADCASTSS %d(%s), Y%d", m.quadOffset+4*i, m.regs[m.quad], d)
}

func (m *avx2) mulQuad(d, a vec, i int) {
	m.splat(0, i)
	m.do(mul, d, a, 0)
}

func (m *avx2) mulAddQuad(d, a vec, i int) {
	m.splat(0, i)
	m.do(mulAdd, d, a, 0)
}

func (m *avx2) useList(lists, cells, numbers reg, i int) {
	m.lists = lists
	for half, r := range []string{"R11", "R12"} {
		m.emit("MOVL %d(%s), %s", 4*i+16*half, m.regs[numbers], r)
		m.emit("MOVWLZX (%s)(%s*2), %[2]s", m.regs[cells], r)
		m.emit("SHLL $6, %s", r)
	}
}

func (m *avx2) loadList(d vec, offset int) {
	base := fmt.Sprintf("%d(%s)", offset, m.regs[m.lists])
	m.loadHalves(d, base+"(R11*1)", base+"(R12*1)")
}

func (m *avx2) mulAddLane(d, a, b vec, i int) {
	m.emit("VPSHUFD $%#02x, Y%d, Y0", 0x55*i, b)
	m.do(mulAdd, d, a, 0)
}
