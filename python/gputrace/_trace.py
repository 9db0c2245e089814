"""Opening a trace, and reading and printing its summary, entries and tensors."""

import contextlib
import ctypes
import io
import json
import os
import pathlib
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_bytes, as_npy, as_safetensors
from ._columns import columns_of, read_batches, read_columns, spell_out
from ._library import (
    DTYPES,
    E_NOT_FOUND,
    REPORT_ENTRIES,
    REPORT_SUMMARY,
    REPORT_SUMMARY_JSON,
    Error,
    Path,
    Result,
    call,
    create,
    decode,
    encode,
    library,
    run_command,
    tag_filter,
)
from ._notebook import MOST_ENTRIES_SHOWN, framed, preformatted
from ._parquet import write_parquet
from ._structs import OpenOptions, Tags, TagsOptions, Tensor, TensorOptions

Printer = Callable[[str, NDArray[Any]], object]
Handler = Callable[[dict[str, NDArray[Any]]], object]

BATCH_ROWS = 1 << 18


class Trace:
    """What kernels logged. `where` is always a filter, as in "tag == acc && M < 8".

    Get one from `open()` or a `DebugBuffer`, and use it from one thread at a time.
    """

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle = handle
        self._is_from_dict = False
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

    def batches(
        self, where: str | None = None, *, rows: int = BATCH_ROWS
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """As `entries()`, so many rows at a time. Every batch has the same columns, and `value` is float64."""
        for result in read_batches(self._handle, where, rows):
            yield columns_of(result, spell_out)

    def to_parquet(self, path: Path, where: str | None = None) -> None:
        """Streams the columns of `batches()` into a file, whole or not at all. It needs pyarrow."""
        summary = self.summary(where)
        if not summary["complete"]:
            warnings.warn(f"{path} comes from an incomplete trace: print the trace to see why", stacklevel=2)
        write_parquet(path, read_batches(self._handle, where, BATCH_ROWS), summary)

    @property
    def breakpoint_hit(self) -> bool:
        """Whether any thread hit a `dbg_break`, even if the buffer was full by then."""
        return bool(self._breakpoints())

    def _breakpoints(self) -> list[str]:
        """The tags of those that were hit. A filter on the kind would miss a hit whose entry was dropped."""
        return [finding["tag"] for finding in self.summary()["findings"] if finding["kind"] == "break"]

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

    def grid(self, label: str, *, where: str | None = None, masked: bool = False) -> NDArray[Any]:
        """As `tensor()`, without the axes of size 1. A tag that each thread logs once has the grid's own shape."""
        return self.tensor(label, where=where, masked=masked).squeeze()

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
        logs = _Logs(self, where)
        logs.update((label, self.tensor(label, where=where)) for label in labels)
        if printer:
            for label, array in logs.items():
                printer(label, array)
        if handler:
            handler(logs)

    def save(self, path: Path) -> None:
        """Writes the whole file or nothing. A name that ends in .zst is compressed."""
        call("gputrace_trace_save", self._handle, os.fsencode(path))

    # ---- Printing, as metal-debug's session does ----

    def dump(self, where: str | None = None) -> None:
        """Prints the entries, by dispatch and thread."""
        print(self._report(REPORT_ENTRIES, where), end="")

    def dump_tag(self, tag: str | int, where: str | None = None) -> None:
        """Prints the entries of one tag."""
        if not self._tags(tag_filter(tag, None)):
            raise KeyError(f"no entry has the tag {tag!r}; the tags are {list(self._tags(None))}")
        self.dump(tag_filter(tag, where))

    def dump_grid(self, tag: str | int, where: str | None = None) -> None:
        """Prints each thread's last value of the tag, laid out as the grid is."""
        print(self._run("grid", {"where": where}, tag), end="")

    def dump_stats(self, tag: str | int | None = None, where: str | None = None) -> None:
        """Prints the count, min, max and mean of one tag or of each, with those from `dbg_stats`."""
        print(self._run("stats", {"where": where}, tag), end="")

    def dump_histogram(
        self, tag: str | int, where: str | None = None, *, range: tuple[float, float] | None = None
    ) -> None:
        """Prints a histogram of the tag's entries, and the one from `dbg_histogram`."""
        bounds = range and f"{range[0]},{range[1]}"
        print(self._run("hist", {"where": where, "range": bounds}, tag), end="")

    def dump_breakpoint(self) -> None:
        """Prints which threads hit each breakpoint, and what the first had logged before."""
        tags = " || ".join(tag_filter(tag, None) for tag in self._breakpoints())
        print(self._report(REPORT_SUMMARY, tags) if tags else "no breakpoint was hit\n", end="")

    # ---- The page ----

    def report(self, path: Path = "report.html", where: str | None = None) -> pathlib.Path:
        """Writes the HTML page of `gputrace report`, and returns its path."""
        self._run("report", {"where": where, "output": os.path.abspath(path)})
        return pathlib.Path(path)

    def _repr_html_(self) -> str:
        """What a notebook shows: that page or, for a large trace, the summary."""
        if self.summary()["entries"] > MOST_ENTRIES_SHOWN:
            return preformatted(f"{self}\nIt is too large to show here: report() writes its page.")
        with contextlib.redirect_stderr(io.StringIO()):  # the page has the warnings too
            return framed(self._run("report", {"output": "-"}))

    def __repr__(self) -> str:
        return str(self).rstrip()

    def _run(self, command: str, options: Mapping[str, str | None], tag: str | int | None = None) -> str:
        """Runs a command of the command line on a copy of the trace, and returns what it printed."""
        flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
        operands = ["trace"] if tag is None else ["trace", str(tag)]
        with tempfile.TemporaryDirectory() as folder:
            self.save(f"{folder}/trace")
            return run_command(command, *flags, "--", *operands, folder=folder)


class _Logs(dict[str, NDArray[Any]]):
    """What a handler gets. Arrays cannot say what failed, or was dropped or unwritten, so it keeps their trace too."""

    def __init__(self, trace: Trace, where: str | None) -> None:
        super().__init__()
        self.trace = trace
        self.where = where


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
    if isinstance(source, Mapping):
        return from_tensors(source)
    file, raw_type = as_npy(source)
    return _open_bytes(name, file, OpenOptions(layout=encode(raw_type)))


def from_tensors(logs: Mapping[Any, Any]) -> Trace:
    """Makes a trace of a copy of some arrays or tensors, by label.

    An item may also be what Wave gives a handler: a dict of "value", "symbolic_shape" and "iteration_dimensions".
    """
    trace = _open_bytes("tensors", as_safetensors(logs), OpenOptions())
    trace._is_from_dict = True
    return trace


def html_viewer(logs: Mapping[Any, Any]) -> None:
    """A handler, for Wave or for a `DebugBuffer`, that writes debug-view.html in the current folder."""
    if isinstance(logs, _Logs):
        logs.trace.report("debug-view.html", logs.where)
    else:
        from_tensors(logs).report("debug-view.html")
