"""`gputrace report` in a browser."""

import os

import numpy as np
import pytest

from browser import Browser
from conftest import log_the_example, report, run, run_kernel

VIEW, STATUS = ".tensor input[type=text]", ".tensor .status"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture
def show(chromium):
    """Every page must also load nothing but itself, and leave the console empty."""

    def show(*arguments):
        run("report", *arguments, "-o", "r.html")
        chromium.open("r.html")
        return chromium

    yield show
    if not os.path.exists("r.html"):
        return
    chromium.evaluate("0")
    assert chromium.complaints() == []
    assert chromium.requests() == [f"file://{os.path.abspath('r.html')}"]


def cells(page):
    rows = "[...document.querySelector('.cells').tBodies[0].rows]"
    return page.evaluate(f"{rows}.map(row => [...row.querySelectorAll('td')].map(cell => cell.textContent))")


def test_typed_views_give_the_cells_and_the_errors_of_the_command_line(show):
    log_the_example()
    page = show("t.bin")
    assert cells(page)[2] == ["120", "121", "122", "123"]
    for view in (
        "iter=1, N, M",
        "iter, M=2, N",
        "M, iter, N=0",
        "iter=0, M=0-2, N=1-3",
        "iter=0, M=1-3, N=0",
    ):
        page.type(VIEW, view)
        assert (
            np.array(cells(page), float).tolist()
            == np.atleast_2d(report("tensor", "t.bin", "--view", view)["values"]).tolist()
        )
    for view in (
        "iter, M, N",
        "iter=2, M, N",
        "iter=0, M, M",
        "iter=1abc, M, N",
        "Q",
        "M, N",
        "M=1-1",
        "M,,",
    ):
        page.type(VIEW, view)
        [message] = page.texts(STATUS)
        assert "iter:2, M:3, N:4" in message
        assert f": {message}\n" in run("tensor", "t.bin", "--view", view, status=2).stderr
    assert cells(page) == [["10", "20"]]


def test_the_controls_transpose_and_sweep(show):
    log_the_example()
    page = show("t.bin")
    page.click(".controls button")
    assert cells(page)[3] == ["103", "113", "123"]
    page.click("input[type=range]", across=0.05)
    assert cells(page)[3] == ["3", "13", "23"]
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
    assert cells(page) == [["0", "·", "nan", "0.3", "0.4"]]
    pixels = page.evaluate(
        "[...document.querySelector('canvas').getContext('2d').getImageData(0, 0, 5, 1).data]"
    )
    low, unwritten, nan, _, high = np.reshape(pixels, (5, 4)).tolist()
    assert (low, unwritten[3], nan, high) == ([68, 1, 84, 255], 0, [230, 30, 60, 255], [253, 231, 37, 255])


def test_two_traces_give_the_diff_and_a_map_of_errors(show):
    log_the_example(trace="a.bin")
    log_the_example(" + (n == 3 ? 0.5 : 0)", trace="b.bin")
    page = show("a.bin", "b.bin")
    assert "6 of 24 pairs differ" in page.texts("#diff")[0]
    assert "N == 3" in page.texts("#diff .accent")
    page.evaluate("{ const s = document.querySelector('select'); s.value = '|A - B|'; s.onchange(); }")
    assert cells(page) == [["0", "0", "0", "0.5"]] * 3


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
        (np.array([65504, -(2.0**-24), -np.inf], "f2"), ["65504", "-5.9605e-8", "-inf"]),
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
    assert page.texts("#left-out li") == ['a.npy: all of "array" but i=0-1, j, k']
    page.click("canvas", across=601 / 2048, down=1501 / 2048)
    assert sum(row.count("nan") for row in cells(page)) == 1
    page.type(VIEW, "i=2, j, k")
    assert "this page holds only i=0-1" in page.texts(STATUS)[0]
