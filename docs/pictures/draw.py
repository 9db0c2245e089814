"""Draws the manual's pictures from real runs of the explorer, which must be on PATH with `gputrace`.

draw.py [NAME...]            writes NAME.svg beside this file, or all of them
draw.py --check [NAME...]    writes nothing, and exits with 1 if a picture's words are not the explorer's
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import svg
from pseudo_terminal import Terminal

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
COLUMNS = 96
CHECK_PATIENCE = 20.0  # seconds for a view to fill in what it works out in the background

# The script of docs/tutorial.md, its last run before the edit, and an editor that makes that edit.
RUN_SCRIPT = """
gputrace run layernorm.comp --groups 16 --push u32:48 \\
    --buffer 0=x.npy --buffer '1=zeros:f32[16,48]' --save 1=y.npy -o trace.bin "$@"
"""
RUN_WITH_STEPS = "sh run.sh --watch-nan --steps group==13"
TUTORIAL = f"gputrace-tui --run '{RUN_WITH_STEPS}' trace.bin"
EDITOR = r"""#!/bin/sh
sed -i.old 's|squares / gl_WorkGroupSize.x|squares / width|' layernorm.comp
printf '\033[2J\rEdited. Press Enter.'
read -r line
"""
EDIT_AND_RERUN = [("E", "Edited"), ("\r", "q quit"), ("R", "no findings")]


@dataclass
class Picture:
    command: str
    rows: int
    steps: list[tuple[str, str]]  # the keys to press, and the text to wait for after them


PICTURES = {
    "source": Picture("gputrace-tui --demo", 24, [("S", "64 of 4,096")]),
    "grid": Picture("gputrace-tui --demo", 26, [("g", "B break")]),
    "findings": Picture("gputrace-tui --demo", 26, [("F", "Affected")]),
    "tensor": Picture("gputrace-tui --demo gemm", 26, [("t", "view: iter")]),
    "banks": Picture("gputrace-tui --demo transpose", 20, [("M", "bank 24")]),
    "threads": Picture(TUTORIAL, 26, [("g", "nothing logged")]),
    "why": Picture(TUTORIAL, 26, [("W", "an input")]),
    "stepper": Picture(TUTORIAL, 26, [("I", "by lane")]),
    "diff": Picture(TUTORIAL, 26, [*EDIT_AND_RERUN, ("d", "Changed from A to B")]),
}


def prepare_tutorial(folder: Path, environment: dict[str, str]) -> None:
    shutil.copy(EXAMPLES / "layernorm.comp", folder)
    (folder / "run.sh").write_text(RUN_SCRIPT)
    (folder / "editor").write_text(EDITOR)
    (folder / "editor").chmod(0o755)
    for command in ([sys.executable, str(EXAMPLES / "layernorm_data.py")], RUN_WITH_STEPS.split()):
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(done.stderr)


@contextlib.contextmanager
def explorer_showing(picture: Picture) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = {key: value for key, value in os.environ.items() if key not in ("LINES", "COLUMNS")}
        environment |= {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": ""}
        environment |= {"EDITOR": "./editor", "VISUAL": "./editor", "GPUTRACE_DEVICE": "llvmpipe"}
        if picture.command == TUTORIAL:
            prepare_tutorial(folder, environment)

        terminal = Terminal(picture.command, (COLUMNS, picture.rows), folder, environment)
        with contextlib.closing(terminal):
            terminal.wait_for("\n ! ")  # the first finding
            for keys, text in picture.steps:
                terminal.press(keys)
                terminal.wait_for(text)
            yield terminal


def title_of(picture: Picture) -> str:
    return f"{picture.command}, then {', '.join(keys for keys, _ in picture.steps if keys.isprintable())}"


def write(path: Path, picture: Picture) -> None:
    with explorer_showing(picture) as terminal:
        terminal.wait_for_quiet()
        path.write_text(svg.draw(terminal.screen, title_of(picture)), encoding="utf-8")
    print(path.name)


def is_current(path: Path, picture: Picture) -> bool:
    drawn = svg.words_in(path.read_text(encoding="utf-8"))
    with explorer_showing(picture) as terminal:

        def has_the_same_words() -> bool:
            return svg.words_in(svg.draw(terminal.screen, title_of(picture))) == drawn

        if terminal.wait_until(has_the_same_words, CHECK_PATIENCE):
            return True
        print(f"{path.name} is out of date: run `make pictures`. The explorer shows:\n{terminal.text}")
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description="Draws the manual's pictures.")
    parser.add_argument("--check", action="store_true", help="only compare them with the explorer")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PICTURES))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(PICTURES):
        parser.error(f"there is no picture called {min(unknown)}")

    status = 0
    for name in arguments.names or PICTURES:
        path = HERE / f"{name}.svg"
        if not arguments.check:
            write(path, PICTURES[name])
        elif not is_current(path, PICTURES[name]):
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
