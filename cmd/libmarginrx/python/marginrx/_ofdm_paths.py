"""The header's and the payload's halves of the OFDM block.

The next header may overtake a payload, and a bad header has none. So each half has a receiver of its
own, and a packet's opening rows reach the payload's as the stock chain's channel taps do: in a tag,
through the header parser and the demultiplexer. What is decoded then never depends on the scheduler.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

from ._gateway import Block, unlimit
from ._ofdm_grid import Cells, Grid, Tuner
from ._tags import dictionary, name_of, number, symbol
from .block import _HEALTH, _OUTPUTS
from .ofdm import OFDMReceiver

_OFFSET = "ofdm_sync_carr_offset"  # the stock estimator's
_OPENING = "marginrx_opening"
# Items of payload output. A tagged stream block waits for a whole packet, and the stock header counts up to
# 4095 bytes, which are more soft bits than the usual buffer holds.
_BUFFER = 1 << 17
_MAX_COUNT = 1 << 24  # in a length tag, so that the output's fits a PMT integer


class Link(NamedTuple):
    """What both halves know of the packets."""

    fft_len: int
    grid: Grid
    tuner: Tuner
    header_rows: int


class _Path(Block):
    """Takes rows, at least `least` at a time, and holds their output until there is room for it."""

    def __init__(
        self, name: str, link: Link, rx: OFDMReceiver, output: str, scale: float, least: int
    ) -> None:
        kind, call = _OUTPUTS[output]
        super().__init__(name, [(np.complex64, link.fft_len)], [kind])
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.set_relative_rate(1, least)  # which makes the buffer before it hold so many rows, however wide
        rx.set_soft_format(invert=scale < 0, int8_scale=abs(scale))
        self._link, self._rx, self._least = link, rx, least
        self._demapper, self._gain = getattr(rx, call), abs(scale) if output == "soft" else 1
        self._width = 1 if call == "decode" else rx.bits  # items for a symbol
        self._waiting: NDArray[Any] = np.zeros(0, kind)
        self._next = 0  # the output item that comes next
        header, self._header_data = link.grid.known(
            0, link.header_rows, link.grid.capacity(0, link.header_rows)
        )
        self._opening = np.concatenate([link.grid.sync, header])  # what is known of sync words and header

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        """Ask for no input while output waits, so that the end of a stream is not lost."""
        return [0 if len(self._waiting) else self._least]

    def general_work(self, input_items: list[Cells], output_items: list[NDArray[Any]]) -> int:
        block = self.gateway
        if not len(self._waiting) and (count := len(input_items[0]) // self._least * self._least):
            tags: dict[int, list[Any]] = {}
            read, self._next = block.nitems_read(0), block.nitems_written(0)
            for tag in block.get_tags_in_window(0, 0, count):
                tags.setdefault(tag.offset - read, []).append(tag)
            self._waiting = np.concatenate([self._waiting, *self._receive(input_items[0][:count], tags)])
            block.consume_each(count)
        written = min(len(self._waiting), len(output_items[0]))
        output_items[0][:written], self._waiting = self._waiting[:written], self._waiting[written:]
        return written

    def _receive(self, rows: Cells, tags: dict[int, list[Any]]) -> list[NDArray[Any]]:
        """Return the output of rows, whose tags are listed by row."""
        raise NotImplementedError

    def _demap(self, cells: Cells, sent: Cells, data: NDArray[np.intp]) -> NDArray[Any]:
        items: NDArray[Any] = self._demapper(cells, sent).reshape(-1, self._width)[data].ravel()
        self._next += len(items)
        return items * self._gain

    def _carry(self, tags: list[Any], symbols: int) -> None:
        """Put tags on the output that comes so many symbols after the next."""
        for tag in tags:
            self.add_item_tag(0, self._next + symbols * self._width, tag.key, tag.value, tag.srcid)


class HeaderPath(_Path):
    """Takes each packet's sync words and header."""

    def __init__(self, link: Link, rx: OFDMReceiver, output: str, scale: float) -> None:
        super().__init__(
            "marginrx_ofdm_header", link, rx, output, scale, len(link.grid.sync) + link.header_rows
        )

    def _receive(self, rows: Cells, tags: dict[int, list[Any]]) -> list[NDArray[Any]]:
        grid, tuner, pieces = self._link.grid, self._link.tuner, []
        for start in range(0, len(rows), self._least):
            offset = tuner.find(rows[start : start + len(grid.sync)])
            cells = tuner.undo(rows[start : start + self._least], offset, 0)
            for i in range(self._least):
                if start + i in tags:
                    self._carry(tags[start + i], grid.capacity(0, max(0, i - len(grid.sync))))
            opening = pmt.init_c32vector(cells.size, cells.ravel().tolist())
            self.add_item_tag(0, self._next, symbol(_OFFSET), pmt.from_long(offset))
            self.add_item_tag(0, self._next, symbol(_OPENING), opening)
            self._rx.start_burst()
            pieces.append(self._demap(cells, self._opening, self._header_data + grid.sync.size))
        return pieces


class PayloadPath(_Path):
    """Takes payloads, each with its header's tags. Its receiver's codebook 1 is the header's."""

    def __init__(
        self,
        link: Link,
        rx: OFDMReceiver,
        output: str,
        scale: float,
        keys: tuple[str, str],
        health_period: int,
    ) -> None:
        """Take the keys of the tags that count a payload's rows and its symbols."""
        super().__init__("marginrx_ofdm_payload", link, rx, output, scale, 1)
        self.message_port_register_out(_HEALTH)
        self.set_min_output_buffer(0, _BUFFER)
        self._rows_key, self._symbols_key = keys
        self._health_period, self._packets = health_period, 0
        self._offset = self._row = 0  # of the packet in hand
        self._rows = self._symbols = 0  # that it has still to bring
        self._warned: set[str] = set()
        self._known = functools.lru_cache(16)(link.grid.known)  # packets are mostly of a few lengths

    def stop(self) -> bool:
        unlimit(self.gateway)
        return True

    def _warn(self, message: str) -> None:
        """Say it once. An exception would stop the flowgraph."""
        if message not in self._warned:
            self._warned.add(message)
            self.logger.warn(message)

    def _receive(self, rows: Cells, tags: dict[int, list[Any]]) -> list[NDArray[Any]]:
        pieces, starts = [], sorted({0, *tags})
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            own = tags.get(start, [])
            values = {name_of(tag.key): tag.value for tag in own}
            if self._rows_key in values:
                missing = self._symbols * self._width  # of the last packet, if it was cut short
                pieces.append(np.zeros(missing, self._waiting.dtype))
                self._next += missing
                self._open(values)
            used = (self._rows_key, self._symbols_key, _OPENING)
            self._carry([tag for tag in own if name_of(tag.key) not in used], 0)
            if end - start > self._rows:
                self._warn(
                    f"marginrx dropped OFDM symbols that no {self._rows_key} tag counts: check its key"
                )
            if count := min(end - start, self._rows):
                pieces.append(self._continue(rows[start : start + count]))
        return pieces

    def _open(self, values: dict[str, Any]) -> None:
        def count(key: str) -> int:
            value = number(values.get(key, pmt.PMT_NIL))
            return int(value) if 0 < value < _MAX_COUNT else 0

        self._row, self._rows = self._link.header_rows, count(self._rows_key)
        room = min(self._link.grid.capacity(self._row, self._rows), _MAX_COUNT)
        self._symbols = min(count(self._symbols_key) or room, room)
        if not self._rows:
            return
        items = pmt.from_long(self._symbols * self._width)
        self.add_item_tag(0, self._next, symbol(self._symbols_key or self._rows_key), items)
        offset, opening = number(values.get(_OFFSET, pmt.PMT_NIL)), values.get(_OPENING, pmt.PMT_NIL)
        self._offset = int(offset) if offset in self._link.tuner.offsets else 0
        self._rx.start_burst()
        if not (pmt.is_c32vector(opening) and pmt.length(opening) == self._opening.size):
            self._warn(
                "marginrx has only a payload's pilots to learn from: the tags of its header output must "
                "reach its payload input, as they do through Packet Header Parser and Header/Payload Demux"
            )
            return
        self._rx.use_codebook(1)
        self._rx.decode(np.array(pmt.c32vector_elements(opening), np.complex64), self._opening)
        self._rx.use_codebook(0)

    def _continue(self, rows: Cells) -> NDArray[Any]:
        grid = self._link.grid
        sent, data = self._known(self._row, len(rows), self._symbols)
        items = self._demap(self._link.tuner.undo(rows, self._offset, len(grid.sync) + self._row), sent, data)
        self._row += len(rows)
        self._rows -= len(rows)
        self._symbols -= len(data)
        if not self._rows:
            if self._packets % self._health_period == 0:
                self._report()
            self._packets += 1
        return items

    def _report(self) -> None:
        places, report = self._link.grid.places, self._rx.health()._asdict()
        gain, noise = np.zeros(self._link.fft_len, np.complex64), np.zeros(self._link.fft_len, np.float32)
        gain[places], noise[places] = self._rx.channel()
        report |= {"packets": self._packets + 1, "gain": gain, "noise": noise}
        self.message_port_pub(_HEALTH, dictionary(report))
