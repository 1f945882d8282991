"""A demapper that learns the channel, on NumPy arrays.

    import marginrx

    rx = marginrx.Receiver("qam16")
    rx.train(samples[:1000], sent[:1000])
    symbols, llr = rx.decode(samples), rx.soft(samples)

    framer = marginrx.Framer(marginrx.Receiver("qam16"), pilots, length=1000, sync="search")
    llr = framer.soft(stream, end=True)

The GNU Radio block is marginrx.block.Demapper; nothing else here needs GNU Radio.
"""

from ._library import Error
from .framer import Framer
from .receiver import Health, Receiver

__all__ = ["Error", "Framer", "Health", "Receiver"]
