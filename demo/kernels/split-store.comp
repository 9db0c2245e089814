#version 450
// RMSNorm, whose result is stored as two halves and not as one vec4.
#include "gputrace.glsl"

const uint LANES = 64;
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { vec4 x[]; };
#ifdef FIXED
layout(binding = 1) writeonly buffer Output { vec4 y[]; };
#else
layout(binding = 1) writeonly buffer Output { vec2 y[]; }; // the bug: aligned to only 8 bytes
#endif

shared float partial[LANES];

void main()
{
    uint lane = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    dbg_global("x", 16 * i, 16);
    vec4 v = x[i];
    partial[lane] = dot(v, v);
    barrier();
    for (uint stride = LANES / 2; stride > 0; stride /= 2) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        barrier();
    }
    v *= inversesqrt(partial[0] / (4.0 * LANES) + 1e-6);
#ifdef FIXED
    dbg_global("y", 16 * i, 16);
    y[i] = v;
#else
    dbg_global("y.xy", 16 * i, 8);
    y[2 * i] = v.xy;
    dbg_global("y.zw", 16 * i + 8, 8);
    y[2 * i + 1] = v.zw;
#endif
}
