#version 450
#include "gputrace.glsl"

layout(local_size_x = 64) in;

void main()
{
    float x = float(gl_GlobalInvocationID.x);
    float scale = 1.0 / (x - 37.0);
    dbg(0, x);
    dbg_watch_nan(1, scale);
    dbg_break(2, x == 37.0);
}
