"""The declarations of marginrx.h, for ctypes."""

import ctypes
import functools
import os
from ctypes import (
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

import numpy as np

SONAME = "libmarginrx.so.0"
LIMIT = -18  # MARGINRX_ERR_LIMIT


class Error(Exception):
    """A call that the library refused. `status` is its marginrx_status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[1])


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Codebook(ctypes.Structure):
    _fields_ = [("codebook", c_char_p), ("points", c_void_p), *_fields(c_int, "codewords code_dim")]


class Config(ctypes.Structure):
    _fields_ = [
        ("first", Codebook),
        *_fields(c_int, "dim before after real memory no_phase_loop soft_invert"),
        ("int8_scale", c_float),
        ("seed", c_uint64),
        *_fields(c_int, "components states"),
        ("equalizer", c_char_p),
        ("other_count", c_uint64),
        ("others", ctypes.POINTER(Codebook)),
        ("blind", c_int),
    ]


class Health(ctypes.Structure):
    _fields_ = [
        *_fields(c_double, "mer pilot_error_rate frequency"),
        *_fields(c_uint64, "symbols pilots skipped clipped restarts"),
        ("locked", c_int),
    ]


class Info(ctypes.Structure):
    _fields_ = [
        ("max_saved_size", c_size_t),
        *_fields(c_int, "codewords code_dim bits dim before after trained components"),
        *_fields(c_char * 16, "noise equalizer"),
        *_fields(c_int, "taps feedback states codebook codebooks blind"),
    ]


class Section(ctypes.Structure):
    _fields_ = [("start", c_int64), ("codebook", c_int)]


class FramerConfig(ctypes.Structure):
    _fields_ = [
        *_fields(c_int64, "length offset"),
        *_fields(c_void_p, "pilots points map"),
        ("pilot_count", c_size_t),
        ("sections", ctypes.POINTER(Section)),
        ("section_count", c_size_t),
        *_fields(c_int, "sync learn in_place burst"),
        ("spans", c_size_t),
    ]


class Progress(ctypes.Structure):
    _fields_ = [
        ("place", c_int64),
        ("frames", c_uint64),
        ("taken", c_size_t),
        *_fields(c_int, "more asking lost refused"),
    ]


class OFDMConfig(ctypes.Structure):
    _fields_ = [
        ("first", Codebook),
        ("others", ctypes.POINTER(Codebook)),
        ("other_count", c_size_t),
        ("bins", ctypes.POINTER(c_int)),
        ("carriers", c_size_t),
        *_fields(c_int, "fft shifted payload_only no_amplifier soft_invert"),
        ("int8_scale", c_float),
    ]


class OFDMHealth(ctypes.Structure):
    _fields_ = [
        *_fields(c_double, "mer frequency clock distortion"),
        *_fields(c_uint64, "rows pilots skipped clipped restarts"),
        ("locked", c_int),
    ]


class OFDMInfo(ctypes.Structure):
    _fields_ = [
        ("max_saved_size", c_size_t),
        *_fields(c_int, "carriers width codewords bits codebook codebooks"),
    ]


CARRIER = np.dtype([("gain", np.complex128), ("noise", np.float64)])
SPAN = np.dtype(_fields(np.int64, "place frame symbols output values") + _fields(np.intc, "kind codebook"))

_HANDLE = [c_uint64]
_BUFFER = [c_void_p, c_size_t]
_SIGNATURES: list[tuple[Any, str, list[Any]]] = [
    (c_char_p, "strerror", [c_int]),
    (c_int, "create load", [c_void_p, *_BUFFER * 2]),
    (c_int, "reset gap start_burst destroy", _HANDLE),
    (c_int, "train train_points observe observe_points align align_points", [*_HANDLE, *_BUFFER * 2]),
    (c_int, "train_noise observe_noise get_health get_info", [*_HANDLE, *_BUFFER]),
    (c_int, "set_frozen set_memory set_phase_loop use_codebook skip", [*_HANDLE, c_int]),
    (c_int, "set_frequency", [*_HANDLE, c_double]),
    (c_int, "set_soft_format", [*_HANDLE, c_int, c_float]),
    (c_ssize_t, "decode soft soft_int8 track track_soft track_soft_int8", [*_HANDLE, *_BUFFER * 2]),
    (c_int, "observe_weighted observe_points_weighted", [*_HANDLE, *_BUFFER * 3]),
    (c_ssize_t, "soft_weighted track_weighted", [*_HANDLE, *_BUFFER * 3]),
    (c_ssize_t, "track_soft_weighted track_soft_int8_weighted", [*_HANDLE, *_BUFFER * 3]),
    (c_ssize_t, "get_codebook", [*_HANDLE, *_BUFFER]),
    (c_ssize_t, "save", [*_HANDLE, *_BUFFER, c_int]),
    (c_int, "framer_create", [c_void_p, *_HANDLE, *_BUFFER * 2]),
    (c_int, "framer_flush framer_destroy", _HANDLE),
    (c_int, "framer_hint", [*_HANDLE, c_int64, c_int64]),
    (c_int, "framer_choose", [*_HANDLE, c_int, c_int64]),
    (c_int, "framer_pause", [*_HANDLE, c_int64]),
    (c_ssize_t, "framer_room", [*_HANDLE, c_size_t]),
    (c_ssize_t, "framer_get_spans", [*_HANDLE, *_BUFFER]),
    (c_ssize_t, "framer_decode framer_soft framer_soft_int8", [*_HANDLE, *_BUFFER * 3]),
    (c_int, "ofdm_create ofdm_load", [c_void_p, *_BUFFER * 2]),
    (c_int, "ofdm_reset ofdm_start_burst ofdm_destroy", _HANDLE),
    (c_int, "ofdm_use_codebook ofdm_set_frozen ofdm_set_payload_only", [*_HANDLE, c_int]),
    (c_int, "ofdm_set_soft_format", [*_HANDLE, c_int, c_float]),
    (c_int, "ofdm_get_health ofdm_get_info", [*_HANDLE, *_BUFFER]),
    (c_ssize_t, "ofdm_save ofdm_get_carriers", [*_HANDLE, *_BUFFER]),
    (c_ssize_t, "ofdm_track ofdm_track_soft ofdm_track_soft_int8", [*_HANDLE, *_BUFFER * 3]),
]


class Library:
    """One loaded libmarginrx, whose functions are looked up by name without their prefix."""

    def __init__(self, path: str) -> None:
        try:
            self._dll = ctypes.CDLL(path)
        except OSError as error:
            raise OSError(f"{error}; run `make install`, or set MARGINRX_LIBRARY to {SONAME}") from None
        self._process = os.getpid()
        self._functions: dict[str, Any] = {}

    @property
    def usable(self) -> bool:
        """False in the child of a fork, where the Go runtime has lost its threads and would hang."""
        return os.getpid() == self._process

    def __getitem__(self, name: str) -> Any:
        if not self.usable:
            raise RuntimeError("marginrx cannot be used after fork: use multiprocessing's 'spawn' method")
        if name not in self._functions:
            function = self._dll["marginrx_" + name]
            function.restype, function.argtypes = next(
                (result, arguments) for result, names, arguments in _SIGNATURES if name in names.split()
            )
            self._functions[name] = function
        return self._functions[name]


_open = functools.cache(Library)


def library() -> Library:
    """Return the library that MARGINRX_LIBRARY names, or the one installed with this package."""
    beside = Path(__file__).with_name(SONAME)
    return _open(os.environ.get("MARGINRX_LIBRARY") or (str(beside) if beside.exists() else SONAME))
