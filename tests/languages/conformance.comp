#version 450
// Makes each kind of debug call, on 2 x 2 groups of 8 x 2 threads. Its twins in other languages must give the same trace.
#include "gputrace.glsl"
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0) buffer Data { float data[]; };

void helper(uint t) { dbg("in a function", t * t); }

void main()
{
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, t = y * 16 + x;
    float v = data[t] + t * 0.5, zero = data[t];
    dbg("uint", t);
    dbg("int", -int(t));
    dbg("bool", t % 3 == 0);
    dbg(7, v);
    dbg(0xF0000000u + t % 2, vec3(v, -v, 1));
    dbg("ints", ivec4(x, y, -1, 2));
    dbg_if(t % 8 == 1, "some", uvec2(x, y));
    helper(t);
    for (uint i = 0; i < 4; i++) {
        dbg_nan("spreads", (i == 2 && t == 37) || i == 3 ? 1 / zero : v);
        dbg_tensor("T[iter:3, M, N]", uvec3(i, y, x), v + i);
    }
    dbg_tensor("U[a, b, c, d]", uvec4(y / 2, y % 2, x / 4, x % 4), t);
    dbg_watch_range("float range", v, 1, 30.25);
    dbg_watch_range("int range", int(t) - 2, 0, 59u);
    dbg_watch_range("vector range", vec2(v, -v), -31.0, 99.0);
    dbg_check("small", t < 62);
    dbg_assert_value("even", x != 5, v);
    dbg_brk("stop", t == 9);
    dbg_stat("stats", vec2(v, t));
    dbg_hist("histogram", v, 0, 24);
    dbg_global("load", 4 * t, 4);
    dbg_shared("store", 16 * x, 16);
    dbg_clock("time");
}
