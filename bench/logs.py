"""How fast text logs are parsed: the whole of `gputrace check`, on about 200 MB of each layout."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import best_of, timed_command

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


def fill(path: Path, heading: str, body: str) -> None:
    path.write_text(heading + body * (SIZE // len(body)))


def report(name: str, command: list[str], path: Path) -> None:
    seconds = best_of(5, partial(timed_command, [*command, str(path)]))
    print(f"| {name} | {path.stat().st_size / seconds / 1e6:.0f} |", flush=True)


def main(build: Path) -> None:
    gputrace = str(build / "bin/gputrace")
    print("\n| Text log | MB/s |\n| --- | --- |")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        path = Path(folder) / "log.txt"
        for name, line in LAYOUTS.items():
            fill(path, "", "".join(map(line, range(DISTINCT_LINES))))
            report(name, [gputrace, "check", *(PATTERN if "pattern" in name else [])], path)
        fill(path, "", "".join(map(LAYOUTS["Validation layer"], range(DISTINCT_LINES))))
        trace = str(Path(folder) / "trace.bin")
        subprocess.run([gputrace, "convert", str(path), "-o", trace], capture_output=True, check=True)
        for name, layout in (("CSV", "csv"), ("JSON Lines", "jsonl")):
            with path.open("w") as out:
                subprocess.run([gputrace, "dump", trace, "--format", layout], stdout=out, check=True)
            report(name, [gputrace, "check"], path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
