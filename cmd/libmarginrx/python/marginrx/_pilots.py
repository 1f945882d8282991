"""Telling pilots that are symbol numbers from pilots that are points."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._arrays import Floats

_SAME_POINT = 1e-4  # of the constellation's size: points typed to five digits still count as its own
_REMEDY = "set pilots_as (Pilots Are, in GRC) to 'symbols' or 'points'"


def resolve(pilots: ArrayLike, codebook: Floats, pilots_as: str) -> NDArray[Any]:
    """Return uint16 symbols if all pilots are codewords, since every learner takes those; else points."""
    if pilots_as not in ("auto", "symbols", "points"):
        raise ValueError(f"pilots_as is {pilots_as!r}, and must be one of auto, symbols, points")
    values = np.asarray(pilots)
    if not values.size:
        return np.zeros(0, np.uint16)
    if pilots_as == "symbols" or (pilots_as == "auto" and _are_symbols(values, codebook)):
        if not _counting_numbers(values):
            raise ValueError("the pilots are to be symbols, but are not all whole numbers from 0 up")
        return _arrays.symbols(values.real.ravel(), len(codebook))
    points = _points(values, codebook.shape[1])
    symbols = _symbols_at(points, codebook)
    if symbols is None:
        return points
    return symbols


def _counting_numbers(values: NDArray[Any]) -> bool:
    return bool(np.all(np.isfinite(values) & (values == np.abs(np.round(values.real)))))


def _are_symbols(values: NDArray[Any], codebook: Floats) -> bool:
    """Guess only where one reading is far the likelier: a wrong one gives errors, and no other sign."""
    if values.ndim != 1 or not _counting_numbers(values):
        return False
    integers = np.issubdtype(values.dtype, np.integer)
    if codebook.shape[1] > 2:
        return integers
    as_points = _symbols_at(_points(values, codebook.shape[1]), codebook)
    if as_points is not None or np.all(values == 1):  # such as on-off keying, or an unmodulated carrier
        alike = as_points is not None and np.array_equal(as_points, values)
        if integers and values.max() < len(codebook) and not alike:
            warnings.warn(f"the pilots are taken for points, but could be symbols: {_REMEDY}", stacklevel=4)
        return False
    if integers and (values.max() > 1 or (values.max() == 1 and len(codebook) == 2)):
        return True
    raise ValueError(f"the pilots could be symbol numbers or points: {_REMEDY}")


def _points(values: NDArray[Any], code_dim: int) -> Floats:
    """Return one pilot a row, so that a real preamble such as [1, -1] suits a complex codebook."""
    points = values.astype(np.complex64)
    if code_dim == 1 and points.imag.any():
        raise ValueError("the constellation is real, and the pilots are complex")
    return _arrays.vectors(points.real if code_dim == 1 else points, code_dim, "pilots")


def _symbols_at(points: Floats, codebook: Floats) -> NDArray[np.uint16] | None:
    symbols = np.array([np.abs(codebook - point).max(axis=1).argmin() for point in points], np.uint16)
    on_codewords = np.allclose(codebook[symbols], points, rtol=0, atol=_SAME_POINT * np.abs(codebook).max())
    return symbols if on_codewords else None
