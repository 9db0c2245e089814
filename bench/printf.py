"""Times the way from debugPrintfEXT to text in a file, through gputrace and the current validation layer."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from capture import GROUP, PRINT, Bench
from measure import best_of, timed
from tables import row, start_table

MESSAGES = 4_096_000
LAYER_SETTINGS = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_PRINTF_ONLY_PRESET": "1",  # nothing else is validated
    "VK_LAYER_PRINTF_TO_STDOUT": "1",
    "VK_LAYER_PRINTF_VERBOSE": "0",
}
BYTES_A_MESSAGE = 64  # more than the layer needs


def use_current_vulkan(mesa: Path, folder: Path) -> str:
    """Makes both sides use the driver, the loader and the layer in `mesa`. Returns the layer's version."""
    (folder / "libvulkan.so.1").symlink_to(mesa / "lib/libvulkan.so.1")
    os.environ["LD_LIBRARY_PATH"] = str(folder)
    os.environ["XDG_DATA_DIRS"] = str(mesa / "share")
    os.environ["VK_ICD_FILENAMES"] = str(mesa / f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json")
    os.environ["LP_NUM_THREADS"] = "1"  # several would only fight over the log's counter
    manifest = mesa / "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
    return str(json.loads(manifest.read_text())["layer"]["api_version"])


def write_text(bench: Bench, commands: list[list[str]], settings: dict[str, str]) -> float:
    """The seconds that the commands take in all. Exits unless they have printed every message."""
    path = bench.folder / "messages.txt"
    with path.open("wb") as file:
        options = {"cwd": bench.folder, "env": os.environ | settings, "stdout": file}
        run = partial(subprocess.run, stderr=subprocess.DEVNULL, check=True, **options)
        seconds = sum(timed(partial(run, command)) for command in commands)
    if path.read_bytes().count(b"loss=") != MESSAGES:
        sys.exit(f"{commands} did not print {MESSAGES:,} messages")
    return seconds


def compare(bench: Bench, per_thread: int, per_dispatch: int) -> None:
    bench.compile(f"for (uint i = 0; i < {per_thread}; i++) {PRINT}" if per_thread > 1 else PRINT)
    groups, rounds = per_dispatch // GROUP // per_thread, MESSAGES // per_dispatch
    client = [str(bench.build / "tests/client"), "rerecord", str(groups), str(rounds)]
    gputrace = str(bench.build / "bin/gputrace")
    capture = [gputrace, "capture", "-o", "t.bin", "--", *client]
    dump = [gputrace, "dump", "t.bin", "--format", "messages"]
    settings = LAYER_SETTINGS | {"VK_LAYER_PRINTF_BUFFER_SIZE": str(per_dispatch * BYTES_A_MESSAGE)}

    theirs = best_of(3, partial(write_text, bench, [client], settings))
    ours = best_of(3, partial(write_text, bench, [capture, dump], {}))
    row(
        str(per_thread), f"{per_dispatch:,}", f"{theirs:.2f} s", f"{ours:.2f} s ({theirs / ours:.1f}x faster)"
    )


def main(build: Path, mesa: Path) -> None:
    with tempfile.TemporaryDirectory(dir=build) as name:
        bench = Bench(build, Path(name))
        layer = f"Validation layer {use_current_vulkan(mesa, bench.folder)}"
        title = f"{MESSAGES:,} messages of printf, as text in a file:"
        start_table("A thread", "A dispatch", layer, "`capture`, then `dump`", title=title)
        for per_thread in (1, 16):
            for per_dispatch in (16_384, 1_024_000):
                compare(bench, per_thread, per_dispatch)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
