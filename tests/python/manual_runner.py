"""Runs the blocks of a page of the manual, as a reader would: in one shell and one Python, in order.

test_manual.py describes the convention.
"""

import contextlib
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from manual_page import PageError, shell_commands

HERE = Path(__file__).parent
PATIENCE = 180  # seconds, for one command or Python block

# Both read the path of a script from each line of their input, run it with its output in PATH.out, and answer
# with its exit status. In the shell, the trap also notices a failure in the first half of `a; b`. Status 141
# is a writer whose reader has left, as in `| head`.
SHELL_LOOP = r"""
set -o pipefail -o errtrace
note_status() { if [ "$1" != 141 ] && [ "$page_status" = 0 ]; then page_status=$1; fi; }
while read -r page_script; do
    page_status=0
    trap 'note_status $?' ERR
    . "$page_script" </dev/null >"$page_script.out" 2>&1
    note_status $?
    trap - ERR
    echo "$page_status"
done
"""
PYTHON_LOOP = r"""
import ctypes, os, sys, traceback
requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
variables = {"__name__": "__main__"}
for request in requests:
    script, status = request.strip(), 0
    with open(script) as source, open(script + ".out", "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        try:
            exec(compile(source.read(), script, "exec"), variables)
        except Exception:
            traceback.print_exc()
            status = 1
    ctypes.CDLL(None).fflush(None)
    print(status, file=answers, flush=True)
"""


class NeedsPython(Exception):
    """The page goes on in Python, which cannot load a library that was built with a sanitizer."""


class Interpreter:
    """A shell or a Python that keeps its state from one script to the next."""

    def __init__(self, command, folder, environment):
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, script):
        """Returns the exit status, or None if the script hung or ended the interpreter, and the output."""
        print(script, file=self.process.stdin, flush=True)
        answered = select.select([self.process.stdout], [], [], PATIENCE)[0]
        answer = self.process.stdout.readline() if answered else ""
        return int(answer) if answer else None, Path(f"{script}.out").read_text(errors="replace")

    def close(self):
        """Ends it, and whatever the page left running."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=5)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def check_output(block, printed):
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for number, line in enumerate(block.lines, block.line):
        expected = " ".join(line.split())
        if expected in ("", "..."):
            continue
        pattern = re.compile(".*".join(re.escape(part.strip()) for part in expected.split("...")))
        if not any(pattern.fullmatch(actual) for actual in remaining):
            raise PageError(number, f"this line was not printed, or not in order:\n{line}\nbut:\n{printed}")


class Reader:
    """Follows one page, in `scratch`/page. The scripts and their output go beside that folder."""

    def __init__(self, scratch, tools):
        self.scratch = scratch
        self.folder = scratch / "page"
        self.missing_files = []
        for name in ("examples", "demo"):
            shutil.copytree(Path(os.environ["ROOT"], name), self.folder / name)
        shutil.copy(tools / "program", self.folder)

        environment = reader_environment(tools)
        self.shell = Interpreter(["bash", "-c", SHELL_LOOP], self.folder, environment)
        self.python = Interpreter([sys.executable, "-u", "-c", PYTHON_LOOP], self.folder, environment)

    def close(self):
        self.shell.close()
        self.python.close()

    def follow(self, page):
        """Raises PageError at the first block that fails, since the later ones depend on it."""
        printed = None
        for block in self.blocks_for_this_machine(page):
            if "not run" in block.directives:
                printed = None
            elif "file" in block.directives:
                self.save(block)
            elif "output" in block.directives:
                if printed is None:
                    raise PageError(block.line, "no block that is run comes before this output")
                check_output(block, printed)
            elif block.language == "sh":
                printed = "".join(self.run_command(*command) for command in shell_commands(block))
            elif block.language == "python":
                printed = self.run(self.python, block.line, block.text, expected=0)
            elif block.language in ("bash", "shell", "console", "py"):
                raise PageError(block.line - 1, "name this block's language sh or python, so that it is run")

    def blocks_for_this_machine(self, page):
        """Leaves out each block whose `needs` is missing, with its output, and notes that file."""
        is_left_out = False
        for block in page.blocks:
            if "output" not in block.directives:
                is_left_out = not Path(block.directives.get("needs", "/")).exists()
                if is_left_out:
                    self.missing_files.append(block.directives["needs"])
            if not is_left_out:
                yield block

    def save(self, block):
        path = self.folder / block.directives["file"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text)
        if block.text.startswith("#!"):
            path.chmod(0o755)

    def run_command(self, line, text):
        stated = re.search(r"#.*\bexits with (\d+).*\n\Z", text)
        return self.run(self.shell, line, text, expected=int(stated[1]) if stated else 0)

    def run(self, interpreter, line, text, expected):
        uses_python = interpreter is self.python or re.search(r"\bpython3?\s", text)
        if uses_python and os.environ.get("SANITIZE"):
            raise NeedsPython(f"from line {line} on, it needs the Python package, which SANITIZE leaves out")
        script = self.scratch / f"line-{line}"
        script.write_text(text)
        status, printed = interpreter.run(script)
        if status is None:
            raise PageError(line, f"this did not come back:\n{text}It printed:\n{printed}")
        if status != expected:
            raise PageError(line, f"this exited with {status}, not {expected}:\n{text}It printed:\n{printed}")
        return printed


# ---- What the reader has installed ----


def reader_environment(tools):
    """The programs under test come before the Python environment, which has a copy of them."""
    build = Path(os.environ["BUILD"])
    path = [tools / "bin", build / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    packages = [tools / "lib/pkgconfig", *filter(None, [os.environ.get("PKG_CONFIG_PATH")])]
    return os.environ | {
        "PATH": os.pathsep.join(map(str, path)),
        "PKG_CONFIG_PATH": os.pathsep.join(map(str, packages)),
    }


def install_tools(tools):
    """Fills a folder with ./program, a gputrace-tui that has a terminal, and what pkg-config needs."""
    root, build = Path(os.environ["ROOT"]), Path(os.environ["BUILD"])
    sanitizers = [f"-fsanitize={os.environ['SANITIZE']}"] if os.environ.get("SANITIZE") else []
    for folder in ("bin", "lib/pkgconfig", "include/gputrace"):
        (tools / folder).mkdir(parents=True)

    sources = HERE / "manual_program"
    spirv = tools / "softmax.spv"
    subprocess.run(["glslc", "-g", "softmax.comp", "-o", spirv], cwd=sources, check=True)
    program = [sources / "program.c", f'-DKERNEL_PATH="{spirv}"']
    if sanitizers:
        program += [*sanitizers, build / "obj/tests/sanitizer/drivers.o"]
    subprocess.run(["cc", *program, "-lvulkan", "-o", tools / "program"], check=True)

    explorer = shlex.join(map(str, [sys.executable, HERE / "manual_terminal.py", build / "bin/gputrace-tui"]))
    (tools / "bin/gputrace-tui").write_text(f'#!/bin/sh\nexec {explorer} "$@"\n')
    (tools / "bin/gputrace-tui").chmod(0o755)

    for header in [*root.glob("trace/include/*"), *root.glob("gpu/include/*")]:
        (tools / "include/gputrace" / header.name).symlink_to(header)
    values = {"PREFIX": tools, "LIBDIR": build / "lib", "INCLUDEDIR": tools / "include", "VERSION": 0}
    for template in root.glob("packaging/*.pc"):
        text = re.sub(r"@(\w+)@", lambda match: str(values[match[1]]), template.read_text())
        text = text.replace("Libs:", " ".join(["Libs: -Wl,-rpath,${libdir}", *sanitizers]))
        (tools / "lib/pkgconfig" / template.name).write_text(text)
