/* A hint needs evidence from the kernel or the trace, and what the tools add stays out of the user's way. */
#include "tests/support/kernel.h"

SUITE(hints);

#define DATA "layout(binding = 0) buffer Data { float v[]; };"

static const cJSON *check(const char *declarations, const char *body, const char *options)
{
    write_kernel("local_size_x = 64", declarations, body);
    run_with("--groups 16 %s", options);
    return report(1, "gputrace check t.bin --json");
}

/* Vulkan leaves log(0) undefined, and SwiftShader gives about -88. */
static void require_an_infinite_log_of_zero(void)
{
    write_kernel("local_size_x = 1", DATA, "dbg(\"log\", log(v[0]));");
    run_with("--groups 1 --buffer 0=zeros:4K");
    if (!strstr(succeed("gputrace dump t.bin"), "-inf"))
        cr_skip_test("this driver's log(0) is finite");
}

/* It is the README's kernel. */
Test(hints, the_log_of_zero_at_a_groups_edge_gets_none)
{
    require_an_infinite_log_of_zero();
    expect_members(check(DATA, "v[t] = log(v[t] + float(t % 64u));\ndbg_watch_nan(\"out\", v[t]);",
                         "--buffer 0=zeros:4K"),
                   "findings.0.where=local.x == 0; findings.0.hint=null");
}

Test(hints, shared_memory_is_evidence_only_if_the_value_comes_from_it)
{
    static const char body[] = "uint l = t %% 64u;\ntile[l] = 1;\ntile[64] = 0;\nbarrier();\n"
                               "float next = tile[l + 1];\nfloat own = 63 - float(l);\n"
                               "dbg(\"next\", next);\ndbg(\"out\", 1 / %s);";
    const cJSON *checked = check("shared float tile[65];", format(body, "next"), "");
    expect_members(checked, "findings.0.where=local.x == 63");
    expect_in(member(checked, "findings.0.hint"), "halo or barrier");
    expect_members(check("shared float tile[65];", format(body, "own"), ""),
                   "findings.0.where=local.x == 63; findings.0.hint=null");
}

Test(hints, an_access_out_of_bounds_at_the_end_of_the_grid_is_evidence)
{
    const cJSON *checked = check(DATA, "v[t] = 1;", "--buffer 0=zeros:4000 --watch-races");
    expect_members(checked, "findings.0.where=x >= 1000");
    expect_in(member(checked, "findings.0.hint"), "bounds check");
}

Test(hints, the_dispatch_that_poisoning_adds_is_neither_the_title_nor_unmatched)
{
    write_kernel("local_size_x = 64", DATA, "dbg(\"t\", t); if (t < 60u) v[t] = 1;");
    run_with("--groups 1 --buffer 0=zeros:256");
    succeed("mv t.bin plain.bin");
    run_with("--groups 1 --buffer 0=poison:256");
    const char *title = strtok(succeed("gputrace summary t.bin"), "\n");
    expect_in(title, "k.comp");
    expect_not_in(title, "2 dispatches");
    expect_members(report(0, "gputrace diff plain.bin t.bin --json"), "equal=true");
}

Test(hints, the_index_of_a_race_is_not_shown_as_a_value_but_json_keeps_it)
{
    check("shared float cell[64];", "cell[63] = float(t);", "--watch-races");
    expect_in(succeed("gputrace dump t.bin --where 'kind == race'"), "at [63]");
    expect_members(report(0, "gputrace dump t.bin --json --where 'kind == race'"), "0.value=63");
}
