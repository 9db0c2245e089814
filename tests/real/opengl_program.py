"""OpenGL compute, through moderngl: takes the roots of 128 numbers, of which one is -1."""

import moderngl
import numpy as np

SOURCE = """#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { float data[]; };
void main() { data[gl_GlobalInvocationID.x] = sqrt(data[gl_GlobalInvocationID.x]); }
"""


def main():
    context = moderngl.create_context(standalone=True, backend="egl", require=430)
    assert "zink" in context.info["GL_RENDERER"], context.info["GL_RENDERER"]
    values = np.arange(128, dtype=np.float32) ** 2
    values[37] = -1
    buffer = context.buffer(values)
    buffer.bind_to_storage_buffer(0)
    context.compute_shader(SOURCE).run(group_x=2)
    context.memory_barrier()
    print(*np.frombuffer(buffer.read(), np.float32))


main()
