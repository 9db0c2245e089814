#version 450
/* With the bug, thread 37 shifts a word by 32. */
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Settings { bool has_bug; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    uint bits = has_bug && thread == 37u ? 32u : thread % 32u;
    data[thread] = 1u << bits; /* BUG */
}
