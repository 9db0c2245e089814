"""A debug buffer in host memory, for a program that binds it itself."""

import ctypes
import os
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_bytes
from ._library import Error, Path, call, create, encode, library
from ._trace import Handler, Printer, Trace


class DebugBuffer:
    """For a host that binds the buffer itself: upload `array`, dispatch, download, and `collect()`.

    `tags` is a .tags.json from `preprocess()`, or names by number. The printer and the handler are as for
    `Trace.visit()`, and get the logs of each dispatch that is collected.
    """

    array: NDArray[np.uint32]
    trace: Trace

    def __init__(
        self,
        max_entries: int = 1 << 20,
        *,
        tags: Path | Mapping[int, str] | None = None,
        printer: Printer | None = None,
        handler: Handler | None = None,
    ) -> None:
        size = library.gputrace_buffer_size(ctypes.c_uint64(max_entries)) if 0 <= max_entries < 2**32 else 0
        if not size:
            raise Error(f"{max_entries} entries do not fit a debug buffer, which holds up to 4 GiB")

        self.array = np.zeros(size // 4, np.uint32)
        self.trace = Trace(create("gputrace_trace_create", None))
        self._printer = printer
        self._handler = handler

        if isinstance(tags, Mapping):
            for number, name in tags.items():
                self.name_tag(number, name)
        elif tags is not None:
            call("gputrace_trace_load_tags", self.trace._handle, os.fsencode(tags))
        self.reset()

    @property
    def nbytes(self) -> int:
        return self.array.nbytes

    def name_tag(self, number: int, name: str) -> None:
        """A name such as "acc[iter:4, M, N]" also gives a tensor its axes."""
        call("gputrace_trace_name_tag", self.trace._handle, ctypes.c_uint32(number), encode(name))

    def collect(self, data: object = None, *, kernel: str | None = None, subgroup_size: int = 0) -> Trace:
        """Adds a dispatch to `trace`, from what was downloaded or else from `array`, and readies `array` again."""
        raw = as_bytes(self.array if data is None else data)
        memory = ctypes.c_void_p(raw.ctypes.data), ctypes.c_size_t(raw.size)
        call(
            "gputrace_trace_add", self.trace._handle, *memory, encode(kernel), ctypes.c_uint32(subgroup_size)
        )
        self._dispatches += 1
        self._initialise()
        if self._printer or self._handler:
            self.trace.visit(self._printer, self._handler, where=f"dispatch == {self._dispatches - 1}")
        return self.trace

    def reset(self) -> None:
        """Readies `array`, and empties `trace` but for its names."""
        library.gputrace_trace_clear(self.trace._handle)
        self._dispatches = 0
        self._initialise()

    def _initialise(self) -> None:
        self.array[:] = 0
        library.gputrace_buffer_init(ctypes.c_void_p(self.array.ctypes.data), ctypes.c_size_t(self.nbytes))
