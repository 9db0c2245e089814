"""Times `gputrace capture` on tests/client, with nothing to instrument. The other benchmarks share its Bench."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tables import row, start_table

HEADERS = Path(__file__).resolve().parent.parent / "gpu/include"
GROUP = 64
KERNEL = f"""#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = {GROUP}) in;
layout(binding = 0) buffer Data {{ float v[]; }};
void main() {{
    uint t = gl_GlobalInvocationID.x;
    BODY
}}
"""
PRINT = 'debugPrintfEXT("loss=%f", t * 0.5);'
WORK = "float x = t; for (int i = 0; i < 16; i++) x = sin(x); if (x > 2) v[0] = x;"


@dataclass
class Run:
    """One run of the client: its whole time, the time of each round, and what it printed."""

    seconds: float
    rounds: list[float]
    output: str

    def steady_round(self) -> float:
        """The median time of a round. The first is left out: it compiles the kernel and touches the memory."""
        return statistics.median(self.rounds[1:])


@dataclass
class Bench:
    """Runs the client of a build on one kernel, in a scratch folder."""

    build: Path
    folder: Path

    def compile(self, body: str) -> None:
        self.compile_source(KERNEL.replace("BODY", body))

    def compile_source(self, source: str) -> None:
        (self.folder / "k.comp").write_text(source)
        subprocess.run(
            ["glslc", "-g", "-I", str(HEADERS), "k.comp", "-o", "k.spv"], cwd=self.folder, check=True
        )

    def run(self, prefix: list[str], groups: int, rounds: int) -> Run:
        command = [*prefix, str(self.build / "tests/client"), "rerecord", str(groups), str(rounds)]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        times = [float(line.split()[1]) for line in done.stderr.splitlines() if line.startswith("round ")]
        return Run(time.perf_counter() - start, times, done.stdout)

    def capture(self, groups: int, rounds: int) -> Run:
        return self.run([str(self.build / "bin/gputrace"), "capture", "-o", "t.bin", "--"], groups, rounds)

    def captured_entries(self) -> int:
        command = [str(self.build / "bin/gputrace"), "check", "--json", "t.bin"]
        return int(json.loads(subprocess.check_output(command, cwd=self.folder))["entries"])


def idle_cost(bench: Bench) -> None:
    """Prints the cost of capturing a kernel that logs nothing. The runs take turns, so drift hits both alike."""
    bench.compile(WORK)
    start_table("With nothing to instrument", "Alone", "Captured")
    for groups, rounds in ((1, 20_000), (256, 1000), (4096, 100)):
        pairs = [(bench.run([], groups, rounds), bench.capture(groups, rounds)) for _ in range(9)]
        alone = statistics.median(plain.seconds for plain, _ in pairs)
        ratio = statistics.median(ours.seconds / plain.seconds for plain, ours in pairs)
        dispatch_ms = alone / rounds * 1e3
        row(f"{rounds:,} dispatches of {dispatch_ms:.2g} ms", f"{alone:.2f} s", f"{ratio - 1:+.1%}")


def main(build: Path) -> None:
    os.environ.setdefault("LP_NUM_THREADS", "1")  # several would only fight over the log's counter
    with tempfile.TemporaryDirectory(dir=build) as folder:
        idle_cost(Bench(build, Path(folder)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
