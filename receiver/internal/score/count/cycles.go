package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// A core is one of llvm-mca's models.
type core struct{ triple, cpu string }

func coreOf(target string) (core, error) {
	switch target {
	case "arm64":
		return core{"aarch64", "cortex-a53"}, nil
	case "armv7":
		return core{"armv7a-linux-gnueabihf", "cortex-a9"}, nil
	}
	return core{}, fmt.Errorf("there is no model of a core for %q", target)
}

// estimates gives each job's cycles for an item, in all and then in each kernel.
func estimates(target string, jobs []*job) (string, error) {
	c, err := coreOf(target)
	if err != nil {
		return "", err
	}
	var cells []string
	for _, j := range jobs {
		var parts []string
		sum := 0.0
		for _, k := range j.span.kernels {
			cycles, err := c.cycles(k.words)
			if err != nil {
				return "", fmt.Errorf("%s: %w", k.name, err)
			}
			each := float64(cycles) / float64(j.items)
			parts, sum = append(parts, fmt.Sprintf("%s %.1f", k.name, each)), sum+each
		}
		if len(parts) == 0 {
			return "", errors.New("the trace names no kernel")
		}
		cells = append(cells, fmt.Sprintf("%.0f (%s)", sum, strings.Join(parts, ", ")))
	}
	return strings.Join(cells, " | "), nil
}

// cycles returns llvm-mca's time for instructions in the order in which they ran. It
// takes every load to hit the cache, and every branch to be foreseen.
func (c core) cycles(words []uint32) (int, error) {
	var code []byte
	for _, w := range words {
		code = fmt.Appendf(code, "%d %d %d %d\n", byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
	}
	source, err := pipe(code, "llvm-mc", "--disassemble", "-triple="+c.triple, "-mcpu="+c.cpu, "-mattr=+neon")
	if err != nil {
		return 0, err
	}
	// The model of the A9 lacks vswp. Another permutation of the same two registers stands in.
	source = bytes.ReplaceAll(source, []byte("vswp"), []byte("vtrn.32"))
	report, err := pipe(source, "llvm-mca", "-mtriple="+c.triple, "-mcpu="+c.cpu, "-mattr=+neon",
		"-iterations=1", "-instruction-info=false", "-resource-pressure=false")
	if err != nil {
		return 0, err
	}
	found := regexp.MustCompile(`Instructions:\s+(\d+)\s+Total Cycles:\s+(\d+)`).FindSubmatch(report)
	if found == nil || string(found[1]) != strconv.Itoa(len(words)) {
		return 0, fmt.Errorf("llvm-mca did not time all %d instructions:\n%s", len(words), report)
	}
	return strconv.Atoi(string(found[2]))
}

func pipe(input []byte, program string, args ...string) ([]byte, error) {
	var complaint strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s, from Debian's package llvm: %w\n%s", program, err, &complaint)
	}
	return output, nil
}
