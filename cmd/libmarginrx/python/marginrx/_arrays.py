"""Turning what callers pass into what C takes, without silently changing its meaning."""

import operator
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]


def vectors(values: ArrayLike, dim: int, what: str) -> Floats:
    """Return rows of `dim` floats, without a copy if values are contiguous complex64 or float32."""
    array = floats(values)
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] != dim) or array.size % dim:
        raise ValueError(f"{what} of shape {np.shape(values)} are not vectors of {dim} reals, one a row")
    return array.reshape(-1, dim)


def floats(values: ArrayLike) -> Floats:
    """Return contiguous float32, with each complex number as I then Q."""
    if np.iscomplexobj(values):
        return np.ascontiguousarray(values, np.complex64).view(np.float32)
    return np.ascontiguousarray(values, np.float32)


def weights(values: ArrayLike) -> Floats:
    """Return one float for each symbol, refusing the channel's complex gains."""
    if np.iscomplexobj(values):
        raise ValueError("weights must be real: give each symbol's power gain, abs(gain) ** 2, over the mean")
    return floats(values)


def symbols(values: ArrayLike, codewords: int) -> NDArray[np.uint16]:
    """Return uint16, refusing values that the conversion would wrap round."""
    array = np.asarray(values)
    outside = array[(array < 0) | (array >= codewords)]
    if outside.size:
        raise ValueError(f"symbol {outside[0]} is outside the codebook (0-{codewords - 1})")
    return np.ascontiguousarray(array, np.uint16)


def codewords(codebook: Any, symbol_map: bool | None) -> Floats:
    """Return one codeword a row, from points or from a GNU Radio constellation object."""
    if hasattr(codebook, "points"):
        if codebook.dimensionality() != 1:
            raise ValueError("the constellation has several complex numbers a symbol: pass them as rows")
        codebook = _labelled_points(codebook, symbol_map)
    array = np.asarray(codebook)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"a codebook of shape {array.shape} is not a list of codewords")
    return floats(array.reshape(len(array), -1))


def _labelled_points(constellation: Any, symbol_map: bool | None) -> NDArray[Any]:
    """Constellation Modulator sends point map[s] for symbol s, and Constellation Encoder point s."""
    points = np.asarray(constellation.points())
    positions = list(range(len(points)))
    mapped = list(constellation.pre_diff_code()) if constellation.apply_pre_diff_code() else positions
    if symbol_map is None and mapped != positions:
        warnings.warn(
            "the constellation has a symbol map, which is not applied. Set symbol_map (Symbol Map, in GRC) "
            "to True if Constellation Modulator sends the signal, or to False if Constellation Encoder does",
            stacklevel=5,
        )
    if not symbol_map:
        return points
    if sorted(mapped) != positions:
        raise ValueError(f"the constellation's symbol map must hold each of 0-{len(points) - 1} once")
    return points[mapped]


def c_int(value: int) -> int:
    """Refuse an integer that ctypes would truncate."""
    if not -(2**31) <= operator.index(value) < 2**31:
        raise ValueError(f"{value} is out of range")
    return value


def c_int64(value: int) -> int:
    """Refuse an integer that ctypes would truncate."""
    if not -(2**63) <= operator.index(value) < 2**63:
        raise ValueError(f"{value} is out of range")
    return value


def buffer(array: NDArray[Any]) -> tuple[int, int]:
    """Return the pointer and length of an array, which the caller must keep alive."""
    return array.ctypes.data, array.size
