// cuda_host.cu runs it.
#include "gputrace.cuh"

__global__ void example(float *data, DBG_PARAM)
{
    unsigned i = (blockIdx.y * blockDim.y + threadIdx.y) * 16 + blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = logf(data[i] + threadIdx.x);
    dbg("log", data[i]);
}
