"""The calls that run the programs which come with the package: the explorer, `preprocess` and `tune`."""

import dataclasses
import json
import os
import pathlib
import subprocess
import tempfile
from collections.abc import Mapping

from ._library import NATIVE, Error, Path, run_command
from ._trace import as_trace


def explore(
    *traces: object, where: str | None = None, atol: float = 0, rtol: float = 0, ulp: int = 0
) -> None:
    """Opens the explorer on a trace, path or array, or on the diff of two, and returns when it is closed."""
    options = [f"--atol={atol}", f"--rtol={rtol}", f"--ulp={ulp}"]
    if where:
        options.append(f"--where={where}")
    with tempfile.TemporaryDirectory() as folder:
        paths: list[Path] = []
        for number, source in enumerate(traces):
            if not isinstance(source, str | os.PathLike):
                trace = as_trace(source, "array")
                source = f"{folder}/trace{number + 1}"
                trace.save(source)
            paths.append(source)
        command: list[Path] = [NATIVE / "bin/gputrace-tui", *options, "--", *paths]
        done = subprocess.run(command, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise Error(done.stderr.decode(errors="replace").strip())


def preprocess(source: Path, output: Path) -> pathlib.Path:
    """As `gputrace preprocess`. Returns the .tags.json that it wrote."""
    run_command("preprocess", "-o", output, "--", source)
    return pathlib.Path(output).with_suffix(".tags.json")


@dataclasses.dataclass(frozen=True)
class Trial:
    """`status` is verified, wrong, failed or timeout; `reason` says why it is not the first."""

    status: str
    ms: float | None
    config: dict[str, object]
    reason: str | None


def trial(
    recording: Path,
    dispatch: int,
    config: Mapping[str, object],
    *,
    atol: float = 0,
    rtol: float = 0,
    ulp: int = 0,
    timeout: float = 60,
    device: str | None = None,
) -> Trial:
    """Times one configuration of a recorded dispatch and verifies its results, as `gputrace tune` does."""
    options = {
        "dispatch": dispatch,
        "config": json.dumps(dict(config)),
        "atol": atol,
        "rtol": rtol,
        "ulp": ulp,
        "timeout": timeout,
        "device": device,
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    command: list[Path] = [NATIVE / "bin/gputrace", "tune", "--json", *flags, "--", recording]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 1):  # 1 is a trial that ran and was not verified
        raise Error(done.stderr.decode(errors="replace").strip())
    result = json.loads(done.stdout)
    return Trial(result["status"], result["ms"], result["config"], result["reason"])


def include_dir() -> pathlib.Path:
    """The folder of gputrace.glsl and the other kernel headers."""
    return NATIVE / "include"
