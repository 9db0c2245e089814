#version 450
/* A kernel with a poor threadgroup size, for `gputrace tune`: see docs/replay.md. */
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Out { float y[]; };
layout(push_constant) uniform Push { uint count, terms; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= count)
        return;
    float x = float(i) / float(count);
    precise float sum = 0.0;
    for (uint n = 0u; n < terms; n++)
        sum = sum * x + 1.0;
    y[i] = sum;
}
