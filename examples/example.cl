/* opencl_host.c runs it. */
#include "gputrace.cl"

__kernel void example(__global float *data, DBG_PARAM)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    data[i] = log(data[i] + get_local_id(0));
    dbg("log", data[i]);
}
