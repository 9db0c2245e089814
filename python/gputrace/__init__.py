"""Read, compare and collect the traces of GPU kernels. See docs/python.md."""

from ._buffer import DebugBuffer
from ._compare import Diff, assert_close, diff
from ._library import Error
from ._programs import Trial, explore, include_dir, preprocess, trial
from ._trace import Handler, Printer, Trace, from_tensors, html_viewer, open

__all__ = [
    "DebugBuffer",
    "Diff",
    "Error",
    "Handler",
    "Printer",
    "Trace",
    "Trial",
    "assert_close",
    "diff",
    "explore",
    "from_tensors",
    "html_viewer",
    "include_dir",
    "open",
    "preprocess",
    "trial",
]
