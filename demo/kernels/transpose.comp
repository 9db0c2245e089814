#version 450
// Transposes a 64x64 matrix by way of 32x32 tiles. It has no logging calls: --watch-access adds them.
const uint SIZE = 64, TILE = 32, ROWS = 4;
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) writeonly buffer Output { float y[]; };

#ifdef FIXED
shared float tile[TILE][TILE + 1];
#else
shared float tile[TILE][TILE]; // the bug: each column lies in one bank
#endif

void main()
{
    uvec2 corner = gl_WorkGroupID.xy * TILE;
    uint column = gl_LocalInvocationID.x;
    for (uint row = gl_LocalInvocationID.y; row < TILE; row += ROWS)
        tile[row][column] = x[(corner.y + row) * SIZE + corner.x + column];
    barrier();
    for (uint row = gl_LocalInvocationID.y; row < TILE; row += ROWS)
        y[(corner.x + row) * SIZE + corner.y + column] = tile[column][row];
}
