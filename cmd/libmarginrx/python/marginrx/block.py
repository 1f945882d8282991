"""The GNU Radio 3.10 block."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import ArrayLike, NDArray

from . import _pilots
from ._gateway import Block
from ._inlet import BATCH, Inlet
from ._library import Error, Info
from ._outlet import Outlet
from ._tags import Keys, Layout, Tags, dictionary, number
from .framer import _MOST_VALUES, Framer, _Chooser
from .receiver import Receiver

# The item type of each output, and the framer's call for it.
_OUTPUTS = {
    "symbols": (np.uint8, "decode"),
    "symbols16": (np.uint16, "decode"),
    "soft": (np.float32, "soft"),
    "soft8": (np.int8, "soft_int8"),
}
_LEAST_HEALTH_PERIOD = 256  # symbols, where no frame's length sets one
_LOST = (
    "marginrx has lost the frames by symbol {}: their pilots are not where the offset and the "
    "frame length put them. If samples can be lost, set search (Find Frames, in GRC)"
)
_HEALTH = pmt.intern("health")


def _message(receiver: Receiver) -> Any:
    info = receiver._get("get_info", Info())
    report = receiver.health()._asdict() | {"noise": info.noise.decode(), "components": info.components}
    if info.equalizer:
        report["equalizer"] = info.equalizer.decode()
        report |= {name: getattr(info, name) for name in ("taps", "feedback", "states")}
    return dictionary(report)


def _check_output(output: str, soft_scale: float) -> None:
    if output not in _OUTPUTS:
        raise ValueError(f"output is {output!r}, and must be one of {', '.join(_OUTPUTS)}")
    if not (math.isfinite(soft_scale) and soft_scale):
        raise ValueError(f"soft_scale is {soft_scale}, and must be finite and not zero")


def _check_fit(output: str, codewords: int) -> None:
    if output == "symbols" and codewords > 256:
        raise ValueError(f"{codewords} symbols do not fit in a byte: use the output 'symbols16'")
    if output.startswith("soft") and codewords.bit_count() != 1:
        raise ValueError(f"soft bits need a power-of-two constellation, and this has {codewords} points")


def _check(rx: Receiver, antennas: int, output: str, pilots: NDArray[Any], frame: int, track: bool) -> None:
    if rx.dim != 2 * antennas:
        raise ValueError(f"the model takes {rx.dim} reals a symbol, not {antennas} antennas")
    for codewords in rx._sizes:
        _check_fit(output, codewords)
    if frame != 0 and frame <= len(pilots):
        raise ValueError(f"a frame of {frame} symbols leaves no payload after {len(pilots)} pilots")
    if not (len(pilots) or rx.trained or (rx._info.blind and track)):
        raise ValueError("with no pilots, give a model, or set blind and leave track on")
    if pilots.dtype != np.uint16 and not (pilots.any() and np.isfinite(pilots).all()):
        raise ValueError("the pilots must be finite, and not all zero")


class Demapper(Block):
    """Learns the channel from each frame's pilots, and outputs its payload's symbols or soft bits.

    Each input is one antenna, at one complex sample a symbol. The first output item of each
    frame has a "frame" tag, whose value is the place of the frame's first pilot in the input.
    The "health" port gives a dictionary with the fields of marginrx.Health, and the receiver's
    "noise" and "components". With an equaliser it adds "equalizer", "taps", "feedback" and "states".
    The "frequency" port takes a carrier offset, as a number or a (key . number) pair.

    Input tags land on their symbol's first output item, or on the next if it has none; `tag` and
    `length_tag` are used up. A frame is output once it is whole.

    Args:
        constellation: a GNU Radio constellation object, a codebook's name, or a list of points.
        pilots: every frame's: symbol numbers, or points in the constellation's units, as corr_est takes.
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
        phase_loop: whether a PLL follows the residual carrier frequency offset (CFO).
        memory: how many symbols learned from are remembered; 0 for the default.
        model: a saved model to start from. It brings its own constellation, window and settings.
        health_period: payload symbols between health messages.
        components: the most that the noise may have; 1 is the nearest-neighbour rule, and 0 the default.
        equalizer: "none", or against echoes "auto", "linear", "dfe" or "mlse". A frame then waits for
            receiver.window[1] more symbols, 96 by default, or for the end of the stream.
        states: the most that an equaliser's trellis may have; 0 for the default.
        pilots_as: "symbols" or "points"; "auto" tells from their values, and refuses if it cannot.
        symbol_map: whether the transmitter applies a constellation object's symbol map, as Constellation
            Modulator does and Constellation Encoder does not. None means no, with a warning if it has one.
        pilot_map: each pilot's position in the frame. Without it they open the frame.
        search: whether to find frames from their pilots alone, after lost samples too, with no tags.
        burst: whether every frame has a channel of its own.
        length_tag: the key of a tag that marks a frame, and counts its symbols, pilots included.
            Nothing is output between such frames. Without `tag` they are taken unchecked. The output
            gets a tag of this key that counts the frame's items.
        frequency: the carrier offset to start from, in radians a symbol.
        frequency_tag: the key of a tag that gives the carrier offset from its symbol on.
        others: further constellations, numbered from 1.
        sections: (position, constellation) for each part of a frame that changes it; see marginrx.Framer.
        blind: whether to acquire with no pilots. The phase is then known only up to symmetry.
        frame_tag: the key of the tag on each frame's first output item. With "" there is none, which saves
            time on short frames.

    `receiver` is the marginrx.Receiver inside. Any thread may save, freeze or reset it.
    """

    def __init__(
        self,
        constellation: Any,
        pilots: ArrayLike = (),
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
        pilots_as: str = "auto",
        symbol_map: bool | None = None,
        pilot_map: ArrayLike = (),
        search: bool = False,
        burst: bool = False,
        length_tag: str = "",
        frequency: float = 0.0,
        frequency_tag: str = "",
        others: Sequence[Any] = (),
        sections: Sequence[tuple[int, int | _Chooser]] = (),
        blind: bool = False,
        frame_tag: str = "frame",
    ) -> None:
        _check_output(output, soft_scale)
        if antennas < 1:
            raise ValueError(f"there must be at least one antenna, not {antennas}")
        if search and (tag or length_tag):
            raise ValueError("a search takes no tags: leave tag and length_tag empty")
        super().__init__("marginrx_demapper", [np.complex64] * antennas, [_OUTPUTS[output][0]])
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
                symbol_map=symbol_map,
                others=others,
                blind=blind,
            )
        self._call, self._gain = _OUTPUTS[output][1], abs(soft_scale) if output == "soft" else 1
        sent = _pilots.resolve(pilots, self.receiver.codebook(), pilots_as)
        _check(self.receiver, antennas, output, sent, frame, track)
        self.receiver.set_soft_format(invert=soft_scale < 0, int8_scale=abs(soft_scale))
        sync = "hinted" if tag and len(sent) else "trusted" if tag or length_tag else "fixed"
        try:
            self._framer = Framer(
                self.receiver,
                sent,
                length=frame,
                pilot_map=pilot_map,
                sync="search" if search else sync,
                offset=offset,
                burst=burst,
                sections=sections,
                learn="all" if track else "pilots",
            )
        except Error as error:
            raise ValueError(str(error)) from None
        if frequency:
            self.receiver.set_frequency(frequency)
        self._warned: set[str] = set()
        self._framer._warn = self._warn
        self._watching, self._lost, self._flushed = sync == "fixed" and not search, False, False
        self._behind = False  # input was left over, so the stream has not ended
        self._padding = 0 if search else self.receiver.window[1]  # a search may wait for more than that
        self._tail = np.zeros((0, antennas), np.complex64)  # the latest input, as much as padding takes

        positions = np.asarray(pilot_map).tolist() or list(range(len(sent)))
        layout = Layout(self.receiver, self._call != "decode", positions, sections)
        keys = Keys(tag, length_tag, frequency_tag, frame_tag)
        self._tags = Tags(self.gateway, self._framer, layout, frame, offset, keys)
        self._outlet = Outlet(self.gateway, self._tags)
        # Each report comes a symbol short of a frame's end, so that it is not of the next frame's pilots.
        self._health_items = layout.widest * max(health_period, _LEAST_HEALTH_PERIOD)
        if frame:
            self._health_items = layout.items(frame) * max(
                1, math.ceil(health_period / layout.payload(frame))
            )
        self._until_health = self._health_items - layout.widest

        self.message_port_register_out(_HEALTH)
        self.message_port_register_in(pmt.intern("frequency"))
        self.set_msg_handler(pmt.intern("frequency"), self._on_frequency)
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self._inlet = Inlet(self.gateway, ["frequency"], ["health"], layout.widest)

    def to_basic_block(self) -> Any:
        """Return what a flowgraph connects: this block, behind the copies that show where its input ends."""
        return self._inlet.wrapper.to_basic_block()

    def stop(self) -> bool:
        """Leave the block ready for another run."""
        self._inlet.stop()
        self._behind = False
        return True

    def set_frequency(self, radians: float) -> None:
        """Set the carrier offset, in radians a symbol."""
        self.receiver.set_frequency(radians)

    def _on_frequency(self, message: Any) -> None:
        try:
            self.set_frequency(number(pmt.cdr(message) if pmt.is_pair(message) else message))
        except Error as error:
            self._warn(f"marginrx ignored a frequency; it needs the phase loop, and -π to π radians: {error}")

    def _warn(self, message: str) -> None:
        """Say it once. An exception would stop the flowgraph."""
        if message not in self._warned:
            self._warned.add(message)
            self.logger.warn(message)

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        """Ask for no input while output waits, so that the end of a stream is not lost."""
        return [0 if self._outlet.ready or self._must_flush() else 1] * ninputs

    def _must_flush(self) -> bool:
        """Not if the user has padded the stream with the window's zeros, which are no symbols to decode."""
        if self._flushed or self._behind or not self._inlet.ended():
            return False
        return not self._padding or len(self._tail) < self._padding or bool(self._tail.any())

    def general_work(self, input_items: list[NDArray[np.complex64]], output_items: list[NDArray[Any]]) -> int:
        """Take input only once earlier output has gone, which bounds the memory held."""
        if not self._outlet.ready:
            available = min(map(len, input_items))
            self._behind = available > BATCH
            if count := min(available, BATCH):
                self._tags.read(count, len(input_items))
                self._demap([antenna[:count] for antenna in input_items], end=False)
                self.gateway.consume_each(count)
            elif self._must_flush():
                self._demap([antenna[:0] for antenna in input_items], end=True)
                self._outlet.end()
        return self._outlet.drain(output_items[0])

    def _demap(self, antennas: list[NDArray[np.complex64]], *, end: bool) -> None:
        samples = antennas[0][:, None] if len(antennas) == 1 else np.stack(antennas, axis=1)
        framer, self._flushed = self._framer, end
        if self._padding:
            self._tail = np.concatenate([self._tail, samples[-self._padding :]])[-self._padding :]
        heard = not pmt.is_null(self.gateway.message_subscribers(_HEALTH))
        framer._most = min(self._until_health, _MOST_VALUES) if heard else _MOST_VALUES
        for items, spans in framer._run(self._call, samples.view(np.float32), end):
            if self._gain != 1:
                items *= self._gain
            self._outlet.add(items, spans)
            due = len(items) >= self._until_health
            self._until_health = (self._until_health - len(items)) % self._health_items or self._health_items
            if heard:
                framer._most = min(self._until_health, _MOST_VALUES)
                if due:
                    self.gateway.message_port_pub(_HEALTH, _message(self.receiver))
            if self._watching and framer.lost != self._lost:
                self._lost = framer.lost
                if self._lost:
                    self.logger.warn(_LOST.format(framer._progress.place))
