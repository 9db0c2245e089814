/* The watch for what works on one vendor and fails on the next. The rules are those of the SPIR-V and
 * GLSL.std.450 specifications. */
#include "tests/support/twins.h"

SUITE(watch_undefined);

static void expect_undefined(const char *body, const char *message)
{
    TWINS(.body = format("%s // here", body), .kind = "undefined", .message = message);
}

Test(watch_undefined, integer_division)
{
    expect_undefined("u[l] = 100 / BAD(l, (l + 1));", "100 / 0");
    expect_undefined("u[l] = (ivec2(7) % ivec2(3, BAD(l, l + 1))).y;", "7 % 0");
}

Test(watch_undefined, shifts_and_bit_fields)
{
    expect_undefined("u[l] = 0xFFFFFFFFu >> BAD(l / 2 + 1, l / 2);", "a shift by 32");
    expect_undefined("u[l] = bitfieldExtract(t, int(l / 2), BAD(2, 1));", "31");
}

Test(watch_undefined, pow_and_atan)
{
    expect_undefined("v[l] = pow(BAD(l, l + 1), v[64]);", "pow(0.0, 0.0)");
    expect_undefined("v[l] = atan(v[64], BAD(l, l + 1));", "atan(0.0, 0.0)");
}

Test(watch_undefined, clamp_and_smoothstep)
{
    expect_undefined("v[l] = clamp(1.0, float(l), BAD(62, 63));", "63.0");
    expect_undefined("v[l] = smoothstep(BAD(63, 64) - float(l), 64.5 - BAD(1.5, 0), 2.0);", "smoothstep");
}

Test(watch_undefined, mod_by_zero)
{
    expect_undefined("v[l] = mod(5.0, float(BAD(l, l + 1)));", "5.0");
}

Test(watch_undefined, min_of_a_nan)
{
    expect_undefined("v[l] = min(BAD(uintBitsToFloat(0x7FC00000), 3.0), v[64]);", "nan");
}

Test(watch_undefined, a_float_too_large_for_its_integer)
{
    expect_undefined("u[l] = uint(int(BAD(2147483648.0, 2147483520.0) * one));", "2147483");
    expect_undefined("u[l] = uint(BAD(-1.0, -0.5) * one);", "-1.0");
}

Test(watch_undefined, a_result_that_is_never_used_is_no_finding)
{
    TWINS(.body = "uint mean = 100 / l; // here\nu[l] = BAD(true, l > 0) ? mean : 0;", .kind = "undefined",
          .message = "100 / 0", .members = "findings.0.count=1; findings.0.thread=0");
}

Test(watch_undefined, sqrt_of_a_negative_is_left_to_the_nan_watch)
{
    TWINS(.body = "v[l] = sqrt(l - BAD(1.0, 0.0)); // here", .kind = "nan", .message = "sqrt(-1.0)");
}

/* A reduction by shuffles reads past the subgroup's end, and ignores what it gets. */
Test(watch_undefined, a_shuffle_from_a_lane_that_does_not_exist)
{
    TWINS(.extensions = "KHR_shader_subgroup_shuffle_relative",
          .body = "uint next = subgroupShuffleDown(t, 1); // here\n"
                  "if (BAD(true, gl_SubgroupInvocationID + 1 < gl_SubgroupSize)) u[l] = next;",
          .kind = "undefined", .message = "inactive or not among");
}

Test(watch_undefined, a_shuffle_from_a_lane_that_has_returned)
{
    TWINS(.extensions = "KHR_shader_subgroup_shuffle",
          .body = "if (l >= BAD(61, 62)) return;\nu[l] = subgroupShuffleXor(t, 1); // here",
          .kind = "undefined", .message = "inactive", .members = "findings.0.thread=60; findings.0.count=1");
}

Test(watch_undefined, a_local_that_one_path_leaves_unset)
{
    TWINS(.body = "float scale; if (l < 40) scale = 2; BAD(, else scale = 1;)\nv[l] = l * scale; // here",
          .kind = "unwritten", .message = "reads scale",
          .members = "findings.0.thread=40; findings.0.count=24");
}

Test(watch_undefined, an_out_parameter_and_an_element_of_a_local_array)
{
    TWINS(.declarations = "void fill(out float a[4], uint n) { for (uint i = 0; i < n; i++) a[i] = i; }",
          .body = "float a[4]; fill(a, BAD(3, 4) * one);\nv[l] = a[l % 4]; // here", .kind = "unwritten",
          .message = "a[3]");
}

Test(watch_undefined, an_index_past_a_local_or_a_constant_array)
{
    TWINS(.body = "uint seen[4] = uint[](0, 0, 0, 0);\nseen[l % BAD(5, 4)] = l; // here\nu[l] = seen[one];",
          .kind = "bounds", .message = "writes index 4 of seen, whose size is 4");
    TWINS(.declarations = "const float taps[3] = float[](1, 2, 1);",
          .body = "v[l] = taps[l % BAD(4, 3)]; // here", .kind = "bounds",
          .message = "index 3 of a constant array, whose size is 3");
}
