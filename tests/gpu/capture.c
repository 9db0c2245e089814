/* `gputrace capture` on tests/client, with the validation layer below ours. Validation prints on standard
 * output, so each test checks the whole of that. */
#include "tests/support/client.h"

SUITE(capture);
SUITE(capture_parallel);

#define PRINT "debugPrintfEXT(\"v=%u\", v[t]);"

/* As build(), for a k.spv that includes gputrace.glsl. Its tags are in p.tags.json. */
static void build_with_header(const char *more, const char *options)
{
    write_source("k", 0, "#include \"gputrace.glsl\"", more);
    succeed("gputrace preprocess k.comp -o p.comp && glslc %s p.comp -o k.spv", options);
}

/* Captures into t.bin, expects the exit status and the standard output, and returns the summary. */
static cJSON *capture(const char *arguments, int status, const char *output)
{
    struct result result = shell(VALIDATED "gputrace capture -o t.bin %s", arguments);
    skip_if_driver_lacks(result);
    cr_expect(result.status == status, "%s: %d: %s", arguments, result.status, result.err);
    cr_expect_str_eq(result.out, output, "%s printed:\n%s", arguments, result.out);
    return report(0, "gputrace summary t.bin --json");
}

/* Returns the values that a thread logged, in order, on one line. */
static const char *values_of(unsigned thread)
{
    return succeed("gputrace dump t.bin --where 'thread == %u' --format csv | sed 1d | cut -d, -f9 | tr -d "
                   "'\\r' | xargs",
                   thread);
}

Test(capture, every_way_to_submit_gives_every_dispatch_in_order)
{
    static const char *const scenarios[] = {"batch",     "resubmit",         "rerecord", "simultaneous",
                                            "secondary", "shared-secondary", "submit2",  "indirect"};
    build("k", 0, PRINT);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        expect_members(capture(format("-- client %s 2 4", scenarios[i]), 0, "28 32\n"),
                       "dispatches=4; entries=64; complete=true; notes=[]");
        cr_expect_str_eq(values_of(15), "22 44 66 88\n", "%s", scenarios[i]);
    }
}

Test(capture, the_validation_layer_lies_below_ours)
{
    build("k", 0, PRINT);
    const char *log =
        shell("VK_LOADER_DEBUG=layer " VALIDATED "gputrace capture -o t.bin -- client batch").err;
    const char *stack = strstr(log, "vkCreateDevice layer callstack");
    const char *ours = stack ? strstr(stack, "VK_LAYER_GPUTRACE_capture") : NULL;
    cr_expect(ours && strstr(ours, VALIDATION), "%s", log);
}

Test(capture, threads_of_a_dispatch_with_a_base_keep_their_global_ids)
{
    build("k", 0, PRINT);
    expect_members(capture("-- client base 2", 0, "0 0\n"), "entries=16; dispatch_list.0.base_group=[5,0,0]");
    cr_expect_str_eq(values_of(41), "48\n");
}

Test(capture_parallel, devices_threads_and_processes_share_one_trace)
{
    build("k", 0, PRINT);
    struct result result =
        shell("gputrace capture -o t.bin -- sh -c 'client threads 1 20 & client batch 1 20; wait $!'");
    cr_expect(result.status == 0 && count_of(result.out, "140 160\n") == 5, "%s%s", result.out, result.err);
    expect_members(report(0, "gputrace summary t.bin --json --where 'thread == 0'"),
                   "dispatches=100; entries=100; complete=true; tags.0.mean=73.5");
}

Test(capture, several_devices_are_clean_under_validation)
{
    build("k", 0, PRINT);
    expect_members(capture("-- client threads", 0, "21 24\n21 24\n21 24\n21 24\n"),
                   "dispatches=12; entries=96");
}

Test(capture, thousands_of_dispatches_in_one_command_buffer_lose_nothing)
{
    build("k", 0, "for (uint i = 0; i < add; i++) " PRINT);
    succeed("gputrace capture -o t.bin -- client batch 1 5000");
    expect_members(report(0, "gputrace check t.bin --json"), "dispatches=5000; entries=40000");
}

Test(capture, a_program_that_never_tears_down_is_complete_and_keeps_its_status)
{
    build("k", 0, PRINT);
    expect_members(capture("-- client no-teardown", 5, ""), "entries=24; complete=true");
    expect_members(capture("-- client quick-exit", 5, ""), "entries=24; complete=true");
}

Test(capture, ranges_are_followed_through_every_kind_of_update)
{
    build("k", 0, PRINT);
    cJSON *summary = capture("-- client descriptors", 0, "0 0\n");
    for (int i = 0; i < 5; i++)
        expect_members(summary,
                       format("dispatch_list.%d.bindings.0.offset=%d; dispatch_list.%d.bindings.0.range=128",
                              i, 256 * (i + 1), i));
}

Test(capture, a_set_that_ours_displaced_is_bound_again)
{
    build("k", 0, PRINT);
    build("second", 1, "");
    capture("-- client lasting-sets", 0, "154 176\n");
    cr_expect_str_eq(values_of(0), "7 84\n");
}

Test(capture, a_dispatch_keeps_its_names_labels_and_constants)
{
    build("k", 0, PRINT);
    expect_members(
        capture("-- client named 3", 0, "161 184\n"),
        "dispatch_list.0.kernel=attention; dispatch_list.0.groups=[3,1,1]; dispatch_list.0.push=[11];"
        "dispatch_list.0.spec.0=7; dispatch_list.0.labels.0=token 1; dispatch_list.1.push=[12];"
        "dispatch_list.1.labels=[\"token 1\"]; dispatch_list.0.bindings.0.buffer_name=scores;"
        "dispatch_list.0.bindings.0.range=4096");
    const char *text = succeed("gputrace convert t.bin -o u.bin.zst && gputrace summary u.bin.zst");
    expect_in(text, "token 1 > layer \"3\"\\x1b[2J");
    expect_in(text, "0 (Data) = \"scores\", 4096 bytes at 0");
}

Test(capture, a_dispatch_past_a_limit_is_a_finding)
{
    build("k", 0, "");
    succeed("gputrace capture -o t.bin -- client batch 65536 1");
    cJSON *check = report(1, "gputrace check t.bin --json");
    expect_members(check, "findings.0.kind=bounds; findings.0.dispatch=0");
    expect_in(member(check, "findings.0.message"), "65,536, over the device's limit of 65,535");
    succeed("gputrace capture -o t.bin -- client batch 65535 1 && gputrace check t.bin");
}

/* ---- gputrace.glsl ---- */

Test(capture, the_header_needs_no_host_code_even_optimised)
{
    static const char *const options[] = {"", "-O", "-g -O --target-env=vulkan1.3"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        build_with_header("dbg(\"v\", v[t]); dbg_stats(\"s\", t); dbg_assert(\"small\", v[t] < 42);",
                          options[i]);
        expect_members(
            capture("--tags p.tags.json -- client batch", 0, "21 24\n"),
            "findings.0.tag=small; findings.0.file=k.comp; findings.0.line=7; findings.0.dispatch=2;"
            "findings.0.thread=7; findings.0.count=1");
        expect_members(report(0, "gputrace stats t.bin s --json"), "count=24; mean=3.5");
    }
}

Test(capture, a_program_that_binds_the_buffer_itself_is_left_alone)
{
    build_with_header("dbg(1, v[t]);", "-DGPUTRACE_BINDING=1");
    cJSON *summary = capture("-- client own-buffer", 0, "7 8\n");
    expect_members(summary, "entries=0; dispatch_list.0.untouched=the program binds its debug buffer itself");
    expect_members(report(0, "gputrace stats own.bin 1 --json"), "count=8; max=14");
}

Test(capture, only_and_max_entries_apply_to_each_dispatch)
{
    build("k", 0, PRINT);
    expect_members(capture("--only 'x in 2..3' -- client batch", 0, "21 24\n"), "entries=6; complete=true");
    expect_members(capture("--max-entries 5 -- client batch", 0, "21 24\n"), "entries=15; dropped=9");
    expect_in(shell("gputrace capture --max-entries 1000G -o t.bin -- client indirect").err, "lowered");
}

Test(capture, the_first_nan_is_found_with_no_logging_call)
{
    build("k", 0, "if (sqrt(40.0 - v[t]) > 99) v[t] = 0;");
    expect_members(capture("--watch-nan -- client batch 1 4", 0, "28 32\n"),
                   "findings.0.dispatch=2; findings.0.thread=7; findings.0.line=7; findings.0.count=5;"
                   "findings.0.message=sqrt(-2.0) gives nan");
}

/* ---- What cannot be instrumented ---- */

Test(capture, what_runs_untouched_is_named)
{
    build("k", 0, PRINT);
    capture("-- client no-free-set", 0, "7 8\n");
    expect_in(succeed("gputrace summary t.bin"),
              "k.comp ran untouched: its layout has no free descriptor set");

    save_text("v.vert", "#version 450\n#extension GL_EXT_debug_printf : require\n"
                        "void main() { debugPrintfEXT(\"here\"); }");
    succeed("glslc v.vert -o vertex.spv");
    expect_members(capture("-- client graphics", 0, "7 8\n"), "entries=8");
    expect_in(succeed("gputrace summary t.bin"), "ran untouched: it is a graphics stage");
}

Test(capture, an_empty_trace_says_why)
{
    build("k", 0, "");
    bool names_driver = getenv("VK_ICD_FILENAMES") || getenv("VK_DRIVER_FILES");
    expect_in(shell("gputrace capture -o t.bin -- true").err,
              names_driver ? "set VK_ADD_DRIVER_FILES instead" : "did not use Vulkan");
    expect_in(shell("gputrace capture -o t.bin -- client batch 1 0").err, "dispatched no compute kernel");
    expect_in(shell("GPUTRACE_NO_LAYER=1 gputrace capture -o t.bin -- client batch").err,
              "layer was not loaded");
    expect_in(shell("gputrace capture -o t.bin -- client batch").err, "no kernel has logging calls");
    expect_in(succeed("gputrace summary t.bin"), "no kernel has logging calls");
}

/* ---- Crashes and hangs ---- */

/* Builds the kernels of `client hang`. Of the first 8 threads, all log "waiting", and 6 go on to log
 * "passed". */
static void build_stuck(void)
{
    setenv("DISCRETE_LARGE_WINDOW", "1", true); /* without that, a running kernel's log is out of sight */
    build("k", 0, PRINT);
    build("stuck", 0,
          "if (t < 8 && gl_WorkGroupID.y == 0) { debugPrintfEXT(\"waiting\");\n"
          "if (t < 6) debugPrintfEXT(\"passed\"); }");
}

static void expect_stuck_threads(const char *reason)
{
    struct result result = shell("gputrace check t.bin");
    cr_expect(result.status == 1);
    expect_in(result.out, reason);
    expect_in(result.out, "dispatch 3 (stuck.comp) did not finish");
    expect_in(result.out, "\"waiting\" at stuck.comp:7 in 2 threads: 6-7");
    expect_members(report(0, "gputrace stats t.bin v --json"), "count=24");
}

/* Runs a command once the hanging dispatch shows in the trace. */
#define ONCE_STUCK(command)                                                                                  \
    "& until gputrace stats t.bin passed >/dev/null 2>&1; do sleep 0.1; done; " command "; wait $!"

Test(capture, a_killed_program_keeps_what_had_finished)
{
    build("k", 0, PRINT);
    cJSON *summary = capture("-- client killed", 128 + 9, "");
    expect_members(summary, "entries=24; complete=false");
    expect_in(member(summary, "notes.0"), "killed by signal 9");
}

Test(capture, a_hang_shows_where_each_thread_got_to, .timeout = 120)
{
    build_stuck();
    cr_expect(shell("gputrace capture -o t.bin -- client hang " ONCE_STUCK("kill $!")).status == 128 + 15);
    expect_stuck_threads("killed by signal 15");
}

Test(capture, the_trace_outlives_capture_itself, .timeout = 120)
{
    build_stuck();
    shell("TMPDIR=$PWD gputrace capture -o t.bin -- sh -c 'echo $$ >pid; exec client hang' " ONCE_STUCK(
        "kill -9 $! $(cat pid)"));
    cJSON *check = report(1, "gputrace check t.bin --json --where 'dispatch < 3'");
    expect_members(check, "entries=24; complete=false");
}

Test(capture, a_lost_device_is_reported, .timeout = 120)
{
    build_stuck();
    cr_expect(shell("VK_ADD_LAYER_PATH=$BUILD/tests/mocks VK_INSTANCE_LAYERS=VK_LAYER_TEST_lost_device "
                    "gputrace capture -o t.bin -- client hang " ONCE_STUCK("touch cue"))
                  .status == 6);
    expect_stuck_threads("the device was lost");
}

Test(capture, a_timeout_ends_even_a_program_that_ignores_it)
{
    cJSON *summary = capture("--timeout 0.5 -- sh -c 'trap \"\" TERM; exec sleep 100'", 124, "");
    expect_members(summary, "complete=false");
    expect_in(member(summary, "notes"), "timed out");
}

Test(capture, mistakes_are_refused_before_the_program_runs_or_a_trace_is_lost)
{
    save_text("t.bin", "precious");
    refuse("cannot run no-such-program", "gputrace capture -o t.bin -- no-such-program");
    refuse("missing.json", "gputrace capture --tags missing.json -o t.bin -- touch ran");
    refuse("no/such", "gputrace capture -o no/such/t.bin -- touch ran");
    refuse("standard output", "gputrace capture -o - -- touch ran");
    cr_expect(shell("gputrace capture --only 'value > 1' -o t.bin -- touch ran").status == 2);
    cr_expect_str_eq(succeed("cat t.bin; ls"), "precioust.bin\n");
}
