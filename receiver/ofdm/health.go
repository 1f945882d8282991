package ofdm

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// The gains must have shownPower times the power of their own errors to be a signal.
	shownPower = 4
	// Under leastMER, in dB, even a good channel's known cells are mostly noise, and a lost one's look no worse.
	leastMER = -10
	// A carrier is clear if its gain has clearPower times the power of its noise.
	clearPower = 2
)

// Health is the state of the link. Its figures are always finite.
type Health struct {
	// MER is the modulation error ratio in dB: the signal's power over that of noise and interference,
	// for all carriers together and after the distortion has been cancelled.
	MER float64
	// Locked says that there is a channel, and that the known cells agree with it, at an MER over −10 dB or, under a
	// narrow interferer that is stronger than the signal, with 3 dB of SNR on most carriers.
	Locked bool
	// Frequency is the residual carrier frequency offset (CFO), in radians a row. Clock is the
	// sampling clock's offset, as the radians that a row adds to each bin over the one below.
	Frequency, Clock float64
	// Distortion is the power of the transmitter's non-linear distortion over the signal's, as far
	// as it is cancelled, or 0.
	Distortion float64

	Rows     uint64 // received
	Pilots   uint64 // known cells
	Skipped  uint64 // cells that were not finite, 0 or absurd, while there was a channel
	Clipped  uint64 // int8 soft bits that saturated
	Restarts uint64 // times that the known cells showed another channel, unannounced
}

// Health returns the state of the link.
func (r *Receiver) Health() Health {
	if !r.built() {
		return Health{}
	}
	status, doubt := r.lock.Health(), 0.0
	for _, variance := range r.channel.variance {
		doubt += variance / float64(len(r.tones))
	}
	loops := &r.frame.loops
	// One strong interferer can sink the MER of a link whose other carriers are clear.
	audible := status.MER > leastMER || r.mostlyClear()
	return Health{
		MER: status.MER, Locked: status.Locked && audible && r.channel.power > shownPower*doubt,
		Frequency: loops[phase].Step(), Clock: loops[delay].Step() * r.frame.perBin, Distortion: r.amplifier.Power(),
		Rows: r.counts.rows, Pilots: r.counts.pilots, Skipped: r.counts.skipped, Clipped: r.counts.clipped, Restarts: r.counts.restarts,
	}
}

// mostlyClear reports whether the noise is stronger than the signal, and yet leaves most carriers clear.
func (r *Receiver) mostlyClear() bool {
	count := 0
	for k, gain := range r.channel.gain {
		if dense.Power(gain)*r.noise.precision[k] > clearPower {
			count++
		}
	}
	return r.noise.mean > r.channel.power && 2*count > len(r.tones)
}

// A Carrier is the channel estimate of one subcarrier, in the cells' own units.
type Carrier struct {
	Gain  complex128 // at the last row; 0 while there is no channel
	Noise float64    // the variance of a cell's noise and interference
}

// Carriers appends each carrier to dst, in the order of Config.Bins.
func (r *Receiver) Carriers(dst []Carrier) []Carrier {
	if !r.built() {
		return dst
	}
	first, value := len(dst), r.frame.value
	for range r.tones {
		dst = append(dst, Carrier{})
	}
	ramp, power := r.frame.undo(shift{-value[logGain], -value[phase], -value[delay]}), math.Exp(2*value[logGain])
	for k, t := range r.tones {
		own := &dst[first+int(t.index)]
		if own.Gain = dense.Times(r.channel.gain[k]*ramp.at(t.bin), r.unit); r.noise.pooled > 0 {
			own.Noise = power / r.noise.precision[k]
		}
	}
	return dst
}
