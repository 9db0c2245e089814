/* What each command, the library and the explorer say about the dispatches and operations that were not
 * watched. unchecked.c has the kinds of operation. */
#include "tests/support/client.h"
#include "tests/support/terminal.h"

#include "gputrace.h"

SUITE(coverage);

/* Two loads from a local array that is too large to follow. */
#define LOCAL_ARRAY  "uint own[1100]; own[t] = 1; own[add] = 1; v[t] += own[t] - own[add];"
#define LARGE_LOCALS "uninitialised reads of large local arrays"

static const char *last_line(const char *text)
{
    const char *start = text + strlen(text) - 1;
    while (start > text && start[-1] != '\n')
        start--;
    return start;
}

static void expect_last_words(const char *command, const char *expected)
{
    const char *err = shell("%s", command).err;
    cr_expect_str_eq(last_line(err), format("gputrace: %s\n", expected), "%s\n%s", command, err);
}

static void expect_statuses(const char *path, int plain, int strict)
{
    cr_expect_eq(shell("gputrace check %s", path).status, plain, "%s", path);
    cr_expect_eq(shell("gputrace check --strict %s", path).status, strict, "%s", path);
}

Test(coverage, a_trace_that_was_watched_whole_passes_even_a_strict_check)
{
    build("k", 0, "");
    expect_last_words("gputrace capture --watch-nan --watch-races -o t.bin -- client batch",
                      "0 findings; 3 of 3 dispatches watched");
    expect_members(
        report(0, "gputrace check --strict --json t.bin"),
        "coverage.dispatches=3; coverage.watched=3; coverage.unchecked=[]; coverage.watches=nan races");
    cr_expect_str_eq(last_line(succeed("gputrace check t.bin")), "no findings\n");

    expect_last_words("gputrace capture -o /dev/null -- client batch",
                      "0 findings; 0 of 3 dispatches watched (no --watch option was given)");
}

Test(coverage, a_dispatch_that_could_not_be_watched_makes_the_trace_incomplete)
{
    build("k", 0, "debugPrintfEXT(\"here\");");
    expect_last_words("gputrace capture --watch-races -o t.bin -- client no-free-set",
                      "0 findings; 0 of 1 dispatch watched; the trace is incomplete");
    shell("gputrace convert t.bin -o copy.bin");
    expect_members(report(1, "gputrace check copy.bin --json"),
                   "complete=false; coverage.dispatches=1; coverage.watched=0; coverage.untouched=1");
    expect_in(shell("gputrace check t.bin").out, "incomplete: 1 of 1 dispatch could not be watched");

    /* With no watch, only the verdict and --strict mind. */
    succeed("gputrace capture -o t.bin -- client no-free-set");
    expect_statuses("t.bin", 0, 1);
    expect_in(succeed("gputrace check t.bin"), "but 1 dispatch went unchecked");
}

Test(coverage, what_the_user_leaves_out_is_said_but_fails_no_check)
{
    build("k", 0, "");
    expect_last_words("gputrace capture --watch-races --dispatch 1..1 -o t.bin -- client batch",
                      "0 findings; 1 of 3 dispatches watched, 2 left out as asked");
    expect_statuses("t.bin", 0, 0);
    expect_in(succeed("gputrace check t.bin"), "but 2 of 3 dispatches were left out");

    const char *err = shell("gputrace capture --watch-races --kernel other -o t.bin -- client batch").err;
    expect_in(err, "--kernel or --dispatch left out every dispatch");
    expect_members(report(0, "gputrace check t.bin --json"), "coverage.watched=0; coverage.left_out=3");
}

Test(coverage, unchecked_operations_are_listed_once_for_a_kernel_and_fail_only_a_strict_check)
{
    build("k", 0, LOCAL_ARRAY);
    succeed("gputrace capture --watch-all -o captured.bin -- client batch; gputrace convert captured.bin "
            "-o copy.bin;"
            "gputrace record -o rec -- client batch; gputrace replay rec --watch-all -o replayed.bin;"
            "gputrace run k.comp --groups 1 --buffer 0=zeros:4K --push u32:1 --repeat 3 --watch-all -o "
            "run.bin");
    static const char *const traces[] = {"captured.bin", "copy.bin", "replayed.bin", "run.bin"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        expect_statuses(traces[i], 0, 1);
        expect_members(report(0, "gputrace summary %s --json", traces[i]),
                       "complete=true; coverage.watched=3;"
                       "coverage.unchecked=[{\"kernel\":\"k.comp\",\"what\":\"" LARGE_LOCALS
                       "\",\"count\":2}]");
    }
    expect_last_words("gputrace replay rec --watch-all --json",
                      "0 findings; 3 of 3 dispatches watched, 3 only in part");
    expect_last_words("gputrace replay rec",
                      "0 findings; 0 of 3 dispatches watched (no --watch option was given)");
}

Test(coverage, every_front_end_says_what_went_unchecked)
{
    static const char line[] = "unchecked: " LARGE_LOCALS ": 2 instructions in k.comp";
    static const char verdict[] = "no findings in what was checked, but some operations were left unchecked";
    build("k", 0, LOCAL_ARRAY "debugPrintfEXT(\"here\");");
    expect_in(shell("gputrace capture --watch-all -o t.bin -- client batch").err, line);
    const char *reports[] = {succeed("gputrace check t.bin"),
                             succeed("gputrace report t.bin -o t.html; cat t.html")};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        cr_expect(strstr(reports[i], line) && strstr(reports[i], verdict), "%.2000s", reports[i]);

    struct terminal *terminal = terminal_run(120, 24, "exec gputrace-tui t.bin");
    await(terminal, line);
    await(terminal, verdict);
    terminal_quit(terminal);

    gputrace_trace *trace;
    gputrace_findings *findings;
    cr_assert(gputrace_trace_open("t.bin", &trace, NULL) == GPUTRACE_OK);
    cr_assert(gputrace_trace_findings(trace, NULL, &findings, NULL) == GPUTRACE_OK);
    cr_expect(findings->clean && findings->dispatches == 3 && findings->watched == 3 &&
              findings->unchecked == 2);
    cr_expect(findings->note_count == 1 && strcmp(findings->notes[0], line) == 0);
    gputrace_free(findings);
    gputrace_trace_close(trace);
}

Test(coverage, a_replay_that_skips_a_dispatch_has_not_watched_it)
{
    require_device();
    save_text("k.comp", "#version 450\nlayout(binding = 0) uniform sampler2D from[2];\n"
                        "layout(binding = 1, rgba16f) uniform writeonly image2D to;\n"
                        "void main() { imageStore(to, ivec2(0), textureLod(from[0], vec2(0.5), 0.0)); }");
    succeed("glslc k.comp -o k.spv; gputrace record -o rec -- client reducing-sampler 1 1");
    shell("gputrace replay rec --watch-races -o t.bin");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "complete=false; coverage.dispatches=1; coverage.watched=0");
}

Test(coverage, run_ends_with_its_findings)
{
    write_kernel("local_size_x = 64", "layout(binding = 0) buffer V { float v[]; };",
                 "dbg(\"e\", 1 / (t < 16 ? v[t] : 1));");
    const char *err = run_with("--groups 1 --buffer 0=zeros:256");
    expect_in(err, "16 Inf in \"e\"");
    cr_expect_str_eq(last_line(err),
                     "gputrace: 1 finding; 0 of 1 dispatch watched (no --watch option was given)\n");
}

Test(coverage, a_program_that_the_layer_never_saw_was_not_watched)
{
    build("k", 0, "");
    succeed("GPUTRACE_NO_LAYER=1 gputrace capture --watch-nan -o t.bin -- client batch");
    expect_in(member(report(1, "gputrace check t.bin --json"), "coverage.unwatched"), "layer was not loaded");

    const char *err = shell("NCNN_VULKAN_DRIVER=driver.so gputrace capture -o t.bin -- true").err;
    expect_in(err, "loads the driver itself");
    expect_not_in(err, "did not use Vulkan");
}

/* Each was captured with --watch-nan by release 0.1.0, whose `check` passed all three. */
Test(coverage, old_captures_get_no_false_all_clear)
{
    expect_members(report(0, "gputrace check $ROOT/tests/fixtures/v1-watched.bin --json"),
                   "coverage.dispatches=3; coverage.watched=3");
    expect_members(report(1, "gputrace check $ROOT/tests/fixtures/v1-untouched.bin --json"),
                   "coverage.dispatches=1; coverage.watched=0");
    shell("gputrace convert $ROOT/tests/fixtures/v1-shader-objects.bin -o copy.bin");
    expect_members(report(1, "gputrace check copy.bin --json"), "coverage.dispatches=3; coverage.watched=0");
    expect_members(report(0, "gputrace summary $ROOT/tests/fixtures/v1.bin --json"), "coverage.watched=null");
}

Test(coverage, a_watch_that_only_has_silenced_gives_no_bare_all_clear)
{
    build("k", 0, "v[t] += floatBitsToUint(sqrt(float(t) - 2.0)) * (add - 1);");
    expect_last_words("gputrace capture --watch-nan --only 'x >= 2' -o t.bin -- client batch",
                      "0 findings; 3 of 3 dispatches watched, within --only");
    const char *text = succeed("gputrace check t.bin");
    cr_expect_str_eq(last_line(text), "no findings in what --only kept\n");
    expect_not_in(text, "no NaN was born");
}

Test(coverage, a_strict_check_fails_if_nothing_was_watched)
{
    build("k", 0, "");
    succeed("gputrace capture --watch-nan --kernel mistyped -o t.bin -- client batch");
    expect_statuses("t.bin", 0, 1);
}

#define NOTHING_CHECKED "no findings, but nothing was checked: no watch or debug call ran\n"
#define RUN_K           "gputrace run k.comp --groups 1 --push u32:1 -o t.bin --buffer 0="

/* The command writes t.bin. A copy of that must be judged in the same way. */
static void expect_verdict(const char *command, int strict_status, const char *verdict)
{
    succeed("%s && gputrace convert t.bin -o copy.bin", command);
    expect_statuses("t.bin", 0, strict_status);
    expect_statuses("copy.bin", 0, strict_status);
    cr_expect_str_eq(last_line(succeed("gputrace check t.bin")), verdict, "%s", command);
}

Test(coverage, a_run_with_no_watch_and_no_debug_call_is_not_called_clean)
{
    build("k", 0, "");
    expect_verdict(RUN_K "zeros:4K", 1, NOTHING_CHECKED);
    expect_verdict(RUN_K "zeros:4K --steps 'thread == 0'", 1, NOTHING_CHECKED);
    expect_verdict("gputrace capture -o t.bin -- client batch", 1, NOTHING_CHECKED);
    expect_verdict("gputrace capture --time -o t.bin -- client batch", 1, NOTHING_CHECKED);
    expect_verdict("gputrace capture -o t.bin -- true", 1, NOTHING_CHECKED);
    expect_verdict("gputrace record -o rec -- client batch && gputrace replay rec -o t.bin", 1,
                   NOTHING_CHECKED);
}

Test(coverage, a_check_that_leaves_no_entry_when_it_passes_still_counts)
{
    write_source("k", 0, "", "v[t] = t;");
    expect_verdict(RUN_K "zeros:4K --repeat 2", 0, "no findings\n");
    expect_verdict(RUN_K "poison:16", 0, "no findings\n");

    write_source("k", 0, "#include \"gputrace.glsl\"", "dbg_assert(1, t < 1000u);");
    expect_verdict(RUN_K "zeros:4K", 0, "no findings\n");
    succeed("gputrace preprocess k.comp -o p.comp && glslc -g p.comp -o k.spv");
    expect_verdict("gputrace capture -o t.bin -- client batch", 0, "no findings\n");

    build("k", 0, "if (add == 99u) debugPrintfEXT(\"never\");");
    expect_verdict("gputrace capture -o t.bin -- client batch", 0, "no findings\n");

    save_text("log.txt", "========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n");
    expect_verdict("gputrace convert log.txt -o t.bin", 0, "no findings\n");
}

Test(coverage, a_kernel_with_no_name_may_be_the_one_that_was_asked_for)
{
    build("k", 0, "");
    run_alone("binary-shader");
    succeed("gputrace capture --watch-nan --kernel '^k[.]comp' -o t.bin -- client binary-shader");
    expect_members(report(1, "gputrace check t.bin --json"), "coverage.left_out=0; complete=false");
}

Test(coverage, a_replay_counts_the_dispatches_that_it_did_not_run)
{
    build("k", 0, "v[t] += floatBitsToUint(sqrt(20.0 - float(v[0]))) * (add - 1);");
    succeed("gputrace record -o rec -- client batch 1 6");
    expect_last_words("gputrace replay rec --dispatch 0 --watch-nan -o t.bin",
                      "0 findings; 1 of 1 dispatch watched, 5 more not replayed");
    expect_in(succeed("gputrace check t.bin"), "but 5 other dispatches were not replayed");

    /* Dispatch 2 is the first in which v[0] has passed 20. */
    cJSON *replay = report(1, "gputrace replay rec --dispatch 2..3 --watch-nan -o t.bin --json");
    expect_members(replay, "coverage.not_replayed=4; findings.0.dispatch=0; findings.0.recorded_as=2");
    expect_in(succeed("gputrace summary t.bin"), "dispatch 0 (k.comp, dispatch 2 of the recording)");
}

Test(coverage, a_replay_says_that_its_recording_was_cut_short)
{
    build("k", 0, "");
    shell("gputrace record -o rec -- sh -c 'client batch; kill -9 $$'");
    expect_in(member(report(0, "gputrace replay rec --watch-nan -o t.bin --json"), "notes.0"), "was killed");
    expect_in(succeed("gputrace check t.bin"), "was killed");
}

Test(coverage, record_on_finding_says_that_operations_went_unchecked)
{
    build("k", 0, LOCAL_ARRAY);
    const char *record = "gputrace record --on-finding --watch-all -o rec";
    expect_in(shell("%s -- client batch", record).err, "some operations were left unchecked");
    expect_in(shell("%s --kernel mistyped -- client batch", record).err, "no dispatch matched");
}
