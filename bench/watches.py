"""What the watches cost on current Mesa: to compile, to run, and on llama.cpp if `make test-clients` has fetched it."""

import json
import os
import platform
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import best_of, timed
from tables import row, start_table

ROOT = Path(__file__).resolve().parent.parent
WATCHES = ["--watch-nan", "--watch-races", "--watch-undefined"]
UNROLLED = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float a[64], b[64], sums[]; };
void main() {
    float sum = 0;
    [[unroll]] for (uint k = 0; k < TERMS; k++) sum += a[k] * b[k];
    sums[gl_LocalInvocationID.x] = sum;
}
"""


def use_mesa(mesa: Path, folder: Path) -> None:
    """Only its loader goes on the library path, so that programs keep the system's other libraries."""
    (folder / "libvulkan.so.1").symlink_to(mesa / "lib/libvulkan.so.1")
    os.environ["LD_LIBRARY_PATH"] = str(folder)
    os.environ["XDG_DATA_DIRS"] = str(mesa / "share")
    os.environ["VK_ICD_FILENAMES"] = str(mesa / f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json")
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"


def run(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def cost_row(work: str, seconds: list[float]) -> None:
    """The first of the times is that with no watch."""
    row(work, f"{seconds[0]:.3g} s", *(f"{each / seconds[0]:.1f}x" for each in seconds[1:]))


def unrolled_cost(gputrace: str, terms: int) -> None:
    Path("k.comp").write_text(UNROLLED)
    run("glslc", "-O", f"-DTERMS={terms}", "k.comp", "-o", "k.spv")
    command = [gputrace, "run", "k.spv", "--groups", "1", "--buffer", "0=zeros:1K", "-o", "t.bin"]
    runs = [partial(run, *command, *watch) for watch in ([], *([each] for each in WATCHES))]
    times = [best_of(9, partial(timed, each)) for each in runs]
    cost_row(f"Compile and run {terms} unrolled multiply-adds", times)


def gemm_seconds(gputrace: str, watch: list[str]) -> float:
    launch = ["--groups", "8,8", "--push", "u32:128,u32:128,u32:128", "--repeat", "10"]
    buffers = [f"--buffer={binding}=zeros:64K" for binding in range(3)]
    kernel = [str(ROOT / "demo/kernels/gemm.comp"), "-DGPUTRACE_DISABLE"]
    run(gputrace, "run", *kernel, *launch, *buffers, *watch, "-o", "t.bin")
    dispatches = json.loads(run(gputrace, "dispatches", "t.bin", "--json"))["dispatch_list"]
    return float(min(each["ms"] for each in dispatches if each["ms"] is not None)) / 1e3


def cpu_seconds(command: list[str]) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    run(*command)
    return used() - before


def llama_cost(gputrace: str, real: Path) -> None:
    work = "llama.cpp's tiny model, cold, in CPU time"
    if not (real / "llama/ready").exists():
        row(work, "skipped: run `make test-clients` first", *[""] * len(WATCHES))
        return
    os.environ["GGML_VK_VISIBLE_DEVICES"] = "0"
    os.environ["GGML_VK_DISABLE_COOPMAT2"] = "1"
    run(str(real / "venv/bin/python"), str(ROOT / "tests/real/tiny_model.py"), "m.gguf")
    llama = [str(real / "llama/bin/llama-simple"), "-n", "2", "-ngl", "99", "-m", "m.gguf", "Hello"]
    commands = [llama, *([gputrace, "capture", watch, "-o", "t.bin", "--", *llama] for watch in WATCHES)]
    cost_row(work, [cpu_seconds(command) for command in commands])


def main(build: Path, mesa: Path, real: Path) -> None:
    if not (mesa / "ready").exists():
        print("\nThe watches were skipped: current Mesa comes from conda-forge, which needs micromamba.")
        return
    gputrace = str(build / "bin/gputrace")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        os.chdir(folder)
        use_mesa(mesa, Path(folder))
        start_table("Work", "Alone", *(f"`{watch}`" for watch in WATCHES))
        for terms in (16, 64):
            unrolled_cost(gputrace, terms)
        times = [gemm_seconds(gputrace, watch) for watch in ([], *([each] for each in WATCHES))]
        cost_row("A dispatch of the demo GEMM, 128 x 128", times)
        llama_cost(gputrace, real)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
