"""The C library, and the structures of python/bridge.h."""

import ctypes
import json
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

NATIVE = Path(__file__).parent / "_native"
DTYPES = {
    "bool": "?",
    **{f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
}
COLUMNS = {
    **dict.fromkeys(("dispatch", "tag", "file", "line", "iter"), "u4"),
    **dict.fromkeys(("thread", "x", "y", "z", "bits"), "u8"),
    **dict.fromkeys(("kind", "type", "component"), "u1"),
    "value": "f8",
}

library = ctypes.CDLL(str(NATIVE / "lib/bridge.so"))
library.bridge_free.argtypes = library.gputrace_trace_close.argtypes = [ctypes.c_void_p]
library.gputrace_buffer_size.restype = ctypes.c_size_t


class Error(Exception):
    """Says what went wrong, where, and what to do."""


class _Failure(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 508))


class OpenOptions(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint64 * 3),
        ("group_size", ctypes.c_uint32 * 3),
        ("tags", ctypes.c_char_p),
        ("pattern", ctypes.c_char_p),
    )


class Tolerance(ctypes.Structure):
    _fields_ = (("absolute", ctypes.c_double), ("relative", ctypes.c_double), ("ulp", ctypes.c_uint64))


def encode(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def call(name: str, *arguments: object) -> None:
    failure = _Failure()
    if getattr(library, name)(*arguments, ctypes.byref(failure)):
        raise Error(failure.message.decode(errors="replace"))


class Result:
    """The blocks that a call leaves in a structure of pointers. They last as long as anything uses them."""

    def __init__(self, name: str, fields: list[str], *arguments: object) -> None:
        pointers = (ctypes.c_void_p * len(fields))()
        weakref.finalize(self, _free, pointers)
        call(name, *arguments, pointers)
        self.addresses: dict[str, int] = dict(zip(fields, pointers, strict=True))

    def text(self, field: str) -> str:
        return ctypes.string_at(self.addresses[field]).decode(errors="surrogateescape")

    def json(self) -> Any:
        return json.loads(self.text("json"))

    def array(self, field: str, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        size = np.dtype(dtype).itemsize * int(np.prod(shape))
        memory = (ctypes.c_char * size).from_address(self.addresses[field])
        memory.owner = self  # type: ignore[attr-defined]
        return np.frombuffer(memoryview(memory), dtype).reshape(shape)


def _free(pointers: "ctypes.Array[ctypes.c_void_p]") -> None:
    for pointer in pointers:
        library.bridge_free(pointer)
