#version 450
/* With the bug, the first group leaves a word of shared memory unwritten, and thread 58 reads it. */
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Settings { bool has_bug; };
shared uint tile[64];

void main()
{
    uint local = gl_LocalInvocationID.x;
    if (!has_bug || gl_GlobalInvocationID.x != 5u)
        tile[local] = local;
    barrier();
    data[gl_GlobalInvocationID.x] = tile[63u - local]; /* BUG */
}
