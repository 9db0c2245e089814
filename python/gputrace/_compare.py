import ctypes
from dataclasses import dataclass, field
from typing import Any

from ._library import Error, Result, Tolerance, encode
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
    traces = as_trace(a, "the first array"), as_trace(b, "the second array")
    handles = (trace._handle for trace in traces)
    selection, tolerance = _filter(tag, where), Tolerance(atol, rtol, ulp)
    result = Result("bridge_diff", ["text", "json"], *handles, encode(selection), ctypes.byref(tolerance))
    details = result.json()
    if selection and not details["tags"] and not any(trace.summary(selection)["tags"] for trace in traces):
        raise Error(f"nothing matches {selection}, so nothing was compared")
    return Diff(details["equal"], result.text("text"), details)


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
