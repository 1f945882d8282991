package main

import (
	"reflect"
	"strings"
	"testing"
)

const sampleTrace = `IN: github.com/score.hardVector.abi0
0x00001000:  0000000a  add x0, x0, #1
0x00001004:  0000000b  b.gt #0x1000

Trace 0: 0x7f00 [00/00001000/01/02] github.com/score.hardVector.abi0
IN: main.beginMark
0x00002000:  0000000c  ret

Trace 0: 0x7f40 [00/00002000/01/02] main.beginMark
Trace 0: 0x7f00 [00/00001000/01/02] github.com/score.hardVector.abi0
Trace 1: 0x7f00 [00/00001000/01/02] github.com/score.hardVector.abi0
Trace 0: 0x7f40 [00/00002000/01/02] runtime.morestack.abi0
Trace 0: 0x7f40 [00/00002000/01/02] runtime.schedule
Trace 0: 0x7f00 [00/00001000/01/02] github.com/score.hardVector.abi0
Trace 0: 0x7f40 [00/00002000/01/02] runtime.memmove
Trace 0: 0x7f40 [00/00002000/01/02] main.endMark
Trace 0: 0x7f40 [00/00002000/01/02] main.main
`

func TestTraceCountsTheFirstThreadsOwnWorkBetweenMarks(t *testing.T) {
	got, err := readTrace(strings.NewReader(sampleTrace), true)
	if want := []span{{5, []kernel{{"hard", []uint32{10, 11, 10, 11}}}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := readTrace(strings.NewReader(strings.ReplaceAll(sampleTrace, "0x0000", "OBJD-T: ")), false); err == nil {
		t.Error("blocks of unknown length were counted")
	}
}
