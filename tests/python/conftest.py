"""Helpers that run the command line, for tests that each have a folder of their own.

`make test-python` sets the same environment as for the other tests: see tests/tests.mk.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(os.environ["ROOT"])

# The tensor that log_the_example() logs.
EXAMPLE = np.fromfunction(lambda i, m, n: 100 * i + 10 * m + n, (2, 3, 4), dtype=np.float32)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    """Runs `gputrace`, which must exit with `status`. Skips the test if it needs a device and there is none."""
    done = subprocess.run(["gputrace", *arguments], capture_output=True, text=True, check=False)
    if "no Vulkan device" in done.stderr or "cannot run the GLSL compiler" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == status, done.stderr
    return done


def report(*arguments, status=0):
    """The JSON that a command prints."""
    return json.loads(run(*arguments, "--json", status=status).stdout)


def run_kernel(body, *options, threads=64, groups="1", declarations="", trace="t.bin"):
    """Writes k.comp and runs it into `trace`. `body` is on line 5, where `t` is the thread's x."""
    Path("k.comp").write_text(
        f'#version 450\n#include "gputrace.glsl"\nlayout(local_size_x = {threads}) in; {declarations}\n'
        f"void main() {{ uint t = gl_GlobalInvocationID.x;\n{body}\n}}\n"
    )
    return run("run", "k.comp", "--groups", groups, "-o", trace, *options)


def require_device():
    """Skips the test unless a kernel can run."""
    run_kernel("")


def log_the_example(more="", trace="t.bin"):
    """Logs T[iter:2, M:3, N:4] = 100 iter + 10 M + N, with `more` appended to that expression."""
    element = 'dbg_tensor("T[iter, M, N]", uvec3(i, t, n), 100.0 * i + 10 * t + n' + more + ");"
    run_kernel("for (uint i = 0; i < 2; i++) for (uint n = 0; n < 4; n++)" + element, threads=3, trace=trace)
