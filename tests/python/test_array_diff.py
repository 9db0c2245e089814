"""Diffs of arrays, and the files that hold several, checked against NumPy."""

import json
import struct
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy

from conftest import EXAMPLE, ROOT, log_the_example, report, run

FILES = ROOT / "tests/fixtures/files"
RAW_TYPES = {"bf16": ml_dtypes.bfloat16, "e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}


def diff(a, b, *options, status=1):
    np.save("a.npy", a)
    np.save("b.npy", b)
    return report("diff", "a.npy", "b.npy", *options, status=status)


def selected(pattern, shape):
    """The elements that a pattern of the axes i and j selects."""
    i, j = np.indices(shape)
    terms = pattern.replace(" && ", ") & (").replace(" || ", ") | (")
    for axis in ("i", "j"):
        terms = terms.replace(f"{axis} in ", f"within({axis}, '")
    parts = [part + "')" if "within" in part else part for part in terms.split(") & (")]
    within = lambda x, text: (x >= int(text.split("..")[0])) & (x <= int(text.split("..")[1]))
    return eval("(" + ") & (".join(parts) + ")", {"i": i, "j": j, "within": within})


@pytest.mark.parametrize(
    ("type_a", "type_b"),
    [("f4", "f4"), ("f4", "f8"), ("f8", "f8"), ("f2", "f4"), (">f4", "f2"), ("i4", "f4")],
)
@pytest.mark.parametrize("share", [0.02, 0.9])
def test_arrays_that_stay_in_their_files_give_what_their_entries_do(type_a, type_b, share):
    rng = np.random.default_rng(len(type_a + type_b))
    a = rng.standard_normal((37, 61)) * 10.0 ** rng.integers(-9, 4, (37, 61))
    b = np.where(rng.random(a.shape) < share, a * (1 + rng.standard_normal(a.shape) * 0.01), a)
    a, b = a.astype(type_a), b.astype(type_b)
    b.flat[rng.integers(0, b.size, 12)] = [0, -0.0, np.nan, np.inf, -np.inf, 1e-40] * 2
    tolerance = ("--rtol", "0.01", "--atol", "1e-7")
    dense = diff(a, b, *tolerance)
    assert dense == diff(a, b, *tolerance, "--where", "x >= 0")

    wrong = ~np.isclose(a.astype("f8"), b.astype("f8"), rtol=0.01, atol=1e-7, equal_nan=True)
    assert (dense["differing"], dense["first"]["index"]) == (wrong.sum(), list(np.argwhere(wrong)[0]))
    errors = np.abs(a.astype("f8") - b.astype("f8"))
    errors = errors[np.isfinite(errors) & (errors > 0)]
    assert dense["tags"][0]["max_abs"] == errors.max()
    for row in dense["error_histogram"][1:]:
        limit = float(row["up_to"])
        assert row["count"] == ((errors <= limit) & (errors > limit / 10)).sum()


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_steps_are_counted_across_zero_and_subnormals(dtype):
    a = np.full(600, -np.finfo(dtype).smallest_subnormal * 3, dtype)
    assert diff(a, -a)["tags"][0]["max_ulp"] == 6
    one = np.ones(600, dtype)
    assert (
        diff(np.nextafter(one, one - 1), np.nextafter(one, one + 1), "--ulp", "1")["tags"][0]["max_ulp"] == 2
    )


def test_an_i64_and_an_f64_compare_exactly():
    a, b = np.array([2**53 + 1, -(2**63) + 3]), np.array([2.0**53, -(2.0**63)])
    assert diff(a, b, "--atol", "0.5")["differing"] == 2
    assert diff(a, b, "--atol", "1")["tags"][0]["max_abs"] == 3


def test_shapes_pair_if_one_is_flat_or_lacks_ones():
    wrong = EXAMPLE.copy()
    wrong[1, 2, 0] = 0
    for where in ([], ["--where", "x >= 0"]):
        for a, b in ((EXAMPLE, wrong.ravel()), (EXAMPLE.ravel(), wrong), (EXAMPLE[:, None], wrong)):
            result = diff(a, b, *where)
            assert (result["compared"], result["differing"], result["first"]["index"]) == (24, 1, [1, 2, 0])
    np.save("b.npy", EXAMPLE.reshape(4, 3, 2))
    assert "[2,1,3,4] in A and [4,3,2] in B" in run("diff", "a.npy", "b.npy", status=2).stderr
    result = diff(EXAMPLE, EXAMPLE[:, :2])
    assert (result["compared"], result["only_a"]) == (16, 8)
    assert "[2,3,4] in A and [2,2,4] in B" in result["notes"][0]


@pytest.mark.parametrize("where", [[], ["--where", "x >= 0"]])
def test_two_bugs_that_overlap_are_explained_apart(where):
    a = np.ones((96, 160), "f4")
    b = a.copy()
    b[40:, 7::8] = 2
    b[3:50, 20:33] = 3
    result = diff(a, b, *where)
    first, second = (selected(cluster["pattern"], a.shape) for cluster in result["clusters"])
    assert result["first"]["index"] == result["clusters"][0]["first"]["index"] == [3, 20]
    assert (first == (b == 3)).all()
    assert ((first | second) == (a != b)).all()
    assert selected(result["elements"].removeprefix("approximately "), a.shape)[3, 20]


def test_noise_has_no_pattern_and_no_clusters():
    for seed in range(6):
        a = np.zeros((64, 64), "f4")
        result = diff(
            a, (np.random.default_rng(seed).random(a.shape) < [0.002, 0.05, 0.6][seed % 3]).astype("f4")
        )
        assert (result["elements"], result["clusters"]) == (None, [])


def test_a_tolerance_is_offered_only_for_rounding():
    a = np.random.default_rng(3).standard_normal(1000).astype("f4")
    for b, is_offered in (
        (a + np.float32(1e-6), True),
        (a * np.float32(1.1), False),
        (np.where(a > 2, 0, a), False),
    ):
        assert diff(a, b)["tolerance"]["atol"] > 0
        assert ("would pass" in run("diff", "a.npy", "b.npy", status=1).stdout) == is_offered


@pytest.mark.parametrize("name", RAW_TYPES)
def test_every_small_float_is_read_as_ml_dtypes_reads_it(name):
    size = np.dtype(RAW_TYPES[name]).itemsize
    values = np.arange(256**size).astype(f"u{size}").view(RAW_TYPES[name])
    np.save("raw.npy", values)
    np.save("bits.npy", values.view(f"u{size}"))
    with np.errstate(invalid="ignore"):
        np.save("wide.npy", values.astype("f4"))
    for path in ("raw.npy", "bits.npy"):
        assert report("diff", path, "wide.npy", "--as", name)["compared"] == values.size
    assert name in run("diff", "raw.npy", "wide.npy", status=2).stderr
    assert "none here" in run("summary", "wide.npy", "--as", name, status=2).stderr

    np.save("next.npy", np.roll(values[:100], -1)[:99])
    np.save("raw.npy", values[:99])
    assert report("diff", "raw.npy", "next.npy", "--as", name, "--ulp", "1")["tags"][0]["max_ulp"] == 1


def test_the_samples_of_bf16():
    first = report("diff", FILES / "bf16.npy", FILES / "bf16-reference.npy", "--as", "bf16", status=1)[
        "first"
    ]
    assert (first["index"], first["a"], first["b"]) == ([1, 2], 4.0, 3.0)
    first = report("diff", FILES / "out.safetensors", FILES / "out-reference.npy", status=1)["first"]
    assert (first["index"], first["a"], first["b"]) == ([0, 1], -0.5, 0.5)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("where", [[], ["--where", "x >= 0"]])
def test_files_of_several_arrays_pair_by_name(save, where):
    wrong = EXAMPLE.copy()
    wrong[0, 1, 2] = np.nan
    save("a.npz", bias=np.arange(5), weight=EXAMPLE, old=np.ones(3), turned=EXAMPLE)
    safetensors.numpy.save_file(
        {"weight": wrong, "bias": np.arange(5, dtype="i2"), "turned": EXAMPLE.T.copy()},
        "b.safetensors",
        {"a": "b"},
    )
    result = report("diff", "a.npz", "b.safetensors", *where, status=1)
    assert (result["compared"], result["differing"], result["only_a"], result["only_b"]) == (29, 1, 27, 24)
    assert (result["first"]["tag"], result["first"]["index"]) == ("weight", [0, 1, 2])
    assert "[2,3,4] in A and [4,3,2] in B" in result["notes"][0]
    assert report("diff", "a.npz", "b.safetensors", "--tag", "bias")["compared"] == 5
    assert report("check", "b.safetensors", status=1)["findings"][0]["tag"] == "weight"

    np.save("w.npy", EXAMPLE)
    assert "bias, weight" in run("diff", "a.npz", "w.npy", status=2).stderr
    assert report("diff", "a.npz", "w.npy", "--tag", "weight")["compared"] == 24
    assert report("tensor", "a.npz", "bias")["values"] == [0, 1, 2, 3, 4]


def test_a_trace_pairs_with_the_arrays_named_after_its_tags():
    log_the_example()
    np.savez("r.npz", other=np.ones(2), T=EXAMPLE)
    result = report("diff", "t.bin", "r.npz")
    assert result["compared"] == 24
    assert '"other"' in result["notes"][0]


def test_damaged_and_foreign_archives_are_refused_with_their_cause():
    with zipfile.ZipFile("model.pt", "w") as archive:
        archive.writestr("model/data.pkl", b"\x80\x02")
    assert "safetensors.torch.save_file" in run("summary", "model.pt", status=2).stderr

    np.savez("a.npz", x=EXAMPLE)
    whole = Path("a.npz").read_bytes()
    for damaged in (whole[:-30], whole[:200] + b"\1" + whole[201:]):
        Path("b.npz").write_bytes(damaged)
        assert "damaged" in run("summary", "b.npz", status=2).stderr

    for offsets, cause in (([0, 16], "cut short"), ([0, 4], "do not fit")):
        header = json.dumps({"t": {"dtype": "F32", "shape": [4], "data_offsets": offsets}}).encode()
        Path("c.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(8))
        assert cause in run("summary", "c.safetensors", status=2).stderr
