"""The memory that capturing and recording add to a program, and how recording grows with its length."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from capture import KERNEL, PRINT, Bench
from tables import row, start_table

MEGABYTE = 1_000_000
CALLS_DBG = """#version 450
#include "gputrace.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint v[]; };
void main() { dbg(1, v[0]); }
"""
LOGGING_KERNELS = {
    "print once": KERNEL.replace("BODY", PRINT),
    "print in a loop": KERNEL.replace("BODY", f"for (uint i = 0; i <= v[0]; i++) {PRINT}"),
    "call `dbg`": CALLS_DBG,
}
READS_WEIGHTS = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint v[]; };
layout(binding = 1) readonly buffer Weights { uint w[]; };
void main() { v[gl_LocalInvocationIndex] += w[0]; }
"""


def run_client(bench: Bench, options: list[str], *arguments: object) -> tuple[float, int]:
    """Runs the client, under gputrace if there are options. Returns the seconds and the peak resident bytes."""
    prefix = [str(bench.build / "bin/gputrace"), *options, "--"] if options else []
    command = [*prefix, str(bench.build / "tests/client"), *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def recorded_dispatches(bench: Bench, folder: str) -> int:
    command = [str(bench.build / "bin/gputrace"), "summary", "--json", folder]
    summary = json.loads(subprocess.check_output(command, cwd=bench.folder))
    return int(summary["dispatches"])


def memory_row(name: str, alone: int, ours: int) -> None:
    row(name, *(f"{size / MEGABYTE:,.0f} MB" for size in (alone, ours, ours - alone)))


def peak_memory(bench: Bench) -> None:
    """A kernel that calls dbg cannot run alone, so each that logs is set against one that does not."""
    start_table("Peak memory, in one command buffer", "Alone", "Under gputrace", "Added")
    bench.compile("v[t] += 1;")
    _, alone = run_client(bench, [], "batch", 1, 10_000)
    for name, source in LOGGING_KERNELS.items():
        bench.compile_source(source)
        _, ours = run_client(bench, ["capture", "-o", "t.bin"], "batch", 1, 10_000)
        assert bench.captured_entries() == 640_000
        memory_row(f"10,000 dispatches whose 64 threads {name}", alone, ours)

    bench.compile_source(READS_WEIGHTS)
    _, alone = run_client(bench, [], "constant-weights", 100, 30)
    _, ours = run_client(bench, ["record", "--max-per-kernel", "0", "-o", "rec"], "constant-weights", 100, 30)
    assert recorded_dispatches(bench, "rec") == 30
    memory_row("30 recorded dispatches that read 100 MB", alone, ours)


def recording_growth(bench: Bench) -> None:
    """Each dispatch changes its buffer, so each adds a file to the recording."""
    bench.compile("v[t] += 1;")
    start_table("`record --max-per-kernel 0`, a dispatch", "1,000", "10,000", "100,000")
    for name, scenario in (("In one command buffer", "batch"), ("Each in its own submission", "rerecord")):
        cells = []
        for count in (1000, 10_000, 100_000):
            folder = f"{scenario}-{count}"  # a new one, so that no old recording is removed on the clock
            seconds, _ = run_client(
                bench, ["record", "--max-per-kernel", "0", "-o", folder], scenario, 1, count
            )
            assert recorded_dispatches(bench, folder) == count
            cells.append(f"{seconds / count * 1e3:.2f} ms")
        row(name, *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as name:
        for measurement in (peak_memory, recording_growth):
            measurement(Bench(Path(sys.argv[1]).resolve(), Path(name).resolve()))
