package isi

import (
	"math"
	"slices"
	"testing"
)

func TestEchoesAreThoseAboveChance(t *testing.T) {
	channel := []complex128{0.01, 0.1i, 0, 1, -0.5}
	for pilots, want := range map[int][]int{100: {2}, 10_000: {2, -1}} {
		var delays []int
		for _, echo := range newProfile(channel, 2, 2, pilots).Echoes() {
			delays = append(delays, echo.Delay)
		}
		if !slices.Equal(delays, want) {
			t.Errorf("after %d pilots the echoes are at %v, want %v", pilots, delays, want)
		}
	}
}

func TestBranchesAddInPower(t *testing.T) {
	paths := newProfile([]complex128{3, 4i, 0.5, 0}, 0, 1, 1000).Paths()
	if len(paths) != 2 || paths[0] != (Path{}) || math.Abs(paths[1].Level+20) > 1e-9 {
		t.Errorf("the paths are %v, want 0 and −20 dB", paths)
	}
}

func TestSpectrumHasTheNullOnItsOwnSide(t *testing.T) {
	// 1 + i·exp(−2πif) is 0 at f = −¼. The last tap is chance, and must not fill that in.
	frequencies, gains := newProfile([]complex128{1, 1i, 0.05}, 0, 2, 1000).Spectrum(5)
	if frequencies[1] != -0.25 || gains[1] != floorDB || gains[3] != 0 {
		t.Errorf("the gains at %v are %v", frequencies, gains)
	}
}
