#version 450
/* Each thread logs so many numbers that no other thread logs, and gives its own number to the statistics. */
#include "gputrace.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Settings { uint rounds; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++)
        dbg(1u, thread * rounds + i);
    dbg_stats(2u, float(thread));
}
