package main

import (
	"cmp"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// untraced matches functions that only ever set a job up, and take long about it.
const untraced = `^(encoding/gob|math/rand|.*/fixture\.|.*\.layout$|.*Basis\)\.admit|.*/score\.(\(\*?(builder|region|trial)\)|newTrial|newLatticeTrial))`

// tracedRanges returns qemu's filter for the addresses of all other code or, if kernelsOnly, of the marks and the assembly kernels.
func tracedRanges(program string, kernelsOnly bool) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return "", err
	}
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	var ranges []string
	setup, from := regexp.MustCompile(untraced), uint64(0)
	for _, s := range symbols {
		if _, isKernel := kernelName(s.Name); setup.MatchString(s.Name) || kernelsOnly && !isKernel && s.Name != beginName && s.Name != endName {
			if from != 0 {
				ranges = append(ranges, fmt.Sprintf("%#x..%#x", from, s.Value-1))
			}
			from = 0
		} else if from == 0 {
			from = s.Value
		}
	}
	if last := symbols[len(symbols)-1]; from != 0 {
		ranges = append(ranges, fmt.Sprintf("%#x..%#x", from, last.Value+last.Size))
	}
	return strings.Join(ranges, ","), nil
}

// kernelName returns the short name of the assembly kernel that a symbol names, if it does.
func kernelName(symbol string) (name string, ok bool) {
	name, ok = strings.CutSuffix(strings.TrimSuffix(symbol, ".abi0"), "Vector")
	return name[strings.LastIndex(name, ".")+1:], ok
}
