"""Comparing two traces, paths or arrays."""

import ctypes
import json
from dataclasses import dataclass, field
from typing import Any

from . import _structs
from ._library import Error, Result, decode, encode
from ._trace import as_trace


@dataclass(frozen=True)
class Diff:
    """`str()` gives the report, and indexing the keys of `gputrace diff --json`."""

    equal: bool
    report: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return self.report

    def __getitem__(self, key: str) -> Any:
        return self.details[key]


def _filter(tag: str | None, where: str | None) -> str | None:
    """One filter that stands for both."""
    if tag is None:
        return where
    quoted = tag.replace("\\", "\\\\").replace('"', '\\"')
    return f'({where}) && tag == "{quoted}"' if where else f'tag == "{quoted}"'


def diff(
    a: object,
    b: object,
    *,
    tag: str | None = None,
    where: str | None = None,
    atol: float = 0,
    rtol: float = 0,
    ulp: int = 0,
) -> Diff:
    """Compares two traces, paths or arrays, in any mix. A pair passes if |a-b| <= atol + rtol*|b|, or within `ulp`."""
    if not (atol >= 0 and rtol >= 0 and ulp >= 0):
        raise Error("atol, rtol and ulp must be 0 or more")
    first, second = as_trace(a, "the first array"), as_trace(b, "the second array")
    selection = _filter(tag, where)
    options = _structs.DiffOptions(
        filter=encode(selection), atol=atol, rtol=rtol, ulp=ulp, max_differences=1, with_reports=True
    )
    result = Result("gputrace_trace_compare", first._handle, second._handle, ctypes.byref(options))
    found = result.struct(_structs.Diff)

    # A misspelt tag selects nothing, which must not pass as equal.
    if selection and not found.tag_count and not first._tags(selection) and not second._tags(selection):
        raise Error(f"nothing matches {selection}, so nothing was compared")
    return Diff(found.equal, decode(found.text), json.loads(decode(found.json)))


def assert_close(
    actual: object,
    expected: object,
    *,
    tag: str | None = None,
    where: str | None = None,
    atol: float = 0,
    rtol: float = 0,
    ulp: int = 0,
) -> None:
    """As `diff()`, but raises an AssertionError with the report unless they are equal."""
    __tracebackhide__ = True
    result = diff(actual, expected, tag=tag, where=where, atol=atol, rtol=rtol, ulp=ulp)
    if not result.equal:
        raise AssertionError(result.report)
