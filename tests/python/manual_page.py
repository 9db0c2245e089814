"""Reads a page of the manual, and checks what needs no device: its links, and the options that it names.

test_manual.py describes the convention.
"""

import functools
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

FENCE = re.compile(r"( *)(`{3,})\s*(\S*)")
DIRECTIVE = re.compile(r"<!--\s*(file|output|not run|needs)\b:?\s*(.*?)\s*-->")
INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`)((?:(?!\n\n).)+?)(?<!`)\1(?!`)", re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"|^\[[^\]]+\]: +(\S+)", re.MULTILINE)
PROGRAMS = ("gputrace", "gputrace-tui")


class PageError(Exception):
    """Something on a page is wrong."""

    def __init__(self, line, message):
        super().__init__(f"line {line}: {message}")


@dataclass
class Block:
    line: int  # of its first line of text
    language: str
    directives: dict
    lines: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(line + "\n" for line in self.lines)


@dataclass
class Page:
    path: Path
    blocks: list
    prose: str  # the page with its blocks blanked, so that line numbers hold

    def line_of(self, match):
        return self.prose.count("\n", 0, match.start()) + 1


def read_page(path):
    blocks, prose, directives = [], [], {}
    block = opening = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        fence = FENCE.match(line)
        directive = DIRECTIVE.fullmatch(line.strip())
        prose.append("" if block or fence or directive else line)
        if block and fence and not fence[3] and len(fence[2]) >= len(opening[2]):
            block = None
        elif block:
            block.lines.append(line.removeprefix(opening[1]))
        elif fence:
            block, opening = Block(number + 1, fence[3], directives), fence
            blocks.append(block)
            directives = {}
        elif directive:
            if directive[1] != "output" and not directive[2]:
                raise PageError(number, f"`{directive[1]}` needs a name or a reason after it")
            directives[directive[1]] = directive[2]
        elif directives and line.strip():
            raise PageError(number, f"no block follows the `{next(iter(directives))}` comment")
    if block:
        raise PageError(block.line - 1, "this block is never closed")
    return Page(path, blocks, "\n".join(prose))


def is_whole_command(text):
    """False if the shell would wait for more: after a backslash, or inside a quote, loop or here-document."""
    if text.endswith("\\\n"):
        return False
    done = subprocess.run(["bash", "-n"], input=text, capture_output=True, text=True, check=False)
    return done.returncode == 0 and not done.stderr


def shell_commands(block):
    """Yields the line number and the text of each command of a block."""
    text, first = "", block.line
    for number, line in enumerate(block.lines, block.line):
        if not text:
            first = number
            if not line.strip() or line.lstrip().startswith("#"):
                continue
        text += line + "\n"
        if is_whole_command(text):
            yield first, text
            text = ""
    if text:
        raise PageError(first, f"the shell cannot parse this command:\n{text}")


# ---- Links ----


def anchors(path):
    """The anchors that GitHub gives a page's headings."""
    prose = read_page(path).prose
    found = set(re.findall(r"<a (?:id|name)=\"([^\"]+)\"", prose))
    for heading in re.findall(r"^#+ +(.*)", prose, re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = plain = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page):
    code = [match.span() for match in INLINE_CODE.finditer(page.prose)]
    for match in LINK.finditer(page.prose):
        link = match[match.lastindex]
        if re.match(r"[a-z]+:", link) or any(start <= match.start() < end for start, end in code):
            continue
        name, _, anchor = unquote(link).partition("#")
        target = page.path.parent / name if name else page.path
        if not target.exists():
            yield PageError(page.line_of(match), f"the link to {link} leads to no file")
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield PageError(page.line_of(match), f"the link to {link} leads to no heading")


# ---- Commands and options ----


@functools.cache
def help_text(*command):
    return subprocess.run([*command, "--help"], capture_output=True, text=True, check=True).stdout


def words_of(text):
    lexer = shlex.shlex(text.replace("\\\n", " "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # an open quote, in a fragment or a here-document
        return text.split()


def our_calls(text):
    """Yields the words of each call of our programs in a command line, also after `--` and in `--run '...'`."""
    call, at_start = [], True
    for word in [*words_of(text), ";"]:
        if word in ("--", "do", "then") or re.fullmatch(r"[;|&()]+", word):
            if call:
                yield call
            call, at_start = [], True
        elif call:
            call.append(word)
            if word.startswith("gputrace "):
                yield from our_calls(word)
        elif at_start and word in PROGRAMS:
            call = [word]
        elif not re.fullmatch(r"\w+=.*|sudo|time|env|exec|!", word):
            at_start = False


def unknown_words(call):
    """Yields a message for the command, and each long option, that `--help` does not list."""
    command = call[:1]
    if call[0] == "gputrace" and len(call) > 1 and not call[1].startswith("-"):
        if not call[1].islower():  # a placeholder, such as COMMAND or ...
            return
        if not re.search(rf"^  {re.escape(call[1])}  ", help_text("gputrace"), re.MULTILINE):
            yield f"gputrace has no command {call[1]}"
            return
        command = call[:2]
    known = {"--help", *re.findall(r"--[\w-]+", help_text(*command))}
    for word in call:
        option = re.match(r"\[?(--[\w-]+)", word)
        if option and option[1] not in known:
            yield f"`{' '.join(command)} --help` has no option {option[1]}"


def unknown_options(command_lines):
    """Checks pairs of a line number and a command line against `--help`."""
    for line, text in command_lines:
        for call in our_calls(text):
            for message in unknown_words(call):
                yield PageError(line, message)


def command_lines(page):
    """Yields every command line of a page with its line number, whether it is run or not."""
    for match in INLINE_CODE.finditer(page.prose):
        yield page.line_of(match), match[2].replace("\\|", "|")
    for block in page.blocks:
        if block.language == "sh":
            number = block.line
            for joined_line in re.split(r"(?<!\\)\n", block.text):
                yield number, joined_line
                number += joined_line.count("\n") + 1


def man_command_lines(path):
    """Yields the lines of a man page, without roff's fonts and escapes."""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if re.match(r"(\.B \"?)?gputrace(\\?-tui)? .*\\?-\\?-[a-z]", line):
            plain = re.sub(r"^\.B |\\f[BIRP]|\\&", "", line).strip('"')
            yield number, plain.replace("\\-", "-").replace("\\(aq", "'")
