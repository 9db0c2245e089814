/* The NaN watch on what becomes of a NaN, and on the types and operations that are harder to see into. */
#include "tests/support/twins.h"

SUITE(nan_fates);

#define HALVES "EXT_shader_explicit_arithmetic_types_float16"

Test(nan_fates, one_that_is_thrown_away_is_a_note)
{
    cJSON *clean = TWINS(
            .body =
                "float x = l - 10.0;\nfloat root = sqrt(x); // here\nv[l] = mix(0.0, root, x > BAD(-2, 0));",
            .kind = "nan", .message = "sqrt(-1.0)");
    expect_in(member(clean, "notes"), "was thrown away");
}

Test(nan_fates, one_that_is_thrown_away_does_not_take_the_blame_for_another)
{
    TWINS(.body = "float safe = mix(0.0, log(v[64] - 1), v[64] > 1);\nv[l] = safe + v[65] / (v[66] + BAD(0, "
                  "1)); // here",
          .kind = "nan", .message = "0.0 / 0.0");
}

Test(nan_fates, one_that_decides_a_comparison_is_a_finding)
{
    TWINS(.body = "float root = sqrt(v[l] - BAD(1, 0)); // here\nu[l] = root < 3 ? 1 : 2;", .kind = "nan",
          .message = "sqrt(-1.0)");
}

Test(nan_fates, one_that_arrives_names_its_binding_and_element)
{
    write_kernel("local_size_x = 64", "layout(binding = 2) buffer W { float w[64], sums[]; };",
                 "sums[t] = 2 * w[63 - t];");
    float weights[128] = {[41] = __builtin_nanf("")};
    save_bytes("w.bin", weights, sizeof weights);
    run_with("--groups 1 --buffer 2=w.bin --watch-nan");
    cJSON *summary = report(1, "gputrace check t.bin --json");
    expect_members(summary, "findings.0.thread=22; findings.0.count=1");
    expect_in(member(summary, "findings.0.message"), "arrives from binding 2");
    expect_in(member(summary, "findings.0.message"), "in element 41");
}

Test(nan_fates, one_that_passes_through_an_integer_is_reported_once)
{
    TWINS(.declarations = "shared uint bits[64];",
          .body = "bits[l] = floatBitsToUint(v[64] / (v[65] + BAD(0, 1))); // here\n"
                  "barrier(); v[l] = uintBitsToFloat(bits[63 - l]) * 2;",
          .kind = "nan", .message = "0.0 / 0.0");
    cr_expect(length(report(1, "gputrace check t.bin --json"), "findings") == 1);
}

/* 65,504 is the largest half, and 65,520 the least that rounds to infinity. */
Test(nan_fates, a_half_overflows_even_where_the_driver_never_makes_one)
{
    TWINS(.extensions = HALVES, .body = "v[l] = float(float16_t(BAD(65520.0, 65504.0) * one)); // here",
          .kind = "nan", .message = "65520.0");
}

Test(nan_fates, a_subgroup_s_sum_overflows)
{
    TWINS(.extensions = "KHR_shader_subgroup_arithmetic",
          .body = "v[l] = subgroupAdd(BAD(3e38, 1e30) + v[64 + l]); // here", .kind = "nan",
          .message = "inf");
}

Test(nan_fates, a_cooperative_matrix_overflows)
{
    TWINS(.extensions = "KHR_cooperative_matrix KHR_memory_scope_semantics KHR_shader_subgroup_basic",
          .declarations = "#pragma use_vulkan_memory_model\n"
                          "#define TILE coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>",
          .body = "if (l >= gl_SubgroupSize) return; TILE a = TILE(BAD(3e38, 1e30) * one);\n"
                  "TILE sum = a + a; // here\ncoopMatStore(sum, v, 0, 8, 0);",
          .kind = "nan", .message = "inf");
}

/* Its notes are settled only in runs. The first origin must still be the one that is named. */
Test(nan_fates, the_origin_is_found_in_a_large_kernel)
{
    char *body = format("float s = l, huge = BAD(3e38, 1) * one;\n");
    for (int i = 0; i < 80; i++)
        body = format("%ss = s * 0.5 + v[%d];\n%s", body, 64 + i, i == 50 ? "s += huge * 2; // here\n" : "");
    TWINS(.body = format("%sv[l] = s;", body), .kind = "nan", .message = "* 2.0 gives inf");
}

Test(nan_fates, the_origin_is_found_in_loops_that_the_driver_unrolls)
{
    TWINS(.body = "float sums[8]; for (uint i = 0; i < 8; i++) { sums[i] = 0;\n"
                  "for (uint k = 0; k < 16; k++) { float x = i == 5 && k == 9 ? BAD(1.0 / 0.0, 1.0) : 2.0;\n"
                  "sums[i] += x * v[64 + k]; } } // here\nv[l] = sums[l % 8];",
          .kind = "nan", .message = "inf * 0.0 gives nan");
}
