#version 450
// C = A * B in 16x16 tiles, for sizes that are not multiples of 16.
#include "gputrace.glsl"

const uint TILE = 16;
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; }; // M x K
layout(binding = 1) readonly buffer B { float b[]; }; // K x N
layout(binding = 2) writeonly buffer C { float c[]; }; // M x N
layout(push_constant) uniform Sizes { uint M, N, K; };

#ifdef FIXED
#define B_COLUMNS N
#else
#define B_COLUMNS K // the bug: copied from the guard for A
#endif

shared float a_tile[TILE][TILE], b_tile[TILE][TILE];

void main()
{
    uint row = gl_GlobalInvocationID.y, col = gl_GlobalInvocationID.x;
    uint i = gl_LocalInvocationID.y, j = gl_LocalInvocationID.x;
    bool inside = row < M && col < N;

    float acc = 0.0;
    for (uint k0 = 0; k0 < K; k0 += TILE) {
        a_tile[i][j] = row < M && k0 + j < K ? a[row * K + k0 + j] : 0.0;
        b_tile[i][j] = k0 + i < K && col < B_COLUMNS ? b[(k0 + i) * N + col] : 0.0;
        barrier();
        for (uint k = 0; k < TILE; k++)
            acc += a_tile[i][k] * b_tile[k][j];
        barrier();
        if (inside)
            dbg_tensor("acc[iter, M, N]", uvec3(k0 / TILE, row, col), acc);
    }
    if (!inside)
        return;

    float naive = 0.0;
    for (uint k = 0; k < K; k++)
        naive += a[row * K + k] * b[k * N + col];
    dbg_assert_value("tiled == naive", abs(acc - naive) <= 1e-3, acc - naive);
    dbg_stats("acc", acc);
    c[row * N + col] = acc;
}
