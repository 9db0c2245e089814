"""Times a summary, a filter and a diff in DuckDB and Polars. Loading their tables is not timed."""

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
    """One peer's seconds for each job, and the rows that its filter and its diff counted."""

    summary: float
    filter: float
    diff: float
    selected: int
    differing: int


@dataclass
class Results:
    """The seconds for each job by the name of the peer, and the counts on which the peers agree."""

    summary: dict[str, float]
    filter: dict[str, float]
    diff: dict[str, float]
    selected: int
    differing: int


def load(path: str) -> Any:
    """A metal-debug dump as an Arrow table."""
    words = np.memmap(path, np.uint32, "r")
    header_words, entry_words, entries = 2, 4, int(words[0])
    body = words[header_words : header_words + entry_words * entries]
    thread, tag, kind, bits = body.reshape(entries, entry_words).T
    value = np.where(kind == 0, bits.view(np.float32), bits.astype(np.float32))
    return pa.table({"thread": np.array(thread), "tag": np.array(tag), "value": value})


def in_duckdb(a: str, b: str) -> Figures:
    database = duckdb.connect()
    database.execute("set enable_progress_bar = false")
    for name, path in (("a", a), ("b", b)):
        database.register("loaded", load(path))
        database.execute(f"create table {name} as select * from loaded")
        database.unregister("loaded")

    def time_query(runs: int, query: str) -> tuple[float, Any]:
        """The best time of the query, and the first cell of its answer."""
        answers: list[Any] = []
        seconds = best_of(runs, lambda: timed(lambda: answers.extend(database.execute(query).fetchall())))
        return seconds, answers[0][0]

    summary, _ = time_query(
        3,
        "select tag, count(*), min(value), max(value), avg(value), count_if(isnan(value)) from b group by tag",
    )
    filtering, selected = time_query(
        5, "select count(*) from b where tag = 4 and value > 0.5 and value != 'nan' and thread % 2048 < 1000"
    )
    numbered = "(select *, row_number() over (partition by thread, tag order by rowid) as iter from {})"
    diff, differing = time_query(
        1,
        f"select count(*) from {numbered.format('a')} x join {numbered.format('b')} y using (thread, tag, iter) "
        "where x.value != y.value",
    )
    return Figures(summary, filtering, diff, selected, differing)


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
    counts: dict[str, int] = {}

    def select() -> None:
        counts["selected"] = second.lazy().filter(test).collect().height

    def compare() -> None:
        x, y = (table.sort("thread", maintain_order=True)["value"] for table in (first, second))
        counts["differing"] = int((x != y).sum())

    summary = best_of(3, lambda: timed(lambda: second.lazy().group_by("tag").agg(figures).collect()))
    filtering = best_of(5, lambda: timed(select))
    diff = timed(compare)
    return Figures(summary, filtering, diff, counts["selected"], counts["differing"])


def measure(a: str, b: str) -> Results:
    """Runs both peers, each in a process of its own, so that its memory is free again afterwards."""
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        found = {
            name: pool.submit(job, a, b).result()
            for name, job in (("DuckDB", in_duckdb), ("Polars", in_polars))
        }
    counts = {(figures.selected, figures.differing) for figures in found.values()}
    if len(counts) > 1:
        raise RuntimeError(f"the peers disagree on the rows selected and differing: {counts}")
    selected, differing = counts.pop()
    return Results(
        {name: figures.summary for name, figures in found.items()},
        {name: figures.filter for name, figures in found.items()},
        {name: figures.diff for name, figures in found.items()},
        selected,
        differing,
    )
