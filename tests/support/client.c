/* Writes and compiles the kernel that most scenarios of tests/client dispatch. */
#include "tests/support/client.h"

void write_source(const char *name, int set, const char *include, const char *more)
{
    require_device();
    save_text(
        format("%s.comp", name),
        format("#version 450\n#extension GL_EXT_debug_printf : require\n%s\n"
               "layout(local_size_x = 8) in; layout(set = %d, binding = 0) buffer Data { uint v[]; };\n"
               "layout(push_constant) uniform P { uint add; }; layout(constant_id = 0) const uint S = 1;\n"
               "void main() { uint t = gl_GlobalInvocationID.x; if (t < 1024) v[t] += add * (t + S);\n"
               "%s\n}\n",
               include, set, more));
}

void build(const char *name, int set, const char *more)
{
    write_source(name, set, "", more);
    succeed("glslc -g %s.comp -o %s.spv", name, name);
}

const char *run_alone(const char *arguments)
{
    return succeed("client %s", arguments);
}
