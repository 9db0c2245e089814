#version 450
/* With the bug, each thread reads a word of the buffer that a thread of the other group writes. */
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Copy { uint copy[]; };
layout(push_constant) uniform Settings { bool has_bug; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    data[thread] = thread; /* BUG */
    memoryBarrierBuffer();
    barrier();
    copy[thread] = data[thread ^ (has_bug ? 64u : 1u)]; /* BUG */
}
