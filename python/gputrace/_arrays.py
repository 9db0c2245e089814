"""Turns other libraries' arrays into the bytes of files that libgputrace reads."""

import io
import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Error

# The floats that NumPy lacks, by their name in PyTorch and ml_dtypes: our name, and the name in safetensors.
RAW_FLOATS = {
    "bfloat16": ("bf16", "BF16"),
    "float8_e4m3fn": ("e4m3", "F8_E4M3"),
    "float8_e5m2": ("e5m2", "F8_E5M2"),
}

MAX_AXIS_NAME = 23


def _to_numpy(source: Any) -> tuple[NDArray[Any], str]:
    """An array in host memory, and the name of its type. One of RAW_FLOATS comes as integers with its bits."""
    torch = sys.modules.get("torch")  # a program that has not imported it has no tensors
    if torch and isinstance(source, torch.Tensor):
        tensor = source.detach().cpu()
        type_name = str(tensor.dtype).removeprefix("torch.")
        if type_name in RAW_FLOATS:
            tensor = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.uint8)
        elif type_name.startswith("float8"):
            tensor = tensor.float()  # which holds each of them exactly
        return tensor.numpy(), type_name

    array = np.asarray(source)
    if array.dtype.hasobject:
        raise Error(f"expected a path, bytes or an array, not {type(source).__name__}")
    if array.dtype.name in RAW_FLOATS:
        return array.view(f"u{array.itemsize}"), array.dtype.name
    if array.dtype.name.startswith("float8"):
        array = array.astype(np.float32)
    return array, array.dtype.name


def as_bytes(source: object) -> NDArray[np.uint8]:
    """Anything with the buffer protocol, or that NumPy can make an array of, or a tensor on any device."""
    array = np.frombuffer(source, np.uint8) if isinstance(source, bytes) else _to_numpy(source)[0]
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def as_npy(source: object) -> tuple[memoryview, str | None]:
    """A .npy file, and the type of its elements if the file cannot say it."""
    array, type_name = _to_numpy(source)
    file = io.BytesIO()
    np.save(file, array)
    return file.getbuffer(), RAW_FLOATS[type_name][0] if type_name in RAW_FLOATS else None


def _axis_names(symbols: Sequence[object], iterations: int) -> list[str]:
    """Names that a filter can use. Those of the first axes start with "iter", which marks an iteration."""
    names: list[str] = []
    for axis, symbol in enumerate(symbols):
        name = re.sub(r"\W+", "_", str(symbol), flags=re.ASCII).strip("_")
        if axis < iterations and not name.startswith("iter"):
            name = f"iter_{name}"
        elif not name[:1].isalpha():
            name = f"axis{axis}"
        name = name[: MAX_AXIS_NAME - 2]
        names.append(f"{name}_{axis}" if name in names else name)
    return names


def _axes_of_log(label: str, log: Mapping[str, Any], rank: int) -> list[str]:
    """The axes of one of Wave's logs. Its "symbolic_shape" may or may not start with the iteration axes."""
    iterations = list(log.get("iteration_dimensions") or ())
    symbols = list(log.get("symbolic_shape") or ())
    if len(symbols) != rank:
        symbols = iterations + symbols
    if symbols and len(symbols) != rank:
        raise Error(f"{label!r} has {rank} axes, but these names for them: {', '.join(map(str, symbols))}")
    return _axis_names(symbols, len(iterations))


def _describe(label: str, array: NDArray[Any], type_name: str) -> dict[str, Any]:
    if type_name in RAW_FLOATS:
        dtype = RAW_FLOATS[type_name][1]
    elif array.dtype.kind == "b":
        dtype = "BOOL"
    elif array.dtype.kind in "iuf":
        dtype = f"{array.dtype.kind.upper()}{8 * array.itemsize}"
    else:
        raise Error(f"{label!r} holds {type_name}: give bools, integers or floats")
    return {"dtype": dtype, "shape": array.shape}


def as_safetensors(logs: Mapping[Any, Any]) -> bytes:
    """A .safetensors file of arrays, or of Wave's logs, whose axes go in a member of our own."""
    if not isinstance(logs, Mapping) or not logs:
        raise Error("expected a dict that holds at least one array")
    header: dict[str, Any] = {}
    contents = []
    size = 0
    for key, log in logs.items():
        label = str(key)
        if label in header or label in ("", "__metadata__"):
            raise Error(f"the label {label!r} is taken or empty: use another")
        if isinstance(log, Mapping) and "value" not in log:
            raise Error(f'{label!r} is a dict with no "value"')

        array, type_name = _to_numpy(log["value"] if isinstance(log, Mapping) else log)
        header[label] = _describe(label, array, type_name) | {"data_offsets": [size, size + array.nbytes]}
        if isinstance(log, Mapping) and (axes := _axes_of_log(label, log, array.ndim)):
            header[label]["gputrace_axes"] = ", ".join(axes)
        contents.append(as_bytes(array.astype(array.dtype.newbyteorder("<"), copy=False)).data)
        size += array.nbytes

    text = json.dumps(header).encode()
    return b"".join([len(text).to_bytes(8, "little"), text, *contents])
