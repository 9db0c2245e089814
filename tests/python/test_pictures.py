"""The manual's pictures still show what the explorer shows. `make pictures` draws them again."""

import importlib
import os
import shutil
from xml.etree import ElementTree

import pytest

from conftest import ROOT, run_kernel

FOLDER = ROOT / "docs/pictures"
PICTURES = sorted(FOLDER.glob("*.svg"))


@pytest.fixture
def draw(monkeypatch):
    """The generator's module. The pictures are of runs on lavapipe."""
    pytest.importorskip("pyte")
    monkeypatch.setenv("PATH", f"{os.environ['BUILD']}/bin", prepend=os.pathsep)
    if "llvmpipe" not in run_kernel("").stderr:
        pytest.skip("the default device is not lavapipe")
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module("draw")


@pytest.mark.parametrize("path", PICTURES, ids=lambda path: path.name)
def test_a_picture_has_the_explorers_words(path, draw):
    assert draw.is_current(path, draw.PICTURES[path.stem])


def test_a_stale_picture_is_noticed(draw, tmp_path, monkeypatch):
    stale = shutil.copyfile(FOLDER / "source.svg", tmp_path / "source.svg")
    stale.write_text(stale.read_text().replace("rerun", "again"))
    monkeypatch.setattr(draw, "CHECK_PATIENCE", 0.5)
    assert not draw.is_current(stale, draw.PICTURES["source"])


def test_the_pictures_are_plain_svg_and_each_is_on_a_page():
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert PICTURES
    for path in PICTURES:
        elements = {element.tag.partition("}")[2] for element in ElementTree.parse(path).iter()}
        assert elements == {"svg", "title", "style", "rect", "path", "g", "text"}
        assert f"pictures/{path.name}" in pages
