"""What the blocks need of GNU Radio's scheduler, beyond its usual Python classes."""

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _array(capsule: Any, items: int, kind: tuple[str, tuple[int, ...]]) -> NDArray[Any]:
    data = _pointer(capsule, None), False
    interface = {"data": data, "typestr": kind[0], "shape": (items, *kind[1]), "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def unlimit(block: Any) -> None:
    """Undo the limit that a run puts on an enlarged buffer, lest the next warn and use less."""
    if block.max_output_buffer(0) >= block.min_output_buffer(0):  # or else the user set it
        block.set_max_output_buffer(0, -1)


class Block(gr.basic_block):  # type: ignore[misc]
    """A basic_block whose buffers become arrays cheaply. GNU Radio defines a class for each, in each call."""

    def __init__(self, name: str, inputs: list[Any], outputs: list[Any]) -> None:
        super().__init__(name, inputs, outputs)
        self._input_kinds, self._output_kinds = (
            [(kind.base.str, kind.shape) for kind in map(np.dtype, ports)] for ports in (inputs, outputs)
        )

    def handle_general_work(self, room: int, counts: list[int], inputs: list[Any], outputs: list[Any]) -> Any:
        return self.general_work(
            list(map(_array, inputs, counts, self._input_kinds)),
            list(map(_array, outputs, [room] * len(outputs), self._output_kinds)),
        )
