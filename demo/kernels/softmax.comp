#version 450
// Windowed attention: each row of a 16x16 tile holds one query's scores
// against a window of 16 keys, and becomes probabilities.
#include "gputrace.glsl"

const uint WINDOW = 16;
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Scores { float scores[]; };
layout(binding = 1) writeonly buffer Probabilities { float probs[]; };

#ifdef FIXED
const uint SCANNED = WINDOW;
#else
const uint SCANNED = WINDOW - 1; // the bug: the maximum misses the last key
#endif

shared float tile[WINDOW][WINDOW];

void main()
{
    uint key = gl_LocalInvocationID.x, query = gl_LocalInvocationID.y;
    uint at = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * WINDOW + gl_GlobalInvocationID.x;
    float score = scores[at];
    dbg("score", score);
    tile[query][key] = score;
    barrier();

    float top = tile[query][0];
    for (uint k = 1; k < SCANNED; k++)
        top = max(top, tile[query][k]);
    dbg("top", top);
    barrier();

    float e = exp(score - top);
    dbg("e", e);
    tile[query][key] = e;
    barrier();

    float sum = 0.0;
    for (uint k = 0; k < WINDOW; k++)
        sum += tile[query][k];
    dbg_break("overflow", key == 0 && sum > 1e30);

    float prob = e / sum;
    dbg("prob", prob);
    dbg_assert_value("e <= 1", e <= 1.001, score - top);
    dbg_stats("prob", prob);
    dbg_histogram("prob", prob, 0.0, 1.0);
    probs[at] = prob;
}
