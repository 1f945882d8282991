"""Where GNU Radio's OFDM Carrier Allocator puts a packet's sync words, pilots and data."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Cells = NDArray[np.complex64]
Places = NDArray[np.intp]


def _rows(name: str, given: Sequence[Any]) -> list[Any]:
    if not all(np.ndim(row) == 1 for row in given):
        raise ValueError(f"{name} must hold a list for each OFDM symbol, as in ((1, 2),)")
    return list(given) or [()]


def _places(name: str, given: Sequence[Any], fft_len: int) -> list[Places]:
    """Return where in a shifted transform each row's carriers are."""
    places = []
    for row in _rows(name, given):
        bins = np.array([operator.index(each) for each in row], np.intp)
        if len(outside := bins[(bins < -fft_len) | (bins >= fft_len)]):
            raise ValueError(f"{name} has carrier {outside[0]}, which is outside a transform of {fft_len}")
        places.append((bins + fft_len // 2) % fft_len)
        if len(set(places[-1])) < len(bins):
            raise ValueError(f"{name} has a carrier twice in one OFDM symbol")
    return places


class Grid:
    """The cells of a packet. Its rows are counted from the first after the sync words."""

    def __init__(
        self,
        fft_len: int,
        occupied: Sequence[Any],
        pilot_carriers: Sequence[Any],
        pilot_symbols: Sequence[Any],
        sync_words: Sequence[ArrayLike],
    ) -> None:
        if fft_len < 1:
            raise ValueError(f"fft_len is {fft_len}, and must be positive")
        data = _places("occupied_carriers", occupied, fft_len)
        pilots = _places("pilot_carriers", pilot_carriers, fft_len)
        if not all(map(len, data)):
            raise ValueError("occupied_carriers needs a carrier in every OFDM symbol")
        self._points = [np.asarray(row, np.complex64) for row in _rows("pilot_symbols", pilot_symbols)]
        for i in range(np.lcm(len(pilots), len(self._points))):
            if len(pilots[i % len(pilots)]) != len(self._points[i % len(self._points)]):
                raise ValueError(f"pilot_carriers and pilot_symbols differ in number in OFDM symbol {i}")
        if not len(sync_words) or any(np.shape(word) != (fft_len,) for word in sync_words):
            raise ValueError(
                f"sync_words must hold one or more words of {fft_len} cells, as in (word1, word2)"
            )
        self.places = np.unique(np.concatenate(data + pilots))  # of every carrier that is ever used
        self.sync = np.array(sync_words, np.complex64)[:, self.places]
        if not (self.sync.any() and all(np.isfinite(row).all() for row in (self.sync, *self._points))):
            raise ValueError(
                "sync_words and pilot_symbols must be finite, and sync_words not 0 on all carriers"
            )
        self._data = [np.searchsorted(self.places, row) for row in data]
        self._pilots = [np.searchsorted(self.places, row) for row in pilots]

    def capacity(self, first: int, rows: int) -> int:
        """Return the data cells in some rows."""
        sizes = [len(self._data[(first + i) % len(self._data)]) for i in range(len(self._data))]
        return rows // len(sizes) * sum(sizes) + sum(sizes[: rows % len(sizes)])

    def known(self, first: int, rows: int, symbols: int) -> tuple[Cells, Places]:
        """Return what is known of rows that carry at most so many symbols, and the flat index of each symbol.

        A cell with neither data nor a pilot is known to be 0, which shows its carrier's noise.
        """
        width = len(self.places)
        sent = np.zeros((rows, width), np.complex64)
        data = np.concatenate([self._data[(first + i) % len(self._data)] + i * width for i in range(rows)])
        sent.reshape(-1)[data[:symbols]] = np.nan
        for row, cells in enumerate(sent, first):
            cells[self._pilots[row % len(self._pilots)]] = self._points[row % len(self._points)]
        return sent, data[:symbols]


class Tuner:
    """Finds and undoes the even number of bins that Schmidl and Cox's synchroniser leaves the carrier off."""

    def __init__(self, grid: Grid, fft_len: int, cp_len: int, most: int) -> None:
        """Try offsets up to `most` or, if that is negative, all that keep the carriers in the transform."""
        self._places, self._turn = grid.places, 2 * np.pi * cp_len / fft_len
        possible = range(-grid.places[0], fft_len - grid.places[-1])
        self.offsets = sorted((g for g in possible if g % 2 == 0 and (most < 0 or abs(g) <= most)), key=abs)
        # Cells that are neighbours, in a word or in two words, have nearly the same channel.
        width, pairs = len(grid.places), []
        for i, word in enumerate(grid.sync):
            used = np.flatnonzero(word) + i * width
            pairs.append((used[:-1], used[1:]))
            if i:
                both = np.flatnonzero(word * grid.sync[i - 1]) + i * width
                pairs.append((both - width, both))
        sent = grid.sync.ravel()
        cells = (np.arange(len(grid.sync))[:, None] * fft_len + grid.places).ravel()
        shifts = np.array(self.offsets)[:, None]
        self._pairs = [(cells[a] + shifts, cells[b] + shifts, sent[a].conj() * sent[b]) for a, b in pairs]
        self._typical = -(np.count_nonzero(sent) + 1) // 2  # a used cell's rank in size

    def find(self, words: Cells) -> int:
        """Return the offset of the received sync words."""
        if len(self.offsets) == 1:
            return 0
        cells = np.where(np.isfinite(words), words, 0).astype(np.complex128).ravel()
        sizes = np.abs(cells)
        # No cell counts for more than a typical one, or an interferer would choose the offset.
        cells /= np.maximum(sizes, np.partition(sizes, self._typical)[self._typical] or 1)
        scores = sum(np.abs((cells[a] * cells[b].conj() * sent).sum(axis=1)) for a, b, sent in self._pairs)
        return self.offsets[int(np.argmax(scores))]

    def undo(self, rows: Cells, offset: int, first: int) -> Cells:
        """Return the carriers of rows that start so many after the first sync word's."""
        cells = rows[:, self._places + offset]
        if offset:  # it turns whole circles over each transform, and a part of one over each prefix
            cells *= np.exp(-1j * self._turn * offset * np.arange(first, first + len(rows)))[:, None]
        return cells
