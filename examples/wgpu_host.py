"""Runs matmul.comp through wgpu, and checks each step of its accumulator against NumPy. It needs glslc."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import wgpu

import gputrace

with tempfile.TemporaryDirectory() as folder:
    tags = gputrace.preprocess(Path(__file__).with_name("matmul.comp"), f"{folder}/k.comp")
    spirv = subprocess.check_output(["glslc", f"{folder}/k.comp", "-o", "-"])
    debug = gputrace.DebugBuffer(100_000, tags=tags, printer=lambda label, array: print(label, array.shape))

a, b = np.random.default_rng(0).standard_normal((2, 32, 32), np.float32)
device = wgpu.utils.get_default_device()
usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
inputs = {0: a, 1: b, 2: np.zeros_like(a), 30: debug.array}
buffers = {
    binding: device.create_buffer_with_data(data=data, usage=usage) for binding, data in inputs.items()
}

module = device.create_shader_module(code=spirv)
pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module, "entry_point": "main"})
entries = [{"binding": binding, "resource": {"buffer": buffer}} for binding, buffer in buffers.items()]
encoder = device.create_command_encoder()
compute = encoder.begin_compute_pass()
compute.set_pipeline(pipeline)
compute.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
compute.dispatch_workgroups(4, 4)
compute.end()
device.queue.submit([encoder.finish()])

trace = debug.collect(device.queue.read_buffer(buffers[30]), kernel="matmul")
steps = [a[:, :k] @ b[:k] for k in (8, 16, 24, 32)]
gputrace.assert_close(trace, steps, tag="acc", atol=1e-4)
print(trace)
