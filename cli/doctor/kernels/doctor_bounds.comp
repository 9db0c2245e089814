#version 450
/* With the bug, the last thread reads one element past the buffer, which robust buffer access makes harmless. */
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Data { uint data[]; };
layout(binding = 1) writeonly buffer Result { uint result[]; };
layout(push_constant) uniform Settings { bool has_bug; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    uint index = has_bug ? thread + 1u : thread;
    result[thread] = data[index]; /* BUG */
}
