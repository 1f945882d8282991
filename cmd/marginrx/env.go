package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/marginrx/marginrx/cmd/internal/files"
)

// signalEcho is how long after a first signal another counts as the same request.
// timeout(1), for one, signals the process and then its whole group.
const signalEcho = time.Second

// An env is what a command knows of the world, so that tests can run it in-process.
type env struct {
	stdout, stderr io.Writer
	// files opens every input and creates every output, standard ones included.
	files *files.Set

	// A command that sets graceful is asked to stop through stopping, once.
	// Any other is ended by the first signal.
	graceful atomic.Bool
	stopping context.Context
	stop     context.CancelFunc
}

func newEnv(stdin io.Reader, stdout, stderr io.Writer) *env {
	e := &env{stdout: stdout, stderr: stderr, files: files.NewSet(stdin, stdout)}
	e.files.Warn = func(message string) { e.logf("warning: %s", message) }
	e.stopping, e.stop = context.WithCancel(context.Background())
	return e
}

// printf writes a result to standard output.
func (e *env) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(e.stdout, format, args...)
	return err
}

// logf writes a line to standard error, where a failure has nowhere to be reported.
func (e *env) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(e.stderr, format+"\n", args...)
}

// watchSignals sees that an interrupted command leaves no temporary file, and
// that a closed pipe comes back as an error instead of ending the process.
func (e *env) watchSignals() {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup stays in force
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		if e.graceful.Load() {
			e.stop()
			first := time.Now()
			for time.Since(first) < signalEcho {
				s = <-signals
			}
		}
		e.files.Abort()
		os.Exit(128 + int(s.(syscall.Signal))) // as a shell reports death by that signal
	}()
}
