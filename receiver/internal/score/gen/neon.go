package main

import "fmt"

// spareReg is the general register that both NEON machines keep for themselves.
// They hold the chosen quad in vector register 0.
const spareReg = 12

// An encoding is an instruction's name and its word with all operands zero.
type encoding struct {
	name string
	word int
}

// neon is what the two NEON machines share. Go's assemblers lack most of their
// instructions, so each is a WORD beside its mnemonic in the GNU syntax.
type neon struct{ *text }

func neonRegs() []string { return []string{"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8"} }

func (neon) lanes() int { return 4 }
func (m neon) ret()     { m.emit("RET") }

// prefetch is left out until it can be measured on a board.
func (neon) prefetch(reg, int) {}

func (m neon) encode(word int, mnemonic string, args ...any) {
	m.emit("WORD $0x%08x // %s", word, fmt.Sprintf(mnemonic, args...))
}

// eachLane calls access with the spare register at p. Each access must advance
// that by the stride.
func (m neon) eachLane(p reg, access func(lane int)) {
	m.emit("%s %s, R%d", m.move, m.regs[p], spareReg)
	for lane := range m.lanes() {
		access(lane)
	}
}

// translateBy is translate, given the instructions that index the table. It takes each
// step for all the values, since a core that runs in order would wait for each load.
func (m neon) translateBy(p reg, offset int, scratch []reg, steps ...func(r string)) {
	for i, r := range scratch {
		m.emit("MOVHU %d(%s), %s", offset+2*i, m.regs[p], m.regs[r])
	}
	for _, step := range steps {
		for _, r := range scratch {
			step(m.regs[r])
		}
	}
	for i, r := range scratch {
		m.emit("MOVH %s, %d(%s)", m.regs[r], offset+2*i, m.regs[p])
	}
}
