"""The OFDM receiver of marginrx.h, on NumPy arrays."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _library
from ._arrays import Floats, buffer, c_int
from ._handle import Handle
from .receiver import _describe, _describe_others

_Scalar = TypeVar("_Scalar", bound=np.generic)


class OFDMHealth(NamedTuple):
    """How the link is doing; marginrx_ofdm_health describes each field."""

    mer: float
    frequency: float
    clock: float
    distortion: float
    rows: int
    pilots: int
    skipped: int
    clipped: int
    restarts: int
    locked: bool


def _whole_rows(values: ArrayLike, width: int, what: str) -> Floats:
    """Real numbers are refused, as they could be points, I,Q pairs or symbols."""
    array = np.asarray(values)
    if not np.iscomplexobj(array):
        raise ValueError(f"{what} must be complex, not {array.dtype}: use astype(complex) on real points")
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] != width) or array.size % width:
        raise ValueError(f"{what} of shape {array.shape} must be whole rows of {width} cells")
    return _arrays.floats(array).reshape(-1, 2 * width)


class OFDMReceiver(Handle):
    """Learns each carrier's gain and noise, and turns rows of cells into symbols and soft bits.

    `rows` is complex, with `width` cells for each OFDM symbol, flat or one a row. `sent` is complex
    too, with `carriers` points for each: what was sent, in the codebook's units, or NaN where that is
    not known. None knows none. Every decoding call learns, and its output is flat.

    An array of the wrong shape raises ValueError, and whatever else the library refuses raises
    marginrx.Error. Either leaves the receiver as it was.
    """

    _PREFIX = "ofdm_"

    def __init__(
        self,
        codebook: Any,
        bins: Iterable[int],
        *,
        fft: int = 0,
        shifted: bool = False,
        others: Sequence[Any] = (),
        payload_only: bool = False,
        amplifier: bool = True,
        symbol_map: bool | None = None,
    ) -> None:
        """Take `codebook`, `others` and `symbol_map` as marginrx.Receiver does.

        `bins` holds each carrier's FFT bin, in the order of a row's cells and of the output.
        With `fft`, a row is a whole transform of that size, with bin 0 first or, if `shifted`, at fft // 2.
        `payload_only` leaves the known cells out of the output.
        `amplifier` says whether to look for the transmitter's distortion, and cancel it.
        """
        keep: list[Floats] = []
        places = [c_int(each) for each in bins]
        config = _library.OFDMConfig(
            first=_describe(codebook, symbol_map, keep),
            others=_describe_others(others, symbol_map, keep),
            other_count=len(others),
            bins=(ctypes.c_int * len(places))(*places),
            carriers=len(places),
            fft=c_int(fft),
            shifted=shifted,
            payload_only=payload_only,
            no_amplifier=not amplifier,
        )
        self._open("create", ctypes.byref(config), ctypes.sizeof(config))

    @classmethod
    def load(cls, saved: bytes) -> "OFDMReceiver":
        """Open what save() returned."""
        receiver = cls.__new__(cls)
        receiver._open("load", bytes(saved), len(saved))
        return receiver

    def _open(self, name: str, source: Any, size: int) -> None:
        self._construct(name, source, size)
        self.carriers: int = self._info().carriers
        self.width: int = self._info().width

    def _info(self) -> Any:
        return self._get("get_info", _library.OFDMInfo())

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        """Copy and pickle what was learned, since a handle means nothing elsewhere."""
        return type(self).load, (self.save(),)

    def decode(self, rows: ArrayLike, sent: ArrayLike | None = None) -> NDArray[np.uint16]:
        """Return each cell's symbol."""
        return self._track("track", np.uint16, 1, rows, sent)

    def soft(self, rows: ArrayLike, sent: ArrayLike | None = None) -> Floats:
        """Return the LLR, ln P(1)/P(0), for each bit, most significant first."""
        return self._track("track_soft", np.float32, self.bits, rows, sent)

    def soft_int8(self, rows: ArrayLike, sent: ArrayLike | None = None) -> NDArray[np.int8]:
        """Return soft bits scaled and saturated as set_soft_format says."""
        return self._track("track_soft_int8", np.int8, self.bits, rows, sent)

    def _track(
        self, name: str, kind: type[_Scalar], per_cell: int, rows: ArrayLike, sent: ArrayLike | None
    ) -> NDArray[_Scalar]:
        cells = _whole_rows(rows, self.width, "rows")
        known = cells[:0] if sent is None else _whole_rows(sent, self.carriers, "sent")
        if sent is not None and len(known) != len(cells):
            raise ValueError(f"there are {len(cells)} rows, and sent has {len(known)}: fill it out with NaN")
        out = np.empty(len(cells) * self.carriers * per_cell, kind)
        return out[: self._call(name, *buffer(out), *buffer(cells), *buffer(known)) * per_cell]

    def start_burst(self) -> None:
        """Forget the channel, and keep each carrier's noise and the amplifier."""
        self._call("start_burst")

    def use_codebook(self, index: int) -> None:
        """Choose the codebook of later rows: 0 is the first, and i is others[i - 1]."""
        self._call("use_codebook", c_int(index))

    @property
    def bits(self) -> int:
        """The bits in a symbol of the codebook in use."""
        return int(self._info().bits)

    def health(self) -> OFDMHealth:
        """Return the link's figures so far."""
        struct = self._get("get_health", _library.OFDMHealth())
        figures = OFDMHealth._make(getattr(struct, name) for name in OFDMHealth._fields)
        return figures._replace(locked=bool(struct.locked))

    def channel(self) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
        """Return each carrier's gain at the last row, and the variance of its noise, in the cells' units."""
        learned = np.empty(self.carriers, _library.CARRIER)
        self._call("get_carriers", *buffer(learned))
        return learned["gain"].copy(), learned["noise"].copy()

    def save(self) -> bytes:
        """Return the settings and all that has been learned, from which load() resumes exactly."""
        room = np.empty(self._info().max_saved_size, np.uint8)
        return room[: self._call("save", *buffer(room))].tobytes()

    def reset(self) -> None:
        """Forget everything learned, unfreeze, and go back to the first codebook."""
        self._call("reset")

    def set_frozen(self, frozen: bool) -> None:
        """Stop or resume learning. Each row's phase and delay are followed even so."""
        self._call("set_frozen", frozen)

    def set_payload_only(self, on: bool) -> None:
        """Leave the known cells out of the output, or keep them."""
        self._call("set_payload_only", on)

    def set_soft_format(self, *, invert: bool = False, int8_scale: float = 0) -> None:
        """With `invert`, positive means 0. `int8_scale` is the counts for a unit of LLR; 0 means 8."""
        self._call("set_soft_format", invert, int8_scale)
