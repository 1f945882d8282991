"""The framer of marginrx.h, on NumPy arrays."""

import ctypes
import heapq
import operator
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _library
from ._arrays import Floats, buffer, c_int, c_int64
from ._handle import Handle
from .receiver import Receiver

# Given a frame's output so far, it returns a codebook's index, or that and the frame's length.
_Chooser = Callable[[NDArray[Any]], int | tuple[int, int]]

_SYNCS = ("fixed", "hinted", "search", "trusted")
_LEARNING = ("all", "pilots", "first")
_OUTPUTS = {"decode": np.uint16, "soft": np.float32, "soft_int8": np.int8}
_SPANS = 1024  # that one call of the library may report
_MOST_VALUES = 1 << 20  # from one call of the library
_LEAST = 64  # symbols of room that a call needs, with output in place


def _index(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, and must be one of {', '.join(choices)}")
    return choices.index(value)


class Framer(Handle):
    """Runs a receiver on a stream: finds the frames, teaches it their pilots, and decodes the payload.

    Give it the samples in calls of any size, with no overlap. Output lags them by the receiver's
    window and by what it takes to be sure of a frame, so give the last call `end=True`.
    A place is the number of symbols in the stream before a symbol.

    After each call, `spans` says where its output came from. It is a record array with the fields
    of marginrx_span: place, frame, symbols, output, values, kind (0 idle, 1 pilot, 2 payload) and codebook.
    If the receiver refuses some pilots the stream goes on, with a warning.
    """

    _PREFIX = "framer_"

    def __init__(
        self,
        receiver: Receiver,
        pilots: ArrayLike = (),
        *,
        length: int = 0,
        pilot_map: ArrayLike = (),
        sync: str = "fixed",
        offset: int = 0,
        burst: bool = False,
        sections: Sequence[tuple[int, int | _Chooser]] = (),
        learn: str = "all",
        in_place: bool = False,
    ) -> None:
        """Take every frame's pilots: integers are symbols, and other numbers are points.

        `length` counts a frame's symbols, pilots included. With 0 the payload runs to the next pilots.
        `pilot_map` gives each pilot's position in the frame. Without it they open the frame.
        `sync` is "fixed" for frames back to back from `offset` on, or "search" to find them by their pilots.
        With "hinted" they open `offset` after a hint if the pilots are there, and with "trusted" regardless.
        With `burst`, every frame has a channel of its own.
        `sections` lists (position, codebook) for each part of the payload that changes codebook. A codebook
        is an index for Receiver.use_codebook, or a function that is given the frame's output so far and
        returns one, or (index, the frame's length).
        `learn` is "all", "pilots", or "first" for the first frame's pilots alone.
        `in_place` gives an output for every input symbol, and not for the payload alone.
        """
        sent, positions = receiver._sent(pilots), np.asarray(pilot_map)
        if positions.size and (positions.shape != (len(sent),) or positions.dtype.kind not in "iu"):
            raise ValueError(f"the pilot map must have one integer for each of the {len(sent)} pilots")
        if any(callable(book) and start < 1 for start, book in sections):
            raise ValueError("a function cannot choose the codebook of a frame's first symbol")
        positions = np.ascontiguousarray(positions, np.int64)
        parts = [
            _library.Section(c_int64(at), -1 if callable(book) else c_int(book)) for at, book in sections
        ]
        if any(not callable(book) and book < 0 for _, book in sections):
            raise ValueError("a section's codebook cannot be negative")
        config = _library.FramerConfig(
            length=c_int64(length),
            offset=c_int64(offset),
            map=positions.ctypes.data if positions.size else None,
            pilot_count=len(sent),
            sections=(_library.Section * len(parts))(*parts),
            section_count=len(parts),
            sync=_index("sync", sync, _SYNCS),
            learn=_index("learn", learn, _LEARNING),
            in_place=in_place,
            burst=burst,
            spans=_SPANS,
        )
        setattr(config, "pilots" if sent.dtype == np.uint16 else "points", sent.ctypes.data)
        self._construct("create", receiver._handle, ctypes.byref(config), ctypes.sizeof(config))
        self.receiver = receiver
        self.spans = np.zeros(0, _library.SPAN)
        self._span_room = np.zeros(_SPANS, _library.SPAN)
        self._span_buffer = buffer(self._span_room)
        self._widest = max(size.bit_length() - 1 for size in receiver._sizes)  # in bits
        self._least = _LEAST if in_place else 1
        self._takes_hints = sync in ("hinted", "trusted")
        self._progress = _library.Progress(lost=sync in ("hinted", "search"))
        self._taken = 0  # symbols
        self._hints: deque[tuple[int, int]] = deque()  # place and length
        self._hints_rise = True
        self._frequencies: list[tuple[int, float]] = []  # a heap of place and radians
        self._choosers = {start: book for start, book in sections if callable(book)}
        self._frame = -1  # the place of the latest; kept only for the choosers
        self._header: list[NDArray[Any]] = []  # its output, while a chooser has yet to see it
        self._chosen_length = (-1, 0)  # the place of a frame, and the length that a chooser gave it
        self._most = _MOST_VALUES  # from the next call
        self._warn: Callable[[str], None] = warnings.warn

    def __reduce__(self) -> Any:
        raise TypeError("a Framer cannot be copied or pickled; its receiver can")

    def decode(self, samples: ArrayLike, *, end: bool = False) -> NDArray[np.uint16]:
        """Return the symbols that are now known. After `end`, further samples begin a new stream."""
        return self._gather("decode", samples, end)

    def soft(self, samples: ArrayLike, *, end: bool = False) -> Floats:
        """Return soft bits (LLRs), as many for each symbol as its codebook has bits."""
        return self._gather("soft", samples, end)

    def soft_int8(self, samples: ArrayLike, *, end: bool = False) -> NDArray[np.int8]:
        """Return soft bits scaled and saturated as Receiver.set_soft_format says."""
        return self._gather("soft_int8", samples, end)

    def hint(self, place: int, length: int = 0) -> None:
        """Say that a frame may open at place + offset, before giving the sample at that place.

        If `length` is not 0, that frame has so many symbols, pilots included, and none is due after it.
        """
        if not self._takes_hints:
            raise ValueError("hints need sync='hinted' or 'trusted'")
        if not (0 <= operator.index(place) < 2**60 and 0 <= operator.index(length) < 2**60):
            raise ValueError(f"a hint cannot have place {place} and length {length}")
        self._add_hints([(place, length)])

    def _add_hints(self, hints: list[tuple[int, int]]) -> None:
        """Take places and lengths that are known to be valid."""
        if hints:
            self._hints += hints
            self._hints_rise = False

    def set_frequency(self, radians: float, place: int) -> None:
        """Have Receiver.set_frequency called when the stream reaches a place."""
        heapq.heappush(self._frequencies, (c_int64(place), float(radians)))

    @property
    def frames(self) -> int:
        """How many have opened so far."""
        return int(self._progress.frames)

    @property
    def lost(self) -> bool:
        """Whether the pilots are not where frames are due."""
        return bool(self._progress.lost)

    def _gather(self, name: str, samples: ArrayLike, end: bool) -> NDArray[Any]:
        outputs, spans, written = [], [], 0
        for output, its_spans in self._run(name, _arrays.vectors(samples, self.receiver.dim, "samples"), end):
            outputs.append(output)
            spans.append(its_spans.copy())
            spans[-1]["output"] += written
            written += len(output)
        self.spans = np.concatenate(spans)
        return np.concatenate(outputs)

    def _run(self, name: str, rows: Floats, end: bool) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Yield the output and the spans of each call of the library, until it has done all it can.

        The spans are valid until the next are yielded.
        """
        progress, width = self._progress, 1 if name == "decode" else self._widest
        while True:
            if self._frequencies:
                self._tune()
            part = rows[: self._give_hints(len(rows))] if self._hints else rows
            room = min(self._most, width * self._call("room", len(part)))
            out = np.empty(max(room, width * self._least), _OUTPUTS[name])
            written = self._call(
                name, *buffer(out), *buffer(part), ctypes.byref(progress), ctypes.sizeof(progress)
            )
            output = out[:written]
            spans = self._span_room[: self._call("get_spans", *self._span_buffer)]
            taken = progress.taken // self.receiver.dim
            rows, self._taken = rows[taken:], self._taken + taken
            if progress.refused:
                why = self._library["strerror"](progress.refused).decode()
                self._warn(f"marginrx is not learning from its pilots: {why}")
            if self._choosers:
                self._choose(output, spans)
            yield output, spans
            if not (progress.more or len(rows)):
                if not end:
                    return
                self._call("flush")
                end = False

    def _give_hints(self, symbols: int) -> int:
        """Give the library all that it has room for, and return how many symbols may follow them."""
        if not self._hints_rise:
            self._hints, self._hints_rise = deque(sorted(self._hints)), True
        hints, give = self._hints, self._library["framer_hint"]
        while hints:
            place, length = hints[0]
            if status := give(self._handle, place, length):
                if status != _library.LIMIT:
                    raise self._error("hint", status)
                if place > self._taken or self._progress.more:
                    return max(0, min(symbols, place - self._taken))
            hints.popleft()
        return symbols

    def _tune(self) -> None:
        while self._frequencies and self._frequencies[0][0] <= self._progress.place:
            try:
                self.receiver.set_frequency(heapq.heappop(self._frequencies)[1])
            except _library.Error as error:
                self._warn(
                    f"marginrx ignored a frequency; it needs the phase loop, and -π to π radians: {error}"
                )
        if self._frequencies:
            self._call("pause", self._frequencies[0][0])

    def _choose(self, output: NDArray[Any], spans: NDArray[Any]) -> None:
        for place, frame, _, first, values, *_ in spans.tolist():
            if frame != self._frame:
                self._frame, self._header = frame, [output[:0]]
            if frame >= 0 and place - frame < max(self._choosers):
                self._header.append(output[first : first + values].copy())
        if not self._progress.asking:
            return
        choice = self._choosers[self._progress.place - self._frame](np.concatenate(self._header))
        codebook, length = choice if isinstance(choice, tuple) else (choice, 0)
        try:
            self._call("choose", c_int(codebook), c_int64(length))
        except _library.Error:  # as after an error in the header
            self._warn("marginrx took codebook 0 where a header gave an impossible codebook or length")
            self._call("choose", 0, 0)
        else:
            self._chosen_length = (self._frame, length) if length else self._chosen_length
