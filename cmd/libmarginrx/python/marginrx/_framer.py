"""Cutting a stream into pilots and payload, from tags that may be false or missing."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

# How sure a match must be, in standard normal deviations. A detector picks its tags from every
# position in the stream, so chance must pass rarely (1e-7), unless a frame is also due there (1e-2).
CERTAIN = 5.2
PLAUSIBLE = 2.3

# Under echoes every strong path shows the pilots, and a change of path is a new channel to an
# equaliser. So a frame that is due yields only to a rival this much surer, as after a timing slip.
HYSTERESIS = 3.0

# Each echo that the test allows for costs it evidence, so few pilots allow few.
_MAX_SPREAD = 4  # symbols on either side
_PILOTS_PER_SPREAD = 16

MIN_TAGGED_PILOTS = 13  # with fewer, noise and payload look like pilots too often
_NEGLIGIBLE = 1e-5  # a direction this much weaker than the strongest holds only rounding


class Piece(NamedTuple):
    """A run of pilots or of payload, with the window's neighbours on either side."""

    is_pilots: bool
    start: int  # the place in the stream of its first symbol
    opens_payload: bool
    samples: Floats


def _basis(columns: Floats) -> NDArray[np.float64]:
    vectors, sizes, _ = np.linalg.svd(columns.astype(np.float64), full_matrices=False)
    basis: NDArray[np.float64] = vectors[:, sizes > _NEGLIGIBLE * sizes[0]]
    return basis


class PilotTest:
    """Tells whether samples hold the pilots, through any linear channel and any interference.

    This is Bartlett's test of the canonical correlations between the two. Unlike a plain
    correlation, it stays sharp when an interferer swamps one direction or one antenna.
    Echoes up to `spread` symbols early or late count as evidence, and others as interference.
    """

    def __init__(self, pilots: Floats, spread: int = 0) -> None:
        count = len(pilots) - 2 * spread  # nearer the ends, the echoes are the payload's
        self._clear = slice(spread, spread + count)
        self._pilots = _basis(np.hstack([pilots[lag : lag + count] for lag in range(2 * spread + 1)]))

    def certainty(self, samples: Floats) -> float:
        """Return the evidence, as standard normal deviations above chance."""
        samples = samples[self._clear]
        if not (np.isfinite(samples).all() and samples.any()):
            return -math.inf
        received = _basis(samples)
        (count, p), q = self._pilots.shape, received.shape[1]
        correlations = np.linalg.svd(self._pilots.T @ received, compute_uv=False)
        unexplained = np.maximum(1 - correlations**2, _NEGLIGIBLE**2)
        chi_squared = max(0, count - (p + q + 1) / 2) * -float(np.log(unexplained).sum())
        variance = 2 / (9 * p * q)  # of the cube root below, by Wilson and Hilferty
        return (float(np.cbrt(chi_squared / (p * q))) - 1 + variance) / math.sqrt(variance)


class Framer:
    """Finds frames, each of which opens with the pilots.

    Untagged, frames start at `offset` and every `frame` symbols after it. Tagged, a frame may
    start at each tag and wherever the next is due, but only if the pilots are really there; of
    rivals that overlap, the best wins. With `frame` 0 the payload runs on until the next pilots.
    With `echoes`, the pilots may arrive by several paths, and frames keep to one of them.
    """

    def __init__(
        self,
        pilots: Floats,
        dim: int,
        *,
        frame: int,
        offset: int,
        tagged: bool,
        window: tuple[int, int],
        echoes: bool = False,
    ) -> None:
        self._pilots = len(pilots)
        if not pilots.any() or not np.isfinite(pilots).all():
            raise ValueError("the pilots must be finite, and not all zero")
        if frame != 0 and frame <= self._pilots:
            raise ValueError(f"a frame of {frame} symbols leaves no payload after {self._pilots} pilots")
        if tagged and self._pilots < MIN_TAGGED_PILOTS:
            raise ValueError(f"checking tags takes {MIN_TAGGED_PILOTS} pilots, and there are {self._pilots}")
        if not tagged and offset < 0:
            raise ValueError(f"the first frame cannot start at {offset}")
        self._frame, self._offset = frame, offset
        self._before, self._after = window
        self._test = PilotTest(pilots) if tagged else None
        spread = min(_MAX_SPREAD, self._pilots // _PILOTS_PER_SPREAD)
        self._echo_test = PilotTest(pilots, spread) if tagged and echoes else None
        # Starts closer than this are rivals. It is short of a frame, so that timing may slip.
        self._reach = frame - self._pilots if frame else self._pilots
        self._history = self._before + max(0, -offset)
        self._buffer = np.zeros((self._history, dim), np.float32)
        self._first = -self._history  # the place in the stream of the buffer's first row
        self._tags: set[int] = set()
        self._due: int | None = None if tagged else offset
        self._earliest = 0  # no frame may start before this
        self._running: int | None = None  # with `frame` 0, the next symbol of the payload
        self._opening = False
        self._certainties: dict[int, float] = {}

    def push(self, samples: Floats, tags: Iterable[int] = ()) -> Iterator[Piece]:
        """Take the stream's next rows and the places of their tags, and yield what is complete."""
        self._buffer = np.concatenate([self._buffer, samples])
        self._tags.update(tag + self._offset for tag in tags if tag + self._offset >= self._earliest)
        end = self._first + len(self._buffer) - self._after
        while (starts := self._candidates()) and starts[0] + self._reach + self._pilots <= self._settled(end):
            yield from self._consider(starts[0], [s for s in starts[1:] if s < starts[0] + self._reach])
        # Tags yet to come cannot point further back than this.
        undecided = min([self._settled(end), *starts[:1]])
        yield from self._run_to(undecided)
        self._drop_before(undecided - self._before)

    def _settled(self, end: int) -> int:
        return end + min(0, self._offset)

    def _candidates(self) -> list[int]:
        return sorted(self._tags if self._due is None else self._tags | {self._due})

    def _consider(self, start: int, rivals: list[int]) -> Iterator[Piece]:
        taken = self._test is None or self._wins(start, rivals)
        if taken or start == self._due:
            self._due = start + self._frame if self._frame else None
        self._earliest = start + (self._reach if taken else 1)
        self._tags = {tag for tag in self._tags if tag >= self._earliest}
        self._certainties = {s: c for s, c in self._certainties.items() if s >= self._earliest}
        if not taken:
            return
        payload = start + self._pilots
        yield from self._run_to(start)
        yield Piece(True, start, False, self._rows(start, payload))
        if self._frame:
            yield Piece(False, payload, True, self._rows(payload, start + self._frame))
        else:
            self._running, self._opening = payload, True

    def _wins(self, start: int, rivals: list[int]) -> bool:
        own = self._rank(start)
        return own > -math.inf and all(own >= self._rank(rival) for rival in rivals)

    def _rank(self, start: int) -> float:
        return self._certainty(start) + (HYSTERESIS if self._echo_test and start == self._due else 0)

    def _certainty(self, start: int) -> float:
        """Return how surely the pilots are at `start`, or minus infinity if not surely enough."""
        if start not in self._certainties and self._test:
            samples = self._buffer[start - self._first :][: self._pilots]
            found = self._test.certainty(samples)
            needed = PLAUSIBLE if start == self._due and start in self._tags else CERTAIN
            # The echoes together show that the pilots are near, but only one path says where.
            present = found >= needed or (self._echo_test and self._echo_test.certainty(samples) >= needed)
            self._certainties[start] = found if present else -math.inf
        return self._certainties[start]

    def _run_to(self, stop: int) -> Iterator[Piece]:
        if self._running is not None and self._running < stop:
            yield Piece(False, self._running, self._opening, self._rows(self._running, stop))
            self._running, self._opening = stop, False

    def _rows(self, start: int, stop: int) -> Floats:
        return self._buffer[start - self._before - self._first : stop + self._after - self._first]

    def _drop_before(self, place: int) -> None:
        if place > self._first:
            self._buffer, self._first = self._buffer[place - self._first :], place
