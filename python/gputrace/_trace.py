import ctypes
import io
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import COLUMNS, DTYPES, Error, OpenOptions, Result, call, encode, library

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
        return dict(self._summarise(where).json())

    def __str__(self) -> str:
        return self._summarise(None).text("text")

    def _summarise(self, where: str | None) -> Result:
        return Result("bridge_summary", ["text", "json"], self._handle, encode(where))

    def entries(self, where: str | None = None) -> dict[str, NDArray[Any]]:
        """Columns for pandas, Polars or DuckDB, in the order of `gputrace dump`, with a row for each component.

        `value` has the entries' own type if they share one, or else is float64. `bits` is always exact.
        """
        result = Result("bridge_entries", ["json", *COLUMNS, "index"], self._handle, encode(where))
        facts = result.json()
        columns = {name: result.array(name, dtype, facts["rows"]) for name, dtype in COLUMNS.items()}
        types = [facts["type"][code] for code in np.flatnonzero(np.bincount(columns["type"]))]
        if len(types) == 1 and types[0]:
            source = "bits" if types[0] in ("i64", "u64") else "value"
            columns["value"] = columns[source].astype("f4" if "f16" in types[0] else DTYPES[types[0]])
        for name in ("tag", "kind", "type", "file"):
            columns[name] = np.array(facts[name], object)[columns[name]]
        order = "dispatch thread x y z tag kind type value component file line iter bits"
        columns = {name: columns[name] for name in order.split()}
        for axis, places in enumerate(result.array("index", "i4", facts["rank"], facts["rows"])):
            columns[f"index{axis}"] = places
        if facts["message"]:
            columns["message"] = np.array(facts["message"], object)
        return columns

    def labels(self) -> list[str]:
        """The tags that `tensor()` takes."""
        return list(Result("bridge_labels", ["json"], self._handle).json())

    def tensor(
        self, label: str, view: str | None = None, *, where: str | None = None, masked: bool = False
    ) -> NDArray[Any]:
        """A tag's values by index, from the last dispatch that has it. An ordinary tag is [iter, z, y, x].

        What is unwritten is NaN, or 0 for integers; with `masked`, it is masked.
        """
        result = self._arrange(label, view, where)
        facts = result.json()
        values = result.array("data", DTYPES[facts["type"]], *facts["shape"])
        return np.ma.MaskedArray(values, ~result.array("written", "?", *facts["shape"])) if masked else values

    def __getitem__(self, label: str) -> NDArray[Any]:
        return self.tensor(label)

    def axes(self, label: str) -> dict[str, int]:
        """The names and sizes of a tensor's axes, outermost first."""
        return {axis["name"]: axis["size"] for axis in self._arrange(label, None, None).json()["axes"]}

    def _arrange(self, label: str, view: str | None, where: str | None) -> Result:
        texts = map(encode, (label, view, where))
        result = Result("bridge_tensor", ["json", "data", "written"], self._handle, *texts)
        if not result.addresses["json"]:
            among = f" where {where}" if where else ""
            raise KeyError(f"no entry has the tag {label!r}{among}; the labels are {self.labels()}")
        return result

    def visit(
        self, printer: Printer | None = None, handler: Handler | None = None, *, where: str | None = None
    ) -> None:
        """Calls `printer(label, array)` for each log, and then `handler(logs)` with them all."""
        present = {tag["tag"] for tag in self.summary(where)["tags"] if tag["count"]} if where else None
        labels = [label for label in self.labels() if present is None or label in present]
        logs = {label: self.tensor(label, where=where) for label in labels}
        if printer:
            for label, array in logs.items():
                printer(label, array)
        if handler:
            handler(logs)

    def save(self, path: Path) -> None:
        call("gputrace_trace_save", self._handle, os.fsencode(path))


def as_bytes(source: object) -> NDArray[np.uint8]:
    """Anything with the buffer protocol, or that NumPy can make an array of, such as a tensor on the CPU."""
    array = np.frombuffer(source, np.uint8) if isinstance(source, bytes) else np.asarray(source)
    if array.dtype.hasobject:
        raise Error(f"expected a path, bytes or an array, not {type(source).__name__}")
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _extent(size: int | Sequence[int] | None) -> tuple[int, ...]:
    if size is None:
        return (0, 0, 0)
    lengths = [size] if isinstance(size, int) else list(size)
    if not 1 <= len(lengths) <= 3 or not all(0 < length < 2**32 for length in lengths):
        raise Error(f"expected one to three positive sizes, x first, not {size}")
    return (*lengths, 1, 1)[:3]


def _open(name: Path, data: NDArray[np.uint8] | None, options: OpenOptions) -> Trace:
    handle = ctypes.c_void_p()
    address, size = (None, 0) if data is None else (data.ctypes.data, data.size)
    memory = ctypes.c_void_p(address), ctypes.c_size_t(size)
    call("bridge_open", os.fsencode(name), *memory, ctypes.byref(options), ctypes.byref(handle))
    return Trace(handle)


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
        _extent(size), _extent(group_size), None if tags is None else os.fsencode(tags), encode(pattern)
    )
    if isinstance(source, str | os.PathLike):
        return _open(source, None, options)
    return _open("buffer", as_bytes(source), options)


def as_trace(source: object, name: str) -> Trace:
    """Here an array stands for its values, not for the bytes of a trace."""
    if isinstance(source, Trace):
        return source
    if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        return open(source)
    file = io.BytesIO()
    np.save(file, np.asarray(source))
    return _open(name, as_bytes(file.getbuffer()), OpenOptions())
