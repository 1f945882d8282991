package receiver_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func points(name string) []float64 { return must(codebook.Named(name)).AppendPoints(nil) }

// mapPoints passes I,Q pairs through f, which may give several pairs for each.
func mapPoints(points []float64, f func(z complex128) []complex128) (out []float64) {
	for i := 0; i < len(points); i += 2 {
		for _, z := range f(complex(points[i], points[i+1])) {
			out = append(out, real(z), imag(z))
		}
	}
	return out
}

func gaussian(rng *rand.Rand) complex128 { return complex(rng.NormFloat64(), rng.NormFloat64()) }

// jammer is white noise and a circular source that reaches each antenna with its own gain.
func jammer(sigma float64, steering ...complex128) fixture.Noise {
	return func(rng *rand.Rand, dst []float64) {
		source := gaussian(rng)
		for i, gain := range steering {
			z := gain*source + complex(sigma, 0)*gaussian(rng)
			dst[2*i], dst[2*i+1] = real(z), imag(z)
		}
	}
}

func student(sigma float64, freedom int) fixture.Noise {
	return func(rng *rand.Rand, dst []float64) {
		chi := 0.0
		for range freedom {
			chi += math.Pow(rng.NormFloat64(), 2)
		}
		fixture.White(sigma*math.Sqrt(float64(freedom)/chi))(rng, dst)
	}
}

// otherLinks are channels unlike those of fixture.Links.
func otherLinks() []fixture.Link {
	link := func(name string, book []float64, f func(complex128) []complex128, noise fixture.Noise, pilots int) fixture.Link {
		means := mapPoints(book, f)
		return fixture.Link{Name: name, Codebook: book, CodeDim: 2, Means: means, Dim: 2 * len(means) / len(book), Noise: noise, Pilots: pilots}
	}
	plain := func(z complex128) []complex128 { return []complex128{z} }
	two := func(z complex128) []complex128 { return []complex128{z * (0.8 + 0.3i), z * (-0.2 + 0.9i)} }
	four := func(z complex128) []complex128 { return append(two(z), z*0.5i, z*-0.7) }
	limiter := func(z complex128) []complex128 {
		return []complex128{cmplx.Rect(min(cmplx.Abs(z), 1.15), cmplx.Phase(z))}
	}
	squareLaw := func(z complex128) []complex128 { return []complex128{z + 0.25*z*z + 0.1*z*cmplx.Conj(z)} }
	rails := func(z complex128) []complex128 {
		return []complex128{complex(math.Tanh(real(z)), math.Tanh(1.3*imag(z)))}
	}
	shuffled := func(z complex128) []complex128 {
		return []complex128{z + 0.12*cmplx.Rect(1, 40*real(z)+17*imag(z)*imag(z)+9*imag(z))}
	}
	qam16, qam64 := fixture.QAM(16), fixture.QAM(64)
	pam := []float64{-3, -1, 3, 1}
	lattice := make([]float64, 32*6)
	fixture.White(1)(random(1), lattice)
	return []fixture.Link{
		link("weak bpsk", points("bpsk"), plain, fixture.White(0.9), 200),
		link("weak qpsk", points("qpsk"), plain, fixture.Ellipse(0.3, 0.9, 0.5), 200),
		link("tilted qpsk", points("qpsk"), plain, fixture.Ellipse(0.6, 1.2, 0.085), 200),
		link("8psk cauchy", points("psk8"), plain, student(0.04, 1), 300),
		link("student", qam16, plain, student(0.07, 3), 300),
		link("strong tilt", qam16, plain, fixture.Ellipse(0.25, 2, 0.03), 300),
		link("heavy impulses", qam16, plain, fixture.Mixture(fixture.Ellipse(1, 0.15, 0.05), 0.2, fixture.White(3)), 300),
		link("biased noise", qam16, plain, fixture.Mixture(fixture.White(0.08), 0.2, fixture.White(0.08).Shifted(0.2, 0.1)), 300),
		link("limiter", qam64, limiter, fixture.White(0.035), 400),
		link("square law", qam16, squareLaw, fixture.White(0.08), 300),
		link("clipped rails", qam64, rails, fixture.White(0.025), 400),
		link("stray points", qam16, shuffled, fixture.White(0.09), 400),
		link("qam1024", fixture.QAM(1024), plain, fixture.White(0.013), 300),
		link("two antennas", qam16, two, jammer(0.09, 3, 3), 200),
		link("two antennas, 60 dB jammer", qam16, two, jammer(0.09, 700, 700), 300),
		link("two antennas, few pilots", points("qpsk"), two, jammer(0.25, 3, 3), 32),
		link("four antennas", qam16, four, jammer(0.15, 3, 3i, -3, 2+2i), 300),
		link("few pilots", qam16, plain, fixture.White(0.11), 12),
		{Name: "pam", Codebook: pam, CodeDim: 1, Means: []float64{0.1, 0.5, 2.2, 1.2}, Dim: 1, Noise: fixture.White(0.1), Pilots: 200},
		{Name: "six reals", Codebook: lattice, CodeDim: 6, Means: lattice, Dim: 6, Noise: fixture.Ellipse(1, 0.7, 0.25), Pilots: 300},
	}
}
