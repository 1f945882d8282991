"""A demapper that learns the channel, on NumPy arrays.

    import marginrx

    rx = marginrx.Receiver("qam16")
    rx.train(samples[:1000], sent[:1000])
    symbols, llr = rx.decode(samples), rx.soft(samples)

The GNU Radio block is marginrx.block.Demapper; nothing else here needs GNU Radio.
"""

from ._library import Error
from .receiver import Health, Receiver

__all__ = ["Error", "Health", "Receiver"]
