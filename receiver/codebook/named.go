package codebook

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Named returns a standard constellation, scaled to a mean energy of 1.
//
// A name is a shape, such as "qpsk", "psk8", "pam4" or "qam64", and then
// optionally whose bit labels it carries: "-liquid", "-gnuradio", "-3gpp",
// "-80211" or "-dvbs2". DVB-S2's APSK also takes the code rate, which sets its
// radii: "apsk16-dvbs2-3/4". Letter case does not matter, and the size may come
// first, as in "16-QAM" or "8psk". [Names] lists them all.
//
// Without a suffix the labels are Gray codes: round the circle for PSK, and for
// QAM the I bits and then the Q bits, with 0 at the most negative corner.
// "qam32" and "qam128" are crosses, whose labels can only be nearly Gray. PAM
// has one real a codeword; all the others have two.
func Named(name string) (*Codebook, error) {
	want := canonical(name)
	for _, s := range standards() {
		if s.name == want {
			return s.codebook(), nil
		}
	}
	return nil, fmt.Errorf("codebook: unknown name %q; try %s", name, strings.Join(suggestions(want), ", "))
}

// Names lists the names that [Named] accepts, each in the spelling that
// [Codebook.Name] returns.
func Names() []string {
	var names []string
	for _, s := range standards() {
		names = append(names, s.name)
	}
	return names
}

// canonical turns "16-QAM-3GPP" into "qam16-3gpp".
func canonical(name string) string {
	name = strings.Replace(strings.ToLower(name), "802.11", "80211", 1)
	rest := strings.TrimLeft(name, "0123456789")
	size := name[:len(name)-len(rest)]
	if size == "" {
		return name
	}
	shape, labels, found := strings.Cut(strings.TrimPrefix(rest, "-"), "-")
	if !found {
		return shape + size
	}
	return shape + size + "-" + labels
}

// suggestions returns the names that share the shape of an unknown one or, if
// none does, the first name of each shape.
func suggestions(unknown string) []string {
	want, _, _ := strings.Cut(unknown, "-")
	var variants, firsts, shapes []string
	for _, name := range Names() {
		shape, _, _ := strings.Cut(name, "-")
		if shape == want {
			variants = append(variants, name)
		}
		if !slices.Contains(shapes, shape) {
			shapes, firsts = append(shapes, shape), append(firsts, name)
		}
	}
	if variants != nil {
		return variants
	}
	return firsts
}

// A standard is a named constellation, not yet built or scaled.
type standard struct {
	name  string
	size  int
	dim   int // 1 keeps only the real part of each point
	point func(symbol int) complex128
}

func (s standard) codebook() *Codebook {
	points := make([]float64, 0, s.size*s.dim)
	energy := 0.0
	for symbol := range s.size {
		p := s.point(symbol)
		points = append(points, []float64{real(p), imag(p)}[:s.dim]...)
		// The conversions forbid fused multiply-adds, whose rounding differs between processors.
		energy += float64(real(p)*real(p)) + float64(imag(p)*imag(p))
	}
	rms := math.Sqrt(energy / float64(s.size))
	for i := range points {
		points[i] /= rms
	}
	return &Codebook{name: s.name, dim: s.dim, points: points}
}
