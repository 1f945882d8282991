"""Seeded channels for the tests."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import marginrx

SAMPLES_PER_SYMBOL = 4
EXCESS_BANDWIDTH = 0.35
DELAY = 1.3  # samples
PHASE_WALK = 1e-3  # radians in a symbol, rms
IMPULSE_LEVEL = 10  # dB above the signal, of an impulse's peak, on average

Signal = NDArray[np.complex64]


def noise(rng: np.random.Generator, shape: int | tuple[int, ...], sigma: float) -> Signal:
    """Return circular Gaussian noise with this deviation on each axis."""
    return (sigma * (rng.standard_normal(shape) + 1j * rng.standard_normal(shape))).astype(np.complex64)


@dataclass(frozen=True)
class Channel:
    """What happens to a pulse-shaped signal on its way. Ratios hold after the matched filter."""

    snr: float  # dB
    sir: float = np.inf  # dB, of a real Gaussian interferer on the same carrier and in the same band
    tilt: float = 0.4  # radians from the I axis to the interferer's, or to the neighbour's
    backoff: float = np.inf  # dB from the signal's mean power up to the amplifier's saturation
    impulses: float = 0  # in a symbol, on average; each is one sample wide, at a random time
    neighbour: float = -np.inf  # dB above the signal, of QPSK on its carrier and in step with its symbols

    def apply(self, sent: Signal, carrier_offset: float, seed: int) -> Signal:
        """Return what arrives, at about unit power. The offset is in radians a symbol."""
        rng, count = np.random.default_rng(seed), len(sent)
        padded = 1 << count.bit_length()
        cycles = np.fft.fftfreq(padded)
        signal = _unit(self._amplify(_unit(sent)))
        if np.isfinite(self.neighbour):
            signal += _qpsk(rng, padded)[:count] * 10 ** (self.neighbour / 20) * np.exp(1j * self.tilt)
        signal = np.fft.ifft(np.fft.fft(signal, padded) * np.exp(-2j * np.pi * cycles * DELAY))[:count]
        if np.isfinite(self.sir):
            in_band = np.abs(cycles) < (1 + EXCESS_BANDWIDTH) / (2 * SAMPLES_PER_SYMBOL)
            interferer = np.fft.ifft(np.fft.fft(rng.standard_normal(padded)) * in_band).real[:count]
            signal += interferer * _deviation(self.sir) * np.exp(1j * self.tilt)
        steps = rng.normal(carrier_offset / SAMPLES_PER_SYMBOL, PHASE_WALK / SAMPLES_PER_SYMBOL**0.5, count)
        signal *= np.exp(1j * (1 + np.cumsum(steps)))
        if self.impulses:
            struck = rng.random(count) < self.impulses / SAMPLES_PER_SYMBOL
            # The matched filter gathers a symbol's samples, and an impulse has only one.
            signal += struck * noise(rng, count, SAMPLES_PER_SYMBOL * 10 ** (IMPULSE_LEVEL / 20) / 2**0.5)
        return (signal + noise(rng, count, _deviation(self.snr) / 2**0.5)).astype(np.complex64)

    def _amplify(self, signal: Signal) -> Signal:
        """Saleh's travelling-wave tube, whose output peaks at an input of 1."""
        power = np.abs(signal) ** 2 * 10 ** (-self.backoff / 10)
        return signal / (1 + power) * np.exp(1j * np.pi / 3 * power / (1 + power))


def _qpsk(rng: np.random.Generator, count: int) -> Signal:
    """Return random QPSK in root-raised-cosine pulses, at unit power. The first sample is a symbol's peak."""
    train = np.zeros(count, np.complex64)
    train[::SAMPLES_PER_SYMBOL] = rng.choice(FramedLink.POINTS, count // SAMPLES_PER_SYMBOL)
    frequency = np.abs(np.fft.fftfreq(count)) * SAMPLES_PER_SYMBOL  # in symbol rates
    roll_off = np.clip((frequency - 0.5) / EXCESS_BANDWIDTH + 0.5, 0, 1)
    return _unit(np.fft.ifft(np.fft.fft(train) * np.cos(np.pi / 2 * roll_off)))


def _unit(signal: Signal) -> Signal:
    return signal / np.sqrt(np.mean(np.abs(signal) ** 2))


def _deviation(ratio: float) -> float:
    """Return the size of the white noise that the matched filter leaves `ratio` dB below the signal."""
    return float(np.sqrt(SAMPLES_PER_SYMBOL * 10 ** (-ratio / 10)))


class FramedLink:
    """QPSK at one sample a symbol, in frames of pilots and then payload."""

    POINTS = np.array([-1 - 1j, -1 + 1j, 1 - 1j, 1 + 1j], np.complex64) / 2**0.5
    PILOTS, PAYLOAD = 32, 200
    FRAME = PILOTS + PAYLOAD

    def __init__(self, frames: int, gains: tuple[complex, ...] = (2j,)) -> None:
        """Give each antenna one of the gains."""
        rng = np.random.default_rng(1)
        symbols = rng.integers(0, 4, (frames, self.FRAME))
        symbols[:, : self.PILOTS] = symbols[0, : self.PILOTS]
        self.sent, self.payload = symbols.ravel(), symbols[:, self.PILOTS :].ravel()
        self.pilots = self.POINTS[self.sent[: self.PILOTS]]
        self.starts = list(range(0, len(self.sent), self.FRAME))
        clean = np.outer(self.POINTS[self.sent], gains).astype(np.complex64)
        self.samples = clean + noise(rng, clean.shape, 0.1)  # one antenna a column


def points_of(codebook: str) -> Signal:
    return marginrx.Receiver(codebook).codebook().view(np.complex64).ravel()


def bits_of(symbols: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Return the bits of QPSK symbols."""
    return np.stack([symbols >> 1, symbols & 1], axis=1).ravel() == 1
