"""Log tiles, assert and watch for NaNs in a `@triton.jit` kernel. See docs/triton.md.

In each call:

- `debug` is `DebugBuffer.tensor`, passed to the kernel as an argument. If it is None, the call compiles away.
- `tag` is a string. One such as "acc[iter, M, N]" also names the axes.
- `offsets` is a tuple of up to four items, one for each axis of the whole tensor. Its last items place the
  tile: each is the index of the tile's first element on that axis, or the indices of them all. Any items
  before those are scalars, such as a loop's iteration. Without it, the first axis is the program's number.
- `mask` picks the elements that count, as in `tl.store`.
"""
# mypy: disable-error-code="untyped-decorator"

import triton
import triton.language as tl

from ._triton_host import DebugBuffer
from ._triton_kernel import KIND_ASSERT, KIND_NAN, KIND_TENSOR, is_special, record

__all__ = ["DebugBuffer", "check", "log", "watch_nan"]


@triton.jit
def log(
    debug: tl.tensor, tag: tl.constexpr, value: tl.tensor, offsets: tl.tuple = (), mask: tl.tensor = None
) -> None:
    """Logs each element of a tile, or a scalar."""
    if debug is not None:
        record(debug, tag, KIND_TENSOR, tl.to_tensor(value), True, offsets, mask)


@triton.jit
def watch_nan(
    debug: tl.tensor, tag: tl.constexpr, value: tl.tensor, offsets: tl.tuple = (), mask: tl.tensor = None
) -> None:
    """Logs the elements that are NaN or infinite, as a finding."""
    if debug is not None:
        tile = tl.to_tensor(value)
        record(debug, tag, KIND_NAN, tile, is_special(tile), offsets, mask)


@triton.jit
def check(
    debug: tl.tensor, tag: tl.constexpr, condition: tl.tensor, offsets: tl.tuple = (), mask: tl.tensor = None
) -> None:
    """Logs a failed assert for each element of the condition that is false. The kernel runs on."""
    if debug is not None:
        holds = tl.to_tensor(condition) != 0
        record(debug, tag, KIND_ASSERT, holds, ~holds, offsets, mask)
