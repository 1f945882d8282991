// Command marginrx learns a channel decoder from a capture, and decodes with it.
//
// Run "marginrx --help" for its commands. Results go to -o or standard output
// and everything else to standard error. The exit status is 0 for success, 1
// for bad input or a failed run, and 2 for bad usage.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/bins"
)

// commands lists the subcommands in the order of the help text.
func commands() []command {
	return []command{
		demoCommand(),
		trainCommand(),
		decodeCommand(),
		receiveCommand(),
		compareCommand(),
		inspectCommand(),
		simulateCommand(),
		exportCommand(),
		paperCommand(),
		selftestCommand(),
	}
}

// A command is one subcommand.
type command struct {
	name    string
	summary string // one line, for the list of commands
	usage   string // what follows "marginrx NAME"; one form a line
	about   string // optional paragraphs for --help
	// example holds marginrx command lines that work, in order, in an empty folder.
	example string
	// operands is how many arguments that are not flags the command takes at most.
	operands int
	// define declares the flags, and returns the action to run once they are parsed.
	define func(*pflag.FlagSet) func(*env) error
}

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// A usageError is a mistake in the command line, rather than in a file.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func main() {
	e := newEnv(os.Stdin, os.Stdout, os.Stderr)
	e.watchSignals()
	os.Exit(run(e, os.Args[1:]))
}

// run carries out a command line and returns its exit status.
func run(e *env, args []string) int {
	defer e.files.Close()
	program, err := dispatch(e, args)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // the reader has all it wants
		return exitOK
	case errors.As(err, &usageError{}):
		e.logf("%s: %v\nRun '%s --help' for usage.", program, err, program)
		return exitUsage
	default:
		e.logf("%s: %v", program, err)
		return exitFailed
	}
}

// dispatch runs the command that args name, and returns its name for messages.
func dispatch(e *env, args []string) (program string, err error) {
	program = "marginrx"
	if len(args) == 0 {
		e.logf("%s", overview())
		return program, usagef("no command given")
	}
	switch args[0] {
	case "--version", "version":
		return program, e.printf("marginrx %s\n", version())
	case "help", "--help", "-h":
		if len(args) == 1 {
			return program, e.printf("%s", overview())
		}
		args = []string{args[1], "--help"}
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return program + " " + c.name, c.run(e, args[1:])
		}
	}
	return program, usagef("unknown command %q", args[0])
}

func (c command) run(e *env, args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {}
	action := c.define(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return e.printf("%s", c.help(flags))
	case err != nil:
		if stray, ok := errors.AsType[*pflag.NotExistError](err); ok {
			return usagef("%w%s", err, splitListHint(stray.GetSpecifiedShortnames()))
		}
		return usageError{err}
	case flags.NArg() > c.operands:
		return usagef("unexpected argument %q%s", flags.Arg(c.operands), splitListHint(flags.Arg(c.operands)))
	}
	return action(e)
}

// splitListHint names the cause if a stray argument seems to be the rest of a list of numbers.
func splitListHint(argument string) string {
	if argument == "" || strings.Trim(argument, "0123456789,:/-−–[]") != "" {
		return ""
	}
	return "; " + bins.QuoteAdvice
}
