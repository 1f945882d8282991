"""A block's stream tags: those that steer its framer, those that it passes on, and its own."""

import bisect
import functools
import math
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import pmt

from .framer import Framer, _Chooser
from .receiver import Receiver

_MAX_WAITING = 1 << 16  # tags that wait for output; on a link that gives none, the oldest go
_MAX_LENGTH = 1 << 40  # of a frame, in a tag
# Counts are uint64, since a PMT integer has 32 bits on a 32-bit board.
_TO_PMT = {int: pmt.from_uint64, float: pmt.from_double, bool: pmt.from_bool, str: pmt.intern}

# A stream has few keys, and looking one up is several times quicker than converting it.
name_of = functools.lru_cache(64)(str)
symbol = functools.lru_cache(64)(pmt.intern)


def number(value: Any) -> float:
    """Return a PMT's value, or NaN if it is not a real number."""
    if pmt.is_uint64(value):
        return float(pmt.to_uint64(value))
    return float(pmt.to_double(value)) if pmt.is_real(value) or pmt.is_integer(value) else math.nan


def dictionary(report: dict[str, Any]) -> Any:
    """Return a PMT dictionary."""
    message = pmt.make_dict()
    for name, value in report.items():
        message = pmt.dict_add(message, symbol(name), _TO_PMT.get(type(value), pmt.to_pmt)(value))
    return message


class Keys(NamedTuple):
    """Those of the tags that a block uses. Any may be empty."""

    hint: str
    length: str
    frequency: str
    frame: str


class Layout:
    """Counts what a frame of a given length outputs."""

    def __init__(
        self, rx: Receiver, soft: bool, pilots: list[int], sections: Sequence[tuple[int, int | _Chooser]]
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
        self, block: Any, framer: Framer, layout: Layout, length: int, offset: int, keys: Keys
    ) -> None:
        """Take the usual frame's length, and the framer's offset."""
        self._block, self._framer, self._layout = block, framer, layout
        self._length, self._offset = length, offset
        self._hint_key, self._length_key, self._frequency_key, self._frame_key = keys
        self._add = block.add_item_tag
        self.waiting: deque[tuple[int, Any]] = deque(maxlen=_MAX_WAITING)  # places rise
        self._lengths: deque[tuple[int, int]] = deque(maxlen=_MAX_WAITING)  # each after its frame's place

    def read(self, count: int, inputs: int) -> None:
        """Take the tags of the next input items, which the framer is about to get."""
        block, hints, passing = self._block, [], []
        shift = self._framer._taken - block.nitems_read(0)  # not 0 once a flowgraph has been run again
        for port in range(inputs):
            for tag in block.get_tags_in_window(port, 0, count):
                place, key = tag.offset + shift, name_of(tag.key)
                if not key or key not in (self._hint_key, self._length_key):
                    passing.append((place, tag))
                    if key and key == self._frequency_key and port == 0:
                        self._framer.set_frequency(number(tag.value), place)
                elif port == 0 and key == self._length_key:
                    self._hint_length(place, tag.value)
                elif port == 0:
                    hints.append((place, 0))
        self._framer._add_hints(hints)
        self.waiting.extend(sorted(passing, key=lambda each: each[0]))

    def _hint_length(self, place: int, length: Any) -> None:
        if 0 < (symbols := number(length)) < _MAX_LENGTH and symbols.is_integer():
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

    def mark_frames(self, firsts: dict[int, int]) -> None:
        """Tag frames, given the first output item of the one at each place."""
        if self._frame_key:  # with no loop in Python, which short frames would feel
            places = map(pmt.from_uint64, firsts)
            deque(map(self._add, repeat(0), firsts.values(), repeat(symbol(self._frame_key)), places), 0)
        if self._length_key and self._layout.known:
            for frame, item in firsts.items():
                if length := self.frame_length(frame):
                    self._add(0, item, symbol(self._length_key), pmt.from_long(self._layout.items(length)))

    def carry(self, place: int, symbols: int, item: int, width: int) -> None:
        """Pass on the tags that wait for these symbols, whose output starts at an item."""
        while self.waiting and self.waiting[0][0] < place + symbols:
            at, tag = self.waiting.popleft()
            self._add(0, item + max(0, at - place) * width, tag.key, tag.value, tag.srcid)
