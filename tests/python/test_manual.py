"""Runs the commands of README.md and docs/*.md, and checks their output, options and links.

To check one page against a build, from the top of the checkout:

    ROOT=$PWD BUILD=$PWD/build build/test-venv/bin/pytest -q tests/python/test_manual.py -k steps.md

Every `sh` and `python` block of a page runs, in order, in one scratch folder. The folder has copies of
examples/ and demo/, and ./program, a Vulkan program that dispatches manual_program/softmax.comp once and gets
NaNs. `pkg-config gputrace` finds the build.

- The `sh` blocks share one shell. Each command must exit with 0, in every stage of a pipe, unless it ends with
  a comment that has `exits with N`.
- `gputrace-tui` runs in a pseudo-terminal. It must show its first screen, and quit cleanly on q.
- The `python` blocks share one Python, which has the gputrace package as `make test-python` last installed
  it. Under SANITIZE there is no such package, so a page is skipped from its first use of Python on.

A comment on the line before a fenced block changes what is done with it:

    <!-- file: NAME -->        Save the block as NAME, and do not run it.
    <!-- output -->            Each line must be a whole line, in this order, of what the last block that ran
                               wrote to stdout and stderr. `...` stands for any text, a line of only `...` is
                               ignored, and runs of blanks are equal.
    <!-- not run: REASON -->   Leave the block out: it needs a GPU, a Mac, root or somebody's program.
    <!-- needs: PATH -->       If there is no such file, leave out the block and its output. The rest of the
                               page is checked, and the test is then reported as skipped.

Wherever a page calls `gputrace` or `gputrace-tui`, also in inline code and in blocks that are not run, the
command and each long option must be in `--help`. The same holds for the command lines in the man pages. Every
relative link, picture and #anchor must resolve.
"""

import contextlib
import os
import textwrap
from pathlib import Path

import pytest

from conftest import ROOT, require_device
from manual_page import PageError, broken_links, command_lines, man_command_lines, read_page, unknown_options
from manual_runner import NeedsPython, Reader, install_tools

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """A function that returns the folder of install_tools(), or skips the test if no kernel can run."""
    folder = tmp_path_factory.mktemp("tools")

    def installed():
        if not (folder / "program").exists():
            require_device()
            install_tools(folder)
        return folder

    return installed


@pytest.fixture(autouse=True)
def build_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['BUILD']}/bin", prepend=os.pathsep)


def problems_of(path, tools):
    """Everything that is wrong with a page, as text. A page that cannot be run is still read."""
    problems = []
    try:
        page = read_page(path)
        problems += [*broken_links(page), *unknown_options(command_lines(page))]
        if page.blocks:
            with contextlib.closing(Reader(Path.cwd(), tools())) as reader:
                reader.follow(page)
            if reader.missing_files:
                pytest.skip(f"some blocks need {', '.join(reader.missing_files)}")
    except PageError as error:
        problems.append(error)
    except (NeedsPython, pytest.skip.Exception) as reason:
        if not problems:
            pytest.skip(f"{path.name}: {reason}")
    return "\n".join(f"{path.name}, {problem}" for problem in problems)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_page(path, tools):
    if problems := problems_of(path, tools):
        pytest.fail(problems, pytrace=False)


@pytest.mark.parametrize("path", sorted(ROOT.glob("man/*.[1-9]")), ids=lambda path: path.name)
def test_man_page(path):
    assert [str(problem) for problem in unknown_options(man_command_lines(path))] == []


# ---- The checks themselves, on small pages ----


def sh(text):
    return f"```sh\n{text}\n```\n"


def python(text):
    return f"```python\n{text}\n```\n"


def output(text):
    return f"<!-- output -->\n```\n{text}\n```\n"


NOT_RUN = "<!-- not run: it needs a GPU -->\n"

BAD_PAGES = {
    "status": (sh("true\nfalse"), "line 3: this exited with 1, not 0"),
    "stated status": (sh("true  # exits with 1"), "exited with 0, not 1"),
    "first of two": (sh("false; true"), "exited with 1"),
    "first of a chain": (sh("false && true"), "exited with 1"),
    "first of a pipe": (sh("gputrace summary missing.bin | cat"), "exited with 2"),
    "in a loop": (sh("for n in 1 2; do\n  [ $n = 2 ]\ndone"), "exited with 1"),
    "exit": (sh("exit 0"), "did not come back"),
    "open quote": (sh("echo 'a"), "cannot parse"),
    "other language": ("```bash\nfalse\n```\n", "sh or python"),
    "exception": (python("1 / 0"), "ZeroDivisionError"),
    "explorer": (sh("gputrace-tui missing.bin"), "exited with 2"),
    "wrong output": (sh("echo 16 NaN") + output("6 NaN"), "line 6: this line was not printed"),
    "output out of order": (sh("echo a; echo b") + output("b\na"), "line 7: this line was not printed"),
    "older output": (sh("echo a") + sh("echo b") + output("a"), "was not printed"),
    "output of nothing": (sh("echo a") + NOT_RUN + sh("echo a") + output("a"), "no block that is run"),
    "need that is met": ("<!-- needs: /dev/null -->\n" + sh("false"), "exited with 1"),
    "after a need": ("<!-- needs: /missing -->\n" + sh("false") + output("a") + sh("(exit 3)"), "with 3"),
    "stray comment": ("<!-- output -->\nText.\n", "no block follows"),
    "no reason": ("<!-- not run -->\n" + sh("false"), "needs a name or a reason"),
    "open block": ("```sh\ntrue\n", "never closed"),
    "command": ("Run `gputrace explain t.bin`.", "no command explain"),
    "option": ("| `cat log \\| gputrace dump - --watch-nan` |", "has no option --watch-nan"),
    "option not run": (NOT_RUN + sh("A=1 gputrace run k.comp \\\n  --group 4"), "has no option --group"),
    "inner option": ("`gputrace-tui --run 'gputrace run --fast' t.bin`", "has no option --fast"),
    "link": ("\n[a](missing.md)", "line 2: the link to missing.md leads to no file"),
    "picture": ('<img src="missing.svg">', "leads to no file"),
    "anchor": ("# One\n[a](bad.md#two)\n```\n# Two\n```\n", "leads to no heading"),
}


@pytest.mark.parametrize(("text", "expected"), BAD_PAGES.values(), ids=BAD_PAGES)
def test_a_bad_page_fails(text, expected, tools):
    Path("bad.md").write_text(text)
    assert expected in problems_of(Path("bad.md"), tools)


def test_a_bad_man_page_fails():
    Path("bad.1").write_text(".EX\ngputrace dump t.bin \\-\\-json \\-\\-fast\n.EE\n")
    problems = [str(problem) for problem in unknown_options(man_command_lines(Path("bad.1")))]
    assert problems == ["line 2: `gputrace dump --help` has no option --fast"]


def test_a_good_page_passes(tools):
    text = """\
        # The `first` page: a test
        [Here](#the-first-page-a-test), `a[i](x)` and `gputrace capture -o t.bin -- ./program --its-own`.
        <!-- file: notes/a.txt -->
        ```
        t=3 x=nan
        ```
        <!-- not run: it needs root -->
        ```sh
        false
        ```
        ```sh
        export NAME=notes/a.txt
        gputrace check $NAME \\
            --pattern 't={thread} {tag}={value}'  # exits with 1
        yes | head -1
        ```
        ```sh
        cat $NAME | gputrace-tui - --pattern 't={thread} {tag}={value}'
        cc examples/read_trace.c $(pkg-config --cflags --libs gputrace) -o read_trace
        gputrace capture --watch-nan -o t.bin -- ./program
        ./read_trace t.bin 'thread == 0'
        ```
        <!-- output -->
        ```
        4 of   1024 ... NaN
        ...
        gputrace: wrote t.bin...
        ```
        ```python
        answer = 42
        ```
        ```python
        open("answer", "w").write(str(answer))
        ```
        """
    Path("good.md").write_text(textwrap.dedent(text))
    assert problems_of(Path("good.md"), tools) == ""
    assert Path("page/answer").read_text() == "42"
