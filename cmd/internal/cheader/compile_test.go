//go:build integration

package cheader

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

const warnings = " -Wall -Wextra -Werror -pedantic -Wconversion -Wdouble-promotion -Wshadow -Wfloat-equal -Wundef"

// export writes the header as model.h in a new folder.
func export(t *testing.T, model *receiver.Model, mixture *receiver.Mixture) (folder string) {
	t.Helper()
	header, err := Render(model, mixture, "model")
	if err != nil {
		t.Fatal(err)
	}
	folder = t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "model.h"), header, 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// run runs the words of line followed by args.
func run(t *testing.T, input []byte, line string, args ...string) []byte {
	t.Helper()
	words := append(strings.Fields(line), args...)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v", cmd, err)
	}
	return out
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestExportDecodesAsGoDoes(t *testing.T) {
	for name, s := range shapes {
		t.Run(name, func(t *testing.T) {
			const symbols = 4000
			rng := rand.New(rand.NewPCG(3, 4))
			samples := make([]float32, (symbols+s.before+s.after)*s.dim)
			for i := range samples {
				samples[i] = float32(s.offset + s.scale*rng.NormFloat64())
			}
			samples[100*s.dim], samples[200*s.dim] = float32(math.NaN()), float32(math.Inf(-1))

			decoder := must(receiver.NewDecoder(s.model()))
			wantSymbols, wantSoft := make([]uint16, symbols), []float32{}
			must(decoder.Decode(wantSymbols, samples))
			if bits.OnesCount(uint(s.symbols)) == 1 {
				wantSoft = make([]float32, symbols*bits.TrailingZeros(uint(s.symbols)))
				must(decoder.Soft(wantSoft, samples))
			}

			gotSymbols, gotSoft := decodeInC(t, s.model(), nil, samples, symbols)
			if len(gotSoft) != len(wantSoft) {
				t.Fatalf("%d soft bits, want %d", len(gotSoft), len(wantSoft))
			}
			ties := 0
			for i := range wantSymbols {
				if gotSymbols[i] != wantSymbols[i] {
					ties++
				}
			}
			if ties > 1 { // rounding settles about one decision in 1e5
				t.Errorf("%d of %d decisions differ", ties, symbols)
			}
			for i, want := range wantSoft {
				if !(math.Abs(float64(gotSoft[i]-want)) <= 1e-3) {
					t.Fatalf("soft bit %d is %v, want %v", i, gotSoft[i], want)
				}
			}
		})
	}
}

// With noise almost wholly in I, neighbours in I are 1e-5 of the whitened codebook's extent apart.
func TestExportKeepsCloseMeansApart(t *testing.T) {
	const sigmaI, sigmaQ, symbols = 1e-2, 1e-6, 4000
	points := fixture.QAM(256)
	link := fixture.Link{Codebook: points, CodeDim: 2, Means: points, Dim: 2, Noise: fixture.Ellipse(0, sigmaI, sigmaQ)}
	samples, sent := link.Draw(1, symbols)
	precision := []float64{1 / (sigmaI * sigmaI), 0, 0, 1 / (sigmaQ * sigmaQ)}
	got, _ := decodeInC(t, &receiver.Model{Dim: 2, Means: points, Precision: precision, SoftScale: 1, SoftClip: 9}, nil, samples, symbols)
	if rate := fixture.ErrorRate(got, sent); rate != 0 {
		t.Errorf("error rate %v, at 7.7 deviations from every boundary", rate)
	}
}

func TestExportStaysFiniteOnHugeSamples(t *testing.T) {
	for _, name := range []string{"plane", "tiny"} {
		const huge = math.MaxFloat32
		_, soft := decodeInC(t, shapes[name].model(), nil, []float32{huge, huge, -huge, huge, 0, -huge}, 3)
		for _, v := range soft {
			if !(math.Abs(float64(v)) <= shapes[name].model().SoftClip) {
				t.Fatalf("%s: soft bits %v", name, soft)
			}
		}
	}
}

func decodeInC(t *testing.T, model *receiver.Model, mixture *receiver.Mixture, samples []float32, count int) (symbols []uint16, soft []float32) {
	t.Helper()
	folder := export(t, model, mixture)
	driver := filepath.Join(folder, "driver")
	run(t, nil, "cc -std=c99 -O2 -fsanitize=undefined -fno-sanitize-recover testdata/driver.c"+warnings, "-I", folder, "-o", driver)
	out := run(t, must(binary.Append(nil, binary.NativeEndian, samples)), "", driver)
	symbols, soft = make([]uint16, count), make([]float32, (len(out)-2*count)/4)
	must(binary.Decode(out, binary.NativeEndian, symbols))
	must(binary.Decode(out[2*count:], binary.NativeEndian, soft))
	return symbols, soft
}

func TestExportNeedsNoLibraryOnACortexM(t *testing.T) {
	for name, s := range shapes {
		t.Run(name, func(t *testing.T) { checkFreestanding(t, export(t, s.model(), nil)) })
	}
}

func checkFreestanding(t *testing.T, folder string) {
	t.Helper()
	object := filepath.Join(folder, "firmware.o")
	for _, target := range []string{"-Os -mcpu=cortex-m0", "-O2 -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"} {
		run(t, nil, "arm-none-eabi-gcc -std=c99 -mthumb -c testdata/firmware.c "+target+warnings, "-I", folder, "-o", object)
		for _, needed := range strings.Fields(string(run(t, nil, "arm-none-eabi-nm -uj", object))) {
			// With no floating-point unit, the compiler calls its own single-precision routines.
			if strings.Contains(target, "hard") || !strings.HasPrefix(needed, "__aeabi_f") {
				t.Errorf("%s: needs %s", target, needed)
			}
		}
	}
}

func TestExportIsAlsoCPlusPlus(t *testing.T) {
	checkCPlusPlus(t, export(t, shapes["window"].model(), nil))
}

func checkCPlusPlus(t *testing.T, folder string) {
	t.Helper()
	run(t, nil, "c++ -x c++ -std=c++11 -fsyntax-only testdata/firmware.c"+warnings, "-I", folder)
}
