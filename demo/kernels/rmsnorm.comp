#version 450
// RMSNorm: a group of 64 threads scales one row of 256 values by its
// root mean square, which a tree reduction finds.
#include "gputrace.glsl"

const uint LANES = 64;
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { vec4 x[]; };
layout(binding = 1) writeonly buffer Output { vec4 y[]; };

#ifdef FIXED
const uint END = LANES;
#else
const uint END = LANES - 1; // the bug: the last lane is never added in
#endif

shared float partial[LANES];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    vec4 v = x[gl_GlobalInvocationID.x];
    dbg("x", v);
    partial[lane] = dot(v, v);
    barrier();

    for (uint stride = LANES / 2; stride > 0; stride /= 2) {
        if (lane < stride) {
            if (lane + stride < END)
                partial[lane] += partial[lane + stride];
            dbg("partial", partial[lane]);
            dbg_assert_value("sum >= part", partial[lane] >= partial[lane + stride], partial[lane + stride]);
        }
        barrier();
    }

    float scale = inversesqrt(partial[0] / (4.0 * LANES) + 1e-6);
    dbg("scale", scale);
    dbg_histogram("y", v * scale, -8.0, 8.0);
    y[gl_GlobalInvocationID.x] = v * scale;
}
