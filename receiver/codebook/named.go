package codebook

import (
	"fmt"
	"math"
	"strings"
)

// Named returns a standard constellation, scaled to a mean energy of 1.
func Named(name string) (*Codebook, error) {
	var p []float64
	dim := 2
	m := 0
	switch name {
	case "bpsk":
		p = []float64{-1, 0, 1, 0}
	case "pam4":
		p, dim = []float64{-3, -1, 3, 1}, 1
	case "qpsk":
		m = 4
	default:
		for k := 16; k <= MaxLen; k *= 4 {
			if name == fmt.Sprint("qam", k) {
				m = k
			}
		}
	}
	side := int(math.Sqrt(float64(m)))
	if m > 0 {
		p = make([]float64, 2*m)
	}
	for i := range side {
		for q := range side {
			s := (i^i>>1)*side + (q ^ q>>1)
			p[2*s], p[2*s+1] = float64(2*i-side+1), float64(2*q-side+1)
		}
	}
	if p == nil {
		return nil, fmt.Errorf("codebook: unknown name %q; try %s", name, strings.Join(Names(), ", "))
	}
	energy := 0.0
	for _, v := range p {
		energy += v * v
	}
	for i := range p {
		p[i] /= math.Sqrt(energy / float64(len(p)/dim))
	}
	return &Codebook{name: name, dim: dim, points: p}, nil
}

// Names lists the names that [Named] accepts.
func Names() []string {
	return []string{"bpsk", "qpsk", "pam4", "qam16", "qam64", "qam256", "qam1024", "qam4096"}
}
