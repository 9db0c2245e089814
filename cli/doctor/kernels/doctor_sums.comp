#version 450
/* A correct kernel with work for every watch: each element becomes three times the sum of its group's elements up to
 * it. They are small whole numbers, so every device must give the same bits. */
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Data { float data[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };
shared float tile[64];

void main()
{
    uint local = gl_LocalInvocationID.x;
    tile[local] = 3.0 * data[gl_GlobalInvocationID.x];
    for (uint distance = 1u; distance < 64u; distance *= 2u) {
        barrier();
        float earlier = local >= distance ? tile[local - distance] : 0.0;
        barrier();
        tile[local] += earlier;
    }
    sums[gl_GlobalInvocationID.x] = tile[local];
}
