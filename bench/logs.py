"""How fast text logs are parsed: the whole of `gputrace check`, on about 200 MB of each layout."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import best_of, timed_command
from tables import row, start_table

SIZE = 200_000_000
DISTINCT_LINES = 1 << 17
PATTERN = ["--pattern", "thread {thread}: {tag} = {value}"]
LAYOUTS: dict[str, Callable[[int], str]] = {
    "Validation layer": lambda i: (
        f"VVL-DEBUG-PRINTF x={i * 0.25:f} n={-i}\n"
        f"Stage = Compute.  Global invocation ID (x, y, z) = ({i}, 0, 0)\n"
        "Command buffer (0x5500aa00)\n\tCompute Dispatch Index 3\n"
        "Shader Module (0x30000000003) (internal ID 1)\nDebug shader printf message generated at a.comp:5\n"
    ),
    "Triton": lambda i: f"pid ({i >> 10}, 0, 0) idx ({i & 1023:4}) x: {i * 0.25:f}\n",
    "CUDA asserts": lambda i: (
        f"main.cu:21: void step(int): block: [{i >> 7},0,0], thread: [{i & 127},0,0] "
        "Assertion `gid < N` failed.\n"
    ),
    "`--pattern`": lambda i: f"thread {i}: acc = {i * 0.25:f}\n",
}


def write_log(path: Path, line: Callable[[int], str]) -> None:
    """Repeats one run of distinct lines until the file is about SIZE bytes long."""
    lines = "".join(map(line, range(DISTINCT_LINES)))
    path.write_text(lines * (SIZE // len(lines)))


def report(name: str, command: list[str], path: Path) -> None:
    seconds = best_of(5, partial(timed_command, [*command, str(path)]))
    row(name, f"{path.stat().st_size / seconds / 1e6:.0f}")


def main(build: Path) -> None:
    gputrace = str(build / "bin/gputrace")
    start_table("Text log", "MB/s")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        path = Path(folder) / "log.txt"
        for name, line in LAYOUTS.items():
            write_log(path, line)
            options = PATTERN if name == "`--pattern`" else []
            report(name, [gputrace, "check", *options], path)

        # CSV and JSON Lines are exports of one of those logs.
        write_log(path, LAYOUTS["Validation layer"])
        trace = str(Path(folder) / "trace.bin")
        subprocess.run([gputrace, "convert", str(path), "-o", trace], capture_output=True, check=True)
        for name, layout in (("CSV", "csv"), ("JSON Lines", "jsonl")):
            with path.open("w") as out:
                subprocess.run([gputrace, "dump", trace, "--format", layout], stdout=out, check=True)
            report(name, [gputrace, "check"], path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
