#version 450
// Mean and variance of each row of 64 values. Both sums use one shared array.
#include "gputrace.glsl"

const uint LANES = 64;
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) writeonly buffer Output { float y[]; };

shared float partial[LANES];

float sum_of_row(float term)
{
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = term;
    barrier();
    for (uint stride = LANES / 2; stride > 0; stride /= 2) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        barrier();
    }
    float sum = partial[0];
#ifdef FIXED
    barrier(); // the bug: without this, the next sum begins while others still read
#endif
    return sum;
}

void main()
{
    float v = x[gl_GlobalInvocationID.x];
    float mean = sum_of_row(v) / LANES;
    float variance = sum_of_row((v - mean) * (v - mean)) / LANES;
    dbg("mean", mean);
    y[gl_GlobalInvocationID.x] = (v - mean) * inversesqrt(variance + 1e-6);
}
