"""Times `gputrace capture` on tests/client: beside the validation layer's printf, and with nothing to do."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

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
WITH_VALIDATION = ["env", "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"]
VALIDATION_SETTINGS = """khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT
khronos_validation.printf_verbose = true
khronos_validation.printf_to_stdout = true
khronos_validation.printf_buffer_size = 1048576
"""


@dataclass
class Run:
    seconds: float
    rounds: list[float]
    output: str

    def steady_round(self) -> float:
        """The first round compiles the kernel and touches the memory."""
        return statistics.median(self.rounds[1:])


@dataclass
class Bench:
    build: Path
    folder: Path

    def compile(self, body: str) -> None:
        (self.folder / "k.comp").write_text(KERNEL.replace("BODY", body))
        subprocess.run(["glslc", "-g", "k.comp", "-o", "k.spv"], cwd=self.folder, check=True)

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


def printf_rates(bench: Bench, each: int) -> None:
    """The validation layer slows as a dispatch says more, so ours is held against its best rate."""
    rounds, theirs = 6, 0.0
    bench.compile(f"for (uint i = 0; i < {each}; i++) {PRINT}" if each > 1 else PRINT)
    for messages in (1024, 16_384):
        run = bench.run(WITH_VALIDATION, messages // GROUP // each, rounds)
        kept = (run.output.count("loss=") - run.output.count('"loss=')) / rounds
        rate = kept / run.steady_round()
        theirs = max(theirs, rate)
        print(
            f"| {each} | the validation layer, verbose | {messages:,} | {kept / messages:.0%} | {rate:,.0f} |"
        )
    messages = 4_096_000
    rate = messages / bench.capture(messages // GROUP // each, rounds).steady_round()
    share = bench.captured_entries() / rounds / messages
    print(
        f"| {each} | `gputrace capture` | {messages:,} | {share:.0%} | {rate:,.0f} ({rate / theirs:,.0f}x) |"
    )


def idle_cost(bench: Bench) -> None:
    """The two take turns, so that drift hits both alike."""
    bench.compile(WORK)
    print("\n| With nothing to instrument | Alone | Captured |\n|---|---|---|")
    for groups, rounds in ((1, 20_000), (256, 1000), (4096, 100)):
        pairs = [(bench.run([], groups, rounds), bench.capture(groups, rounds)) for _ in range(9)]
        alone = statistics.median(plain.seconds for plain, _ in pairs)
        ratio = statistics.median(ours.seconds / plain.seconds for plain, ours in pairs)
        each = alone / rounds * 1e3
        print(f"| {rounds:,} dispatches of {each:.2g} ms | {alone:.2f} s | {ratio - 1:+.1%} |", flush=True)


def main(build: Path) -> None:
    os.environ.setdefault("LP_NUM_THREADS", "1")  # several would only fight over the log's counter
    with tempfile.TemporaryDirectory(dir=build) as folder:
        bench = Bench(build, Path(folder))
        (bench.folder / "vk_layer_settings.txt").write_text(VALIDATION_SETTINGS)
        print("\n| Messages a thread | Through | A dispatch | Kept | A second |\n|---|---|---|---|---|")
        printf_rates(bench, 1)
        printf_rates(bench, 16)
        idle_cost(bench)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
