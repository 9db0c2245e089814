"""What recording costs, what tuning gains, and how fast `access` reads."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from capture import WORK, Bench
from measure import best_of, timed_command
from tables import row, start_table

ROOT = Path(__file__).resolve().parent.parent


def gputrace(bench: Bench, *arguments: str) -> str:
    command = [str(bench.build / "bin/gputrace"), *arguments]
    return subprocess.run(command, cwd=bench.folder, capture_output=True, text=True, check=True).stdout


def recording_cost(bench: Bench) -> None:
    groups, rounds = 4096, 200
    bench.compile(WORK.replace("if (x > 2) v[0] = x;", "v[t % v.length()] += x;"))
    alone = min(bench.run([], groups, rounds).seconds for _ in range(3))
    start_table(f"{rounds} dispatches, which take {alone:.2f} s", "Time", "Memory held", "On disk")
    for name, limit in (("`record`", "4"), ("`record --max-per-kernel 0`", "0")):
        prefix = [str(bench.build / "bin/gputrace"), "record", "--max-per-kernel", limit, "-o", "rec", "--"]
        seconds = min(bench.run(prefix, groups, rounds).seconds for _ in range(3))
        summary = json.loads(gputrace(bench, "summary", "rec", "--json"))
        # Each region is held twice: as it was before the dispatch, and after.
        held = sum(2 * region["size"] for job in summary["dispatch_list"] for region in job["regions"])
        row(name, f"{seconds / alone:.2f}x", f"{held / 1024:,.0f} KiB", f"{summary['bytes'] / 1024:,.0f} KiB")


def tuning_gain(bench: Bench) -> None:
    run = [str(bench.build / "bin/gputrace"), "run", str(ROOT / "examples/polynomial.comp"), "-o", "t.bin"]
    launch = ["--groups", "65535", "--buffer", "0=zeros:256K", "--push", "u32:65535,u32:64"]
    gputrace(bench, "record", "-o", "poor", "--", *run, *launch)
    result = json.loads(gputrace(bench, "tune", "poor", "--trials", "12", "--json"))
    times = f"{result['baseline_ms']:.1f} ms to {result['best']['ms']:.1f} ms"
    print(
        f"\n`tune` takes examples/polynomial.comp from {times} in 12 trials, verified: {result['speedup']:.1f}x."
    )


def access_rate(bench: Bench) -> None:
    body = "for (uint i = 0; i < 8; i++) v[(t * 8 + i) % 4096] = 1;"
    bench.compile(body)
    launch = ["--groups", "4096", "--buffer", "0=zeros:16K", "--max-entries", "6M"]
    gputrace(bench, "run", "k.spv", *launch, "--watch-access", "-o", "a.bin")
    entries = json.loads(gputrace(bench, "check", "a.bin", "--json"))["entries"]
    command = [str(bench.build / "bin/gputrace"), "access", str(bench.folder / "a.bin")]
    seconds = best_of(3, partial(timed_command, command))
    print(f"\n`access` takes {seconds * 1e9 / entries:.0f} ns for each of {entries:,} accesses.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as name:
        for measurement in (recording_cost, tuning_gain, access_rate):
            measurement(Bench(Path(sys.argv[1]).resolve(), Path(name).resolve()))
