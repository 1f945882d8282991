"""A demapper that learns the channel, on NumPy arrays.

    import marginrx

    rx = marginrx.Receiver("qam16")
    rx.train(samples[:1000], sent[:1000])
    symbols, llr = rx.decode(samples), rx.soft(samples)

    framer = marginrx.Framer(marginrx.Receiver("qam16"), pilots, length=1000, sync="search")
    llr = framer.soft(stream, end=True)

    llr = marginrx.OFDMReceiver("qam16", bins, fft=64).soft(rows, sent)

The GNU Radio blocks are marginrx.block.Demapper and marginrx.ofdm_block.OFDMDemapper; nothing else
here needs GNU Radio.
"""

from ._library import Error
from .framer import Framer
from .ofdm import OFDMHealth, OFDMReceiver
from .receiver import Health, Receiver

__all__ = ["Error", "Framer", "Health", "OFDMHealth", "OFDMReceiver", "Receiver"]
