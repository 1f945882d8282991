// Count prints the instructions that the library takes on ARM, from an emulator's
// trace, or llvm-mca's estimate of its kernels' cycles. `make count-instructions`
// and `make estimate-cycles` run it.
//
// Usage: count [-cycles] TARGET QEMU [ARGUMENT...] PROGRAM
//
// TARGET is arm64 or armv7, and PROGRAM is this one, built for it. That runs each job
// between calls of two empty functions, which mark it in the trace. Tracing is slow,
// so receivers are trained here and passed to it as saved state.
package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

// The trace of the first thread is the one that counts, so main must stay on it.
func init() { runtime.LockOSThread() }

func main() {
	cycles := flag.Bool("cycles", false, "estimate the kernels' cycles with llvm-mca")
	working := flag.Bool("work", false, "run the jobs, with the saved states on standard input")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("count: ")
	tables := slices.Concat(kernelTables(), liveTables())
	if *cycles {
		tables = cycleTables()
	}
	var err error
	switch {
	case *working:
		err = work(jobsOf(tables))
	case flag.NArg() < 3:
		err = errors.New("want a target, an emulator and a program; run make count-instructions")
	default:
		err = report(tables, flag.Arg(0), flag.Args()[1:], *cycles)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// work runs the jobs, under the emulator.
func work(jobs []*job) error {
	var states [][]byte
	if err := gob.NewDecoder(os.Stdin).Decode(&states); err != nil {
		return err
	}
	if len(states) != len(jobs) {
		return errors.New("the program was built from other code")
	}
	for i, j := range jobs {
		call, err := j.start(states[i])
		if err != nil {
			return err
		}
		beginMark()
		err = call()
		if endMark(); err != nil {
			return err
		}
	}
	return nil
}

// The trace shows these by name.

//go:noinline
func beginMark() {}

//go:noinline
func endMark() {}

func report(tables []table, target string, command []string, cycles bool) error {
	jobs := jobsOf(tables)
	spans, err := trace(jobs, command, cycles)
	if err != nil {
		return err
	}
	for i, j := range jobs {
		j.span = spans[i]
	}
	for _, t := range tables {
		text, err := t.format(target)
		if err != nil {
			return err
		}
		fmt.Println(text)
	}
	return nil
}

// trace runs the jobs under the emulator, and returns what lay between each pair of marks.
func trace(jobs []*job, command []string, cycles bool) ([]span, error) {
	states := make([][]byte, len(jobs))
	for i, j := range jobs {
		var err error
		if j.prepare == nil {
			continue
		}
		if states[i], err = j.prepare(); err != nil {
			return nil, err
		}
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(states); err != nil {
		return nil, err
	}
	last := len(command) - 1
	ranges, err := tracedRanges(command[last], cycles)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], slices.Concat(command[1:last],
		[]string{"-d", "in_asm,exec,nochain", "-dfilter", ranges, command[last], "-work", fmt.Sprint("-cycles=", cycles)})...)
	cmd.Stdin, cmd.Env = &input, append(os.Environ(), "GOGC=off", "GODEBUG=asyncpreemptoff=1")
	output, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	spans, err := readTrace(output, cycles)
	if err != nil {
		_ = output.Close() // or it would wait to be read
	}
	if err = errors.Join(err, cmd.Wait()); err == nil && len(spans) != len(jobs) {
		err = fmt.Errorf("the trace has %d jobs, not %d", len(spans), len(jobs))
	}
	return spans, err
}
