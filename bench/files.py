"""Times the diff of two arrays beside NumPy, `dump` beside DuckDB, and the writing of Parquet."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from main import Data
from measure import best_of, peak_memory, timed, timed_command
from tables import row, start_table

RTOL = 1e-5
DUMP_ROWS = 208  # of the grid, which makes ten million entries
PARQUET_ROWS = 2048


def numpy_diff(a: Path, b: Path) -> int:
    return len(np.argwhere(~np.isclose(np.load(a), np.load(b), rtol=RTOL, atol=0, equal_nan=True)))


def spoil(array: Any, case: str) -> None:
    if case == "a few wrong":
        array[7::1001, 13] += 1
    elif case == "one column in 16 wrong":
        array[:, 15::16] += 1
    else:
        array *= np.float32(1 + RTOL / 10)


def compare_arrays(build: Path, folder: Path, rows: int, case: str) -> None:
    a, b = folder / "a.npy", folder / "b.npy"
    array = np.random.default_rng(1).standard_normal((rows, 5000), np.float32)
    np.save(a, array)
    spoil(array, case)
    np.save(b, array)
    command = [str(build / "bin/gputrace"), "diff", str(a), str(b), "--rtol", str(RTOL)]
    found = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=False).stdout)
    if found["differing"] != numpy_diff(a, b):
        sys.exit(f"NumPy counts other differences than {command}")

    theirs = best_of(5, partial(timed, partial(numpy_diff, a, b)))
    ours = best_of(5, partial(timed_command, command))
    row(
        f"{array.nbytes / 1e6:,.0f} MB, {case}",
        f"{ours:.3f} s",
        f"{theirs:.2f} s ({theirs / ours:.1f}x slower)",
        f"{peak_memory(command) / array.size:.2f} B",
    )


def dump_into(command: list[str], path: Path) -> float:
    with path.open("wb") as file:
        return timed(partial(subprocess.run, command, stdout=file, check=True))


def compare_dumps(build: Path, folder: Path) -> None:
    """DuckDB copies the table that our CSV holds, which it has loaded already. Both write to a file."""
    data = Data(build, folder, "raw", "warps", DUMP_ROWS)
    data.generate("b")
    out = folder / "out"
    dump_into(data.gputrace("dump", data.path("b"), "--format", "csv"), out)
    database = duckdb.connect()
    database.execute("set enable_progress_bar = false")
    database.execute(f"create table t as from read_csv('{out}', types = {{'value': 'float'}})")
    rows = database.execute("select count(*) from t").fetchall()[0][0]

    start_table("Format", "gputrace", "DuckDB's `COPY`", title=f"`dump` of {rows:,} entries:")
    for ours_as, theirs_as in (("csv", "csv"), ("text", "csv"), ("jsonl", "json")):
        copy = partial(database.execute, f"copy t to '{out}' (format {theirs_as})")
        theirs = best_of(3, partial(timed, copy))
        ours = best_of(3, partial(dump_into, data.gputrace("dump", data.path("b"), "--format", ours_as), out))
        row(ours_as, f"{ours:.2f} s", f"{theirs:.2f} s as {theirs_as} ({theirs / ours:.1f}x slower)")


def write_parquet(build: Path, folder: Path) -> None:
    """The time includes the start of Python, and the memory includes its libraries."""
    data = Data(build, folder, "raw", "warps", PARQUET_ROWS)
    data.generate("b")
    out = folder / "out.parquet"
    program = "import sys, gputrace; gputrace.open(sys.argv[1]).to_parquet(sys.argv[2])"
    command = [sys.executable, "-c", program, data.path("b"), str(out)]
    seconds, memory = timed_command(command), peak_memory(command)
    rows = duckdb.sql(f"select count(*) from '{out}'").fetchall()[0][0]

    start_table("Entries", "Time", "Memory", "File", title="`Trace.to_parquet()`:")
    row(f"{rows:,}", f"{seconds:.0f} s", f"{memory / 1e6:.0f} MB", f"{out.stat().st_size / 1e6:.0f} MB")


def main(build: Path) -> None:
    with tempfile.TemporaryDirectory(dir=build) as name:
        start_table("Two arrays of f32", "gputrace", "NumPy", "Memory an element")
        for case in ("a few wrong", "one column in 16 wrong", "all within the tolerance"):
            compare_arrays(build, Path(name), 5000, case)
        compare_arrays(build, Path(name), 50_000, "one column in 16 wrong")
        compare_dumps(build, Path(name))
        write_parquet(build, Path(name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
