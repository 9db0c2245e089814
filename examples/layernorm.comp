#version 450
// Layer normalisation: each group gives one row of x a mean of 0 and a variance of 1.
// It has a bug, which docs/tutorial.md finds.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Shape { uint width; }; // at most 64

shared float values[64];

void main()
{
    uint column = gl_LocalInvocationID.x;
    uint at = gl_WorkGroupID.x * width + column;
    if (column < width)
        values[column] = x[at];
    barrier();
    if (column >= width)
        return;

    float sum = 0.0, squares = 0.0;
    for (uint k = 0; k < width; k++) {
        sum += values[k];
        squares += values[k] * values[k];
    }
    float mean = sum / width;
    float mean_square = squares / gl_WorkGroupSize.x;
    float variance = mean_square - mean * mean;
    float scale = inversesqrt(variance + 1e-5);
    y[at] = (values[column] - mean) * scale;
}
