package store

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// fields has one entry of each kind.
type fields struct {
	sums, attached []float64
	ring           []float32
	labels         []uint16
	gain           complex128
	level, other   float64
	index          int
	total          uint64
	started        bool
}

type component struct {
	Store
	fields
	scratch []float64
}

func newComponent(ring int) *component {
	c := new(component)
	c.Build(func(st *Store) {
		st.Part("loop")
		c.sums, c.ring, c.labels = st.Floats("sums", 3), st.Samples("ring", ring), st.Symbols("labels", ring, 500)
		c.attached, c.scratch = Make[float64](st, 2), Make[float64](st, 1)
		st.Attach("attached", c.attached, 2)
		Struct(st, "gain", &c.gain)
		st.Float("level", &c.level)
		st.Int("index", &c.index, 7)
		st.Uint64("total", &c.total)
		st.Bool("started", &c.started)
		st.Part("meter")
		st.Float("level", &c.other)
	})
	return c
}

// filled has every limited value at its limit.
func filled(ring int) *component {
	c := newComponent(ring)
	for i := range ring {
		c.ring[i], c.labels[i] = float32(i+1), 500
	}
	c.sums[2], c.attached[1], c.scratch[0] = 0.1, 0.2, 0.3
	c.gain, c.level, c.other, c.index, c.total, c.started = 1-2i, 3, 4, 7, math.MaxUint64, true
	return c
}

func (c *component) saved(t *testing.T) Entries {
	t.Helper()
	b, err := c.Append(nil)
	if err != nil {
		t.Fatal(err)
	}
	saved := Entries{}
	if rest, err := saved.Read(append(b, "rest"...)); err != nil || string(rest) != "rest" {
		t.Fatalf("Read left %q: %v", rest, err)
	}
	return saved
}

func (c *component) expect(t *testing.T, want *component) {
	t.Helper()
	if !reflect.DeepEqual(c.fields, want.fields) {
		t.Errorf("got %+v, want %+v", c.fields, want.fields)
	}
}

func TestMeasureAgreesWithWhatBuildAllocates(t *testing.T) {
	var (
		outer, inner Store
		sums         []float64
		ring         []float32
		scratch      []complex128
		checkpoint   Checkpoint
	)
	nested := func(st *Store) { ring = st.Samples("ring", 50_000) }
	layout := func(st *Store) {
		for range 1000 { // so that the list of entries counts too
			st.Part("part")
		}
		sums, scratch = st.Floats("sums", 20_000), Make[complex128](st, 10_000)
		st.Nest(&inner, nested)
		checkpoint = st.NewCheckpoint()
	}
	measured := Measure(layout)
	if sums != nil || ring != nil || scratch != nil || checkpoint != nil {
		t.Error("Measure handed out memory")
	}
	allocated := math.MaxInt
	for range 5 { // the runtime's own allocations can only add
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		outer.Build(layout)
		runtime.ReadMemStats(&after)
		allocated = min(allocated, int(after.TotalAlloc-before.TotalAlloc))
	}
	if math.Abs(float64(measured)/float64(allocated)-1) > 0.025 {
		t.Errorf("measured %d bytes, and allocated %d", measured, allocated)
	}
}

func TestStateIsCarriedOverAndScratchIsNot(t *testing.T) {
	for name, carry := range map[string]func(t *testing.T, to, from *component){
		"Load": func(t *testing.T, to, from *component) {
			if err := to.Load(from.saved(t)); err != nil {
				t.Error(err)
			}
		},
		"CopyFrom": func(_ *testing.T, to, from *component) { to.CopyFrom(&from.Store) },
		"Restore": func(_ *testing.T, to, from *component) {
			checkpoint := from.NewCheckpoint()
			from.Save(checkpoint)
			from.Clear()
			to.Restore(checkpoint)
		},
	} {
		t.Run(name, func(t *testing.T) {
			to := newComponent(2)
			carry(t, to, filled(2))
			if to.expect(t, filled(2)); to.scratch[0] != 0 {
				t.Error("scratch was carried over")
			}
		})
	}
}

func TestClearZeroesTheStateAlone(t *testing.T) {
	c := filled(2)
	c.Clear()
	if c.expect(t, newComponent(2)); c.scratch[0] == 0 {
		t.Error("scratch was cleared")
	}
}

func TestCopyFromZeroesWhatAShorterBufferLacks(t *testing.T) {
	c := filled(3)
	if c.CopyFrom(&filled(1).Store); !slices.Equal(c.ring, []float32{1, 0, 0}) {
		t.Errorf("the ring is %v", c.ring)
	}
}

func TestLoadDropsUnknownEntriesAndKeepsMissingOnes(t *testing.T) {
	saved := filled(2).saved(t)
	saved["loop/retired"], saved["retired/level"] = uint64(1), []float64{math.NaN()}
	delete(saved, "loop/level")
	got, want := newComponent(2), filled(2)
	got.level, want.level = 9, 9
	if err := got.Load(saved); err != nil {
		t.Fatal(err)
	}
	got.expect(t, want)
}

func TestLoadRefusesImpossibleEntriesByName(t *testing.T) {
	for key, values := range map[string][]any{
		"loop/sums":    {[]float64{1, 2}, []float64{1, 2, 3, 4}, []float32{1, 2, 3}, []float64{1, math.NaN(), 3}},
		"loop/ring":    {[]float32{1}, []float32{1, float32(math.Inf(-1))}},
		"loop/labels":  {[]uint16{}, []uint16{0, 501}},
		"loop/gain":    {[]float64{1}, uint64(1)},
		"loop/index":   {uint64(8), uint64(math.MaxUint64), []float64{1}},
		"loop/started": {uint64(2)},
		"loop/total":   {[]uint16{1}},
	} {
		for _, value := range values {
			saved := filled(2).saved(t)
			saved[key] = value
			if err := newComponent(2).Load(saved); err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("%s = %T %[2]v: got %v", key, value, err)
			}
		}
	}
}

func TestReadRefusesATruncatedState(t *testing.T) {
	b, err := filled(2).Append(nil)
	if err != nil {
		t.Fatal(err)
	}
	for n := range b {
		if _, err := (Entries{}).Read(b[:n]); err == nil {
			t.Fatalf("%d bytes of %d were read", n, len(b))
		}
	}
}

func TestAppendDoesNotAllocateWithinMaxSize(t *testing.T) {
	for _, ring := range []int{1, 5000} {
		c := filled(ring)
		room := make([]byte, 0, c.MaxSize())
		allocations := testing.AllocsPerRun(10, func() {
			if _, err := c.Append(room); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("a ring of %d: %v allocations", ring, allocations)
		}
	}
}
