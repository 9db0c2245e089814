/* Runs a real program alone, under `capture` and under `record`, and compares. */
#include "tests/real/real.h"

/* Kernels of other people's programs can take minutes to compile on a CPU device. */
enum { PROGRAM_SECONDS = 1800 };

void require_from_conda_forge(const char *folder, const char *what)
{
    command_seconds = PROGRAM_SECONDS;
    if (shell("test -f \"%s/ready\"", folder).status != 0)
        cr_skip_test("%s comes from conda-forge, which needs micromamba", what);
}

void use_current_mesa(void)
{
    require_from_conda_forge("$MESA", "current Mesa");

    /* Only the loader goes on the library path, so that programs keep their own other libraries. It finds
     * drivers and layers under XDG_DATA_DIRS. */
    succeed("mkdir loader && ln -s \"$MESA/lib/libvulkan.so.1\" loader");
    setenv("LD_LIBRARY_PATH", succeed("printf %%s \"$PWD/loader\""), true);
    setenv("XDG_DATA_DIRS", succeed("printf %%s \"$MESA/share\""), true);
    setenv("GALLIVM_PERF", "nopt", true);
}

cJSON *expect_same_under_capture(const char *options, const char *program, const char **output)
{
    command_seconds = PROGRAM_SECONDS;
    *output = succeed("%s", program);
    cr_expect_str_eq(succeed("gputrace capture %s -o t.bin -- %s", options, program), *output, "%s", program);

    cJSON *summary = report(0, "gputrace summary t.bin --json");
    cr_expect_gt(number(summary, "dispatches"), 0);
    expect_members(summary, format("complete=true; coverage.watched=%s", member(summary, "dispatches")));
    return summary;
}

void expect_exact_replay(const char *program, const char *output, size_t least_dispatches)
{
    cr_expect_str_eq(succeed("gputrace record --max-per-kernel 0 -o rec -- %s", program), output);
    cJSON *summary = report(0, "gputrace summary rec --json");
    cr_expect_geq(number(summary, "dispatches"), (double)least_dispatches);
    expect_members(report(0, "gputrace replay rec --json"),
                   format("verified=%s; failed=0; skipped=0", member(summary, "dispatches_seen")));
}
