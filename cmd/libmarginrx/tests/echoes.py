"""A framed link whose symbols leak into one another."""

import numpy as np
from channel import FramedLink, noise

NOTCH = (0.407, 0.815j, -0.407)  # has a null in the band, which no filter undoes
DIFFUSE = (1, 1j, -1, 1, 1, -1j, 1, 1j, -1)  # no one path shows 64 pilots surely


class EchoingLink(FramedLink):
    """QPSK at 20 dB, with 64 pilots in 1000. The middle tap is the one without delay."""

    PILOTS, PAYLOAD = 64, 936
    FRAME = PILOTS + PAYLOAD

    def __init__(self, frames: int, taps: tuple[complex, ...] = NOTCH) -> None:
        super().__init__(frames)
        clean = np.convolve(self.POINTS[self.sent], np.divide(taps, np.linalg.norm(taps)), "same")
        received = clean + noise(np.random.default_rng(2), len(clean), 0.1 / 2**0.5)
        self.samples = received.astype(np.complex64)[:, None]
