// Every call of metal-debug, in a kernel whose only change is its #include. The short forms have tags 100 higher.
#include "gputrace.metal"

void short_forms(uint tid, float v, float bad, DBG_PARAM)
{
    dbg(tid, 100, v);
    dbg_if(tid % 8 == 1, tid, 101, int2(tid, -1));
    dbg_nan(tid, 102, bad);
    dbg_check(tid, 104, tid < 62);
    dbg_brk(tid, 105, tid == 9);
    dbg_stat(106, v);
    dbg_hist(107, v, 0, 24);
}

kernel void example(device float *data [[buffer(0)]], uint2 at [[thread_position_in_grid]], device uint *buf [[buffer(30)]])
{
    uint tid = at.y * 16 + at.x;
    float v = data[tid] + tid * 0.5f, bad = at.x == 3 ? 1 / data[tid] : v;
    dbg_printf(buf, tid, 0, v);
    dbg_printf_if(buf, tid % 8 == 1, tid, 1, vec<int, 2>(tid, -1));
    dbg_watch_nan(buf, tid, 2, bad);
    dbg_watch_range(buf, tid, "range", v, 1.0f, 30.25f);
    dbg_assert(buf, tid, 4, tid < 62);
    dbg_break(buf, tid, 5, tid == 9);
    dbg_stats(buf, 6, v);
    dbg_histogram(buf, 7, v, 0.0f, 24.0f);
#ifndef METAL_DEBUG_DISABLE
    short_forms(tid, v, bad, buf);
#endif
}
