"""Streams batches of entries into a Parquet file, through pyarrow."""

import json
import os
import pathlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import columns_of, empty_columns
from ._library import Error, Path, Result


def write_parquet(path: Path, batches: Iterator[Result], summary: dict[str, Any]) -> None:
    """Each batch becomes a row group. The file's metadata says whether the trace was complete."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise Error("writing Parquet needs pyarrow: pip install pyarrow") from error

    def dictionary(names: list[str], codes: NDArray[np.uint32]) -> Any:
        valid_utf8 = [name.encode(errors="replace") for name in names]
        return pyarrow.DictionaryArray.from_arrays(codes.view(np.int32), pyarrow.array(valid_utf8, "string"))

    tables = (pyarrow.table(columns_of(batch, dictionary)) for batch in batches)
    table = next(tables, None) or pyarrow.table(empty_columns(dictionary))
    facts = {key: summary[key] for key in ("complete", "dropped", "device")}
    schema = table.schema.with_metadata({"gputrace": json.dumps(facts)})

    # Others may be reading the folder, so the file gets its name only when it is whole.
    unfinished = pathlib.Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
    try:
        with pyarrow.parquet.ParquetWriter(unfinished, schema, compression="zstd") as writer:
            while table is not None:
                writer.write_table(table)
                table = next(tables, None)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
