"""What the package takes from other libraries, and what it gives to people and to other programs."""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pyarrow.parquet
import pytest

from conftest import EXAMPLE, ROOT, log_the_example, run_kernel

if os.environ.get("SANITIZE"):
    pytest.skip("Python cannot load a library that was built with a sanitizer", allow_module_level=True)

import gputrace

pytest_plugins = ["browser"]


class Symbol:
    """As SymPy's, whose `str()` is its name."""

    def __init__(self, name):
        self.name = name

    def __str__(self):
        return self.name


def wave_log(value, shape, iterations=()):
    return {
        "value": value,
        "symbolic_shape": [Symbol(name) for name in shape],
        "iteration_dimensions": [Symbol(name) for name in iterations],
    }


# ---- Arrays in ----


def test_it_imports_neither_pytorch_nor_triton_nor_pyarrow():
    program = "import sys, gputrace; print({'torch', 'triton', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_from_tensors_keeps_each_arrays_type_shape_and_values():
    arrays = {
        "turned": EXAMPLE.T,
        "big-endian": np.arange(3, dtype=">i8") - 2**60,
        'a "mask"': np.eye(2, dtype=bool),
        "µ[0, 1]": np.float16([1.5, np.inf]),
    }
    trace = gputrace.from_tensors(
        arrays | {"list": [1, 2], "scalar": 2.5, "bf": EXAMPLE.astype(ml_dtypes.bfloat16)}
    )
    trace.save("t.bin")
    for opened in (trace, gputrace.open("t.bin")):
        for label, array in arrays.items():
            np.testing.assert_array_equal(
                opened[label], array.astype(array.dtype.newbyteorder("=")), strict=True
            )
        assert (opened["list"].tolist(), opened["scalar"].item()) == ([1, 2], 2.5)
        assert set(opened.entries("tag == bf")["type"]) == {"bf16"}
        assert [finding["tag"] for finding in opened.summary()["findings"]] == ["µ[0, 1]"]


@pytest.mark.parametrize("shape", [("M", "N"), ("K", "M", "N")])
def test_waves_logs_name_the_axes_with_or_without_the_iterations_in_their_shape(shape):
    trace = gputrace.from_tensors({"acc": wave_log(EXAMPLE, shape, ["K"])})
    assert trace.axes("acc") == {"iter_K": 2, "M": 3, "N": 4}
    assert trace.tensor("acc", "iter_K=1, M=2, N").tolist() == [120, 121, 122, 123]
    assert trace.entries("M == 2 && N == 3")["value"].tolist() == [23, 123]


def test_any_symbol_makes_a_name_for_an_axis():
    log = wave_log(
        np.zeros((1, 2, 3, 4, 5)), ["M", "M", "4", "ceiling(N/2) * BLOCK_N + a long tail"], ["$iter0"]
    )
    assert list(gputrace.from_tensors({"x": log}).axes("x")) == [
        "iter0",
        "M",
        "M_2",
        "axis3",
        "ceiling_N_2_BLOCK_N_a",
    ]


def test_logs_that_make_no_sense_get_a_message():
    for logs, cause in (
        ({}, "at least one array"),
        ([EXAMPLE], "expected a dict"),
        ({"x": wave_log(EXAMPLE, ["M"])}, "3 axes, but these names for them: M"),
        ({"x": {"values": EXAMPLE}}, 'no "value"'),
        ({"x": np.ones(2, complex)}, "holds complex128"),
        ({1: [1], "1": [2]}, "'1' is taken"),
    ):
        with pytest.raises(gputrace.Error, match=cause):
            gputrace.from_tensors(logs)


def test_assert_close_says_actual_and_expected_and_counts_the_steps_of_bf16():
    actual, expected = (np.array([1, x], ml_dtypes.bfloat16) for x in (256, 258))
    gputrace.assert_close(actual, expected, ulp=1)
    with pytest.raises(AssertionError, match=r"actual +256\.0\n +expected +258\.0 +\(off by 2, 1 ULP\)"):
        gputrace.assert_close(actual, expected)
    with pytest.raises(AssertionError, match='"b" is only in expected') as failure:
        gputrace.assert_close({"a": [1, 2, 3]}, {"a": [1, 2], "b": [3]})
    assert not re.search(r"\b[AB]\b", str(failure.value))
    assert "\n  A  " in str(gputrace.diff(actual, expected))


def test_what_was_not_compared_does_not_pass():
    for a, b, tag in (({"a": [2]}, {"a": [1], "b": [2]}, "b"), ({"out": [1]}, {"dq": [1]}, None)):
        with pytest.raises(gputrace.Error, match="one side has"):
            gputrace.diff(a, b, tag=tag)
    with pytest.raises(gputrace.Error, match="nothing was compared"):
        gputrace.assert_close(gputrace.DebugBuffer(1).trace, gputrace.DebugBuffer(1).collect())
    gputrace.assert_close({"a": [1.5]}, np.array([1.5], ml_dtypes.float8_e4m3fnuz))


def test_the_viewer_of_a_trace_shows_what_its_arrays_cannot():
    run_kernel('dbg_if(t > 0, "some", 1.0); dbg_assert("small", t < 60);')
    gputrace.open("t.bin").visit(handler=gputrace.html_viewer)
    page = Path("debug-view.html").read_text()
    assert ("4 failed asserts" in page, "1 NaN" in page) == (True, False)


# ---- Arrays and rows out ----


def test_a_plain_tag_comes_in_the_shape_of_the_grid():
    run_kernel(
        'uint y = gl_GlobalInvocationID.y; dbg("once", 10 * y + t); dbg("twice", 1); dbg("twice", 2);',
        threads=4,
        groups="1,3",
    )
    trace = gputrace.open("t.bin")
    assert trace.grid("once").tolist() == [[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]
    assert (trace["once"].shape, trace.grid("twice").shape) == ((1, 1, 3, 4), (2, 3, 4))


def test_batches_add_up_to_the_entries_and_all_have_the_same_types():
    trace = gputrace.open(ROOT / "tests/fixtures/v1-tensors.bin")
    batches = list(trace.batches(rows=7))
    whole = trace.entries()
    assert [len(batch["tag"]) for batch in batches[:-1]] == [7] * (len(whole["tag"]) // 7)
    for name, column in whole.items():
        np.testing.assert_array_equal(np.concatenate([batch[name] for batch in batches]), column)
        assert {batch[name].dtype for batch in batches} == {column.dtype}
    assert list(trace.batches("thread > 99")) == []
    with pytest.raises(gputrace.Error, match="at least one row"):
        next(trace.batches(rows=0))


def test_parquet_gets_a_row_group_for_each_batch():
    values = np.arange(2**18 + 5, dtype=np.int32)
    gputrace.from_tensors({"n": values}).to_parquet("n.parquet")
    file = pyarrow.parquet.ParquetFile("n.parquet")
    table = file.read()
    assert (file.num_row_groups, set(table["tag"].to_pylist()), os.listdir()) == (2, {"n"}, ["n.parquet"])
    np.testing.assert_array_equal(table["value"], values)
    np.testing.assert_array_equal(table["index0"], values)
    assert json.loads(file.metadata.metadata[b"gputrace"])["complete"] is True


def test_parquet_of_an_incomplete_trace_says_so_even_if_it_is_empty():
    trace = gputrace.open(ROOT / "tests/fixtures/v1-full.bin")
    with pytest.warns(UserWarning, match="incomplete"):
        trace.to_parquet("none.parquet", "thread > 99")
    file = pyarrow.parquet.ParquetFile("none.parquet")
    assert (file.metadata.num_rows, file.schema_arrow.names) == (0, list(trace.entries()))
    assert json.loads(file.metadata.metadata[b"gputrace"])["complete"] is False


# ---- Text and pages ----


def test_the_printers_show_entries_grids_statistics_histograms_and_breakpoints(capsys):
    run_kernel(
        'dbg("-v", t * 1.5); dbg(7, 100 + t); dbg_hist("h", t, 0, 32); dbg_break("stop", t == 2);', threads=4
    )
    trace = gputrace.open("t.bin")

    def printed(method, *arguments):
        method(*arguments)
        return capsys.readouterr().out

    assert ("4.5" in printed(trace.dump), "103" in printed(trace.dump, "thread < 3")) == (True, False)
    assert re.findall(r"10\d|4\.5", printed(trace.dump_tag, 7)) == ["100", "101", "102", "103"]
    assert re.search(r"0\.0 +1\.5 +3\.0 +4\.5", printed(trace.dump_grid, "-v"))
    assert "101.5" in printed(trace.dump_stats, 7)
    assert "-v" in printed(trace.dump_stats)
    assert "█" in printed(trace.dump_histogram, "h")
    assert re.search(r"thread 2\b.*-v=3\.0", printed(trace.dump_breakpoint), re.DOTALL)
    assert trace.breakpoint_hit is True
    with pytest.raises(KeyError, match="the tags are"):
        trace.dump_tag("misspelt")
    with pytest.raises(gputrace.Error, match="misspelt"):
        trace.dump_grid("misspelt")


def test_the_breakpoint_flag_survives_a_full_buffer_and_is_clear_otherwise(capsys):
    run_kernel('dbg("v", t); dbg_break("stop", t == 63);', "--max-entries", "1")
    assert gputrace.open("t.bin").breakpoint_hit is True
    run_kernel('dbg_assert("other", false); dbg_break("stop", t > 63);')
    assert gputrace.open("t.bin").breakpoint_hit is False
    gputrace.open("t.bin").dump_breakpoint()
    assert capsys.readouterr().out == "no breakpoint was hit\n"


def test_the_breakpoint_flag_of_metal_debugs_buffer_counts_without_its_entry(capsys):
    """A full buffer of one entry, laid out as in docs/format.md: thread 99 then hit breakpoint 6."""
    words = np.zeros(4 + 1541, np.uint32)
    words[[0, 1, -3, -2, -1]] = [2, 1, 1, 99, 6]
    trace = gputrace.open(words)
    trace.dump_breakpoint()
    assert (trace.breakpoint_hit, "thread 99" in capsys.readouterr().out) == (True, True)


def test_the_report_and_waves_handler_write_pages_that_show_the_values(chromium):
    log_the_example()
    assert gputrace.open("t.bin").report("-page.html") == Path("-page.html")
    gputrace.html_viewer({"T": wave_log(EXAMPLE, ["M", "N"], ["k"]), "<b>": np.float32([np.nan])})
    for page in ("-page.html", "debug-view.html"):
        chromium.open(page)
        assert "123" in chromium.texts("body")[0]
        assert chromium.complaints() == []
    assert "iter_k" in chromium.texts("body")[0]
    assert "<b>" in chromium.texts("body")[0]


def test_a_notebook_shows_the_report_in_a_frame_or_else_the_summary():
    trace = gputrace.from_tensors({"x": EXAMPLE})
    frame = re.fullmatch(
        r'<iframe sandbox="allow-scripts" [^>]* srcdoc="([^"<>]*)"></iframe>', trace._repr_html_()
    )
    assert html.unescape(frame[1]).replace('<base href="about:srcdoc">', "") == trace.report().read_text()
    assert repr(trace) in str(trace)
    large = gputrace.from_tensors({"<x>": np.zeros(500_001, np.int8)})._repr_html_()
    assert large.startswith("<pre>") and "&lt;x&gt;" in large
    assert "1 of 1 pair" in gputrace.diff([1], [2])._repr_html_()
