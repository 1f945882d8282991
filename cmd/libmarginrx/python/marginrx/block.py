"""The GNU Radio 3.10 block."""

import logging
import math
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._framer import Framer, Piece
from ._library import UNTRAINED, Error
from .receiver import Receiver

_OUTPUTS = {"symbols": np.uint8, "symbols16": np.uint16, "soft": np.float32, "soft8": np.int8}

_SAME_POINT = 1e-4  # of the constellation's size: points typed to five digits still count as its own


def _as_symbols(pilots: _arrays.Floats, codebook: _arrays.Floats) -> NDArray[Any]:
    """Return the pilots' symbols if all are codewords, since every learner takes those; else the points."""
    symbols = np.array([np.abs(codebook - pilot).max(axis=1).argmin() for pilot in pilots], np.uint16)
    if np.allclose(codebook[symbols], pilots, rtol=0, atol=_SAME_POINT * np.abs(codebook).max()):
        return symbols
    return pilots


def _message(receiver: Receiver) -> Any:
    """Return a PMT dictionary. Counts are uint64, since a PMT integer has 32 bits on a 32-bit board."""
    message = pmt.make_dict()
    report = receiver.health()._asdict() | {"noise": receiver.noise, "components": receiver.components}
    if receiver.equalizer:
        report |= {name: getattr(receiver, name) for name in ("equalizer", "taps", "feedback", "states")}
    for name, value in report.items():
        convert = pmt.from_uint64 if type(value) is int else pmt.to_pmt
        message = pmt.dict_add(message, pmt.intern(name), convert(value))
    return message


class Demapper(gr.basic_block):
    """Learns the channel from each frame's pilots, and outputs its payload's symbols or soft bits.

    Each input is one antenna, at one complex sample a symbol. The first output item of each
    frame has a "frame" tag, whose value is the place of the frame's first pilot in the input.
    The "health" port gives a dictionary with the fields of marginrx.Health, and the receiver's
    "noise" and "components". With an equaliser it adds "equalizer", "taps", "feedback" and "states".

    Args:
        constellation: a GNU Radio constellation object, a codebook's name, or a list of points.
        pilots: the points that open each frame, in the constellation's units, as corr_est takes them.
        frame: symbols in a frame, pilots included. With 0, the payload runs until the next pilots.
        tag: the key of a tag on the first input that marks the first pilot, such as "corr_est".
            Every tag is checked against the samples, and `frame` bridges missing ones.
            With "", frames follow one another from the start of the stream.
        offset: symbols from the tag, or else from the start of the stream, to the first pilot.
        antennas: the number of inputs.
        output: "symbols" (bytes), "symbols16" (shorts), "soft" (floats, positive for 1) or "soft8" (bytes).
        soft_scale: the output for one unit of log-likelihood ratio. If negative, positive means 0.
        window: how many symbols before and after each one help to decode it. It bounds an equaliser's filter.
        track: whether to follow phase and learn during the payload too.
        phase_loop: whether to follow residual carrier offset.
        memory: how many symbols learned from are remembered; 0 for the default.
        model: a saved model to start from. It brings its own constellation, window and settings.
        health_period: payload symbols between health messages.
        components: the most that the noise may have; 1 is the nearest-neighbour rule, and 0 the default.
        equalizer: "none", or against echoes "auto", "linear", "dfe" or "mlse". A frame then waits for
            receiver.window[1] more symbols, 96 by default, so end a finite stream with that many zeros.
        states: the most that an equaliser's trellis may have; 0 for the default.

    `receiver` is the marginrx.Receiver inside. Any thread may save, freeze or reset it.
    """

    def __init__(
        self,
        constellation: Any,
        pilots: ArrayLike,
        *,
        frame: int = 0,
        tag: str = "",
        offset: int = 0,
        antennas: int = 1,
        output: str = "soft",
        soft_scale: float = 1.0,
        window: tuple[int, int] = (0, 0),
        track: bool = True,
        phase_loop: bool = True,
        memory: int = 0,
        model: str = "",
        health_period: int = 10_000,
        components: int = 0,
        equalizer: str = "none",
        states: int = 0,
    ) -> None:
        if output not in _OUTPUTS:
            raise ValueError(f"output is {output!r}, and must be one of {', '.join(_OUTPUTS)}")
        if antennas < 1:
            raise ValueError(f"there must be at least one antenna, not {antennas}")
        if not (math.isfinite(soft_scale) and soft_scale):
            raise ValueError(f"soft_scale is {soft_scale}, and must be finite and not zero")
        super().__init__("marginrx_demapper", [np.complex64] * antennas, [_OUTPUTS[output]])
        if model:
            self.receiver = Receiver.load(Path(model).read_bytes())
        else:
            self.receiver = Receiver(
                constellation,
                dim=2 * antennas,
                window=window,
                phase_loop=phase_loop,
                memory=memory,
                components=components,
                equalizer=equalizer,
                states=states,
            )
        self._output, self._track, self._soft_gain = output, track, abs(soft_scale)
        self._check_receiver(antennas)
        self.receiver.set_soft_format(invert=soft_scale < 0, int8_scale=abs(soft_scale))
        self._pilots = self._pilot_points(pilots)
        self._sent = _as_symbols(self._pilots, self.receiver.codebook())
        self._logged: set[int] = set()
        self._tag = pmt.intern(tag) if tag else None
        self._framer = Framer(
            self._pilots,
            2 * antennas,
            frame=frame,
            offset=offset,
            tagged=bool(tag),
            window=self.receiver.window,
            echoes=bool(self.receiver.equalizer),
        )
        self._pending: deque[tuple[int | None, NDArray[Any]]] = deque()  # a frame's start or None, and output
        self._health_period, self._since_health = health_period, 0
        self._health_port = pmt.intern("health")
        self.message_port_register_out(self._health_port)
        self.set_tag_propagation_policy(gr.TPP_DONT)

    def _check_receiver(self, antennas: int) -> None:
        codewords = len(self.receiver.codebook())
        if self.receiver.dim != 2 * antennas:
            raise ValueError(f"the model takes {self.receiver.dim} reals a symbol, not {antennas} antennas")
        if self._output == "symbols" and codewords > 256:
            raise ValueError(f"{codewords} symbols do not fit in a byte: use the output 'symbols16'")
        if self._output.startswith("soft") and not self.receiver.bits:
            raise ValueError(f"soft bits need a power-of-two constellation, and this has {codewords} points")

    def _pilot_points(self, pilots: ArrayLike) -> _arrays.Floats:
        """Return one pilot a row, so that a real preamble such as [1, -1] suits a complex codebook."""
        code_dim = self.receiver.codebook().shape[1]
        points = np.asarray(pilots, np.complex64)
        if code_dim == 1 and points.imag.any():
            raise ValueError("the constellation is real, and the pilots are complex")
        return _arrays.vectors(points.real if code_dim == 1 else points, code_dim, "pilots")

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        """Ask for no input while output waits, so that the end of a stream is not lost."""
        return [0 if self._pending else 1] * ninputs

    def general_work(self, input_items: list[NDArray[np.complex64]], output_items: list[NDArray[Any]]) -> int:
        """Take input only once earlier output has gone, which bounds the memory held."""
        if not self._pending:
            count = min(map(len, input_items))
            samples = np.stack([antenna[:count] for antenna in input_items], axis=1).view(np.float32)
            tags = self.get_tags_in_window(0, 0, count, self._tag) if self._tag is not None else []
            for piece in self._framer.push(samples, [tag.offset for tag in tags]):
                self._take(piece)
            self.consume_each(count)
        return self._drain(output_items[0])

    def _take(self, piece: Piece) -> None:
        if piece.is_pilots:
            self._observe(piece.samples)
            return
        symbols = len(piece.samples) - sum(self.receiver.window)
        frame = piece.start - len(self._pilots) if piece.opens_payload else None
        self._pending.append((frame, self._demap(piece.samples, symbols)))
        self._since_health += symbols
        if self._since_health >= self._health_period:
            self._since_health = 0
            self.message_port_pub(self._health_port, _message(self.receiver))

    def _observe(self, samples: _arrays.Floats) -> None:
        """Learn from pilots. An exception here would stop the flowgraph, so a refusal is only logged."""
        try:
            self.receiver.observe(samples, self._sent)
        except Error as error:
            if error.status not in self._logged:
                self._logged.add(error.status)
                logging.getLogger(__name__).warning("marginrx is not learning from its pilots: %s", error)

    def _demap(self, samples: _arrays.Floats, symbols: int) -> NDArray[Any]:
        soft = self._output.startswith("soft")
        try:
            if not soft:
                return self.receiver.decode(samples, track=self._track)
            if self._output == "soft8":
                return self.receiver.soft_int8(samples, track=self._track)
            return self.receiver.soft(samples, track=self._track) * self._soft_gain
        except Error as error:
            if error.status != UNTRAINED:
                raise
        # There have been too few pilots so far. Erasures keep the output in step.
        return np.zeros(symbols * (self.receiver.bits if soft else 1), np.uint8)

    def _drain(self, out: NDArray[Any]) -> int:
        written = 0
        while self._pending and written < len(out):
            frame, items = self._pending.popleft()
            if frame is not None:
                place = self.nitems_written(0) + written
                self.add_item_tag(0, place, pmt.intern("frame"), pmt.from_uint64(frame))
            count = min(len(items), len(out) - written)
            out[written : written + count] = items[:count]
            written += count
            if count < len(items):
                self._pending.appendleft((None, items[count:]))
        return written
