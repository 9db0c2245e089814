"""How the command line reads, writes and compares .npy files, checked against NumPy."""

from pathlib import Path

import numpy as np
import pytest

from conftest import EXAMPLE, ROOT, log_the_example, report, run, run_kernel

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_version_byte_order_and_layout_reads_back_exactly(dtype):
    noise = np.random.default_rng(1).integers(0, 256, 24 * np.dtype(dtype).itemsize, np.uint8)
    array = (noise > 99 if dtype == "?" else noise.view(dtype)).reshape(2, 3, 4)
    for version, order, layout in (
        ((1, 0), "<", "C"),
        ((2, 0), ">", "C"),
        ((3, 0), "<", "F"),
        ((1, 0), ">", "F"),
    ):
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, array.astype(order + dtype, order=layout), version)
        run("tensor", "in.npy", "-o", "out.npy")
        result = np.load("out.npy")
        assert (result.dtype, result.shape, result.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, 1], object), "pickled Python objects"),
        (np.zeros(2, "c8"), 'dtype is "<c8"'),
        (np.array(["text"]), 'dtype is "<U4"'),
        (np.zeros(2, [("a", "f4")]), "structured"),
        (np.zeros((1,) * 9), "8 axes"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(array, cause):
    np.save("x.npy", array)
    assert cause in run("summary", "x.npy", status=2).stderr


def test_a_cut_file_is_refused_wherever_it_is_cut():
    np.save("x.npy", EXAMPLE)
    whole = Path("x.npy").read_bytes()
    for size in (7, 11, 50, 128, len(whole) - 1):
        Path("cut.npy").write_bytes(whole[:size])
        assert "cut short" in run("summary", "cut.npy", status=2).stderr


def test_scalars_and_empty_arrays_open():
    np.save("scalar.npy", 2.5)
    np.save("empty.npy", np.zeros((0, 3)))
    assert report("tensor", "scalar.npy")["values"] == [2.5]
    assert "no elements" in run("summary", "empty.npy").stdout


def test_a_tensor_is_saved_whole_or_by_any_view():
    log_the_example()
    for view, expected in (([], EXAMPLE), (["--view", "N, iter, M=1-3"], EXAMPLE[:, 1:].transpose(2, 0, 1))):
        run("tensor", "t.bin", "T", "-o", "x.npy", *view)
        np.testing.assert_array_equal(np.load("x.npy"), expected, strict=True)


def test_what_is_unwritten_is_saved_as_nan_with_a_warning():
    run_kernel('dbg_tensor("v[N:3]", t, vec2(0, t));', threads=2)
    assert "unwritten" in run("tensor", "t.bin", "-o", "x.npy").stderr
    np.testing.assert_array_equal(np.load("x.npy"), [[0, 0], [0, 1], [np.nan, np.nan]])


def test_two_arrays_diff_with_an_explanation():
    a = np.random.default_rng(2).standard_normal((5, 40, 50)).astype("f4")
    b = a.astype("f8", order="F")
    b[2:, :, 48:] += 0.5
    np.save("a.npy", a)
    np.save("b.npy", b)
    result = report("diff", "a.npy", "b.npy", status=1)
    assert (result["differing"], result["first"]["index"]) == (240, [2, 0, 48])
    assert set(result["where"].split(" && ")) == {"i >= 2", "k >= 48"}
    assert report("diff", "a.npy", "b.npy", "--atol", "0.51")["compared"] == a.size
    run("convert", "b.npy", "-o", "b.bin")
    assert report("diff", "a.npy", "b.bin", status=1)["where"] == result["where"]


@pytest.mark.parametrize(
    "reference", [EXAMPLE, EXAMPLE.ravel(), EXAMPLE[None], EXAMPLE[1], EXAMPLE[1].ravel()]
)
def test_a_reference_may_be_whole_flat_or_only_the_final_result(reference):
    log_the_example()
    np.save("r.npy", reference)
    assert report("diff", "t.bin", "r.npy")["compared"] == reference.size
    assert report("diff", "r.npy", "t.bin", "--tag", "T")["equal"]


def test_a_reference_that_does_not_fit_never_passes():
    log_the_example()
    np.save("r.npy", np.zeros((2, 2, 2, 3)))
    assert "does not fit T[iter:2, M:3, N:4]" in run("diff", "t.bin", "r.npy", status=2).stderr
    np.save("r.npy", np.pad(EXAMPLE, ((0, 0), (0, 1), (0, 0))))
    result = report("diff", "t.bin", "r.npy", status=1)
    assert (result["only_b"], result["differing"], result["where"]) == (8, 0, "M == 3")
    assert report("diff", "t.bin", "r.npy", "--where", "M < 2")["compared"] == 16
    assert "no entries where" in run("diff", "t.bin", "r.npy", "--tag", "U", status=2).stderr


def test_an_ordinary_tag_of_a_padded_grid_compares_with_an_array():
    run_kernel('if (t < 100) { dbg("a", 0); dbg("b", t == 99 ? 0 : t); }', groups="2")
    np.save("r.npy", np.arange(100))
    assert "a, b" in run("diff", "t.bin", "r.npy", status=2).stderr
    result = report("diff", "t.bin", "r.npy", "--tag", "b", status=1)
    assert (result["compared"], result["differing"], result["where"]) == (100, 1, "x == 99")


def test_the_gemm_demo_runs_from_arrays_and_is_wrong_only_at_its_edge():
    random = np.random.default_rng(3)
    a, b = random.random((40, 20), "f4"), random.random((20, 30), "f4")
    np.save("a.npy", np.asfortranarray(a))
    np.save("b.npy", b.astype(">f4"))
    np.save("c.npy", a @ b)
    gemm = ["run", str(ROOT / "demo/kernels/gemm.comp"), "--groups", "2,3", "--push", "u32:40,u32:30,u32:20"]
    gemm += ["--buffer", "0=a.npy", "--buffer", "1=b.npy", "--save", "2=out.npy", "-o", "t.bin"]
    compare = ["diff", "t.bin", "c.npy", "--tag", "acc", "--atol", "1e-4"]

    run(*gemm, "--buffer", "2=zeros:f32[40,30]", "-D", "FIXED")
    np.testing.assert_allclose(np.load("out.npy"), a @ b, atol=1e-4, strict=True)
    assert report(*compare)["compared"] == 1200

    run(*gemm, "--buffer", "2=zeros:4800")
    assert (np.load("out.npy").shape, np.load("out.npy").dtype) == ((1200,), "f4")
    result = report(*compare, status=1)
    assert (result["where"], result["first"]["thread"], result["first"]["line"]) == ("N >= 20", 20, 35)


def test_doubles_given_to_a_kernel_of_floats_get_a_warning():
    np.save("a.npy", np.ones(64))
    done = run_kernel(
        "dbg(1, v[t]);", "--buffer", "0=a.npy", declarations="layout(binding=0) buffer A { float v[]; };"
    )
    assert "a.npy holds f64, but the kernel reads binding 0 as f32" in done.stderr
