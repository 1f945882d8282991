package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A reg is one of nine general registers.
type reg int

// A dialect is how an architecture spells the general instructions.
type dialect struct {
	word  int // bytes in a pointer
	regs  []string
	move  string
	add   string
	sub   string
	shift string // right
	count string // subtracts, and sets the flags
	// compare formats a register and a constant.
	compare               string
	jump, ifEqual, ifMore string
}

// A text is an assembly file being written.
type text struct {
	bytes.Buffer
	dialect
	params []string
}

func (t *text) emit(format string, args ...any) {
	t.WriteString("\t" + fmt.Sprintf(format, args...) + "\n")
}

func (t *text) note(comment string) { t.emit("// %s", comment) }

// function starts a kernel. Each parameter is one word, and there is no result.
func (t *text) function(name, params string) {
	t.params = strings.Fields(params)
	fmt.Fprintf(t, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, t.word*len(t.params))
}

func (t *text) param(d reg, name string) {
	i := slices.Index(t.params, name)
	if i < 0 {
		panic("no parameter " + name)
	}
	t.emit("%s %s+%d(FP), %s", t.move, name, t.word*i, t.regs[d])
}

func (t *text) set(d reg, v int32)    { t.emit("%s $%d, %s", t.move, v, t.regs[d]) }
func (t *text) assign(d, a reg)       { t.emit("%s %s, %s", t.move, t.regs[a], t.regs[d]) }
func (t *text) advance(d reg, by int) { t.emit("%s $%d, %s", t.add, by, t.regs[d]) }
func (t *text) advanceBy(d, a reg)    { t.emit("%s %s, %s", t.add, t.regs[a], t.regs[d]) }
func (t *text) retreatBy(d, a reg)    { t.emit("%s %s, %s", t.sub, t.regs[a], t.regs[d]) }
func (t *text) quarter(d reg)         { t.emit("%s $2, %s", t.shift, t.regs[d]) }
func (t *text) label(name string)     { t.WriteString("\n" + name + ":\n") }
func (t *text) goTo(label string)     { t.emit("%s %s", t.jump, label) }

func (t *text) goToIf(a reg, v int, label string) {
	t.emit(t.compare, t.regs[a], v)
	t.emit("%s %s", t.ifEqual, label)
}

// loop takes step from counter, and goes to label while some is left.
func (t *text) loop(counter reg, step int, label string) {
	t.emit("%s $%d, %s", t.count, step, t.regs[counter])
	t.emit("%s %s", t.ifMore, label)
}
