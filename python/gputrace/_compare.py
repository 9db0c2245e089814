"""Comparing two traces, paths or arrays."""

import ctypes
import json
from dataclasses import dataclass, field
from typing import Any

from . import _structs
from ._library import Error, Result, decode, encode, tag_filter
from ._notebook import preformatted
from ._trace import Trace, as_trace


@dataclass(frozen=True)
class Diff:
    """`str()` gives the report, and indexing the keys of `gputrace diff --json`."""

    equal: bool
    report: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return self.report

    def _repr_html_(self) -> str:
        return preformatted(self.report)

    def __getitem__(self, key: str) -> Any:
        return self.details[key]


def _check_label(trace: Trace, other: Trace, tag: str | None) -> None:
    """The library compares a lone array with the other side, whatever its name. But the key of a dict is meant."""
    labels = trace.labels() if trace._is_from_dict else []
    if len(labels) != 1:
        return
    (label,) = labels
    if tag is not None and tag != label:
        raise Error(f"one side has no {tag!r}, but only {label!r}")
    others = other.labels()
    if label not in others and others != ["array"]:
        raise Error(f"one side has only {label!r}, and the other has only {others}")


def _compare(a: Trace, b: Trace, tag: str | None, where: str | None, options: _structs.DiffOptions) -> Diff:
    _check_label(a, b, tag)
    _check_label(b, a, tag)
    selection = where if tag is None else tag_filter(tag, where)
    options.filter = encode(selection)
    result = Result("gputrace_trace_compare", a._handle, b._handle, ctypes.byref(options))
    found = result.struct(_structs.Diff)

    # A misspelt tag selects nothing, which must not pass as equal.
    if selection and not found.tag_count and not a._tags(selection) and not b._tags(selection):
        raise Error(f"nothing matches {selection}, so nothing was compared")
    return Diff(found.equal, decode(found.text), json.loads(decode(found.json)))


def _options(atol: float, rtol: float, ulp: int) -> _structs.DiffOptions:
    if not (atol >= 0 and rtol >= 0 and ulp >= 0):
        raise Error("atol, rtol and ulp must be 0 or more")
    return _structs.DiffOptions(atol=atol, rtol=rtol, ulp=ulp, max_differences=1, with_reports=True)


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
    options = _options(atol, rtol, ulp)
    return _compare(as_trace(a, "the first array"), as_trace(b, "the second array"), tag, where, options)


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
    options = _options(atol, rtol, ulp)
    options.b_is_expected = True
    a, b = as_trace(actual, "an array"), as_trace(expected, "an array")
    result = _compare(a, b, tag, where, options)
    if not result["compared"] and not a._tags(None) and not b._tags(None):
        raise Error("neither side holds a value, so nothing was compared")
    if not result.equal:
        raise AssertionError(result.report)
