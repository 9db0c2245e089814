"""Draws a terminal's screen as SVG, with no script and no font of its own.

The cells must line up in whatever monospace font the reader has. So blocks, lines and markers are drawn as
shapes, and each run of text is stretched to exactly the width of its columns.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape, unescape
from typing import NamedTuple

import pyte

WIDTH, HEIGHT, BASELINE = 9, 18, 14  # of a cell
MARGIN, TITLE_HEIGHT = 10, 30
FONT = "15px ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"

FOREGROUND, BACKGROUND, TITLE_BAR, TITLE_TEXT = "d4d7dd", "16181d", "2a2e37", "a9b0bd"
NAMED_COLOURS = {
    "black": "16181d",
    "red": "f0626b",
    "green": "7fcf72",
    "brown": "e5c061",
    "blue": "5b9bf0",
    "magenta": "c98be6",
    "cyan": "56c2d0",
    "white": "d4d7dd",
}


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


LEFT, RIGHT = Box(0, 9, 5, 1), Box(4, 9, 5, 1)
UP, DOWN = Box(4, 0, 1, 10), Box(4, 9, 1, 9)
WHOLE_CELL = Box(0, 0, WIDTH, HEIGHT)
ACROSS, UPRIGHT = Box(0, 9, WIDTH, 1), Box(4, 0, 1, HEIGHT)
UNDERLINE = Box(0, HEIGHT - 2, WIDTH, 1)

BOXES = {
    "─": [ACROSS],
    "│": [UPRIGHT],
    "┌": [RIGHT, DOWN],
    "┐": [LEFT, DOWN],
    "└": [RIGHT, UP],
    "├": [UPRIGHT, RIGHT],
    "┤": [UPRIGHT, LEFT],
    "┬": [ACROSS, DOWN],
    "┴": [ACROSS, UP],
    "┼": [ACROSS, UPRIGHT],
    "·": [Box(3, 8, 2, 2)],
    "▀": [Box(0, 0, WIDTH, HEIGHT // 2)],
}
for eighths, (lower, left) in enumerate(zip("▁▂▃▄▅▆▇", "▏▎▍▌▋▊▉", strict=True), 1):
    bar = round(HEIGHT * eighths / 8)
    BOXES[lower] = [Box(0, HEIGHT - bar, WIDTH, bar)]
    BOXES[left] = [Box(0, 0, round(WIDTH * eighths / 8), HEIGHT)]

SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75, "█": 1.0}  # the share of the cell that is ink

# Paths from a cell's top left corner. As text, some systems would show these as emoji.
MARKERS = {
    "▶": "m1 4 8 5-8 5z",
    "▲": "m0 13 4.5-8 4.5 8z",
    "▼": "m0 5 4.5 8 4.5-8z",
    "◆": "m0 9 4.5-5 4.5 5-4.5 5z",
    "●": "m.5 9a4 4 0 0 0 8 0a4 4 0 0 0-8 0z",
}
SHAPES = {*BOXES, *SHADES, *MARKERS}

# ASCII words with single blanks between them, or one other character, which may come from another font.
TEXT_RUN = re.compile(r"[!-~]+(?: [!-~]+)*|\S")


class Cell(NamedTuple):
    character: str
    ink: str
    paper: str
    is_bold: bool
    is_underlined: bool


def colour(name: str, default: str) -> str:
    return default if name == "default" else NAMED_COLOURS.get(name.removeprefix("bright"), name)


def blend(ink: str, paper: str, share: float) -> str:
    pairs = zip(bytes.fromhex(ink), bytes.fromhex(paper), strict=True)
    return bytes(round(share * a + (1 - share) * b) for a, b in pairs).hex()


def cells_of(screen: pyte.Screen, row: int) -> Iterator[Cell]:
    for column in range(screen.columns):
        cell = screen.buffer[row][column]
        ink, paper = colour(cell.fg, FOREGROUND), colour(cell.bg, BACKGROUND)
        if cell.reverse:
            ink, paper = paper, ink
        if cell.data in SHADES:
            paper = blend(ink, paper, SHADES[cell.data])
        yield Cell(cell.data or " ", ink, paper, cell.bold, cell.underscore)


class Layer:
    """Boxes, which become one path for each colour. A box that continues the last one is merged with it."""

    def __init__(self) -> None:
        self.boxes: dict[str, list[Box]] = defaultdict(list)

    def add(self, fill: str, box: Box, column: int, row: int) -> None:
        box = box._replace(x=box.x + column * WIDTH, y=box.y + row * HEIGHT)
        boxes = self.boxes[fill]
        last = boxes[-1] if boxes else None
        if last and (last.x + last.width, last.y, last.height) == (box.x, box.y, box.height):
            boxes[-1] = last._replace(width=last.width + box.width)
        else:
            boxes.append(box)

    def elements(self) -> Iterator[str]:
        for fill, boxes in self.boxes.items():
            path = "".join(f"M{x} {y}h{width}v{height}h-{width}z" for x, y, width, height in boxes)
            yield f'<path fill="#{fill}" d="{path}"/>'


def box_elements(rows: list[list[Cell]]) -> list[str]:
    """Crisp edges leave no seams between cells. Thin lines go without, or they vanish from a smaller picture."""
    paper, ink, lines = Layer(), Layer(), Layer()
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell.paper != BACKGROUND:
                paper.add(cell.paper, WHOLE_CELL, column, row)
            for box in BOXES.get(cell.character, []):
                (lines if min(box.width, box.height) == 1 else ink).add(cell.ink, box, column, row)
            if cell.is_underlined:
                lines.add(cell.ink, UNDERLINE, column, row)
    return ['<g shape-rendering="crispEdges">', *paper.elements(), *ink.elements(), "</g>", *lines.elements()]


def text_elements(cells: list[Cell], row: int) -> Iterator[str]:
    start = 0
    for (ink, is_bold), group in itertools.groupby(cells, lambda cell: (cell.ink, cell.is_bold)):
        characters = [cell.character for cell in group]
        fill = "" if ink == FOREGROUND else f' fill="#{ink}"'
        weight = ' class="b"' if is_bold else ""
        for column, character in enumerate(characters, start):
            if character in MARKERS:
                yield f'<path{fill} d="M{column * WIDTH} {row * HEIGHT}{MARKERS[character]}"/>'
        text = "".join(" " if character in SHAPES else character for character in characters)
        for run in TEXT_RUN.finditer(text):
            position = f'x="{(start + run.start()) * WIDTH}" y="{row * HEIGHT + BASELINE}"'
            length = f' textLength="{len(run[0]) * WIDTH}"' if len(run[0]) > 1 else ""
            yield f"<text {position}{length}{fill}{weight}>{escape(run[0], quote=False)}</text>"
        start += len(characters)


def draw(screen: pyte.Screen, title: str) -> str:
    """The screen in a window with that title. Each row's text is on one line of the file."""
    rows = [list(cells_of(screen, row)) for row in range(screen.lines)]
    width = screen.columns * WIDTH + 2 * MARGIN
    height = screen.lines * HEIGHT + 2 * MARGIN + TITLE_HEIGHT
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    title = escape(title, quote=False)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img">',
        f"<title>{title}</title>",
        f"<style>text{{font:{FONT};font-variant-ligatures:none}}.b{{font-weight:bold}}</style>",
        f'<rect width="{width}" height="{height}" rx="8" fill="#{BACKGROUND}"/>',
        f'<path fill="#{TITLE_BAR}" d="M0 {TITLE_HEIGHT}V8q0-8 8-8h{width - 16}q8 0 8 8V{TITLE_HEIGHT}z"/>',
        f'<text x="{MARGIN + WIDTH}" y="20" fill="#{TITLE_TEXT}" style="font-size:13px">{title}</text>',
        f'<g transform="translate({MARGIN} {MARGIN + TITLE_HEIGHT})" fill="#{FOREGROUND}">',
        *box_elements(rows),
        *filter(None, ("".join(text_elements(cells, row)) for row, cells in enumerate(rows))),
        "</g>",
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def words_in(picture: str) -> list[str]:
    """The words of a picture, without its numbers, whose last digits depend on the driver."""
    text = " ".join(re.findall(r">([^<]*)</text>", picture))
    return re.findall(r"[A-Za-z]{2,}", unescape(text))
