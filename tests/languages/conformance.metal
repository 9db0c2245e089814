// conformance.comp, in Metal. `gputrace preprocess` adds the DBG_PARAM that it lacks.
#include "gputrace.metal"

void helper(uint t, DBG_PARAM) { dbg("in a function", t * t); }

kernel void example(device float *data [[buffer(0)]], uint2 at [[thread_position_in_grid]])
{
    uint x = at.x, y = at.y, t = y * 16 + x;
    float v = data[t] + t * 0.5f, zero = data[t];
    dbg("uint", t);
    dbg("int", -int(t));
    dbg("bool", t % 3 == 0);
    dbg(7, v);
    dbg(0xF0000000u + t % 2, float3(v, -v, 1));
    dbg("ints", int4(x, y, -1, 2));
    dbg_if(t % 8 == 1, "some", uint2(x, y));
    helper(t, DBG_ARG);
    for (uint i = 0; i < 4; i++) {
        dbg_nan("spreads", (i == 2 && t == 37) || i == 3 ? 1 / zero : v);
        dbg_tensor("T[iter:3, M, N]", uint3(i, y, x), v + i);
    }
    dbg_tensor("U[a, b, c, d]", uint4(y / 2, y % 2, x / 4, x % 4), t);
    dbg_watch_range("float range", v, 1, 30.25f);
    dbg_watch_range("int range", int(t) - 2, 0, 59u);
    dbg_watch_range("vector range", float2(v, -v), -31.0f, 99.0f);
    dbg_check("small", t < 62);
    dbg_assert_value("even", x != 5, v);
    dbg_brk("stop", t == 9);
    dbg_stat("stats", float2(v, t));
    dbg_hist("histogram", v, 0, 24);
    dbg_global("load", 4 * t, 4);
    dbg_shared("store", 16 * x, 16);
    dbg_clock("time");
}
