#version 450
// The kernel of the manual's ./program: a softmax over rows of 64 scores. It does not subtract the row's
// maximum, so exp() overflows in the last row, and the division then makes a NaN.
#extension GL_EXT_debug_printf : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Scores { float scores[]; };
layout(binding = 1) writeonly buffer Probabilities { float probs[]; };
shared float terms[64];

void main()
{
    uint key = gl_LocalInvocationID.x, row = gl_WorkGroupID.x, at = gl_GlobalInvocationID.x;
    float score = scores[at];
    terms[key] = exp(score);
    barrier();

    float sum = 0.0;
    for (uint k = 0; k < 64; k++)
        sum += terms[k];
    if (key == 0)
        debugPrintfEXT("row=%u sum=%f", row, sum);
    probs[at] = terms[key] / sum;
}
