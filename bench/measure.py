"""Measures the time and the memory of whole commands."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(runs: int, measurement: Callable[[], float]) -> float:
    return min(measurement() for _ in range(runs))


def timed_command(command: list[str]) -> float:
    """The seconds that a command takes. It may exit with 1, which means findings or differences."""

    def run() -> None:
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode not in (0, 1):
            raise RuntimeError(f"{command} failed")

    return timed(run)


def private_memory(pid: int) -> int:
    """Resident bytes that no file backs."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon:"))


def peak_memory(command: list[str]) -> int:
    """The most private memory that a command uses. Sampling it takes time, so this run is not also timed."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, private_memory(process.pid))
            time.sleep(0.001)
    return peak
