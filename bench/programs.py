"""Times the explorer on what long programs give it: very many dispatches, and a log that is still arriving."""

import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from capture import WORK, Bench
from explorer import time_until
from logs import LAYOUTS
from measure import best_of
from tables import row, start_table

DISPATCHES = 100_000
LINES_PER_PIECE = 30_000  # about a megabyte


def list_dispatches(bench: Bench) -> None:
    bench.compile(WORK)
    bench.run([str(bench.build / "bin/gputrace"), "capture", "--time", "-o", "t.bin", "--"], 1, DISPATCHES)
    command = [str(bench.build / "bin/gputrace-tui"), str(bench.folder / "t.bin")]
    seconds = best_of(3, partial(time_until, command, "binding"))
    row(f"The list of {DISPATCHES:,} dispatches", f"{seconds:.2f} s")


def follow_pipe(bench: Bench) -> None:
    """The writer never waits, and ends with a NaN, which shows once all has been read."""
    piece = bench.folder / "piece.log"
    piece.write_text("".join(map(LAYOUTS["Triton"], range(LINES_PER_PIECE))))
    explorer = shlex.quote(str(bench.build / "bin/gputrace-tui"))
    for pieces in (10, 100, 400):
        writer = f"for i in $(seq {pieces}); do cat {shlex.quote(str(piece))}; done"
        script = f"{{ {writer}; echo 'pid (0, 0, 0) idx (   0) x: nan'; }} | {explorer} -"
        seconds = best_of(3, partial(time_until, ["sh", "-c", script], "NaN"))
        megabytes = pieces * piece.stat().st_size / 1e6
        row(f"Following a pipe of {megabytes:.0f} MB", f"{seconds:.2f} s, {megabytes / seconds:.0f} MB/s")


def main(build: Path) -> None:
    start_table("From the start of the explorer", "Time")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        bench = Bench(build, Path(folder))
        list_dispatches(bench)
        follow_pipe(bench)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
