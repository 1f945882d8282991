package store

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

type component struct {
	Store
	sums    []float64
	ring    []float32
	labels  []uint16
	gain    complex128
	index   int
	total   uint64
	started bool
}

func newComponent(measuring bool) *component {
	c := new(component)
	c.Begin(measuring, 2, 3)
	c.Part("test")
	c.sums, c.ring, c.labels = c.Floats("sums", 3), c.Samples("ring", 2), c.Symbols("labels", 2, 5)
	c.Complex("gain", &c.gain)
	c.Int("index", &c.index, 7)
	c.Uint64("total", &c.total)
	c.Bool("started", &c.started)
	return c
}

func filled() *component {
	c := newComponent(false)
	c.sums[2], c.ring[1], c.labels[0], c.gain, c.index, c.total, c.started = 0.1, -2, 4, 1-2i, 7, 1<<40, true
	return c
}

func (c *component) saved(t *testing.T) []byte {
	t.Helper()
	b, err := c.Append(nil)
	if err != nil || len(b) > c.MaxSize() {
		t.Fatalf("%d bytes of at most %d: %v", len(b), c.MaxSize(), err)
	}
	return b
}

func TestStateIsLoadedCopiedAndCleared(t *testing.T) {
	from, loaded, copied := filled(), newComponent(false), newComponent(false)
	rest, err := loaded.Load(append(from.saved(t), "rest"...))
	if err != nil || string(rest) != "rest" {
		t.Fatalf("left %q: %v", rest, err)
	}
	copied.CopyFrom(&from.Store)
	for _, c := range []*component{loaded, copied} {
		if c.sums[2] != 0.1 || c.ring[1] != -2 || c.labels[0] != 4 || c.gain != 1-2i || c.index != 7 || c.total != 1<<40 || !c.started {
			t.Errorf("got %+v", c)
		}
	}
	if from.Clear(); !bytes.Equal(from.saved(t), newComponent(false).saved(t)) {
		t.Error("Clear left something")
	}
}

func TestMeasuringGivesTheSizeAndNoMemory(t *testing.T) {
	if c := newComponent(true); c.sums != nil || c.Bytes() != newComponent(false).Bytes() {
		t.Errorf("measured %d bytes, and handed out %v", c.Bytes(), c.sums)
	}
}

func TestImpossibleStateChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*component){
		"sums":   func(c *component) { c.sums[0] = math.NaN() },
		"ring":   func(c *component) { c.ring[0] = float32(math.Inf(1)) },
		"labels": func(c *component) { c.labels[1] = 5 },
		"index":  func(c *component) { c.index = -1 },
		"gain":   func(c *component) { c.wire.Floats[1].Name = "other" },
	} {
		from, to := filled(), newComponent(false)
		spoil(from)
		if _, err := to.Load(from.saved(t)); err == nil || !strings.Contains(err.Error(), name) || to.total != 0 || to.sums[2] != 0 {
			t.Errorf("%s: got %v, and the state %+v", name, err, to)
		}
	}
}
