"""Times the stepper and `why` on about ten million steps: one group of the demo's matrix product, with a long K."""

import array
import json
import math
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from explorer import END, HOME, RIGHT, Terminal
from measure import best_of, peak_memory, timed_command
from tables import row, start_table

LEFT = "\x1bOD"
KERNEL = Path(__file__).parent.parent / "demo/kernels/gemm.comp"
SIZE, DEPTH = 16, 784
STEP_KEYS = [RIGHT] * 12 + [">", ")", "\t", "J", END, LEFT, LEFT, "<", "(", "K", "\t", "\t", "+", "-", HOME]
DEMOS = ("softmax", "gemm", "rmsnorm", "reduce")


def record(gputrace: str, folder: Path) -> tuple[str, int]:
    """Returns the trace, and how many steps it has."""
    matrix, trace = folder / "matrix.bin", str(folder / "steps.bin")
    matrix.write_bytes(array.array("f", (math.sin(i) for i in range(SIZE * DEPTH))).tobytes())
    command = [gputrace, "run", str(KERNEL), "-DGPUTRACE_DISABLE", "-DFIXED", "--groups", "1"]
    command += ["--steps", "group == 0", "--push", f"u32:{SIZE},u32:{SIZE},u32:{DEPTH}", "-o", trace]
    for binding, source in enumerate((matrix, matrix, f"zeros:{4 * SIZE * SIZE}")):
        command += ["--buffer", f"{binding}={source}"]
    subprocess.run(command, check=True, capture_output=True)
    command = [gputrace, "steps", trace, "--thread", "0", "--json"]
    story = subprocess.run(command, check=True, capture_output=True)
    return trace, SIZE * SIZE * int(json.loads(story.stdout)["executed"])


def time_to_stepper(explorer: str, demo: str) -> float:
    """The seconds from the key to the stepper, with nothing in the driver's cache of compiled kernels."""
    terminal = Terminal(["env", "MESA_SHADER_CACHE_DISABLE=true", explorer, "--demo", demo])
    terminal.read_until("quit")
    terminal.settle(0.5)
    start = time.perf_counter()
    terminal.send("I")
    terminal.read_until("Variables")
    seconds = time.perf_counter() - start
    terminal.close()
    return seconds


def main(build: Path) -> None:
    gputrace, explorer = str(build / "bin/gputrace"), str(build / "bin/gputrace-tui")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        trace, steps = record(gputrace, Path(folder))
        size = Path(trace).stat().st_size
        why = [gputrace, "why", trace, "--thread", "37", "--line", "45"]
        start_table("Work", "Measured", title=f"{steps:,} steps, in a trace of {size / 1e6:.0f} MB:")
        row("`why`, the whole command", f"{best_of(3, partial(timed_command, why)) * 1e3:.0f} ms")
        seconds = best_of(3, partial(timed_command, [*why, "--good", "38"]))
        row("The same, with `--good`", f"{seconds * 1e3:.0f} ms")
        row("Its memory, with the mapped trace", f"{(size + peak_memory(why)) / size:.2f} times the trace")

        terminal = Terminal([explorer, trace])
        terminal.read_until("Variables")
        row("The stepper's slowest key", f"{max(terminal.time_key(key) for key in STEP_KEYS) * 1e3:.1f} ms")
        terminal.close()
    for demo in DEMOS:
        row(f"From the finding of `{demo}` to its stepper", f"{time_to_stepper(explorer, demo):.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
