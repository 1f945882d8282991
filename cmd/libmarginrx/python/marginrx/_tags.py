"""A block's stream tags: those that steer its framer, those that it passes on, and its own."""

import bisect
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import pmt

from .framer import Chooser, Framer
from .receiver import Receiver

_FRAME = pmt.intern("frame")
_MAX_WAITING = 1 << 16  # tags that wait for output; on a link that gives none, the oldest go
_MAX_LENGTH = 1 << 40  # of a frame, in a tag


def number(value: Any) -> float:
    """Return a PMT's value, or NaN if it is not a real number."""
    if pmt.is_uint64(value):
        return float(pmt.to_uint64(value))
    return float(pmt.to_double(value)) if pmt.is_real(value) or pmt.is_integer(value) else math.nan


def dictionary(report: dict[str, Any]) -> Any:
    """Return a PMT dictionary. Counts are uint64, since a PMT integer has 32 bits on a 32-bit board."""
    message = pmt.make_dict()
    for name, value in report.items():
        convert = pmt.from_uint64 if type(value) is int else pmt.to_pmt
        message = pmt.dict_add(message, pmt.intern(name), convert(value))
    return message


class Layout:
    """Counts what a frame of a given length outputs."""

    def __init__(
        self, rx: Receiver, soft: bool, pilots: list[int], sections: Sequence[tuple[int, int | Chooser]]
    ) -> None:
        widths = [size.bit_length() - 1 if soft else 1 for size in rx._sizes]
        self.widest = max(widths)  # items for a symbol
        self.known = not any(callable(book) for _, book in sections)  # or else the counts are guesses
        self._pilots = pilots  # their positions
        self._starts = [0, *(start for start, _ in sections)]
        self._widths = [widths[rx._in_use().codebook]]
        self._widths += [self.widest if callable(book) else widths[book] for _, book in sections]

    def payload(self, length: int) -> int:
        """Return the number of payload symbols."""
        return length - bisect.bisect_left(self._pilots, length)

    def items(self, length: int) -> int:
        """Return the number of output items."""
        edges = [self.payload(min(start, length)) for start in (*self._starts, length)]
        return sum((edges[i + 1] - edges[i]) * width for i, width in enumerate(self._widths))


class Tags:
    """Reads a block's input tags, and writes its output's."""

    def __init__(
        self, block: Any, framer: Framer, layout: Layout, length: int, offset: int, keys: tuple[str, str, str]
    ) -> None:
        """Take the usual frame's length, the framer's offset, and the keys of hint, length and frequency."""
        self._block, self._framer, self._layout = block, framer, layout
        self._length, self._offset = length, offset
        self._hint_key, self._length_key, self._frequency_key = keys
        self._add = block.add_item_tag
        self.waiting: deque[tuple[int, Any]] = deque(maxlen=_MAX_WAITING)  # places rise
        self._lengths: deque[tuple[int, int]] = deque(maxlen=_MAX_WAITING)  # each after its frame's place

    def read(self, count: int, inputs: int) -> None:
        """Take the tags of the next input items, which the framer is about to get."""
        block = self._block
        found = [(tag, port) for port in range(inputs) for tag in block.get_tags_in_window(port, 0, count)]
        if not found:
            return
        shift = self._framer._taken - block.nitems_read(0)  # not 0 once a flowgraph has been run again
        for tag, port in sorted(found, key=lambda each: int(each[0].offset)):
            place, key = tag.offset + shift, str(tag.key)
            if key and key in (self._hint_key, self._length_key):
                if port == 0:
                    self._hint(place, tag.value if key == self._length_key else None)
                continue
            if key and key == self._frequency_key and port == 0:
                self._framer.set_frequency(number(tag.value), place)
            self.waiting.append((place, tag))

    def _hint(self, place: int, length: Any) -> None:
        if length is None:
            self._framer.hint(place)
        elif 0 < (symbols := number(length)) < _MAX_LENGTH and symbols.is_integer():
            self._framer.hint(place, int(symbols))
            self._lengths.append((place + self._offset, int(symbols)))
        else:
            self._framer._warn(f"marginrx ignored a {self._length_key} tag that is no positive whole number")

    def frame_length(self, frame: int) -> int:
        """Return the symbols in the latest frame, which is at this place, or 0 if it runs on."""
        lengths, (chosen_for, chosen) = self._lengths, self._framer._chosen_length
        while lengths and (lengths[0][0] < frame or (len(lengths) > 1 and lengths[1][0] == frame)):
            lengths.popleft()
        if chosen_for == frame:
            return chosen
        return lengths[0][1] if lengths and lengths[0][0] == frame else self._length

    def mark_frame(self, frame: int, item: int) -> None:
        """Tag the first output item of the frame at a place."""
        self._add(0, item, _FRAME, pmt.from_uint64(frame))
        if self._length_key and self._layout.known and (length := self.frame_length(frame)):
            self._add(0, item, pmt.intern(self._length_key), pmt.from_long(self._layout.items(length)))

    def carry(self, place: int, symbols: int, item: int, width: int) -> None:
        """Pass on the tags that wait for these symbols, whose output starts at an item."""
        while self.waiting and self.waiting[0][0] < place + symbols:
            at, tag = self.waiting.popleft()
            self._add(0, item + max(0, at - place) * width, tag.key, tag.value, tag.srcid)
