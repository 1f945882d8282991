package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
)

// fitted returns the picture of a whitening receiver on a link, and its decisions.
func fitted(t *testing.T, link fixture.Link) (Constellation, []uint16) {
	t.Helper()
	vectors, sent := link.Draw(1, 500)
	receivers, err := baseline.Fit(link.Codebook, link.CodeDim, vectors, link.Dim, sent)
	if err != nil {
		t.Fatal(err)
	}
	r := receivers[baseline.Covariance]
	decided := r.Decode(vectors)
	wrong := make([]bool, len(sent))
	for i := range wrong {
		wrong[i] = decided[i] != sent[i]
	}
	return Constellation{Dim: r.Dim, Means: r.Means, Precision: r.Precision, Codebook: link.Codebook, Vectors: vectors, Wrong: wrong}, decided
}

// antennas receives a planar codebook through a random linear map into dim reals.
func antennas(codebook []float64, dim int) fixture.Link {
	gains := make([]float64, 2*dim)
	fixture.White(1)(rand.New(rand.NewPCG(1, 2)), gains)
	link := fixture.Link{Codebook: codebook, CodeDim: 2, Dim: dim, Noise: fixture.Ellipse(0.6, 0.6, 0.2)}
	for _, x := range pairs(codebook) {
		for _, gain := range pairs(gains) {
			link.Means = append(link.Means, 5+x.dot(gain))
		}
	}
	return link
}

func inside(polygon []point, p point) bool {
	for i, corner := range polygon {
		edge, offset := polygon[(i+1)%len(polygon)].minus(corner), p.minus(corner)
		if edge.x*offset.y < edge.y*offset.x-1e-9 {
			return false
		}
	}
	return len(polygon) > 0
}

func TestEverySampleLiesInTheRegionOfItsDecision(t *testing.T) {
	levels := []float64{-3, -1, 3, 1}
	for name, link := range map[string]fixture.Link{
		"real":     {Codebook: levels, CodeDim: 1, Means: levels, Dim: 1, Noise: fixture.White(0.5)},
		"planar":   fixture.NamedLink("coloured"),
		"antennas": antennas(fixture.QAM(16), 6),
		"bpsk":     antennas([]float64{1, 0, -1, 0}, 4),
	} {
		picture, decided := fitted(t, link)
		flat, err := picture.plane()
		if err != nil || flat.held < exactShare {
			t.Fatalf("%s: the plane holds %g of the spread: %v", name, flat.held, err)
		}
		everything := box{point{-1e3, -1e3}, point{1e3, 1e3}}
		for i, sample := range flat.samples {
			for j := range flat.means {
				if inside(region(everything, flat.means, j, flat.metric), sample) != (j == int(decided[i])) {
					t.Fatalf("%s: sample %d, decided as %d, disagrees with region %d", name, i, decided[i], j)
				}
			}
		}
	}
}

func TestProjectionLooksLikeTheCodebook(t *testing.T) {
	codebook := fixture.QAM(16)
	picture := Constellation{Dim: 3, Precision: baseline.Identity(3), Codebook: codebook}
	for _, x := range pairs(codebook) {
		picture.Means = append(picture.Means, 7+600*x.y, -1000*x.x, 800*x.y)
	}
	flat, err := picture.plane()
	if err != nil {
		t.Fatal(err)
	}
	for j, want := range pairs(codebook) {
		if miss := flat.means[j].minus(want); miss.dot(miss) > 1e-18 {
			t.Errorf("mean %d is drawn at %v, want %v", j, flat.means[j], want)
		}
	}
}

// svgText returns the text elements of a figure, which must be well-formed XML.
func svgText(t *testing.T, f Figure) []string {
	t.Helper()
	var svg bytes.Buffer
	if err := f.Write(&svg, SVG); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(svg.Bytes(), []byte("NaN")) || bytes.Contains(svg.Bytes(), []byte("Inf")) {
		t.Error("the picture has a coordinate that is not finite")
	}
	var texts []string
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func wantTexts(t *testing.T, f Figure, want ...string) {
	t.Helper()
	texts := svgText(t, f)
	for _, text := range want {
		if !slices.Contains(texts, text) {
			t.Errorf("the picture lacks the text %q", text)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `</text><b a="1">&$x_1$`
	curves := Curves{Title: "a\x00\n\xff\ufffe.cf32", XLabel: "=1+1", YLabel: "y", X: []float64{-1}, Series: []Series{{Name: name, Y: []float64{math.NaN()}}}}
	wantTexts(t, Figure{Title: name + "!", Panels: []Panel{curves}}, name+"!", name, "a????.cf32", "=1+1", "y")

	if want := "'=1+1,\"</text><b a=\"\"1\"\">&$x_1$\"\n-1,\n"; string(curves.CSV()) != want {
		t.Errorf("CSV is %q, want %q", curves.CSV(), want)
	}
}

func TestLongTextLosesItsMiddle(t *testing.T) {
	style := textStyle(labelSize)
	got := fitText(style, "start"+strings.Repeat("é", 5000)+"end", 100)
	if style.Width(got) > 100 || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") {
		t.Errorf("cut to %q", got)
	}
}

func TestAwkwardDataStillDraws(t *testing.T) {
	nan, square := float32(math.NaN()), fixture.QAM(4)
	simplex := baseline.Identity(4)
	for name, c := range map[string]struct {
		panel Panel
		text  string
	}{
		"no samples":     {Constellation{Dim: 2, Means: square, Precision: baseline.Identity(2)}, "means"},
		"no real sample": {Constellation{Dim: 1, Means: []float64{-1, 1}, Precision: []float64{1}}, "means"},
		"equal means":    {Constellation{Dim: 2, Means: []float64{1e30, 0, 1e30, 0}, Precision: make([]float64, 4)}, "Q"},
		"no precision":   {Constellation{Dim: 4, Means: square, Precision: make([]float64, 16), Codebook: square[:4]}, "second axis"},
		"not planar":     {Constellation{Dim: 4, Means: simplex, Precision: simplex}, "boundaries in 67% of the spread"},
		"wild samples": {Constellation{
			Dim: 2, Means: square, Precision: baseline.Identity(2),
			Vectors: []float32{nan, 0, 3e38, -3e38, 1, 1}, Wrong: []bool{true, true, false},
		}, "2 of them decoded wrongly"},
		"no errors": {Curves{X: []float64{1, 2}, Series: []Series{{Name: "zero", Y: []float64{0, 0}}}}, "zero"},
		"one point": {Curves{LogX: true, X: []float64{3}, Series: []Series{{Y: []float64{0.002}}}}, "0.001"},
		"gaps":      {Curves{X: []float64{1, 2, 3}, Series: []Series{{Y: []float64{1e-30, math.Inf(1), 1e30}, Guide: true}}}, "1"},
	} {
		t.Run(name, func(t *testing.T) { wantTexts(t, Figure{Panels: []Panel{c.panel}}, c.text) })
	}
	broken := Constellation{Dim: 1, Means: []float64{0, math.NaN()}, Precision: []float64{1}}
	if err := (Figure{Panels: []Panel{broken}}).Write(io.Discard, SVG); !errors.Is(err, errNotFinite) {
		t.Errorf("a NaN mean: %v", err)
	}
}

func TestPNGMarksErrorsOnlyWhereThereAreSome(t *testing.T) {
	picture, _ := fitted(t, fixture.NamedLink("coloured"))
	clean := picture
	clean.Wrong = nil
	var file bytes.Buffer
	if err := (Figure{Panels: []Panel{picture, clean}}).Write(&file, PNG); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	var reddish [2]int
	size := img.Bounds().Size()
	for y := range size.Y * 3 / 4 { // above the legend
		for x := range size.X {
			if r, _, b, _ := img.At(x, y).RGBA(); r > b+0x4000 {
				reddish[2*x/size.X]++
			}
		}
	}
	if reddish[0] == 0 || reddish[1] != 0 {
		t.Errorf("error-coloured pixels in the two panels: %v", reddish)
	}
}

func TestFormatGoesByExtension(t *testing.T) {
	for path, want := range map[string]Format{"a.png": PNG, "b.c/D.SVG": SVG, "a.pdf": "", "png": "", "-": ""} {
		if got, err := FormatOf(path); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}
