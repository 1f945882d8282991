package density

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var (
	qam16 = link.NewGeometry(fixture.QAM(16), 2, 2, 1, true)

	cases = map[string]Parameters{
		"impulses":  {Form: Scales, Count: 2, Shares: []float64{0.9, 0.099}, Offsets: make([]float64, 4), Covariances: []float64{0.01, 0, 0, 0.01, 1, 0, 0, 1}},
		"two tilts": {Form: Covariances, Count: 2, Shares: []float64{0.6, 0.399}, Offsets: make([]float64, 4), Covariances: []float64{0.02, 0.015, 0.015, 0.02, 0.05, -0.03, -0.03, 0.03}},
		"crossed":   {Form: Covariances, Count: 2, Shares: []float64{0.5, 0.499}, Offsets: make([]float64, 4), Covariances: []float64{0.03, 0, 0, 0.0025, 0.0025, 0, 0, 0.03}},
		"neighbour": {Form: Neighbour, Count: 2, Shares: []float64{0.4995, 0.4995}, Offsets: []float64{0.5, 0.2, -0.5, -0.2}, Covariances: []float64{0.01, 0, 0, 0.01, 0.01, 0, 0, 0.01}},
		"phase noise": {
			Form: Codeword, Count: 1, Shares: []float64{0.999}, Offsets: make([]float64, 2), Covariances: []float64{0.01, 0, 0, 0.01},
			Terms: [2][3]float64{{0.005, 0.001, 0}, {0.005, 0, 0.01}},
		},
	}
)

func prepared(t *testing.T, p Parameters, means []float64) (*Density, *Fisher) {
	t.Helper()
	d, f := new(Density), new(Fisher)
	new(store.Store).Build(func(st *store.Store) {
		d.Layout(st, qam16, MaxCount, "")
		f.Layout(st, 2)
	})
	if p.Outliers == 0 {
		p.Outliers, p.LogFlat = 0.001, -9
	}
	if d.Set(&p); !d.Prepare(means) || !f.Measure(d) {
		t.Fatalf("%+v is no density", p)
	}
	return d, f
}

func logDensity(d *Density, residual, mean []float64, spread float64) float64 {
	return math.Log(d.Explain(residual, mean, spread)/spread) + d.Top()
}

func sample(rng *rand.Rand, d *Density) []float64 {
	k := 0
	if rng.Float64() > d.Shares[0]/(1-d.Outliers) {
		k = 1
	}
	c, a, b := d.Covariance(k), rng.NormFloat64(), rng.NormFloat64()
	return []float64{d.Offset(k)[0] + math.Sqrt(c[0])*a, d.Offset(k)[1] + c[2]/math.Sqrt(c[0])*a + math.Sqrt(c[3]-c[2]*c[2]/c[0])*b}
}

func TestADensityIntegratesToOneAtAnySpread(t *testing.T) {
	const reach, step = 7, 0.025
	for name, p := range cases {
		d, _ := prepared(t, p, qam16.Codebook)
		for _, spread := range []float64{1, 2} {
			total := 0.0
			for x := -reach + step/2; x < reach; x += step {
				for y := -reach + step/2; y < reach; y += step {
					total += step * step * math.Exp(logDensity(d, []float64{x, y}, qam16.Codeword(0), spread))
				}
			}
			if math.Abs(total-1) > 0.003 {
				t.Errorf("%s at a spread of %g: %.4f", name, spread, total)
			}
		}
	}
}

func TestTurningKeepsLikelihoods(t *testing.T) {
	rng, gain := rand.New(rand.NewPCG(1, 2)), cmplx.Rect(300, 2)
	means := make([]float64, len(qam16.Codebook))
	dense.Rotate(means, qam16.Codebook, gain)
	for name, p := range cases {
		d, _ := prepared(t, p, qam16.Codebook)
		turned, _ := prepared(t, p, qam16.Codebook)
		turned.Turn(gain)
		turned.Prepare(means)
		for j := range qam16.M {
			residual := sample(rng, d)
			linalg.Scale(residual, float64(j))
			want := logDensity(d, residual, qam16.Codeword(j), 1) - math.Log(dense.Power(gain))
			dense.Rotate(residual, residual, gain)
			if got := logDensity(turned, residual, means[2*j:][:2], 1); math.Abs(got-want) > 1e-6 {
				t.Errorf("%s, codeword %d: got %g, want %g", name, j, got, want)
			}
		}
	}
}

// The loops rely on these: the scores' covariance is about J, and the surprise averages 1.
func TestFisherAndSurpriseAreWhatSamplesShow(t *testing.T) {
	const n = 50000
	rng := rand.New(rand.NewPCG(1, 2))
	for name, p := range cases {
		d, f := prepared(t, p, qam16.Codebook)
		var surprise, firmness float64
		information, score := make([]float64, 4), make([]float64, 2)
		for range n {
			residual := sample(rng, d)
			d.Explain(residual, nil, 1)
			d.Score(score, residual)
			dense.AddLower(information, 1.0/n, score)
			surprise, firmness = surprise+d.Surprise()/n, firmness+d.Firmness()/n
		}
		if ratio := (information[0] + information[3]) / (f.Information[0] + f.Information[3]); math.Abs(ratio-1) > 0.25 || math.Abs(surprise-1) > 0.05 || math.Abs(firmness-1) > 0.05 {
			t.Errorf("%s: information %.3f of that measured, surprise %.3f, firmness %.3f", name, ratio, surprise, firmness)
		}
	}
}

func TestCleaningTakesTheNeighbourOut(t *testing.T) {
	d, f := prepared(t, cases["neighbour"], qam16.Codebook)
	var x link.Sample
	new(store.Store).Build(func(st *store.Store) { x.Layout(st, 2) })
	x.Enter([]float32{1 - 0.5 + 0.03, 1 - 0.2 - 0.04}, []float64{0, 0}, 1)
	x.Compare([]float64{1, 1}, d.Precision(0))
	d.Explain(x.Residual, x.Mean, 1)
	if f.Clean(&x, d); math.Hypot(x.Y[0]-1.03, x.Y[1]-0.96) > 0.002 {
		t.Errorf("the sample becomes %.3f", x.Y)
	}
}

func TestRoom(t *testing.T) {
	for _, c := range []struct{ dim, span, asked, want int }{{2, 1, 16, 16}, {1, 1, 3, 3}, {2, 1, 1, 0}, {4, 1, 16, 4}, {4, 2, 16, 0}, {18, 1, 16, 0}} {
		if got := Room(&link.Geometry{Dim: c.dim, Span: c.span}, c.asked); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
