#version 450
/* With the bug, thread 37 divides zero by zero. */
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; }; /* zeros */
layout(push_constant) uniform Settings { bool has_bug; };

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    float divisor = has_bug && thread == 37u ? data[thread] : 1.0;
    data[thread] = (data[thread] + float(thread ^ 37u)) / divisor; /* BUG */
}
