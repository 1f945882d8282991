package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// asCommand in the environment makes the test binary act as marginrx.
const asCommand = "MARGINRX_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A process is marginrx running between two real pipes.
type process struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr bytes.Buffer
}

func startProcess(t *testing.T, line string) *process {
	t.Helper()
	if testing.Short() {
		t.Skip("an emulator cannot start the test binary again")
	}
	self, err := os.Executable()
	noError(t, err)
	p := &process{Cmd: exec.CommandContext(t.Context(), self, strings.Fields(line)...)}
	p.Env, p.Stderr = append(os.Environ(), asCommand+"=1"), &p.stderr
	p.stdin, err = p.StdinPipe()
	noError(t, err)
	p.stdout, err = p.StdoutPipe()
	noError(t, err)
	noError(t, p.Start())
	return p
}

func noError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// feed writes data that many times, or until the process stops reading, and leaves the pipe open.
func (p *process) feed(data []byte, times int) {
	go func() {
		for range times {
			if _, err := p.stdin.Write(data); err != nil {
				return
			}
		}
	}()
}

func (p *process) await(t *testing.T, outputBytes int) {
	t.Helper()
	_, err := io.CopyN(io.Discard, p.stdout, int64(outputBytes))
	noError(t, err)
}

func (p *process) wantExit(t *testing.T, status int) {
	t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status || p.stderr.Len() > 0 {
		t.Errorf("%v, and %q; want status %d and silence", err, p.stderr.String(), status)
	}
}

func TestSignalsSaveToTheSameFile(t *testing.T) {
	link := newTestLink(2000, nil).enter(t)
	for signal, times := range map[syscall.Signal]int{
		syscall.SIGINT:  1,    // blocked on its input
		syscall.SIGTERM: 1000, // blocked on its output
	} {
		succeed(t, "train"+linkArgs+" --pilots 100 -o m")
		trained := readFile(t, "m")
		p := startProcess(t, "receive --model m --save m --rx -")
		p.feed(packed(link.samples), times)
		p.await(t, len(link.sent))
		time.Sleep(stopGrace)
		noError(t, p.Process.Signal(signal))
		p.wantExit(t, exitOK)
		if bytes.Equal(readFile(t, "m"), trained) {
			t.Errorf("%v: nothing was saved", signal)
		}
		wantErrorRate(t, succeed(t, decodeArgs).stdout, link.sent, 0.003)
		wantFiles(t, 3)
	}
}

func TestAnEchoedSignalStillSaves(t *testing.T) {
	link := newTestLink(2000, nil).enter(t)
	p := startProcess(t, "receive"+linkArgs+" --pilots 100 --rx - --save m")
	p.feed(packed(link.samples), 1)
	p.await(t, len(link.sent))
	noError(t, p.Process.Signal(syscall.SIGTERM))
	noError(t, p.Process.Signal(syscall.SIGINT)) // of another kind, so that the two are not merged
	p.wantExit(t, exitOK)
	succeed(t, "inspect m")
}

func TestInterruptedDecodeLeavesTheOldOutput(t *testing.T) {
	link := newTestLink(2000, nil).enter(t)
	succeed(t, "train"+linkArgs+" --pilots 100 -o m")
	writeFile(t, "old", []byte("before"))
	p := startProcess(t, "decode --model m --rx - -o old")
	_, err := p.stdin.Write(bytes.Repeat(packed(link.samples), 200)) // more than a pipe holds, so decoding has begun
	noError(t, err)
	noError(t, p.Process.Signal(syscall.SIGINT))
	p.wantExit(t, 128+int(syscall.SIGINT))
	if string(readFile(t, "old")) != "before" {
		t.Error("the old output changed")
	}
	wantFiles(t, 4)
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	link := newTestLink(2000, nil).enter(t)
	succeed(t, "train"+linkArgs+" --pilots 100 -o m")
	for _, line := range []string{"decode --model m --rx -", "receive --model m --rx - --save saved"} {
		p := startProcess(t, line)
		p.feed(packed(link.samples), 1<<30)
		p.await(t, 10)
		noError(t, p.stdout.Close())
		p.wantExit(t, exitOK)
	}
	succeed(t, "inspect saved")
}

func TestMemoryDoesNotGrowWithTheStream(t *testing.T) {
	link := newTestLink(125_000, nil).enter(t)
	succeed(t, "train"+linkArgs+" --pilots 100 -o m")
	for _, line := range []string{"decode --model m --rx - --output llr8", "receive --model m --rx - --output bits"} {
		p := startProcess(t, line)
		residentAfter := func(megabytes int) int {
			p.feed(packed(link.samples), megabytes)
			p.await(t, megabytes*4*len(link.sent))
			status, err := os.ReadFile("/proc/" + strconv.Itoa(p.Process.Pid) + "/status")
			if err != nil {
				t.Skip("this system does not tell a process's peak memory")
			}
			kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
			noError(t, err)
			return kilobytes << 10
		}
		if early, late := residentAfter(20), residentAfter(100); late > early+2<<20 {
			t.Errorf("%s: %d bytes resident after 20 MB, and %d after 120 MB", line, early, late)
		}
		noError(t, p.stdin.Close())
		p.wantExit(t, exitOK)
	}
}
