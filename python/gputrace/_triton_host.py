"""A debug buffer on a PyTorch device, for Triton's kernels."""

import json
import math
import os
import pathlib
import tempfile
import warnings
from types import FunctionType
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from . import _buffer
from . import _triton_layout as layout
from ._library import Error, call
from ._trace import Handler, Printer, Trace
from ._triton_source import Source, python_function


class DebugBuffer:
    """Pass `tensor` to a kernel, and call `collect()` after each launch.

    `max_entries` counts the elements that one launch may log. The printer and the handler are as for
    `Trace.visit()`. The device is by default the GPU or, if there is none, the CPU, for Triton's interpreter.
    """

    tensor: torch.Tensor
    trace: Trace

    def __init__(
        self,
        max_entries: int = 1 << 20,
        *,
        device: Any = None,
        printer: Printer | None = None,
        handler: Handler | None = None,
    ) -> None:
        if not 0 <= max_entries <= 100_000_000:
            raise Error(f"max_entries can be up to 100,000,000, not {max_entries:,}")
        # An element of the usual kind takes two slots: one for its value, and one for its index.
        self._host = _buffer.DebugBuffer(2 * max_entries, printer=printer, handler=handler)
        self.trace = self._host.trace

        if device is None:
            device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tensor = torch.empty(
            self._host.array.size + layout.STEP_COUNTERS, dtype=torch.int32, device=device
        )
        self._initialise()

    def collect(self, kernel: object, *helpers: object) -> Trace:
        """Adds a launch of that kernel to `trace`, and readies `tensor` again. It waits for the device.

        `helpers` are any jitted functions that the kernel was passed as arguments. It finds the others itself.
        """
        function, *others = map(_function_of, (kernel, *helpers))
        source = Source(function, others)

        self._wait()
        words = self.tensor[: self._host.array.size].cpu().numpy().view(np.uint32)
        if math.prod(words[layout.AT_GROUPS : layout.AT_GROUPS + 3].tolist()) > 2**32:
            raise Error("a launch that logs can have at most 2^32 programs")
        calls = _fill_in_lines(words, source)
        if not all(source.could_write(kind, number) for kind, number in calls):
            warnings.warn(
                f"the buffer holds records that no call in {function.__name__} writes: "
                "collect() after each launch, and give it any function that the kernel takes as an argument",
                stacklevel=2,
            )
        self._load_symbols(source, {number for _, number in calls} | _dropped_tags(words))
        try:
            return self._host.collect(words, kernel=function.__name__)
        finally:
            self._initialise()

    def reset(self) -> None:
        """Readies `tensor`, and empties `trace`."""
        self._host.reset()
        self._initialise()

    def _wait(self) -> None:
        """A kernel may be launched on any stream, and a copy waits only for the current one."""
        if self.tensor.is_cuda:
            torch.cuda.synchronize(self.tensor.device)

    def _initialise(self) -> None:
        self._wait()
        self.tensor.zero_()
        header = self._host.array[: layout.DROPS_AT].view(np.int32)
        self.tensor[: header.size] = torch.from_numpy(header)
        self._wait()

    def _load_symbols(self, source: Source, numbers: set[int]) -> None:
        """Gives the names, the axes and the source text to the trace, for the launch that is added next."""
        symbols: dict[str, Any] = {"files": list(source.files.values()), "tensors": {}}
        for number, tag in source.tags(numbers).items():
            name = symbols[str(number)] = layout.tag_name(tag)
            if name != tag:
                symbols["tensors"][str(number)] = tag[tag.rindex("[") + 1 : -1]
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "kernel.tags.json")
            path.write_text(json.dumps(symbols))
            call("gputrace_trace_load_tags", self.trace._handle, os.fsencode(path))


def _function_of(kernel: object) -> FunctionType:
    function = python_function(kernel)
    if function is None:
        raise Error(f"expected the @triton.jit kernel that was launched, not {type(kernel).__name__}")
    return function


def _fill_in_lines(words: NDArray[np.uint32], source: Source) -> set[tuple[int, int]]:
    """A kernel does not know its own lines, so this writes them into its records. Returns their kinds and tags."""
    slots = words[layout.LOG_AT :].reshape(-1, 4)
    if words[layout.AT_NEXT_RESERVE] == 0:
        slots = slots[: words[layout.AT_NEXT_SLOT]]
    labels = slots[:, 3]
    calls = set()
    for label in np.unique(labels).tolist():
        kind, number = label >> layout.KIND_SHIFT, label & layout.TAG_MASK
        if kind not in (0, layout.KIND_MORE):
            slots[labels == label, 2] = source.location(kind, number) << layout.LOCATION_SHIFT
            calls.add((kind, number))
    return calls


def _dropped_tags(words: NDArray[np.uint32]) -> set[int]:
    """The key of a cell in the table of drops is a tag plus one."""
    keys = words[layout.DROPS_AT : layout.SITES_AT : layout.COUNT_CELL]
    return {key - 1 for key in keys[keys != 0].tolist()}
