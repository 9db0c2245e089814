"""Slang, through slangpy: takes the roots of 128 numbers, of which one is -1."""

from pathlib import Path

import numpy as np
import slangpy


def main():
    options = {"include_paths": [Path(__file__).parent], "debug_info": slangpy.SlangDebugInfoLevel.standard}
    device = slangpy.Device(type=slangpy.DeviceType.vulkan, compiler_options=options, enable_hot_reload=False)
    kernel = device.create_compute_kernel(device.load_program("roots.slang", ["take_root"]))

    values = np.arange(128, dtype=np.float32) ** 2
    values[37] = -1
    buffer = device.create_buffer(data=values, usage=slangpy.BufferUsage.unordered_access)
    kernel.dispatch(thread_count=[128, 1, 1], vars={"data": buffer})
    print(*buffer.to_numpy().view(np.float32))


main()
