package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

const helpColumns = 100

func overview() string {
	var b strings.Builder
	b.WriteString("marginrx learns a channel from a few pilots, and demaps samples to symbols or soft bits (LLRs).\n\n")
	b.WriteString("Usage:\n  marginrx COMMAND [flags]\n  marginrx COMMAND --help\n  marginrx --version\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(&b, "  %-9s %s\n", c.name, c.summary)
	}
	return b.String()
}

func (c command) help(flags *pflag.FlagSet) string {
	var b strings.Builder
	fmt.Fprintf(&b, "marginrx %s: %s\n\nUsage:\n", c.name, c.summary)
	for form := range strings.SplitSeq(c.usage, "\n") {
		fmt.Fprintf(&b, "  %s\n", strings.TrimSpace("marginrx "+c.name+" "+form))
	}
	if c.about != "" {
		fmt.Fprintf(&b, "\n%s\n", strings.TrimSpace(c.about))
	}
	if flags.HasFlags() {
		fmt.Fprintf(&b, "\nFlags:\n%s", flags.FlagUsagesWrapped(helpColumns))
	}
	b.WriteString("\nExample:\n")
	for line := range strings.SplitSeq(strings.TrimSpace(c.example), "\n") {
		fmt.Fprintf(&b, "  %s\n", strings.TrimSpace(line))
	}
	return b.String()
}
