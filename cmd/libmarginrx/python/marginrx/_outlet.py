"""Holding a block's output until its frame is whole."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tags import Tags

_STARTS = ("frame", "output", "values")


class Outlet:
    """The output of a block, between its framer and GNU Radio's buffer."""

    def __init__(self, block: Any, tags: Tags) -> None:
        self._block, self._tags = block, tags
        self._pieces: deque[NDArray[Any]] = deque()
        self._queued = 0  # items
        self.ready = 0  # those of them that are from whole frames
        self._frame = -1  # the place of the last that gave output

    def add(self, items: NDArray[Any], spans: NDArray[Any]) -> None:
        """Queue the result of one call of the framer."""
        if not len(spans):
            return
        origin, tags = self._block.nitems_written(0) + self._queued, self._tags
        last, firsts = self._frame, {}  # each new frame's first item
        for frame, output, values in zip(*(spans[name].tolist() for name in _STARTS), strict=True):
            if values and frame != last:
                last, firsts[frame] = frame, origin + output
        if firsts:
            self._frame, self.ready = last, self._queued + firsts[last] - origin
            tags.mark_frames(firsts)
        if tags.waiting:
            for place, _, symbols, output, values, _, _ in spans.tolist():
                if values:
                    tags.carry(place, symbols, origin + output, values // symbols)
        if len(items):
            self._pieces.append(items)
            self._queued += len(items)
        place, frame, symbols, *_ = spans[-1].item()
        if frame < 0 or frame != self._frame or place + symbols >= frame + tags.frame_length(frame):
            self.ready = self._queued

    def end(self) -> None:
        """Drop the output of a frame that the stream's end has cut short."""
        if self._queued > self.ready:
            self._pieces = deque([np.concatenate(self._pieces)[: self.ready]])
            self._queued = self.ready
        self._tags.waiting.clear()

    def drain(self, out: NDArray[Any]) -> int:
        """Write as much as is ready and fits, and return how much that was."""
        total, written = min(self.ready, len(out)), 0
        while written < total:
            items = self._pieces.popleft()
            count = min(len(items), total - written)
            out[written : written + count] = items[:count]
            written += count
            if count < len(items):
                self._pieces.appendleft(items[count:])
        self.ready, self._queued = self.ready - total, self._queued - total
        return total
