"""Turns the library's batches of entries into dicts of NumPy columns."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import DTYPES, Result, create, decode, encode, library
from ._structs import Batch, EntriesOptions, Strings

Columns = dict[str, NDArray[Any]]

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


def read_columns(trace: ctypes.c_void_p, where: str | None) -> Columns:
    """Reads all the selected entries as one batch, whose numbers NumPy then uses with no copy."""
    options = EntriesOptions(filter=encode(where), batch_rows=ALL_ROWS)
    cursor = create("gputrace_trace_entries", trace, ctypes.byref(options))
    try:
        result = Result("gputrace_cursor_next", cursor)
    finally:
        library.gputrace_cursor_close(cursor)
    if not result:
        return {name: np.empty(0, dtype) for name, dtype in COLUMNS.items()}
    return _columns_of(result)


def _columns_of(result: Result) -> Columns:
    batch = result.struct(Batch)
    columns = {}
    for name, dtype in COLUMNS.items():
        if dtype == STRINGS:
            columns[name] = _strings(result, getattr(batch, name), batch.rows)
        else:
            columns[name] = result.array(getattr(batch, name), dtype, batch.rows)

    types = _names(batch.type)
    if len(types) == 1 and types[0]:
        columns["value"] = _values_as(types[0], columns)
    for axis in range(batch.rank):
        columns[f"index{axis}"] = result.array(batch.index[axis], "i4", batch.rows)
    if batch.message.codes:
        columns["message"] = _strings(result, batch.message, batch.rows)
    return columns


def _names(column: Strings) -> list[str]:
    return [decode(name) for name in column.names[: column.name_count]]


def _strings(result: Result, column: Strings, rows: int) -> NDArray[Any]:
    return np.array(_names(column), object).take(result.array(column.codes, "u4", rows))


def _values_as(type_name: str, columns: Columns) -> NDArray[Any]:
    """The values in the type that they all share. Few dataframe libraries take 16-bit floats, so those widen."""
    if type_name in ("i64", "u64"):
        return columns["bits"].astype(DTYPES[type_name])
    if type_name in ("f16", "bf16"):
        return columns["value"].astype("f4")
    return columns["value"].astype(DTYPES[type_name])
