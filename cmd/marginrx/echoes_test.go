package main

import (
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

const echoAdviceText = "try --equalizer auto"

func TestEchoesBringAdviceOnce(t *testing.T) {
	newEchoLink(1, 1200).enter(t)
	for _, command := range []string{"train -o m", "compare", "train -o m --window 1,1"} {
		if got := succeed(t, command+" --pilots 1000"+echoArgs).stderr; strings.Count(got, echoAdviceText) != 1 {
			t.Errorf("%s said: %s", command, got)
		}
	}
}

func TestAFaintEchoBringsAdvice(t *testing.T) {
	link := newTestLink(1000, nil)
	for i := len(link.samples) - 1; i >= 6; i-- {
		link.samples[i] += 0.11 * link.samples[i-6]
	}
	link.enter(t)
	if got := succeed(t, "train -o m"+linkArgs).stderr; !strings.Contains(got, echoAdviceText) {
		t.Errorf("train said: %s", got)
	}
}

func TestADelayIsNoEcho(t *testing.T) {
	newTestLink(1000, nil).enter(t)
	if got := invoke(nil, "train -o m --tx-skip 3"+linkArgs).stderr; strings.Contains(got, echoAdviceText) || !strings.Contains(got, "--skip 3") {
		t.Errorf("train said: %s", got)
	}
}

func TestLinksWithoutMemoryBringNoAdvice(t *testing.T) {
	for _, channel := range fixture.AllChannels() {
		samples, sent := channel.Link(fixture.QAM(16)).Draw(1, 500)
		testLink{samples, sent}.enter(t)
		if got := invoke(nil, "train -o m --components 1"+linkArgs).stderr; strings.Contains(got, "--equalizer") || got == "" {
			t.Errorf("%s: train said: %q", channel.Name, got)
		}
	}
}
