#version 450
/* With the bug, each thread reads another's word of shared memory with no barrier after the write. */
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Settings { bool has_bug; };
shared uint tile[64];

void main()
{
    uint local = gl_LocalInvocationID.x;
    tile[local] = 0u;
    barrier();
    tile[local] = local; /* BUG */
    if (!has_bug)
        barrier();
    data[gl_GlobalInvocationID.x] = tile[63u - local]; /* BUG */
}
