"""Times the explorer from outside, through a pseudo-terminal of 120x40."""

import os
import pty
import select
import statistics
import subprocess
import termios
import time
from dataclasses import dataclass

from measure import best_of, private_memory, timed

PATIENCE_SECONDS = 90
DOWN, RIGHT, PAGE_DOWN, END, HOME = "\x1bOB", "\x1bOC", "\x1b[6~", "\x1bOF", "\x1bOH"
KEYS = (
    [DOWN] * 20 + [PAGE_DOWN] * 10 + [END, HOME, "n", "\r", RIGHT, "\r", "s", "s", "p", PAGE_DOWN, END, "p"]
)
KEYS += ["F", DOWN, "D", "g", RIGHT, DOWN, "g"]
SOURCE_KEYS = [DOWN] * 8 + [RIGHT] * 8 + [">"] * 4 + ["\t", END, HOME]


@dataclass
class Session:
    """What one run of the explorer measured: times in seconds, and memory in bytes."""

    first_screen: float
    indexed: float
    median_key: float
    slowest_key: float
    filter: float
    memory: int


class Terminal:
    """The explorer, running on a pseudo-terminal."""

    def __init__(self, command: list[str]) -> None:
        self.fd, user = pty.openpty()
        termios.tcsetwinsize(user, (40, 120))
        environment = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        # A session of its own makes this its terminal, from which it takes keys when a pipe is its input.
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=user, stdout=user, stderr=user, env=environment
        )
        self.memory = 0
        os.close(user)

    def read_until(self, marker: str) -> None:
        """Reads until the marker is printed, or any output if it is empty. Samples the memory while waiting."""
        output = b""
        deadline = time.perf_counter() + PATIENCE_SECONDS
        while marker.encode() not in output or not output:
            if time.perf_counter() > deadline:
                self.process.kill()
                raise TimeoutError(f"the explorer never printed {marker!r}")
            if select.select([self.fd], [], [], 0.02)[0]:
                output += os.read(self.fd, 1 << 16)
            else:
                self.memory = max(self.memory, private_memory(self.process.pid))

    def settle(self, seconds: float) -> float:
        """Reads until the output has paused for so long, and returns when it last came."""
        last = time.perf_counter()
        while select.select([self.fd], [], [], seconds)[0]:
            os.read(self.fd, 1 << 16)
            last = time.perf_counter()
        return last

    def send(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def close(self) -> None:
        self.send("q")
        self.process.wait()
        os.close(self.fd)

    def time_key(self, key: str) -> float:
        """The seconds from a key press to the end of the frame that answers it."""
        self.settle(0.15)
        start = time.perf_counter()
        self.send(key)
        self.read_until("")
        return self.settle(0.005) - start

    def time_filter(self, text: str, entries: int) -> float:
        """The seconds that a filter takes. An open bracket keeps it from being applied before its last key."""
        self.send(f"c/({text}")
        self.settle(0.5)
        start = time.perf_counter()
        self.send(")")
        self.read_until(f" of {entries:,}")
        seconds = time.perf_counter() - start
        self.send("\r")
        return seconds


def measure(command: list[str], filter_text: str, entries: int) -> Session:
    first_screen = best_of(3, lambda: time_until(command, "quit"))
    terminal = Terminal(command)
    indexed = timed(lambda: terminal.read_until("first in thread"))
    terminal.settle(1)
    keys = [terminal.time_key(key) for key in KEYS]
    filtering = best_of(5, lambda: terminal.time_filter(filter_text, entries))
    terminal.close()
    return Session(first_screen, indexed, statistics.median(keys), max(keys), filtering, terminal.memory)


def measure_source(command: list[str]) -> tuple[float, float]:
    """Seconds until the source view has the spread of every line, and for the slowest key in it."""
    terminal = Terminal(command)
    terminal.read_until("first in thread")
    terminal.settle(1)
    terminal.send("S")
    opened = timed(lambda: terminal.read_until("█"))
    terminal.settle(1)
    slowest = max(terminal.time_key(key) for key in SOURCE_KEYS)
    terminal.close()
    return opened, slowest


def time_until(command: list[str], marker: str) -> float:
    """The seconds from the start of the program until it shows the marker."""
    start = time.perf_counter()
    terminal = Terminal(command)
    terminal.read_until(marker)
    seconds = time.perf_counter() - start
    terminal.close()
    return seconds


def measure_tensor(command: list[str]) -> tuple[float, float, float]:
    """Seconds to index, to open the view, and for the slowest of its redraws, each to its last frame."""
    terminal = Terminal(command)
    indexed = timed(lambda: terminal.read_until("no findings"))
    terminal.send("t")
    opened = timed(lambda: terminal.read_until("unwritten"))
    redraws = []
    for key in ">>>T>>+++T<<":
        terminal.settle(0.2)
        start = time.perf_counter()
        terminal.send(key)
        redraws.append(terminal.settle(0.5) - start)
    terminal.close()
    return indexed, opened, max(redraws)
