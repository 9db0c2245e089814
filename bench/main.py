"""Times gputrace beside cat, DuckDB and Polars in one run, and prints Markdown tables."""

import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import explorer
import peers
from measure import best_of, peak_memory, timed_command
from tables import row, start_table

ENTRIES_PER_ROW = 49_152
GROUP_ROWS = 16  # a grid has a whole number of groups
FILTER = "tag == 4 && value > 0.5 && x < 1000"


@dataclass
class Data:
    """The traces that bench/generate.c makes, in one format and shape. Each run is named by a letter."""

    build: Path
    folder: Path
    layout: str
    shape: str
    rows: int

    def path(self, run: str) -> str:
        return str(self.folder / f"{self.layout}-{run}.bin")

    def generate(self, runs: str) -> None:
        for run in runs:
            generator = [str(self.build / "bench/generate"), self.layout, run, self.shape, str(self.rows)]
            with open(self.path(run), "wb") as file:
                subprocess.run(generator, stdout=file, check=True)
            if self.layout == "raw":
                subprocess.run(self.gputrace("convert", self.path(run), "-o", self.path(run)), check=True)
        subprocess.run(["sync"], check=True)

    def options(self) -> list[str]:
        return ["--size", f"2048x{self.rows}", "--group-size", "16x16"]

    def gputrace(self, *arguments: str) -> list[str]:
        return [str(self.build / "bin/gputrace"), *arguments, *self.options()]

    def summary(self, run: str = "b") -> list[str]:
        return self.gputrace("summary", self.path(run))

    def diff(self, run: str = "b") -> list[str]:
        return self.gputrace("diff", self.path("a"), self.path(run))

    def explorer(self) -> list[str]:
        return [str(self.build / "bin/gputrace-tui"), self.path("b"), *self.options()]

    def write_source(self) -> str:
        """Returns the path of a .tags.json with a kernel of 200 lines, in which the entries' lines lie."""
        text = "".join(f'    dbg("tag {line}", x * {line}.0); // line {line}\n' for line in range(200))
        path = self.folder / "source.tags.json"
        path.write_text(json.dumps({"files": [{"name": "k.comp", "base": 0, "lines": 200, "text": text}]}))
        return str(path)

    def bytes_per_entry(self, memory: int, traces: int) -> str:
        return f"{memory / (traces * self.rows * ENTRIES_PER_ROW):.1f} B"


def versus(ours: float, theirs: dict[str, float]) -> str:
    def ratio(time: float) -> str:
        return f"{time / ours:.1f}x slower" if time > ours else f"{ours / time:.1f}x faster"

    return "; ".join(f"{name} {time:.2f} s ({ratio(time)})" for name, time in theirs.items())


def check_agreement(data: Data, peer_results: peers.Results) -> None:
    """Exits unless gputrace counts the same selected and differing entries as the peers."""
    selected = data.gputrace("summary", data.path("b"), "--where", FILTER)
    for command, expected in (
        (selected, f"{peer_results.selected:,} of"),
        (data.diff(), f"{peer_results.differing:,} of"),
    ):
        if expected not in subprocess.run(command, capture_output=True, text=True, check=False).stdout:
            sys.exit(f"the peers count {expected} but this does not: {shlex.join(command)}")


def compare(data: Data, peer_results: peers.Results) -> None:
    check_agreement(data, peer_results)
    entries = data.rows * ENTRIES_PER_ROW
    name = "metal-debug's" if data.layout == "metal" else "gputrace's"
    start_table("Work", "gputrace", "Others", title=f"{entries:,} entries in {name} format:")
    session = explorer.measure(data.explorer(), FILTER, entries)
    row("First screen of the explorer", f"{session.first_screen * 1e3:.0f} ms", "")
    row("Its index and findings", f"{session.indexed:.2f} s", "")
    row(
        "A key press: median, slowest",
        f"{session.median_key * 1e3:.1f} ms, {session.slowest_key * 1e3:.1f} ms",
        "",
    )
    if data.layout == "raw":  # metal-debug's entries have no lines
        opened, slowest_key = explorer.measure_source([*data.explorer(), "--tags", data.write_source()])
        row(
            "The source view: its spreads, its slowest key", f"{opened:.2f} s, {slowest_key * 1e3:.1f} ms", ""
        )
    for run, case in (("a", "no findings"), ("b", "NaNs all over the grid")):
        cat = best_of(9, partial(timed_command, ["cat", data.path(run)]))
        summary = best_of(9, partial(timed_command, data.summary(run)))
        row(f"`summary`, {case}", f"{summary:.2f} s", versus(summary, {"cat": cat, **peer_results.summary}))
    row(
        "A three-term filter in the explorer",
        f"{session.filter:.3f} s",
        versus(session.filter, peer_results.filter),
    )
    for run, case in (("b", "4,099"), ("c", "16")):
        diff = best_of(5, partial(timed_command, data.diff(run)))
        row(f"`diff`, one thread in {case} wrong", f"{diff:.2f} s", versus(diff, peer_results.diff))
    memory = [
        data.bytes_per_entry(peak_memory(data.summary()), traces=1),
        data.bytes_per_entry(session.memory, traces=1),
        data.bytes_per_entry(peak_memory(data.diff("c")), traces=2),
    ]
    row("Memory an entry: summary, explorer, diff", ", ".join(memory), "")


def scale(build: Path, folder: Path, most_rows: int) -> None:
    """Prints the cost of an entry at three sizes, which shows whether it is linear."""
    title = "Nanoseconds and bytes an entry, by size and shape:"
    start_table("Shape", "Entries", "`summary`", "`diff`", "Memory", title=title)
    a_tenth = max(GROUP_ROWS, most_rows // 10 // GROUP_ROWS * GROUP_ROWS)
    for shape in ("warps", "scattered", "one-thread", "many-tags"):
        for rows in sorted({GROUP_ROWS, a_tenth, most_rows}):
            data = Data(build, folder, "raw", shape, rows)
            data.generate("ab")
            entries = rows * ENTRIES_PER_ROW
            times = [best_of(3, partial(timed_command, command)) for command in (data.summary(), data.diff())]
            memory = data.bytes_per_entry(peak_memory(data.diff()), traces=2)
            row(shape, f"{entries:,}", *(f"{time * 1e9 / entries:.1f} ns" for time in times), memory)


def tensors(build: Path, folder: Path, rows: int) -> None:
    data = Data(build, folder, "raw", "tensor", rows)
    data.generate("ab")
    for run in "ab":
        Path(data.path(run)).with_suffix(".tags.json").write_text('{"4": "acc[iter, M, N]"}')
    reference = str(folder / "reference.npy")
    indexed, opened, redraw = explorer.measure_tensor(data.explorer())
    start_table("Work", "Time", title=f"A tensor of 4 x {rows} x 2048:")
    row("The explorer's index and findings", f"{indexed:.2f} s")
    row("Opening the `t` view", f"{opened:.2f} s")
    row("Its slowest redraw: sweep, transpose or zoom", f"{redraw * 1e3:.0f} ms")
    for work, command in (
        ("`tensor -o`", data.gputrace("tensor", data.path("a"), "-o", reference)),
        ("`diff` with another trace", data.diff()),
        ("`diff` with a `.npy`", data.gputrace("diff", data.path("b"), reference)),
    ):
        row(work, f"{best_of(2, partial(timed_command, command)):.2f} s")


def main(build: Path, rows: int) -> None:
    with tempfile.TemporaryDirectory(dir=build) as name:
        folder = Path(name)
        metal, ours = (Data(build, folder, layout, "warps", rows) for layout in ("metal", "raw"))
        metal.generate("abc")
        peer_results = peers.measure(metal.path("a"), metal.path("b"))
        compare(metal, peer_results)
        ours.generate("abc")
        compare(ours, peer_results)
        scale(build, folder, rows)
        tensors(build, folder, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
