"""A link on which only a noise mixture decodes."""

import numpy as np
from channel import FramedLink


def under_a_neighbour(frames: int) -> FramedLink:
    """Return a link with another QPSK signal on its carrier, 3 dB stronger and turned by 15 degrees."""
    link = FramedLink(frames)
    other = np.random.default_rng(2).choice(link.POINTS, link.samples.shape)
    link.samples += 2j * 10 ** (3 / 20) * np.exp(1j * np.radians(15)) * other
    return link
