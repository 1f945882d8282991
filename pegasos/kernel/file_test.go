package kernel

import (
	"bytes"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

// trained returns the two learners that testdata holds in version 1.
func trained(tb testing.TB) (*Table, *Regressor) {
	tb.Helper()
	c := Config{Outputs: 2, Sigma: 0.5, Lambda: 0.1, Average: true}
	table := must(NewTable(rowsOf([]float64{1, 0, 0, 1, -1, 0, 0, -1}, 2), c))
	c.Degree = 2
	r := must(NewRegressor(2, Budget{Centres: 4}, c))
	teachBoth(tb, table, r)
	return table, r
}

func teachBoth(tb testing.TB, table *Table, r *Regressor) {
	tb.Helper()
	for i := range 20 {
		sin, cos := math.Sincos(float64(i))
		noError(tb, table.Update(i%4, []float64{sin, cos}))
		noError(tb, r.Update([]float64{sin, cos}, []float64{sin * cos, sin}))
	}
}

func loadTable(file []byte) error {
	_, err := LoadTable(file)
	return err
}

func loadRegressor(file []byte) error {
	_, err := LoadRegressor(file)
	return err
}

func TestSavedLearnersResumeExactly(t *testing.T) {
	table, r := trained(t)
	table2, r2 := must(LoadTable(must(table.MarshalBinary()))), must(LoadRegressor(must(r.MarshalBinary())))
	teachBoth(t, table, r)
	teachBoth(t, table2, r2)
	if !bytes.Equal(must(r.AppendBinary(must(table.MarshalBinary()))), must(r2.AppendBinary(must(table2.MarshalBinary())))) {
		t.Error("the loaded learners went another way")
	}
	r.Reset()
	noError(t, loadRegressor(must(r.MarshalBinary())))
}

func TestVersion1Files(t *testing.T) {
	table, r := trained(t)
	oldTable := must(LoadTable(must(os.ReadFile("testdata/table-v1.bin"))))
	oldRegressor := must(LoadRegressor(must(os.ReadFile("testdata/regressor-v1.bin"))))
	teachBoth(t, table, r)
	teachBoth(t, oldTable, oldRegressor)
	assertNear(t, "table", oldTable.State().Predictions.Data, table.State().Predictions.Data, 1e-12)
	assertNear(t, "regressor", oldRegressor.predictor.Data, r.predictor.Data, 1e-12)
}

func TestDamagedFilesAreRefused(t *testing.T) {
	table, r := trained(t)
	files := [][]byte{must(table.MarshalBinary()), must(r.MarshalBinary())}
	for kind, load := range []func([]byte) error{loadTable, loadRegressor} {
		file := files[kind]
		body := file[:len(file)-checksumSize]
		damaged := [][]byte{files[1-kind], append(slices.Clone(file), 0), seal(append(slices.Clone(body), 0), 0)}
		for n := range file {
			damaged = append(damaged, file[:n], seal(slices.Clone(body[:min(n, len(body)-1)]), 0))
		}
		for bit := range 8 * len(file) {
			flipped := slices.Clone(file)
			flipped[bit/8] ^= 1 << (bit % 8)
			damaged = append(damaged, flipped)
		}
		for i, bad := range damaged {
			if err := load(bad); !errors.Is(err, ErrCorrupt) {
				t.Fatalf("kind %d, damage %d: %v", kind, i, err)
			}
		}
		newer := slices.Clone(body)
		newer[headerSize-1]++
		if err := load(seal(newer, 0)); !errors.Is(err, ErrVersion) {
			t.Errorf("kind %d, newer version: %v", kind, err)
		}
	}
}

func TestImpossibleContentsAreRefused(t *testing.T) {
	frame := func(magic string, wire msgp.Marshaler) []byte {
		return seal(must(wire.MarshalMsg(appendHeader(nil, magic))), 0)
	}
	one, two, nan := []float64{1}, []float64{1, 1}, []float64{math.NaN()}
	huge := msgp.AppendArrayHeader(msgp.AppendString(msgp.AppendMapHeader(appendHeader(nil, tableMagic), 1), "points"), math.MaxUint32)
	errs := []error{loadTable(seal(huge, 0))}
	for _, wire := range []tableWire{
		{},
		{Inputs: -1, Points: one},
		{Inputs: 1, Points: one, Coefficients: one, Values: one, Predictions: two},
		{Inputs: 1, Points: one, Coefficients: one, Values: nan, Predictions: one},
		{Config: configWire{Sigma: -1}, Inputs: 1, Points: one, Coefficients: one, Values: one, Predictions: one},
	} {
		errs = append(errs, loadTable(frame(tableMagic, &wire)))
	}
	for _, wire := range []regressorWire{
		{},
		{Inputs: 1, Budget: math.MaxInt32},
		{Inputs: 2, Centres: one},
		{Inputs: 1, Centres: two, Iterate: two, Predictor: two},
		{Inputs: 1, Budget: 1, Centres: []float64{0, 9}, Iterate: two, Predictor: two},
		{Inputs: 1, Centres: one, Iterate: nan, Predictor: one},
		{Inputs: 1, Centres: one, Iterate: one},
		{Inputs: 1, Kappa2: -1},
	} {
		errs = append(errs, loadRegressor(frame(regressorMagic, &wire)))
	}
	for i, err := range errs {
		if !errors.Is(err, ErrCorrupt) {
			t.Errorf("file %d: %v", i, err)
		}
	}
}

// FuzzLoad seals each body, so that the fuzzer gets past the checksum.
func FuzzLoad(f *testing.F) {
	table, r := trained(f)
	for _, file := range [][]byte{must(table.MarshalBinary()), must(r.MarshalBinary())} {
		f.Add(file[:len(file)-checksumSize])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		file := seal(slices.Clone(body), 0)
		if table, err := LoadTable(file); err == nil {
			noError(t, loadTable(must(table.MarshalBinary())))
			noError(t, table.Update(0, make([]float64, table.config.Outputs)))
		}
		if r, err := LoadRegressor(file); err == nil {
			noError(t, loadRegressor(must(r.MarshalBinary())))
			noError(t, r.Update(make([]float64, r.centres.Cols), make([]float64, r.config.Outputs)))
		}
	})
}
