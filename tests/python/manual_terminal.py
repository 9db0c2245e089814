"""Runs the explorer for test_manual.py: `manual_terminal.py PROGRAM [ARGUMENT...]`.

It gives PROGRAM a pseudo-terminal, waits for the first screen, presses q, and exits with PROGRAM's status.
A pipe on standard input is passed on.
"""

import fcntl
import os
import pty
import re
import select
import signal
import stat
import struct
import sys
import termios

PATIENCE = 120  # seconds of silence
ESCAPE_SEQUENCE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|[()].|.)")
LAST_HINT = re.compile(rb"q\s*quit")


def start(command):
    given_input = os.dup(0)
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(1, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
        if not stat.S_ISCHR(os.fstat(given_input).st_mode):
            os.dup2(given_input, 0)
        os.execve(command[0], command, os.environ | {"TERM": "xterm-256color"})
    return pid, terminal


def read(pid, terminal):
    """What it writes next, or nothing once it has ended. It is ended if it stays silent."""
    if not select.select([terminal], [], [], PATIENCE)[0]:
        os.killpg(pid, signal.SIGKILL)
    try:
        return os.read(terminal, 65536)
    except OSError:
        return b""


def main(command):
    if {"-h", "--help", "--version"} & set(command):
        os.execv(command[0], command)

    pid, terminal = start(command)
    written, has_screen = b"", False
    while more := read(pid, terminal):
        written += more
        if not has_screen and LAST_HINT.search(ESCAPE_SEQUENCE.sub(b" ", written)):
            has_screen = True
            os.write(terminal, b"q")
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    if status != 0 or not has_screen:
        print(ESCAPE_SEQUENCE.sub(b" ", written).decode(errors="replace"))
    if status == 0 and not has_screen:
        sys.exit("the explorer ended without showing a screen")
    sys.exit(status)


if __name__ == "__main__":
    main(sys.argv[1:])
