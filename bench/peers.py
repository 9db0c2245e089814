"""The same three jobs in DuckDB and Polars. Loading their tables is not timed."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

from measure import best_of, timed


@dataclass
class Figures:
    summary: float
    filter: float
    diff: float
    selected: int
    differing: int


@dataclass
class Results:
    summary: dict[str, float]
    filter: dict[str, float]
    diff: dict[str, float]
    selected: int
    differing: int


def load(path: str) -> Any:
    """A metal-debug dump as an Arrow table."""
    words = np.memmap(path, np.uint32, "r")
    thread, tag, kind, bits = words[2 : 2 + 4 * int(words[0])].reshape(-1, 4).T
    value = np.where(kind == 0, bits.view(np.float32), bits.astype(np.float32))
    return pa.table({"thread": np.array(thread), "tag": np.array(tag), "value": value})


def in_duckdb(a: str, b: str) -> Figures:
    database = duckdb.connect()
    database.execute("set enable_progress_bar = false")
    for name, path in (("a", a), ("b", b)):
        database.register("loaded", load(path))
        database.execute(f"create table {name} as select * from loaded")
        database.unregister("loaded")
    answers: list[Any] = []

    def time_query(runs: int, query: str) -> float:
        return best_of(runs, lambda: timed(lambda: answers.append(database.execute(query).fetchall())))

    summary = time_query(
        3,
        "select tag, count(*), min(value), max(value), avg(value), count_if(isnan(value)) from b group by tag",
    )
    filtering = time_query(
        5, "select count(*) from b where tag = 4 and value > 0.5 and value != 'nan' and thread % 2048 < 1000"
    )
    numbered = "(select *, row_number() over (partition by thread, tag order by rowid) as iter from {})"
    diff = time_query(
        1,
        f"select count(*) from {numbered.format('a')} x join {numbered.format('b')} y using (thread, tag, iter) "
        "where x.value != y.value",
    )
    return Figures(summary, filtering, diff, answers[-2][0][0], answers[-1][0][0])


def in_polars(a: str, b: str) -> Figures:
    first, second = pl.DataFrame(load(a)), pl.DataFrame(load(b))
    value = pl.col("value")
    figures = [
        pl.len(),
        value.min().alias("min"),
        value.max().alias("max"),
        value.mean().alias("mean"),
        value.is_nan().sum(),
    ]
    test = (pl.col("tag") == 4) & (value > 0.5) & value.is_not_nan() & (pl.col("thread") % 2048 < 1000)
    answers: list[int] = []

    def select() -> None:
        answers.append(second.lazy().filter(test).collect().height)

    def compare() -> None:
        x, y = (table.sort("thread", maintain_order=True)["value"] for table in (first, second))
        answers.append(int((x != y).sum()))

    summary = best_of(3, lambda: timed(lambda: second.lazy().group_by("tag").agg(figures).collect()))
    return Figures(summary, best_of(5, lambda: timed(select)), timed(compare), answers[-2], answers[-1])


def measure(a: str, b: str) -> Results:
    """Each peer has a process of its own, so that its memory is free again afterwards."""
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        found = {
            name: pool.submit(job, a, b).result()
            for name, job in (("DuckDB", in_duckdb), ("Polars", in_polars))
        }
    ((selected, differing),) = {(figures.selected, figures.differing) for figures in found.values()}
    return Results(
        {name: figures.summary for name, figures in found.items()},
        {name: figures.filter for name, figures in found.items()},
        {name: figures.diff for name, figures in found.items()},
        selected,
        differing,
    )
