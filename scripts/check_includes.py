"""Checks that the includes of the C files named on the command line point one way.

A file may include from its own folder and from those listed before it in FOLDERS. Within a folder, modules
(a .c file with its .h) must not include each other in a circle. docs/architecture.md draws the same order.
"""

import graphlib
import re
import sys
from pathlib import PurePosixPath

# From the bottom up. A new folder must be given its place here.
FOLDERS = [
    "trace/include",
    "trace/base",
    "trace/model",
    "trace/query",
    "trace/format",
    "trace/format/binary",
    "trace/format/text",
    "trace/explain",
    "trace/raster",
    "trace/tensor",
    "trace/analysis",
    "trace/access",
    "trace/diff",
    "trace/steps",
    "trace/profile",
    "trace/recording",
    "trace/causes",
    "trace/dispatches",
    "trace/open",
    "trace/report",
    "trace/api",
    "gpu/include",
    "gpu/compile",
    "gpu/spirv/core",
    "gpu/spirv/show",
    "gpu/spirv/runtime",
    "gpu/spirv/passes",
    "gpu/spirv/memory",
    "gpu/spirv/values",
    "gpu/spirv/steps",
    "gpu/races",
    "gpu/vulkan",
    "gpu/run",
    "gpu/bisect",
    "gpu/tune",
    "gpu/capture/session",
    "gpu/capture/layer/base",
    "gpu/capture/layer/memory",
    "gpu/capture/layer/shadows",
    "gpu/capture/layer/kernels",
    "gpu/capture/layer/commands",
    "gpu/capture/layer/collect",
    "gpu/capture/layer",
    "gpu/absent",
    "demo",
    "cli/common",
    "cli/html",
    "cli/doctor",
    "cli/commands",
    "cli",
    "tui/core",
    "tui/widgets",
    "tui/jobs",
    "tui/live",
    "tui/app",
    "tui/views",
    "tui",
]

# These use the product, and nothing in the product uses them.
OUTSIDE = ("tests/", "bench/", "examples/")

# Folders that come earlier in the order, but which the key must still not use.
FORBIDDEN = {"tui": ("cli/html", "cli/doctor", "cli/commands")}

# A header from outside, and the one file that may include it.
CONFINED = {"curses.h": "tui/core/term.c"}

INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])(.+?)[>"]', re.MULTILINE)


def folder_of(path: str) -> str:
    return str(PurePosixPath(path).parent)


def module_of(path: str) -> str:
    return str(PurePosixPath(path).with_suffix(""))


def fault_in_include(path: str, header: str) -> str | None:
    """Says what is wrong, if anything, with a file of the product including one of the project's headers."""
    own, other = folder_of(path), folder_of(header)
    if other not in FOLDERS or FOLDERS.index(other) > FOLDERS.index(own):
        return f"{path}: includes {header}, but {other}/ does not come before {own}/"
    if other in FORBIDDEN.get(own.split("/")[0], ()):
        return f"{path}: includes {header}, but {other}/ is not for {own}/ to use"
    return None


def find_faults(paths: list[str]) -> list[str]:
    faults = []
    uses: dict[str, set[str]] = {}
    for path in paths:
        if path.startswith(OUTSIDE):
            continue
        if folder_of(path) not in FOLDERS:
            faults.append(f"{path}: add its folder to FOLDERS in scripts/check_includes.py")
            continue
        with open(path, encoding="utf-8") as file:
            includes = INCLUDE.findall(file.read())
        for quote, header in includes:
            if CONFINED.get(header, path) != path:
                faults.append(f"{path}: only {CONFINED[header]} may include {header}")
            is_private = quote == '"' and "/" in header
            if not is_private or module_of(header) == module_of(path):
                continue
            uses.setdefault(module_of(path), set()).add(module_of(header))
            if fault := fault_in_include(path, header):
                faults.append(fault)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        faults.append("these modules include each other in a circle: " + " -> ".join(reversed(error.args[1])))
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(sys.argv[1:])) or None)
