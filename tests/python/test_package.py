"""The package, as `pip install .` left it."""

import gc
import importlib.metadata
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas
import polars
import pytest

from conftest import EXAMPLE, ROOT, log_the_example, report, require_device, run, run_kernel

if os.environ.get("SANITIZE"):
    pytest.skip("Python cannot load a library that was built with a sanitizer", allow_module_level=True)

import gputrace
from gputrace import _structs


def test_it_is_typed_needs_only_numpy_and_brings_its_programs():
    assert importlib.metadata.requires("gputrace") == ["numpy"]
    assert Path(gputrace.__file__).with_name("py.typed").exists()
    assert (gputrace.include_dir() / "gputrace.glsl").exists()
    version = subprocess.check_output([sys.executable, "-m", "gputrace", "--version"], text=True)
    assert importlib.metadata.version("gputrace") in version


def test_its_structs_have_the_layout_of_the_public_header():
    """The C compiler checks the offset and the size of every field that ctypes declares."""
    checks = ["#include <gputrace.h>"]
    for name, struct in vars(_structs).items():
        if getattr(struct, "__module__", None) != _structs.__name__ or name == "Options":
            continue
        c_type = (
            "gputrace_error" if name == "Failure" else "gputrace" + re.sub("[A-Z]", r"_\g<0>", name).lower()
        )
        for field, _ in struct._fields_:
            layout = getattr(struct, field)
            checks.append(f'_Static_assert(offsetof({c_type}, {field}) == {layout.offset}, "offset");')
            checks.append(f'_Static_assert(sizeof(({c_type} *)0)->{field} == {layout.size}, "size");')
    assert len(checks) > 100
    Path("layout.c").write_text("\n".join(checks))
    subprocess.run(["cc", "-fsyntax-only", "-I", ROOT / "trace/include", "layout.c"], check=True)


def test_a_trace_opens_from_a_path_or_any_buffer():
    log_the_example()
    data = Path("t.bin").read_bytes()
    words = np.frombuffer(data, np.uint32)
    for source in (
        "t.bin",
        Path("t.bin"),
        data,
        bytearray(data),
        memoryview(data),
        words,
        words.repeat(2)[::2],
    ):
        assert gputrace.open(source).summary() == report("summary", "t.bin")
    for source, cause in (
        ("none.bin", "No such file"),
        (b"", "empty"),
        (b"hello", "not a trace"),
        (None, "NoneType"),
    ):
        with pytest.raises(gputrace.Error, match=cause):
            gputrace.open(source)


def test_tensors_come_by_label_and_outlive_their_trace():
    log_the_example()
    trace = gputrace.open("t.bin")
    assert (trace.labels(), trace.axes("T")) == (["T"], {"iter": 2, "M": 3, "N": 4})
    whole, part = trace["T"], trace.tensor("T", "N, iter=1, M=1-3")
    assert trace.tensor("T", where="N != 1", masked=True).mask.sum(axis=(0, 1)).tolist() == [0, 6, 0, 0]
    with pytest.raises(KeyError, match="the labels are .*T"):
        trace["U"]
    with pytest.raises(gputrace.Error, match="no axis is called Q"):
        trace.tensor("T", "Q")
    with pytest.raises(gputrace.Error, match="column 1: no field is called Q"):
        trace.entries("Q == 1")
    del trace
    gc.collect()
    np.testing.assert_array_equal(whole, EXAMPLE, strict=True)
    np.testing.assert_array_equal(part, EXAMPLE[1, 1:].T)


def test_columns_go_straight_into_pandas_polars_and_duckdb():
    run_kernel(
        'dbg("µ", t * 0.5); dbg("pair", ivec2(t, -1)); dbg_assert("small", t < 63); dbg_tensor("e[M, N]", uvec2(t, 7), t);'
    )
    trace = gputrace.open("t.bin")
    columns = trace.entries()
    expected = {"µ": 1008, "pair": 2016 - 64, "e": 2016}
    frame = pandas.DataFrame(columns)
    assert frame[frame.kind != "assert"].groupby("tag").value.sum().to_dict() == expected
    sums = (
        polars.DataFrame(columns)
        .filter(polars.col("kind") != "assert")
        .group_by("tag")
        .agg(polars.sum("value"))
    )
    assert dict(sums.rows()) == expected
    assert (
        dict(duckdb.sql("select tag, sum(value) from columns where kind != 'assert' group by tag").fetchall())
        == expected
    )
    last = frame[frame.thread == 63]
    assert last.component.tolist() == [0, 0, 1, 0, 0]
    assert (last.index1.tolist(), set(last.file), set(last.line)) == ([-1, -1, -1, -1, 7], {"k.comp"}, {5})
    assert trace.entries("tag == pair")["value"].dtype == np.int32
    assert len(pandas.DataFrame(trace.entries("thread > 99"))) == 0


def test_wide_integers_stay_exact():
    np.save("a.npy", np.array([-(2**53) - 1, 2**63 - 1]))
    assert gputrace.open("a.npy").entries()["value"].tolist() == [-(2**53) - 1, 2**63 - 1]


def test_an_empty_selection_has_the_same_columns():
    trace = gputrace.open(ROOT / "tests/fixtures/v1.bin")
    types = {name: column.dtype for name, column in trace.entries().items()}
    assert {name: column.dtype for name, column in trace.entries("thread > 99").items()} == types


def test_columns_outlive_their_trace_and_carry_messages():
    columns = gputrace.open(ROOT / "tests/fixtures/v1-tensors.bin").entries("tag == half && thread >= 6")
    gc.collect()
    assert columns["value"].tolist() == [3.0, 3.5]
    assert columns["message"].tolist() == ["t=6 half=3.0", "t=7 half=3.5"]


def test_the_components_of_vectors_are_no_named_axis():
    trace = gputrace.open(ROOT / "tests/fixtures/v1-tensors.bin")
    assert trace.axes("clash") == {"a": 1, "b": 2, "c": 1, "d": 4}
    assert trace["clash"].shape == (1, 2, 1, 4, 2)
    assert trace.tensor("T", "iter=0, M=1, N=2").shape == ()


def test_the_printer_gets_each_log_and_the_handler_all():
    run_kernel(
        'dbg_tensor("v[N]", t, t); dbg("w", -1); dbg_assert("no", false); dbg_stats("s", t);', threads=2
    )
    seen = []
    gputrace.open("t.bin").visit(
        lambda label, array: seen.append((label, array.tolist())), lambda logs: seen.append(sorted(logs))
    )
    assert seen == [("v", [0, 1]), ("w", [[[[-1, -1]]]]), ["v", "w"]]


def test_assert_close_fails_with_the_report():
    log_the_example(" + (t == 2 ? 0.25 : 0)")
    gputrace.assert_close("t.bin", EXAMPLE, atol=0.25)
    gputrace.assert_close(gputrace.open("t.bin"), EXAMPLE.tolist(), where="M < 2")
    with pytest.raises(
        AssertionError, match=r"(?s)T\[iter=0, M=2, N=0\], thread 2.*where +M == 2.*8 of 24 pairs"
    ):
        gputrace.assert_close("t.bin", EXAMPLE, tag="T", atol=0.1)
    result = gputrace.diff(EXAMPLE, EXAMPLE + (EXAMPLE == 112))
    assert (result.equal, result["worst"]["index"]) == (False, [1, 1, 2])
    with pytest.raises(gputrace.Error, match="nothing was compared"):
        gputrace.assert_close("t.bin", "t.bin", tag="misspelt")


def test_a_debug_buffer_collects_names_and_resets():
    """The words that a kernel of one thread would write, from docs/format.md."""
    handled = []
    buffer = gputrace.DebugBuffer(4, tags={7: "seven"}, handler=handled.append)
    fresh = buffer.array.copy()
    log = buffer.array.size - 4 * (4 + 2048)  # the log's 4 slots and the reserve end the buffer
    tag, u32_type, value_kind = 7, 7 << 24, 1 << 28
    for value in (41, 42):
        buffer.array[[1, 4, 5, 6, 7, 8, 9, 10, 32]] = [int.from_bytes(b"GTRB", "little"), *[1] * 8]
        buffer.array[log : log + 4] = [0, value, 0, tag | u32_type | value_kind]
        buffer.collect(kernel="k")
        assert np.array_equal(buffer.array, fresh)
    assert [logs["seven"].item() for logs in handled] == [41, 42]
    buffer.trace.save("t.bin")
    assert report("stats", "t.bin", "seven")["mean"] == 41.5
    buffer.reset()
    assert (buffer.trace.summary()["dispatches"], fresh[0]) == (0, buffer.nbytes)


def test_explore_opens_the_explorer_and_returns():
    program = "import gputrace; gputrace.explore([1, 2], [1, 3]); print('back in Python')"
    child, terminal = pty.fork()
    if child == 0:
        os.execve(
            sys.executable,
            [sys.executable, "-c", program],
            {**os.environ, "TERM": "xterm", "COLUMNS": "80", "LINES": "24"},
        )
    screen = b""
    for text, keys in ((b"1 of 2 differ", b"q"), (b"back in Python", b"")):
        while text not in screen:
            screen += os.read(terminal, 4096)
        os.write(terminal, keys)
    assert os.waitpid(child, 0)[1] == 0


def test_the_example_drives_a_kernel_through_wgpu():
    require_device()
    output = subprocess.check_output([sys.executable, ROOT / "examples/wgpu_host.py"], text=True)
    assert "acc (4, 32, 32)" in output
    assert "4,096 entries in 1 dispatch, none dropped" in output
    assert "1,024" in output.split("result")[1]


def record_polynomial():
    kernel = ["gputrace", "run", ROOT / "examples/polynomial.comp", "--groups", "512", "-o", "t.bin"]
    require_device()
    run("record", "-o", "rec", "--", *kernel, "--buffer", "0=zeros:2048", "--push", "u32:512,u32:8")


def test_a_trial_is_verified_or_says_why_not():
    record_polynomial()
    good, wrong = (gputrace.trial("rec", 0, config) for config in ({"group_size": 64}, {"groups": 3}))
    assert (good.status, good.reason, good.config["group_size"]) == ("verified", None, 64)
    assert good.ms > 0
    assert wrong.status == "wrong"
    assert "element 3" in wrong.reason
    with pytest.raises(gputrace.Error, match="dispatch"):
        gputrace.trial("rec", 7, {})


def test_the_optuna_example_finds_a_verified_configuration():
    record_polynomial()
    command = [sys.executable, ROOT / "examples/tune_optuna.py", "rec", "0", "3"]
    assert " ms with {'group_size': " in subprocess.check_output(command, text=True)


def test_a_text_log_opens_with_a_pattern():
    trace = gputrace.open(b"t=0 loss=1.5\nt=1 loss=2.5\n", pattern="t={thread} {tag}={value}")
    assert trace.entries()["value"].tolist() == [1.5, 2.5]
