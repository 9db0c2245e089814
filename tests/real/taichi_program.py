"""Taichi: takes the roots of 128 numbers, of which one is -1."""

import numpy as np
import taichi as ti

ti.init(arch=ti.vulkan, enable_fallback=False, offline_cache=False, fast_math=False)
data = ti.field(ti.f32, shape=128)


@ti.kernel
def take_root():
    for i in data:
        data[i] = ti.sqrt(data[i])


values = np.arange(128, dtype=np.float32) ** 2
values[37] = -1
data.from_numpy(values)
take_root()
print(*data.to_numpy())
