"""What the classes that own a handle of marginrx.h have in common."""

import ctypes
import weakref
from typing import Any

from . import _library

_MESSAGE_SIZE = 512


def _destroy(library: _library.Library, name: str, handle: int) -> None:
    if library.usable:
        library[name](handle)


class Handle:
    """An object in the library, which is freed when this is collected."""

    _PREFIX = ""  # of its functions' names

    def _construct(self, name: str, *arguments: Any) -> None:
        self._library = _library.library()
        handle, why = ctypes.c_uint64(), ctypes.create_string_buffer(_MESSAGE_SIZE)
        if status := self._library[self._PREFIX + name](ctypes.byref(handle), *arguments, why, len(why)):
            raise _library.Error(status, why.value.decode())
        self._handle = handle.value
        self._close = weakref.finalize(self, _destroy, self._library, self._PREFIX + "destroy", self._handle)

    def close(self) -> None:
        """Free it now, rather than when it is collected."""
        self._close()

    def _call(self, name: str, *arguments: Any) -> int:
        result: int = self._library[self._PREFIX + name](self._handle, *arguments)
        if result < 0:
            raise self._error(name, result)
        return result

    def _error(self, name: str, status: int) -> _library.Error:
        return _library.Error(status, f"{name}: {self._library['strerror'](status).decode()}")

    def _get(self, name: str, struct: ctypes.Structure) -> Any:
        self._call(name, ctypes.byref(struct), ctypes.sizeof(struct))
        return struct
