"""Turns the library's batches of entries into dicts of NumPy columns."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import DTYPES, Error, Result, create, decode, encode, library
from ._structs import Batch, EntriesOptions, Strings

Columns = dict[str, NDArray[Any]]

# Makes a column of strings from the distinct ones, and each row's index into those.
StringMaker = Callable[[list[str], NDArray[np.uint32]], Any]

ALL_ROWS = 2**64 - 1
STRINGS = "O"

# The columns that every trace has, in order, with their types in the batch.
COLUMNS = {
    "dispatch": "u4",
    "thread": "u8",
    "x": "u8",
    "y": "u8",
    "z": "u8",
    "tag": STRINGS,
    "kind": STRINGS,
    "type": STRINGS,
    "value": "f8",
    "component": "u1",
    "file": STRINGS,
    "line": "u4",
    "iter": "u4",
    "bits": "u8",
}


def read_batches(trace: ctypes.c_void_p, where: str | None, rows: int) -> Iterator[Result]:
    """Each result is a `Batch`, and is freed once nothing uses its columns."""
    if rows < 1:
        raise Error(f"a batch needs at least one row, not {rows}")
    options = EntriesOptions(filter=encode(where), batch_rows=rows)
    cursor = create("gputrace_trace_entries", trace, ctypes.byref(options))
    try:
        while result := Result("gputrace_cursor_next", cursor):
            yield result
    finally:
        library.gputrace_cursor_close(cursor)


def read_columns(trace: ctypes.c_void_p, where: str | None) -> Columns:
    """Reads all the selected entries as one batch, whose numbers NumPy then uses with no copy."""
    for result in read_batches(trace, where, ALL_ROWS):
        columns = columns_of(result, spell_out)
        types = _names(result.struct(Batch).type)
        if len(types) == 1 and types[0]:
            columns["value"] = _values_as(types[0], columns)
        return columns
    return empty_columns(spell_out)


def spell_out(names: list[str], codes: NDArray[np.uint32]) -> NDArray[Any]:
    return np.array(names, object).take(codes)


def empty_columns(make_strings: StringMaker) -> Columns:
    return {
        name: make_strings([], np.empty(0, np.uint32)) if dtype == STRINGS else np.empty(0, dtype)
        for name, dtype in COLUMNS.items()
    }


def columns_of(result: Result, make_strings: StringMaker) -> Columns:
    batch = result.struct(Batch)

    def strings(column: Strings) -> Any:
        return make_strings(_names(column), result.array(column.codes, "u4", batch.rows))

    columns = {}
    for name, dtype in COLUMNS.items():
        column = getattr(batch, name)
        columns[name] = strings(column) if dtype == STRINGS else result.array(column, dtype, batch.rows)
    for axis in range(batch.rank):
        columns[f"index{axis}"] = result.array(batch.index[axis], "i4", batch.rows)
    if batch.message.codes:
        columns["message"] = strings(batch.message)
    return columns


def _names(column: Strings) -> list[str]:
    return [decode(name) for name in column.names[: column.name_count]]


def _values_as(type_name: str, columns: Columns) -> NDArray[Any]:
    """The values in the type that they all share. Few dataframe libraries take 16-bit floats, so those widen."""
    if type_name in ("i64", "u64"):
        return columns["bits"].astype(DTYPES[type_name])
    if type_name in ("f16", "bf16"):
        return columns["value"].astype("f4")
    return columns["value"].astype(DTYPES[type_name])
