"""The GNU Radio 3.10 block for OFDM."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import ArrayLike

from ._library import Error
from ._ofdm_grid import Grid, Tuner
from ._ofdm_paths import HeaderPath, Link, PayloadPath
from .block import _OUTPUTS, _check_fit, _check_output
from .ofdm import OFDMReceiver


class OFDMDemapper(gr.hier_block2):  # type: ignore[misc]
    """Replaces the stock OFDM receiver's channel estimator, equalisers, serializers and slicers.

    Input 0 is the shifted FFT of Header/Payload Demux's header output, and output 0 goes to Packet Header
    Parser. Input 1 is the shifted FFT of its payload output, and output 1 is the payload.

    Input tags land on their OFDM symbol's first output item, or on the next if it has none. Each header
    gains "ofdm_sync_carr_offset" and "marginrx_opening", which the parser and the demultiplexer bring to
    its payload. The "health" port gives a dictionary with the fields of marginrx.OFDMHealth, the number of
    "packets", and the "gain" and "noise" of each bin, with bin 0 in the middle. It is of the packets whose
    headers were accepted.

    Args:
        fft_len: the size of the transform.
        cp_len: the samples in the cyclic prefix.
        occupied_carriers: as OFDM Carrier Allocator takes them, like the next three.
        pilot_carriers: a list of them for each OFDM symbol, in turn.
        pilot_symbols: likewise.
        sync_words: one or more, each of fft_len cells with bin 0 in the middle. An empty one is left out.
        header_constellation: a GNU Radio constellation object, a codebook's name, or a list of points, at
            the size that is sent. Symbol s is point s, as with Chunks to Symbols.
        payload_constellation: likewise.
        header_len: OFDM symbols in the header, without the sync words.
        frame_length_tag_key: the key of the tag that counts a payload's OFDM symbols. It is used up.
        packet_length_tag_key: the key of the tag that counts its data symbols, if they do not fill those.
            On the output it counts items; if it is "", frame_length_tag_key does.
        max_carr_offset: the most bins by which the carrier may be off; -1 for as many as fit.
        output: the payload's: "symbols" (bytes), "symbols16" (shorts), "soft" (floats, positive for 1,
            most significant first) or "soft8" (bytes).
        header_output: likewise. Packet Header Parser takes "symbols".
        soft_scale: the output for one unit of log-likelihood ratio. If negative, positive means 0.
        amplifier: whether to look for the transmitter's distortion, and cancel it in the payload.
        health_period: packets between health messages.
    """

    def __init__(
        self,
        fft_len: int,
        cp_len: int,
        occupied_carriers: Sequence[Sequence[int]],
        pilot_carriers: Sequence[Sequence[int]],
        pilot_symbols: Sequence[Sequence[complex]],
        sync_words: Sequence[ArrayLike],
        header_constellation: Any,
        payload_constellation: Any,
        *,
        header_len: int = 1,
        frame_length_tag_key: str = "frame_len",
        packet_length_tag_key: str = "packet_len",
        max_carr_offset: int = -1,
        output: str = "soft",
        header_output: str = "symbols",
        soft_scale: float = 1.0,
        amplifier: bool = True,
        health_period: int = 100,
    ) -> None:
        _check_output(output, soft_scale)
        _check_output(header_output, soft_scale)
        for name, value, least in (
            ("cp_len", cp_len, 0),
            ("header_len", header_len, 1),
            ("health_period", health_period, 1),
        ):
            if value < least:
                raise ValueError(f"{name} is {value}, and must be at least {least}")
        if frame_length_tag_key in ("", packet_length_tag_key):
            raise ValueError("frame_length_tag_key must be given, and differ from packet_length_tag_key")
        words = [word for word in sync_words if np.size(word)]
        grid = Grid(fft_len, occupied_carriers, pilot_carriers, pilot_symbols, words)
        link = Link(fft_len, grid, Tuner(grid, fft_len, cp_len, max_carr_offset), header_len)
        bins = (grid.places - fft_len // 2).tolist()
        try:
            header = OFDMReceiver(header_constellation, bins, amplifier=False, symbol_map=False)
            payload = OFDMReceiver(
                payload_constellation,
                bins,
                others=[header_constellation],
                amplifier=amplifier,
                symbol_map=False,
            )
        except Error as error:
            raise ValueError(str(error)) from None
        _check_fit(header_output, 1 << header.bits)
        _check_fit(output, 1 << payload.bits)

        sizes = [np.dtype(_OUTPUTS[each][0]).itemsize for each in (header_output, output)]
        rows = gr.io_signature(2, 2, gr.sizeof_gr_complex * fft_len)
        super().__init__("marginrx_ofdm_demapper", rows, gr.io_signature.makev(2, 2, sizes))
        keys = frame_length_tag_key, packet_length_tag_key
        self._header = HeaderPath(link, header, header_output, soft_scale)
        self._payload = PayloadPath(link, payload, output, soft_scale, keys, health_period)
        self.connect((self, 0), self._header, (self, 0))
        self.connect((self, 1), self._payload, (self, 1))
        self.message_port_register_hier_out("health")
        self.msg_connect(self._payload, "health", self, "health")
