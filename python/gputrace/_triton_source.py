"""Finds the tags of a Triton kernel, and their lines, in its source. It does what `gputrace preprocess` does for C.

The source is read, and not the compiler's work, because a kernel from Triton's cache is not compiled again.
"""

import ast
import inspect
import linecache
import os
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from . import _triton_layout as layout
from ._library import Error

# The kinds of record that each call of gputrace.triton writes.
KINDS = {
    "log": (layout.KIND_VALUE, layout.KIND_TENSOR),
    "watch_nan": (layout.KIND_NAN,),
    "check": (layout.KIND_ASSERT,),
}


def python_function(kernel: object) -> FunctionType | None:
    """What `@triton.jit` was applied to, below any `@triton.autotune` or `@triton.heuristics`."""
    if not type(kernel).__module__.startswith("triton."):
        return None
    inner = getattr(kernel, "fn", None)
    return inner if isinstance(inner, FunctionType) else python_function(inner)


def _resolve(node: ast.expr, names: dict[str, Any]) -> object:
    """The object that a name such as `a.b` stands for, or None."""
    if isinstance(node, ast.Attribute):
        return getattr(_resolve(node.value, names), node.attr, None)
    return names.get(node.id) if isinstance(node, ast.Name) else None


def _literal_tag(call: ast.Call) -> str | None:
    given = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "tag")]
    value = given[0].value if given and isinstance(given[0], ast.Constant) else None
    return value if isinstance(value, str) else None


class Source:
    """The files and the logging calls of a kernel, and of the functions that it calls."""

    def __init__(self, kernel: FunctionType, helpers: list[FunctionType]) -> None:
        self.files: dict[str, dict[str, Any]] = {}  # by path, each as in a .tags.json
        self._trees: dict[str, ast.Module] = {}
        self._tags: dict[int, str] = {}
        self._locations: dict[tuple[int, int | None], set[int]] = {}  # by kind, and by tag if it is a literal
        self._seen: set[FunctionType] = set()
        self._calls_a_parameter = False
        for function in (kernel, *helpers):
            self._read_function(function)
        # A function that is passed as an argument may log too, unless the caller has named all such.
        self._is_whole = bool(helpers) or not self._calls_a_parameter

    def location(self, kind: int, number: int) -> int:
        """Where the records of a kind and a tag come from, or 0 if that could be more than one line."""
        candidates = self._candidates(kind, number)
        return next(iter(candidates)) if len(candidates) == 1 and self._is_whole else 0

    def could_write(self, kind: int, number: int) -> bool:
        return bool(self._candidates(kind, number))

    def _candidates(self, kind: int, number: int) -> set[int]:
        return self._locations.get((kind, number), set()) | self._locations.get((kind, None), set())

    def tags(self, numbers: set[int]) -> dict[int, str]:
        """The tags that have those numbers. One that reached its call in a variable may be any string in the files."""
        tags = self._tags if numbers <= self._tags.keys() else self._tags_among_strings() | self._tags
        return {number: tag for number, tag in tags.items() if number in numbers}

    def _tags_among_strings(self) -> dict[int, str]:
        """Of strings such as "x[M]" and "x[M, N]", which share a number, only the name is certain."""
        tags: dict[int, str] = {}
        for string in self._strings():
            number = layout.tag_number(string)
            is_ambiguous = tags.get(number, string) != string
            tags[number] = layout.tag_name(string) if is_ambiguous else string
        return tags

    def _strings(self) -> Iterator[str]:
        for tree in self._trees.values():
            for node in ast.walk(tree):
                if (
                    isinstance(node, ast.Constant)
                    and isinstance(node.value, str)
                    and node.value.isprintable()
                ):
                    yield node.value

    def _read_file(self, path: str) -> None:
        lines = linecache.getlines(path)
        base = sum(file["lines"] for file in self.files.values())
        self.files[path] = {
            "name": os.path.basename(path),
            "base": base,
            "lines": len(lines),
            "text": "".join(lines),
        }
        self._trees[path] = ast.parse("".join(lines))

    def _read_function(self, function: FunctionType) -> None:
        self._seen.add(function)
        path = function.__code__.co_filename
        if path not in self.files:
            self._read_file(path)
        lines, first = inspect.getsourcelines(function)
        names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)

        for node in ast.walk(self._trees[path]):
            if not isinstance(node, ast.Call) or not first <= node.lineno < first + len(lines):
                continue
            if isinstance(node.func, ast.Name) and node.func.id in inspect.signature(function).parameters:
                self._calls_a_parameter = True
            callee = python_function(_resolve(node.func, names))
            if callee is None or callee in self._seen or callee.__module__.startswith("triton."):
                continue
            if callee.__module__ == "gputrace.triton":
                self._add_call(callee.__name__, _literal_tag(node), self.files[path]["base"] + node.lineno)
            else:
                self._read_function(callee)

    def _add_call(self, name: str, tag: str | None, location: int) -> None:
        for kind in KINDS[name]:
            self._locations.setdefault((kind, layout.tag_number(tag) if tag else None), set()).add(location)
        if not tag:
            return
        known = self._tags.get(layout.tag_number(tag), tag)
        if layout.tag_name(known) != layout.tag_name(tag):
            raise Error(f'the tags "{known}" and "{tag}" have the same number: rename one')
        if known != tag and layout.tag_name(tag) not in (known, tag):
            raise Error(f'"{known}" and "{tag}" have different axes: give them the same, or other names')
        self._tags[layout.tag_number(tag)] = max(known, tag, key=len)  # the one that has the axes
