#version 450
#extension GL_EXT_debug_printf : require

layout(local_size_x = 64) in;

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    if (thread == 70u)
        debugPrintfEXT("thread %u has %.2f", thread, float(thread) / 8.0);
}
