/* gputrace.glsl as compilers see it: what it adds to a module, and what it refuses. The committed headers
 * must also match the parts that they are assembled from. */
#include "tests/support/kernel.h"

SUITE(header);

#define COMPILE "glslc --target-env=vulkan1.1 -I \"$ROOT/gpu/include\" k.comp"

static const char every_call[] =
    "dbg(0, t); dbg_if(t > 1, 1, vec2(t)); dbg_nan(2, o[t]); dbg_watch_range(3, t, 0u, 4u); dbg_check(4, t < "
    "9);"
    "dbg_assert_value(5, t < 9, t); dbg_brk(6, t == 1); dbg_stat(7, o[t]); dbg_hist(8, o[t], 0, 1);";
static const char output[] = "layout(binding = 0) buffer Out { float o[]; };";

Test(header, disabled_calls_leave_the_same_spirv_as_none)
{
    static const char optimise[] = " -o - | spirv-opt -O --strip-debug --compact-ids - -o";
    write_kernel("local_size_x = 64", output, "if (t > 3) {} else o[0] = 1;\no[t] *= 2;");
    succeed("sed -i /include/d k.comp && " COMPILE "%s plain.spv", optimise);
    write_kernel("local_size_x = 64", output,
                 format("if (t > 3) dbg(\"s\", t++); else o[0] = 1;\n%s o[t] *= 2;", every_call));
    succeed(COMPILE " -DGPUTRACE_DISABLE %s disabled.spv && cmp plain.spv disabled.spv", optimise);
}

Test(header, it_needs_no_feature_loop_or_barrier)
{
    write_kernel("local_size_x = 64", output, every_call);
    const char *assembly =
        succeed(COMPILE " -Werror -o k.spv && spirv-val --target-env vulkan1.1 k.spv && spirv-dis k.spv");
    cr_expect_eq(count_of(assembly, "OpCapability"), 1);
    expect_in(assembly, "OpCapability Shader");
    expect_not_in(assembly, "OpLoopMerge");
    expect_not_in(assembly, "Barrier");
}

Test(header, a_call_above_the_local_size_does_not_compile)
{
    static const char call[] = "void early() { dbg(0, 1); }\n";
    static const char size[] = "layout(local_size_x = 64) in;\n";
    static const char frame[] = "#version 450\n#include \"gputrace.glsl\"\n%s%svoid main() { early(); }\n";
    save_text("k.comp", format(frame, size, call));
    succeed(COMPILE);
    save_text("k.comp", format(frame, call, size));
    expect_in(shell(COMPILE).err, "k.comp:3: error");
}

Test(header, a_plain_compiler_refuses_a_string_tag)
{
    write_kernel("local_size_x = 64", "", "dbg(\"name\", t);");
    succeed("sed -i '1a #extension GL_EXT_debug_printf : enable' k.comp");
    expect_in(shell(COMPILE).err, "k.comp:6: error");
}

Test(header, the_set_and_binding_can_be_moved)
{
    write_kernel("local_size_x = 64", "layout(binding = 30) buffer Out { uint o[]; };", "dbg(0, o[t]);");
    require_device();
    refuse("define GPUTRACE_BINDING", "gputrace run k.comp --groups 1 --buffer 30=zeros:256 -o t.bin");
    run_with("--groups 1 --buffer 30=zeros:256 -D GPUTRACE_SET=2 -D GPUTRACE_BINDING=5");
    expect_members(report(0, "gputrace summary t.bin --json"), "entries=64");
}

Test(header, each_was_assembled_from_its_current_parts)
{
    succeed("cd \"$ROOT\" && for h in glsl hlsl cuh cl; do scripts/assemble-header.sh gputrace.$h | cmp - "
            "gpu/include/gputrace.$h || exit 1; done");
}
