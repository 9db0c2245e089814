#version 450
/* With the bug, neighbouring threads store 32 bytes apart, and not 4. */
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Data { uint data[]; };
layout(push_constant) uniform Settings { bool has_bug; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    data[has_bug ? 8u * thread : thread] = thread;
}
