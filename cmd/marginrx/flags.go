package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// A checkedFlag is a flag whose value is refused while parsing if it is out of range.
type checkedFlag struct {
	shown string // the default, for --help
	set   func(string) error
}

func (f checkedFlag) String() string     { return f.shown }
func (f checkedFlag) Set(s string) error { return f.set(s) }
func (f checkedFlag) Type() string       { return "value" }

// countFlag declares a whole number of at least least. It may be written as 1e6.
func countFlag[T int | int64](flags *pflag.FlagSet, p *T, name string, least T, usage string) {
	flags.Var(checkedFlag{set: func(s string) error { return setCount(p, s, least) }}, name, usage)
}

func setCount[T int | int64](p *T, s string, least T) error {
	const exact = 1 << 53
	x, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil || x != math.Floor(x) || x < float64(least):
		return fmt.Errorf("want a whole number, %d or more", least)
	case x > exact || float64(T(x)) != x:
		return errors.New("the number is too large")
	}
	*p = T(x)
	return nil
}

// boundedFlag declares a whole number from least to most.
func boundedFlag(flags *pflag.FlagSet, p *int, name string, least, most int, usage string) {
	flags.Var(checkedFlag{set: func(s string) error {
		x, err := strconv.ParseFloat(s, 64)
		if err != nil || x != math.Floor(x) || x < float64(least) || x > float64(most) {
			return fmt.Errorf("want a whole number from %d to the limit of %d", least, most)
		}
		*p = int(x)
		return nil
	}}, name, usage)
}

// positiveFlag declares a finite number above zero.
func positiveFlag(flags *pflag.FlagSet, p *float64, name, usage string) {
	flags.Var(checkedFlag{set: func(s string) (err error) {
		*p, err = parsePositive(s)
		return err
	}}, name, usage)
}

func parsePositive(s string) (float64, error) {
	x, err := strconv.ParseFloat(s, 64)
	if err != nil || !(x > 0) || math.IsInf(x, 0) {
		return 0, errors.New("want a number above zero")
	}
	return x, nil
}

// choiceFlag declares one of a few words. The first is the default.
func choiceFlag(flags *pflag.FlagSet, p *string, name, usage string, choices ...string) {
	*p = choices[0]
	flags.Var(checkedFlag{choices[0], func(s string) error {
		if *p = strings.ToLower(s); !slices.Contains(choices, *p) {
			return fmt.Errorf("choose from %s", strings.Join(choices, ", "))
		}
		return nil
	}}, name, fmt.Sprintf("%s: %s", usage, strings.Join(choices, ", ")))
}

// formatFlag declares the name of a file format.
func formatFlag(flags *pflag.FlagSet, p *string, name, usage string, check func(string) error) {
	flags.Var(checkedFlag{set: func(s string) error {
		*p = s
		return check(s)
	}}, name, usage)
}

// require reports the first of the named flags that was not given.
func require(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if !flags.Changed(name) {
			return usagef("%s is required", spell(flags, name))
		}
	}
	return nil
}

// forbid reports the first of the named flags that was given, although it would
// have no effect. The reason completes the sentence "--flag has no effect ...".
func forbid(flags *pflag.FlagSet, reason string, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) {
			return usagef("%s has no effect %s", spell(flags, name), reason)
		}
	}
	return nil
}

// spell returns a flag as people type it.
func spell(flags *pflag.FlagSet, name string) string {
	if short := flags.Lookup(name).Shorthand; short != "" {
		return "-" + short
	}
	return "--" + name
}

// outFlag declares -o. Its value is "-", standard output, unless it is given.
func outFlag(flags *pflag.FlagSet, usage string) *string {
	path := flags.StringP("out", "o", "-", usage)
	flags.Lookup("out").DefValue = ""
	return path
}
