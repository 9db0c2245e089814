"""`gputrace report` in a browser. test_page_rules.py has the rules that the page shares with the C code."""

import os

import numpy as np
import pytest

from conftest import log_the_example, run_kernel

pytest_plugins = ["browser"]

VIEW = ".tensor input[type=text]"
STATUS = ".tensor .status"

LOW_COLOUR = [68, 1, 84, 255]
HIGH_COLOUR = [253, 231, 37, 255]
NAN_COLOUR = [230, 30, 60, 255]


def pixels_of(page, count):
    """The first pixels of the heat map, each as [red, green, blue, alpha]."""
    image = f"document.querySelector('canvas').getContext('2d').getImageData(0, 0, {count}, 1)"
    return np.reshape(page.evaluate(f"[...{image}.data]"), (count, 4)).tolist()


def cells(page):
    return page.table_cells(".cells")


def test_the_last_view_stays_on_show_while_the_text_is_none(show):
    log_the_example()
    page = show("t.bin")
    assert cells(page)[2] == ["120.0", "121.0", "122.0", "123.0"]
    page.type(VIEW, "iter=0, M=1-3, N=0")
    page.type(VIEW, "iter=0, M=1-3, N=")
    assert "the axes are iter:2, M:3, N:4" in page.texts(STATUS)[0]
    assert cells(page) == [["10.0", "20.0"]]


def test_the_controls_transpose_and_sweep(show):
    log_the_example()
    page = show("t.bin")
    page.click(".controls button")
    assert cells(page)[3] == ["103.0", "113.0", "123.0"]
    page.click("input[type=range]", across=0.05)
    assert cells(page)[3] == ["3.0", "13.0", "23.0"]
    assert page.evaluate(f"document.querySelector('{VIEW}').value") == "iter=0, N, M"


def test_it_has_the_findings_tags_histograms_and_heat_map(show):
    run_kernel(
        'if (t != 1) dbg_tensor("v[N]", t, t == 2 ? uintBitsToFloat(0x7FC00000) : t * 0.1);', threads=5
    )
    page = show("t.bin")
    assert '1 NaN in "v" at k.comp:5' in page.texts("#findings")[0]
    assert page.texts(".tags td")[:7] == ["v", "f32", "4", "0.0", "0.4", "0.233333", "1"]
    heights = page.evaluate("[...document.querySelectorAll('.histogram span')].map(bar => bar.offsetHeight)")
    assert np.flatnonzero(heights).tolist() == [0, 24, 31]
    assert cells(page) == [["0.0", "·", "nan", "0.3", "0.4"]]
    low, unwritten, nan, _, high = pixels_of(page, 5)
    assert (low, unwritten[3], nan, high) == (LOW_COLOUR, 0, NAN_COLOUR, HIGH_COLOUR)


def test_two_traces_give_the_diff_and_a_map_of_errors(show):
    log_the_example(trace="a.bin")
    log_the_example(" + (n == 3 ? 0.5 : 0)", trace="b.bin")
    page = show("a.bin", "b.bin")
    assert "6 of 24 pairs differ" in page.texts("#diff")[0]
    assert "N == 3" in page.texts("#diff .accent")
    assert cells(page) == [["0.0", "0.0", "0.0", "0.5"]] * 3
    page.evaluate("{ const s = document.querySelector('select'); s.value = 'B'; s.onchange(); }")
    assert cells(page)[0] == ["100.0", "101.0", "102.0", "103.5"]


def test_a_diff_opens_on_the_errors_of_the_tag_that_differs_first(show):
    body = 'dbg("same", t); dbg("cause", t == 2 ? {0} : 1.0); dbg("a_result", t == 2 ? {0} : 1.0);'
    run_kernel(body.format("1.0"), threads=4, trace="a.bin")
    run_kernel(body.format("3.0"), threads=4, trace="b.bin")
    page = show("a.bin", "b.bin")
    assert page.texts("h2") == ["Error map", "Diff", "Findings", "Tags", "Tensors"]
    assert page.evaluate("document.querySelector('#error-map .tensor').dataset.tag") == "cause"
    assert cells(page) == [["0.0", "0.0", "2.0", "0.0"]]
    assert page.evaluate("document.querySelector('canvas').getBoundingClientRect().top < innerHeight")
    assert len(page.texts("#tensors .tensor")) == 2
    assert show("a.bin", "a.bin").texts("h2")[0] == "Diff"


def test_a_history_is_joined_by_arrows(show):
    run_kernel('dbg("score", 94.5); dbg("e", uintBitsToFloat(0x7F800000));', threads=1)
    assert "score=94.5 → e=inf" in show("t.bin").texts("#findings")[0]


@pytest.mark.parametrize("ends", [[0, 2.0**-1074], [-np.finfo("f8").max, np.finfo("f8").max]])
def test_the_narrowest_and_the_widest_range_use_the_whole_ramp(show, ends):
    np.save("a.npy", np.array(ends))
    page = show("a.npy")
    assert pixels_of(page, 2) == [LOW_COLOUR, HIGH_COLOUR]
    assert "Infinity" not in page.texts(".legend")[0]


def test_names_and_source_stay_text(show):
    name = "</script><img src=x onerror=alert(1)><!--{{page.js}}"
    run_kernel(f'dbg("{name}", uintBitsToFloat(0x7F800000)); // <b>\\033[31m</b>', trace="<i>.bin")
    page = show("<i>.bin")
    assert page.texts(".tags td")[0] == name
    assert f'dbg("{name}"' in page.texts("#findings")[0]
    assert page.texts("h1") == ["<i>.bin"]
    assert page.texts("img, b, i") == []


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (np.array([2**64 - 1, 2**53 + 1], "u8"), ["18446744073709551615", "9007199254740993"]),
        (np.array([65504, -(2.0**-24), -np.inf], "f2"), ["65504.0", "-6e-08", "-inf"]),
        (np.array([True, False]), ["true", "false"]),
    ],
)
def test_values_keep_their_types(show, values, texts):
    np.save("a.npy", values)
    assert cells(show("a.npy")) == [texts]


def test_a_large_tensor_is_cut_to_the_limit_and_the_page_says_so(show):
    array = np.zeros((3, 2048, 2048), "f4")
    array[0, 1500, 600] = np.nan
    np.save("a.npy", array)
    page = show("a.npy")
    assert os.path.getsize("r.html") < 25_000_000
    assert page.texts("#left-out li") == ['a.npy: "array", apart from the slice i=0-1, j, k']
    page.click("canvas", across=601 / 2048, down=1501 / 2048)
    assert sum(row.count("nan") for row in cells(page)) == 1
    page.type(VIEW, "i=2, j, k")
    assert "this page holds only i=0-1" in page.texts(STATUS)[0]
