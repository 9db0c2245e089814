"""Loads libgputrace, calls it, and keeps each of its results alive for as long as Python uses it.

What the library does not do is reached by running the programs that come with it.
"""

import ctypes
import math
import os
import pathlib
import subprocess
import sys
import weakref
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._structs import Failure

Path = str | os.PathLike[str]

NATIVE = pathlib.Path(__file__).parent / "_native"

# Of gputrace_status and gputrace_report.
E_NOT_FOUND = 8
REPORT_SUMMARY = 0
REPORT_SUMMARY_JSON = 1
REPORT_ENTRIES = 2

# NumPy's type for each of the library's. It has none for bf16.
DTYPES = {
    "bool": "?",
    **{f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
}

Struct = TypeVar("Struct", bound=ctypes.Structure)

library = ctypes.CDLL(str(NATIVE / "lib/libgputrace.so"))
library.gputrace_buffer_size.restype = ctypes.c_size_t


class Error(Exception):
    """Says what went wrong, where, and what to do."""

    _status = 0  # the gputrace_status, if the library raised it


def encode(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    """A trace's strings need not be UTF-8, and encode() must give the same bytes back."""
    return text.decode(errors="surrogateescape")


def call(name: str, *arguments: object) -> None:
    """Calls a function whose last parameter is `error`, and raises that."""
    failure = Failure()
    if getattr(library, name)(*arguments, ctypes.byref(failure)):
        error = Error(failure.message.decode(errors="replace"))
        error._status = failure.status
        raise error


def create(name: str, *arguments: object) -> ctypes.c_void_p:
    """Calls a function whose last parameters are `out` and `error`, and returns `out`."""
    out = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(out))
    return out


def run_command(*arguments: Path, folder: Path | None = None) -> str:
    """Runs `gputrace`, passes its warnings on to stderr, and returns what it printed."""
    command: list[Path] = [NATIVE / "bin/gputrace", *arguments]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode:
        raise Error(done.stderr.strip())
    sys.stderr.write(done.stderr)
    return done.stdout


def tag_filter(tag: str | int, where: str | None) -> str:
    """A filter for the entries of a tag that also match `where`."""
    quoted = str(tag).replace("\\", "\\\\").replace('"', '\\"')
    return f'({where}) && tag == "{quoted}"' if where else f'tag == "{quoted}"'


class Result:
    """Calls as `create()` does, and owns the result. It is freed when nothing refers to this any more."""

    def __init__(self, name: str, *arguments: object) -> None:
        self._pointer = create(name, *arguments)
        weakref.finalize(self, library.gputrace_free, self._pointer)

    def __bool__(self) -> bool:
        return bool(self._pointer)

    def text(self) -> str:
        return decode(ctypes.string_at(self._pointer))

    def struct(self, layout: type[Struct]) -> Struct:
        struct = ctypes.cast(self._pointer, ctypes.POINTER(layout)).contents
        struct.owner = self
        return struct

    def array(self, address: int, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """A view of one of the result's arrays, with no copy."""
        size = np.dtype(dtype).itemsize * math.prod(shape)
        memory = (ctypes.c_char * size).from_address(address)
        memory.owner = self  # type: ignore[attr-defined]
        return np.frombuffer(memoryview(memory), dtype).reshape(shape)
