package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

const beginName, endName = "main.beginMark", "main.endMark"

// A span is what ran between two marks.
type span struct {
	instructions int
	kernels      []kernel // in the order of their first calls
}

// A kernel is the instructions that one assembly function ran, in order.
type kernel struct {
	name  string
	words []uint32
}

// readTrace reads qemu's log. That lists a block of instructions under "IN:" when it first
// meets it, and has a line with its address each time that a thread runs it:
//
//	0x0007feb4:  94000ce7  bl #0x83250
//	Trace 0: 0x7fd0f00005c0 [01009331/0007feb4/00000001/00000200] runtime.rt0_go
func readTrace(log io.Reader, keepKernels bool) (spans []span, err error) {
	var (
		open      *span
		listed    uint64 // the address of the block that is being listed
		preempted bool
	)
	blocks, lines := map[uint64][]uint32{}, bufio.NewScanner(log)
	lines.Buffer(make([]byte, 1<<16), 1<<20)
	for lines.Scan() {
		switch line := lines.Bytes(); {
		case bytes.HasPrefix(line, []byte("Trace 0:")):
			_, rest, _ := bytes.Cut(line, []byte("/"))
			address, rest, _ := bytes.Cut(rest, []byte("/"))
			_, function, _ := bytes.Cut(rest, []byte("] "))
			words := blocks[hex(address)]
			if len(words) == 0 {
				return nil, fmt.Errorf("qemu has not listed the instructions of %q; it needs its disassembler", line)
			}
			switch preempted = inScheduler(function, preempted); {
			case string(function) == beginName:
				open = new(span)
			case open == nil || preempted:
			case string(function) == endName:
				spans, open = append(spans, *open), nil
			case keepKernels:
				open.keep(string(function), words)
				fallthrough
			default:
				open.instructions += len(words)
			}
		case bytes.HasPrefix(line, []byte("IN:")):
			listed = 0
		case bytes.HasPrefix(line, []byte("0x")):
			address, rest, _ := bytes.Cut(line[2:], []byte(":"))
			word, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
			if listed == 0 {
				listed = hex(address)
				blocks[listed] = nil
			}
			blocks[listed] = append(blocks[listed], uint32(hex(word)))
		case bytes.HasPrefix(line, []byte("count: ")), bytes.HasPrefix(line, []byte("panic: ")):
			return nil, errors.New(string(line))
		}
	}
	return spans, lines.Err()
}

// inScheduler reports whether a block belongs to a preemption, given whether the last did. Go preempts
// by the clock, and so far more often under a trace than on a board. That starts as a check of the stack.
func inScheduler(function []byte, was bool) bool {
	if !was {
		return bytes.HasPrefix(function, []byte("runtime.morestack"))
	}
	return !bytes.HasPrefix(function, []byte("github.com/")) && !bytes.HasPrefix(function, []byte("main.")) &&
		!bytes.HasPrefix(function, []byte("math"))
}

// hex returns 0, which is no block's address, for what is not a number.
func hex(digits []byte) uint64 {
	v, _ := strconv.ParseUint(string(digits), 16, 64)
	return v
}

// keep adds a block to its kernel, if its function is one.
func (s *span) keep(function string, words []uint32) {
	name, ok := kernelName(function)
	if !ok {
		return
	}
	for i := range s.kernels {
		if k := &s.kernels[i]; k.name == name {
			k.words = append(k.words, words...)
			return
		}
	}
	s.kernels = append(s.kernels, kernel{name, append([]uint32(nil), words...)})
}
