"""Runs a program in a pseudo-terminal, and keeps its screen with pyte."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from collections.abc import Callable
from pathlib import Path

import pyte

PATIENCE = 60.0  # seconds
QUIET = 0.5  # seconds without output, after which a screen counts as finished


class Screen(pyte.Screen):  # type: ignore[misc, unused-ignore]
    """Adds what ncurses sends to an xterm and pyte lacks: scrolling by a count, and repeating a character."""

    last_drawn = " "

    def draw(self, data: str) -> None:
        self.last_drawn = data[-1:]
        super().draw(data)

    def repeat(self, count: int = 1) -> None:
        self.draw(self.last_drawn * (count or 1))

    def scroll_up(self, count: int = 1) -> None:
        self._scroll(count, self.margins.bottom if self.margins else self.lines - 1, self.index)

    def scroll_down(self, count: int = 1) -> None:
        self._scroll(count, self.margins.top if self.margins else 0, self.reverse_index)

    def _scroll(self, count: int, edge: int, step_over_edge: Callable[[], None]) -> None:
        row, self.cursor.y = self.cursor.y, edge
        for _ in range(count or 1):
            step_over_edge()
        self.cursor.y = row

    def select_graphic_rendition(self, *attributes: int, private: bool = False) -> None:
        if not private:
            super().select_graphic_rendition(*attributes)


class Stream(pyte.ByteStream):  # type: ignore[misc, unused-ignore]
    csi = pyte.ByteStream.csi | {"b": "repeat", "S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"repeat", "scroll_up", "scroll_down"}


class Terminal:
    """A shell command on a screen of its own. Call close() to end it."""

    def __init__(self, command: str, size: tuple[int, int], folder: Path, environment: dict[str, str]):
        columns, rows = size
        self.screen = Screen(columns, rows)
        self._stream = Stream(self.screen)
        self._pid, self._file = pty.fork()
        if self._pid == 0:
            try:
                fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
                os.chdir(folder)
                os.execve("/bin/sh", ["sh", "-c", f"exec {command}"], environment)
            finally:
                os._exit(127)

    @property
    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.screen.display)

    def press(self, keys: str) -> None:
        os.write(self._file, keys.encode())

    def _read(self, seconds: float) -> bool:
        """Returns whether anything was written within that time."""
        if not select.select([self._file], [], [], seconds)[0]:
            return False
        written = b""
        with contextlib.suppress(OSError):
            written = os.read(self._file, 65536)
        if not written:
            raise EOFError(f"the program ended, with this on its screen:\n{self.text}")
        self._stream.feed(written)
        return True

    def wait_until(self, is_ready: Callable[[], bool], seconds: float = PATIENCE) -> bool:
        deadline = time.monotonic() + seconds
        while not is_ready():
            if time.monotonic() > deadline:
                return False
            self._read(0.1)
        return True

    def wait_for(self, text: str) -> None:
        if not self.wait_until(lambda: text in self.text):
            raise TimeoutError(f"{text!r} did not appear on this screen:\n{self.text}")

    def wait_for_quiet(self) -> None:
        while self._read(QUIET):
            pass

    def close(self) -> None:
        """The explorer restores the terminal on SIGTERM, so its output is read to the end."""
        os.kill(self._pid, signal.SIGTERM)
        with contextlib.suppress(EOFError):
            while self._read(PATIENCE):
                pass
        os.close(self._file)
        os.waitpid(self._pid, 0)
