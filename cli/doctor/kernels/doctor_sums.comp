#version 450
/* A correct kernel with work for every watch: each element becomes three times the sum of itself and its mirror image
 * in its group. They are small whole numbers, so every device must give the same bits. */
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Data { float data[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };
shared float tile[64];

void main()
{
    uint local = gl_LocalInvocationID.x;
    float own = 3.0 * data[gl_GlobalInvocationID.x];
    tile[local] = own;
    barrier();
    sums[gl_GlobalInvocationID.x] = own + tile[63u - local];
}
