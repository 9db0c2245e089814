"""Opening a trace, and reading its summary, entries and tensors."""

import ctypes
import io
import json
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import read_columns
from ._library import (
    DTYPES,
    E_NOT_FOUND,
    REPORT_SUMMARY,
    REPORT_SUMMARY_JSON,
    Error,
    Result,
    call,
    create,
    decode,
    encode,
    library,
)
from ._structs import OpenOptions, Tags, TagsOptions, Tensor, TensorOptions

Path = str | os.PathLike[str]
Printer = Callable[[str, NDArray[Any]], object]
Handler = Callable[[dict[str, NDArray[Any]]], object]


class Trace:
    """What kernels logged. `where` is always a filter, as in "tag == acc && M < 8".

    Get one from `open()` or a `DebugBuffer`, and use it from one thread at a time.
    """

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle = handle
        weakref.finalize(self, library.gputrace_trace_close, handle)

    def summary(self, where: str | None = None) -> dict[str, Any]:
        """As `gputrace summary --json`."""
        return dict(json.loads(self._report(REPORT_SUMMARY_JSON, where)))

    def __str__(self) -> str:
        return self._report(REPORT_SUMMARY, None)

    def _report(self, report: int, where: str | None) -> str:
        return Result("gputrace_trace_report", self._handle, report, encode(where)).text()

    def entries(self, where: str | None = None) -> dict[str, NDArray[Any]]:
        """Columns for pandas, Polars or DuckDB, in the order of `gputrace dump`, with a row for each component.

        `value` has the entries' own type if they share one, or else is float64. `bits` is always exact.
        """
        return read_columns(self._handle, where)

    def labels(self) -> list[str]:
        """The tags that `tensor()` takes."""
        return [name for name, has_tensor in self._tags(None).items() if has_tensor]

    def _tags(self, where: str | None) -> dict[str, bool]:
        """The tags that the filter selects, and whether each has values for a tensor."""
        options = TagsOptions(filter=encode(where))
        tags = Result("gputrace_trace_tags", self._handle, ctypes.byref(options)).struct(Tags)
        return {decode(tag.contents.name): tag.contents.has_tensor for tag in tags.items[: tags.count]}

    def tensor(
        self, label: str, view: str | None = None, *, where: str | None = None, masked: bool = False
    ) -> NDArray[Any]:
        """A tag's values by index, from the last dispatch that has it. An ordinary tag is [iter, z, y, x].

        What is unwritten is NaN, or 0 for integers; with `masked`, it is masked.
        """
        result = self._arrange(label, view, where)
        tensor = result.struct(Tensor)
        shape = tensor.shape[: tensor.rank]
        values = result.array(tensor.data, DTYPES[decode(tensor.type)], *shape)
        if masked:
            return np.ma.MaskedArray(values, ~result.array(tensor.written, "?", *shape))
        return values

    def __getitem__(self, label: str) -> NDArray[Any]:
        return self.tensor(label)

    def axes(self, label: str) -> dict[str, int]:
        """The names and sizes of a tensor's axes, outermost first."""
        tensor = self._arrange(label, None, None).struct(Tensor)
        names = tensor.axis_names[: tensor.rank]
        # The components of vectors are an axis of the array, but it has no name.
        return {decode(name): tensor.shape[axis] for axis, name in enumerate(names) if name}

    def _arrange(self, label: str, view: str | None, where: str | None) -> Result:
        options = TensorOptions(filter=encode(where), view=encode(view))
        try:
            return Result("gputrace_trace_tensor", self._handle, encode(label), ctypes.byref(options))
        except Error as error:
            if error._status != E_NOT_FOUND:
                raise
        among = f" where {where}" if where else ""
        raise KeyError(f"no entry has the tag {label!r}{among}; the labels are {self.labels()}")

    def visit(
        self, printer: Printer | None = None, handler: Handler | None = None, *, where: str | None = None
    ) -> None:
        """Calls `printer(label, array)` for each log, and then `handler(logs)` with them all."""
        labels = self.labels()
        if where:
            selected = self._tags(where)
            labels = [label for label in labels if selected.get(label)]
        logs = {label: self.tensor(label, where=where) for label in labels}
        if printer:
            for label, array in logs.items():
                printer(label, array)
        if handler:
            handler(logs)

    def save(self, path: Path) -> None:
        """Writes the whole file or nothing. A name that ends in .zst is compressed."""
        call("gputrace_trace_save", self._handle, os.fsencode(path))


def as_bytes(source: object) -> NDArray[np.uint8]:
    """Anything with the buffer protocol, or that NumPy can make an array of, such as a tensor on the CPU."""
    array = np.frombuffer(source, np.uint8) if isinstance(source, bytes) else np.asarray(source)
    if array.dtype.hasobject:
        raise Error(f"expected a path, bytes or an array, not {type(source).__name__}")
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _extent(size: int | Sequence[int] | None) -> tuple[int, ...]:
    """A size along x, y and z, as the library takes it. Zeros mean that it is not given."""
    if size is None:
        return (0, 0, 0)
    lengths = [size] if isinstance(size, int) else list(size)
    if not 1 <= len(lengths) <= 3 or not all(0 < length < 2**32 for length in lengths):
        raise Error(f"expected one to three positive sizes, x first, not {size}")
    return (*lengths, 1, 1)[:3]


def _open_bytes(name: str, source: object, options: OpenOptions) -> Trace:
    data = as_bytes(source)
    memory = ctypes.c_void_p(data.ctypes.data), ctypes.c_size_t(data.size)
    return Trace(create("gputrace_trace_open_bytes", encode(name), *memory, ctypes.byref(options)))


def open(
    source: object,
    *,
    size: int | Sequence[int] | None = None,
    group_size: int | Sequence[int] | None = None,
    tags: Path | None = None,
    pattern: str | None = None,
) -> Trace:
    """Opens a file, or a copy of the bytes of a file or of a debug buffer. The options are the command line's."""
    options = OpenOptions(
        size=_extent(size),
        group_size=_extent(group_size),
        tags=None if tags is None else os.fsencode(tags),
        pattern=encode(pattern),
    )
    if isinstance(source, str | os.PathLike):
        return Trace(create("gputrace_trace_open_file", os.fsencode(source), ctypes.byref(options)))
    return _open_bytes("buffer", source, options)


def as_trace(source: object, name: str) -> Trace:
    """As `open()`, but an array stands for its values and not for a file's bytes. Reports call it `name`."""
    if isinstance(source, Trace):
        return source
    if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        return open(source)
    file = io.BytesIO()
    np.save(file, np.asarray(source))
    return _open_bytes(name, file.getbuffer(), OpenOptions())
