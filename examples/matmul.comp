#version 450
// C = A * B for 32 x 32 matrices, in steps of 8 along K. wgpu_host.py runs it.
#define GPUTRACE_WGPU
#include "gputrace.glsl"

const uint SIZE = 32, STEP = 8;
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };

void main()
{
    uint row = gl_GlobalInvocationID.y, col = gl_GlobalInvocationID.x;
    float acc = 0.0;
    for (uint k0 = 0; k0 < SIZE; k0 += STEP) {
        for (uint k = k0; k < k0 + STEP; k++)
            acc += a[row * SIZE + k] * b[k * SIZE + col];
        dbg_tensor("acc[iter, M, N]", uvec3(k0 / STEP, row, col), acc);
    }
    dbg_stats("result", acc);
    c[row * SIZE + col] = acc;
}
