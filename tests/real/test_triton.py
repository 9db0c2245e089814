"""gputrace.triton, in Triton's interpreter and through its compilers; and PyTorch's tensors.

Triton chooses between the two when a kernel is defined, so the compilers run in another process.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

os.environ["TRITON_INTERPRET"] = "1"

import numpy as np
import pytest
import torch
import triton
import triton.language as tl

import gputrace
import gputrace.triton as dbg
from gputrace import _triton_layout

ROOT = Path(os.environ["ROOT"])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(kernel, grid, *arguments, max_entries=1 << 16):
    debug = dbg.DebugBuffer(max_entries)
    kernel[grid](debug.tensor, *arguments)
    return debug.collect(kernel)


def line_with(text, path=__file__):
    lines = Path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_the_layout_is_that_of_the_c_header():
    names = {"SCALE": "MAX_SCALE", "COUNT_CELLS": "COUNT_CELLS(12)", "RESERVE_SLOTS": "RESERVE_SLOTS(12)"}
    checks = ['#include "trace/model/layout.h"']
    for name, value in vars(_triton_layout).items():
        if name.isupper() and name not in ("TYPES", "STEP_COUNTERS"):
            macro = f"{name}(12)" if name.endswith("_AT") else names.get(name, name)
            checks.append(f'_Static_assert(GPUTRACE_{macro} == {value}, "{name}");')
    assert len(checks) > 30
    Path("layout.c").write_text("\n".join(checks))
    subprocess.run(["cc", "-fsyntax-only", "-I", ROOT, "layout.c"], check=True)


def test_the_example_finds_its_planted_bug_as_the_manual_shows():
    example = ROOT / "examples/triton_matmul.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    shown = re.findall(r"```text\n(.*?)```", (ROOT / "docs/triton.md").read_text(), re.DOTALL)[0]
    assert [line for line in shown.splitlines() if line != "..." and line not in output] == []

    torch.manual_seed(0)
    a, b = torch.rand(40, 48).double(), torch.rand(48, 44).double()
    b[:, 40:] = 0  # what the bug comes to
    trace = gputrace.open("matmul.bin")
    np.testing.assert_allclose(
        trace["acc"], [a[:, :k].numpy() @ b[:k].numpy() for k in (16, 32, 48)], rtol=1e-5
    )
    (finding,) = trace.summary()["findings"]
    assert (finding["count"], finding["line"]) == (160, line_with("dbg.check", example))
    assert finding["elements"] == "within M in 0..39 && N in 40..43"


@triton.jit
def every_offset(debug, x):
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)
    columns = tl.arange(0, 64)
    tile = tl.load(x + rows[:, None] * 64 + columns[None, :])
    dbg.log(debug, "origins[M, N]", tile, (tl.program_id(0) * 32, 0))
    dbg.log(debug, "vectors[M, N]", tile, (rows, columns))
    dbg.log(debug, "shaped[M, N]", tile, (rows[:, None], columns[None, :]))
    dbg.log(debug, "four[B, iter, M, N]", tile, (1, 2, rows, 0), mask=columns[None, :] % 3 == 0)
    dbg.log(debug, "none", tile)
    dbg.log(debug, "sum", tl.sum(tile), mask=tl.program_id(0) == 1)
    dbg.log(debug, "number[P]", 7, (tl.program_id(0),))


def test_tiles_make_up_the_whole_tensor_whatever_form_their_offsets_have():
    x = torch.arange(64 * 64, dtype=torch.int32).reshape(64, 64)
    trace = launch(every_offset, (2,), x)
    for tag in ("origins", "vectors", "shaped"):
        np.testing.assert_array_equal(trace[tag], x.numpy(), strict=True)
    np.testing.assert_array_equal(trace["none"], x.reshape(2, 32, 64))
    assert (
        trace.tensor("four", "B=1, iter=2, M, N", masked=True).compressed().tolist()
        == x[:, ::3].flatten().tolist()
    )
    assert trace.grid("sum", masked=True).tolist() == [None, x[32:].sum().item()]
    assert (trace["number"].tolist(), trace.axes("number")) == ([7, 7], {"P": 2})
    assert (trace.summary()["complete"], trace.summary()["findings"]) == (True, [])


@triton.jit
def log_and_watch(debug, x, TAG: tl.constexpr):
    tile = tl.load(x + tl.arange(0, 4))
    dbg.log(debug, TAG, tile, (0,))
    dbg.watch_nan(debug, "watched", tile, (0,))


@pytest.mark.parametrize(
    "dtype, name",
    [("bool", "bool"), ("int8", "i8"), ("uint8", "u8"), ("int16", "i16"), ("int32", "i32"), ("int64", "i64")],
)
def test_integers_keep_their_type(dtype, name):
    x = torch.tensor([0, 1, -2, -(2**60) - 129]).to(getattr(torch, dtype))
    entries = launch(log_and_watch, (1,), x, "given at the launch").entries()
    assert (set(entries["type"]), set(entries["tag"])) == ({name}, {"given at the launch"})
    assert entries["value"].tolist() == x.tolist()


@pytest.mark.parametrize(
    "dtype, name",
    [
        ("float16", "f16"),
        ("bfloat16", "bf16"),
        ("float32", "f32"),
        ("float64", "f64"),
        ("float8_e5m2", "f16"),
    ],
)
def test_floats_keep_their_bits_and_are_watched(dtype, name):
    x = torch.tensor([-0.1, float("nan"), 57344, -float("inf")], dtype=torch.float64).to(
        getattr(torch, dtype)
    )
    trace = launch(log_and_watch, (1,), x, "x")
    logged = trace.entries('tag == "x"')
    np.testing.assert_array_equal(logged["value"], x.double())
    assert (set(logged["type"]), set(logged["line"])) == ({name}, {line_with("dbg.log(debug, TAG")})
    assert trace.entries("tag == watched")["index0"].tolist() == [1, 3]


@triton.jit
def helper(debug, value, offsets):
    dbg.watch_nan(debug, "spreads[iter, N]", value, offsets)


@triton.autotune([triton.Config({"BLOCK": 8})], key=[])
@triton.jit
def spreading(debug, BLOCK: tl.constexpr):
    n = (tl.program_id(1) * 2 + tl.program_id(0)) * BLOCK + tl.arange(0, BLOCK)
    for i in range(4):
        helper(debug, tl.where((i == 3) | ((i == 1) & (n == 27)), float("nan"), 1.0), (i, n))


def test_the_first_nan_is_the_earliest_and_not_that_of_the_lowest_program():
    (finding,) = launch(spreading, (2, 2)).summary()["findings"]
    assert (finding["count"], finding["thread"], finding["index"]) == (33, 3, [1, 27])
    assert (finding["file"], finding["line"]) == (
        "test_triton.py",
        line_with('dbg.watch_nan(debug, "spreads'),
    )


@triton.jit
def flooding(debug):
    n = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    dbg.log(debug, "wide", n.to(tl.int64), (n,))
    dbg.log(debug, "late", n, (n,))
    dbg.check(debug, "small", n < 2000, (n,))


@pytest.mark.parametrize("max_entries", [0, 1, 1000, 1537])
def test_a_full_buffer_counts_what_it_drops_and_keeps_the_first_finding(max_entries):
    trace = launch(flooding, (3,), max_entries=max_entries)
    summary = trace.summary()
    assert (summary["complete"], summary["torn"]) == (False, 0)
    assert summary["entries"] + summary["dropped"] == 2 * 3072 + 1072
    assert {tag["tag"]: tag["count"] + tag["dropped"] for tag in summary["tags"]}.items() >= {
        "wide": 3072,
        "late": 3072,
    }.items()
    (finding,) = summary["findings"]
    assert (finding["count"], finding["index"], finding["line"]) == (1072, [2000], line_with("n < 2000"))
    assert launch(flooding, (3,), max_entries=summary["suggested_max_entries"]).summary()["complete"]


def test_each_launch_is_a_dispatch_that_the_handler_gets():
    seen = []
    debug = dbg.DebugBuffer(100, handler=lambda logs: seen.append(logs["x"].tolist()))
    for first in (0, 10):
        log_and_watch[(1,)](debug.tensor, torch.arange(first, first + 4), "x")
        debug.collect(log_and_watch)
    assert (seen, debug.trace.summary()["dispatches"]) == ([[0, 1, 2, 3], [10, 11, 12, 13]], 2)
    debug.reset()
    assert debug.trace.summary()["dispatches"] == 0


def test_the_viewer_shows_failures_and_losses_which_no_array_holds():
    debug = dbg.DebugBuffer(100, handler=gputrace.html_viewer)
    flooding[(3,)](debug.tensor)
    debug.collect(flooding)
    page = Path("debug-view.html").read_text()
    assert ("1,072 failed asserts" in page, "incomplete" in page) == (True, True)


@triton.jit
def applying(debug, FUNCTION: tl.constexpr):
    dbg.watch_nan(debug, "own", 1.0)
    FUNCTION(debug, tl.full([2], float("nan"), tl.float32), (0, 2**32 + 5))


def test_a_function_that_is_an_argument_has_lines_only_if_it_is_named():
    debug = dbg.DebugBuffer(100)
    applying[(1,)](debug.tensor, helper)
    with pytest.warns(UserWarning, match="takes as an argument"):
        debug.collect(applying)
    applying[(1,)](debug.tensor, helper)
    debug.collect(applying, helper)
    entries = debug.trace.entries()
    assert entries["line"].tolist() == [0, 0, *[line_with('dbg.watch_nan(debug, "spreads')] * 2]
    assert set(entries["index1"]) == {2**31 - 1}


def test_records_of_another_kernel_get_a_warning():
    debug = dbg.DebugBuffer()
    spreading[(1, 1)](debug.tensor)
    with pytest.warns(UserWarning, match="no call in flooding"):
        debug.collect(flooding)


@triton.jit
def misplacing(debug, CASE: tl.constexpr):
    n = tl.arange(0, 4)
    dbg.log(debug, "x[i + 1]", n, ((n, 0), (n < 2,), n, (n,))[CASE])


def test_offsets_of_the_wrong_form_are_refused():
    for case, cause in enumerate(("must be scalars", "must be an integer", "must be a tuple")):
        with pytest.raises(triton.TritonError, match=cause):
            launch(misplacing, (1,), case)
    assert launch(misplacing, (1,), 3)["x[i + 1]"].tolist() == [0, 1, 2, 3]


def test_no_buffer_or_another_tensor_logs_nothing():
    flooding[(1,)](None)
    other = torch.arange(64, dtype=torch.int32)
    flooding[(1,)](other)
    assert other.tolist() == list(range(64))
    assert "no debug call ran" in str(dbg.DebugBuffer().collect(flooding))


def test_a_wrong_call_says_what_is_wrong():
    x = torch.zeros(4)
    with pytest.raises(triton.TritonError, match="names 2 axes, but its elements have 1"):
        launch(log_and_watch, (1,), x, "x[M, N]")
    with pytest.raises(triton.TritonError, match="a tag is a string"):
        launch(log_and_watch, (1,), x, 7)
    with pytest.raises(triton.TritonError, match="a DebugBuffer.*s tensor"):
        log_and_watch[(1,)](x, x, "x")
    with pytest.raises(gputrace.Error, match="the @triton.jit kernel"):
        dbg.DebugBuffer().collect("log_and_watch")


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_kernels_compile_and_logging_a_large_tile_takes_little_shared_memory(target):
    environment = {**os.environ, "TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": os.getcwd()}
    command = [sys.executable, ROOT / "tests/real/triton_compile.py", target]
    compiled = json.loads(subprocess.check_output(command, env=environment))
    assert (compiled["example"]["atomics"] > 0, compiled["example without"]["atomics"]) == (True, 0)
    assert compiled["large"]["atomics"] > 0
    assert compiled["large"]["shared"] <= compiled["large without"]["shared"] + 4096
    assert compiled["every form"]["atomics"] > 0


def test_pytorchs_tensors_compare_in_their_own_type():
    actual = torch.tensor([1.0, 2.0, 3.0], requires_grad=True).to(torch.bfloat16)
    expected = torch.tensor([1.0, 2.0, 3.0 + 2**-6], dtype=torch.bfloat16)
    gputrace.assert_close(actual, expected, ulp=1)
    with pytest.raises(
        AssertionError, match=r"actual +3\.0\n +expected +3\.0\d+ +\(off by 0.0156\d*, 1 ULP\)"
    ):
        gputrace.assert_close(actual, expected)

    logs = {"acc": {"value": actual[None].T, "symbolic_shape": ("M",), "iteration_dimensions": ("k",)}}
    trace = gputrace.from_tensors(logs)
    assert (trace.axes("acc"), set(trace.entries()["type"])) == ({"iter_k": 3, "M": 1}, {"bf16"})
