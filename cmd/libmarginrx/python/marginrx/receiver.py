"""The receiver of marginrx.h, on NumPy arrays."""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _library
from ._arrays import Floats, buffer, c_int
from ._handle import Handle

_Scalar = TypeVar("_Scalar", bound=np.generic)


class Health(NamedTuple):
    """How the link is doing; marginrx_health describes each field."""

    mer: float
    pilot_error_rate: float
    frequency: float
    symbols: int
    pilots: int
    skipped: int
    clipped: int
    restarts: int
    locked: bool


def _describe(codebook: Any, symbol_map: bool | None, keep: list[Floats]) -> _library.Codebook:
    """Return a marginrx_codebook, which is valid for as long as `keep` lives."""
    if isinstance(codebook, str):
        return _library.Codebook(codebook=codebook.encode())
    keep.append(points := _arrays.codewords(codebook, symbol_map))
    return _library.Codebook(None, points.ctypes.data, *points.shape)


def _describe_others(others: Sequence[Any], symbol_map: bool | None, keep: list[Floats]) -> Any:
    """Return an array of them."""
    if isinstance(others, str):
        raise ValueError(f"others must be a list of codebooks, such as [{others!r}]")
    return (_library.Codebook * len(others))(*(_describe(each, symbol_map, keep) for each in others))


class Receiver(Handle):
    """Learns a channel from pilots, and turns samples into symbols and soft bits.

    Samples are complex or real: a flat array, or one row a symbol with a column
    for each antenna. With a window, n of them give n - before - after symbols.

    With an equaliser, `window` is longer than was asked for, so read it back. All
    calls that take samples then continue one stream: give each symbol to one call,
    once, with the window's neighbours on either side.

    `sent` holds the pilots: integers are symbols, and complex or floating-point
    numbers are the sent points themselves, in the codebook's units.

    `weights` is for a host that equalises for itself: each symbol's power gain over
    the mean of all. A symbol whose weight is not positive and finite teaches nothing,
    and has zero soft bits. With an equaliser, only soft() without `track` takes them.

    An array of the wrong shape raises ValueError, and whatever else the library
    refuses raises marginrx.Error. Either leaves the receiver as it was.
    """

    def __init__(
        self,
        codebook: Any,
        *,
        dim: int = 0,
        window: tuple[int, int] = (0, 0),
        real: bool = False,
        memory: int = 0,
        phase_loop: bool = True,
        seed: int = 0,
        components: int = 0,
        equalizer: str = "none",
        states: int = 0,
        others: Sequence[Any] = (),
        blind: bool = False,
        symbol_map: bool | None = None,
    ) -> None:
        """Take a codebook's name, its points in symbol order, or a GNU Radio constellation.

        `dim` counts the reals received for each symbol: twice the number of antennas.
        `components` is the most that the noise may have: 1 is the nearest-neighbour rule,
        and 0 lets the learner choose.
        `equalizer` is "none", "auto", "linear", "dfe" or "mlse", and `window` then bounds its filter.
        `states` is the most that its trellis may have; 0 means 256.
        `others` lists further codebooks on the same link, for use_codebook.
        With `blind`, decoding with `track` acquires from no pilots.
        `symbol_map` says whether the transmitter applies a constellation object's symbol map, as
        Constellation Modulator does. None means no, with a warning if the object has one.
        The other settings are those of marginrx_config.
        """
        keep: list[Floats] = []
        config = _library.Config(
            first=_describe(codebook, symbol_map, keep),
            others=_describe_others(others, symbol_map, keep),
            other_count=len(others),
            blind=blind,
            dim=c_int(dim),
            before=c_int(window[0]),
            after=c_int(window[1]),
            real=real,
            memory=c_int(memory),
            no_phase_loop=not phase_loop,
            seed=seed,
            components=c_int(components),
            equalizer=equalizer.encode(),
            states=c_int(states),
        )
        self._open("create", ctypes.byref(config), ctypes.sizeof(config))

    @classmethod
    def load(cls, saved: bytes) -> "Receiver":
        """Open what save() returned, or the contents of a file from `marginrx train`."""
        receiver = cls.__new__(cls)
        receiver._open("load", bytes(saved), len(saved))
        return receiver

    def _open(self, name: str, source: Any, size: int) -> None:
        self._construct(name, source, size)
        self._info = self._get("get_info", _library.Info())
        self._sizes = [self._info.codewords]  # of each codebook
        if self._info.codebooks > 1:
            self._sizes = [self._size_of(index) for index in range(self._info.codebooks)]
            self.use_codebook(self._info.codebook)
        self.dim: int = self._info.dim
        self.window: tuple[int, int] = (self._info.before, self._info.after)

    def _size_of(self, index: int) -> int:
        self.use_codebook(index)
        return int(self._in_use().codewords)

    def _in_use(self) -> Any:
        """Return a marginrx_info that describes the codebook in use, which a framer may have changed."""
        return self._info if self._info.codebooks <= 1 else self._get("get_info", _library.Info())

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        """Copy and pickle what was learned, since a handle means nothing elsewhere."""
        return type(self).load, (self.save(),)

    def train(self, samples: ArrayLike, sent: ArrayLike | None) -> None:
        """Fit afresh to a block of pilots, or to noise alone if `sent` is None."""
        self._learn("train", samples, sent)

    def observe(
        self, samples: ArrayLike, sent: ArrayLike | None, *, weights: ArrayLike | None = None
    ) -> None:
        """Learn on from more pilots, or from noise alone if `sent` is None. Works from cold."""
        self._learn("observe", samples, sent, weights)

    def align(self, samples: ArrayLike, sent: ArrayLike) -> None:
        """Refit phase and gain to a short preamble, and keep the rest. An equaliser refuses."""
        self._learn("align", samples, np.asarray(sent))

    def _learn(
        self, name: str, samples: ArrayLike, sent: ArrayLike | None, weights: ArrayLike | None = None
    ) -> None:
        received = _arrays.vectors(samples, self.dim, "samples")
        if sent is not None:
            pilots = self._sent(sent)
            self._call_with(
                name + ("" if pilots.dtype == np.uint16 else "_points"), received, pilots, weights
            )
        elif weights is None:
            self._call(name + "_noise", *buffer(received))
        else:
            raise ValueError("noise alone takes no weights")

    def _call_with(
        self, name: str, first: NDArray[Any], second: NDArray[Any], weights: ArrayLike | None
    ) -> int:
        """Call a function that takes two arrays, or its weighted form."""
        if weights is None:
            return self._call(name, *buffer(first), *buffer(second))
        scales = _arrays.weights(weights)
        return self._call(name + "_weighted", *buffer(first), *buffer(second), *buffer(scales))

    def _sent(self, sent: ArrayLike) -> NDArray[Any]:
        """Return uint16 symbols, or rows of float32 points."""
        if np.issubdtype(np.asarray(sent).dtype, np.integer):
            return _arrays.symbols(sent, self._in_use().codewords).ravel()
        return _arrays.vectors(sent, self._info.code_dim, "points")

    def decode(
        self, samples: ArrayLike, *, track: bool = False, weights: ArrayLike | None = None
    ) -> NDArray[np.uint16]:
        """Return symbols. With `track`, also follow the phase and learn from the decisions."""
        return self._decode("track" if track else "decode", np.uint16, 1, samples, weights)

    def soft(self, samples: ArrayLike, *, track: bool = False, weights: ArrayLike | None = None) -> Floats:
        """Return ln P(1)/P(0) for each bit, flat and most significant first."""
        return self._decode("track_soft" if track else "soft", np.float32, self.bits, samples, weights)

    def soft_int8(
        self, samples: ArrayLike, *, track: bool = False, weights: ArrayLike | None = None
    ) -> NDArray[np.int8]:
        """Return soft bits scaled and saturated as set_soft_format says."""
        return self._decode("track_soft_int8" if track else "soft_int8", np.int8, self.bits, samples, weights)

    def soft_weighted(self, samples: ArrayLike, weights: ArrayLike) -> Floats:
        """Return soft bits scaled by a weight for each symbol."""
        return self.soft(samples, weights=_arrays.floats(weights))

    def _decode(
        self, name: str, kind: type[_Scalar], per_symbol: int, samples: ArrayLike, weights: ArrayLike | None
    ) -> NDArray[_Scalar]:
        if weights is not None and name in ("decode", "soft_int8"):
            raise ValueError(f"{name} takes weights only with track=True; call set_frozen to learn nothing")
        received = _arrays.vectors(samples, self.dim, "samples")
        out = np.empty(len(received) * per_symbol, kind)
        return out[: self._call_with(name, out, received, weights) * per_symbol]

    def gap(self) -> None:
        """Tell an equaliser that the next symbol does not follow the last."""
        self._call("gap")

    def start_burst(self) -> None:
        """Forget the channel, and keep what belongs to the radio: frequency, noise and amplifier."""
        self._call("start_burst")

    def skip(self, symbols: int) -> None:
        """Move the carrier's phase on over symbols that no call is given."""
        self._call("skip", c_int(symbols))

    def use_codebook(self, index: int) -> None:
        """Choose the codebook of later calls: 0 is the first, and i is others[i - 1]."""
        self._call("use_codebook", c_int(index))

    def health(self) -> Health:
        """Return the link's figures so far."""
        struct = self._get("get_health", _library.Health())
        return Health._make(getattr(struct, name) for name in Health._fields)._replace(
            locked=bool(struct.locked)
        )

    @property
    def bits(self) -> int:
        """The bits in a symbol of the codebook in use; 0 unless its size is a power of two."""
        return int(self._in_use().bits)

    @property
    def trained(self) -> bool:
        """Whether anything has been learned."""
        return bool(self._get("get_info", _library.Info()).trained)

    @property
    def noise(self) -> str:
        """The form of the noise found so far, such as "single" or "neighbour"; marginrx_info lists them."""
        return str(self._get("get_info", _library.Info()).noise.decode())

    @property
    def components(self) -> int:
        """How many components the noise found so far has."""
        return int(self._get("get_info", _library.Info()).components)

    @property
    def equalizer(self) -> str:
        """The equaliser in use: "none", "linear", "dfe" or "mlse". It is "" if none was asked for."""
        return str(self._get("get_info", _library.Info()).equalizer.decode())

    @property
    def taps(self) -> int:
        """How many taps the equaliser's filter uses."""
        return int(self._get("get_info", _library.Info()).taps)

    @property
    def feedback(self) -> int:
        """How many earlier symbols the equaliser cancels, or holds in its trellis."""
        return int(self._get("get_info", _library.Info()).feedback)

    @property
    def states(self) -> int:
        """How many states the equaliser's trellis uses."""
        return int(self._get("get_info", _library.Info()).states)

    def codebook(self) -> Floats:
        """Return the codebook in use, one codeword a row. For complex points, add .view(np.complex64)."""
        points = np.empty((self._in_use().codewords, self._info.code_dim), np.float32)
        self._call("get_codebook", *buffer(points))
        return points

    def save(self, *, state: bool = True) -> bytes:
        """Return the model and, with `state`, what the learner needs to resume exactly."""
        room = np.empty(self._info.max_saved_size, np.uint8)
        return room[: self._call("save", *buffer(room), state)].tobytes()

    def reset(self) -> None:
        """Forget everything learned."""
        self._call("reset")

    def set_frozen(self, frozen: bool) -> None:
        """Stop or resume learning."""
        self._call("set_frozen", frozen)

    def set_memory(self, symbols: int) -> None:
        """Set how many symbols learned from are remembered."""
        self._call("set_memory", c_int(symbols))

    def set_phase_loop(self, on: bool) -> None:
        """Follow the carrier's phase, or leave it to the host."""
        self._call("set_phase_loop", on)

    def set_frequency(self, radians: float) -> None:
        """Set the carrier frequency offset (CFO), in radians a symbol. The PLL goes on from there."""
        self._call("set_frequency", radians)

    def set_soft_format(self, *, invert: bool = False, int8_scale: float = 0) -> None:
        """With `invert`, positive means 0. `int8_scale` is the counts for a unit of LLR; 0 means 8."""
        self._call("set_soft_format", invert, int8_scale)
