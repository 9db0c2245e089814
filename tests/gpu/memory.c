/* The memory that the layer takes for logs and snapshots, mostly behind tests/mocks/discrete_gpu.c, which
 * counts it and can run out. Validation is on, and prints on standard output. */
#include "tests/support/client.h"

SUITE(memory);

#define PRINT "debugPrintfEXT(\"v=%u\", v[t % 1024]);"

/* The layer cannot tell how often this prints, though it is once. */
#define PRINT_IN_A_LOOP "for (uint i = 0; i < add; i++) " PRINT

/* Runs gputrace behind the mock with some of its settings, and expects what the client prints. Returns the
 * standard error. */
static const char *on_discrete_gpu(const char *settings, const char *arguments, const char *output)
{
    struct result result = shell(VALIDATED "VK_ADD_LAYER_PATH=\"$BUILD/tests/mocks:${VK_ADD_LAYER_PATH-}\" "
                                           "VK_INSTANCE_LAYERS=" VALIDATION ":VK_LAYER_TEST_discrete_gpu "
                                           "DISCRETE_PEAKS=peaks.json %s gputrace %s",
                                 settings, arguments);
    cr_expect(result.status == 0, "%s: %d: %s", arguments, result.status, result.err);
    cr_expect_str_eq(result.out, output, "%s printed:\n%s", arguments, result.out);
    return result.err;
}

/* Returns the most that was in use of "video" or "host", in MiB; or of "allocations". */
static double peak(const char *name)
{
    return number(report(0, "cat peaks.json"), name);
}

static void expect_whole(int dispatches, int entries)
{
    expect_members(report(0, "gputrace check t.bin --json"),
                   format("dispatches=%d; entries=%d; complete=true", dispatches, entries));
}

/* Returns the values that a thread logged, in order, on one line. */
static const char *values_of(unsigned thread)
{
    return succeed("gputrace dump t.bin --where 'thread == %u' --format csv | sed 1d | cut -d, -f9 | tr -d "
                   "'\\r' | xargs",
                   thread);
}

/* ---- Logs ---- */

Test(memory, every_way_to_submit_works_in_every_kind_of_memory)
{
    static const char *const scenarios[] = {"batch", "resubmit", "simultaneous", "shared-secondary",
                                            "indirect"};
    static const char *const settings[] = {"DISCRETE_VIDEO_MIB=20", "DISCRETE_LARGE_WINDOW=1"};
    build("k", 0, PRINT_IN_A_LOOP);
    for (size_t i = 0; i < COUNT_OF(scenarios) * COUNT_OF(settings); i++) {
        const char *scenario = scenarios[i / COUNT_OF(settings)];
        on_discrete_gpu(settings[i % COUNT_OF(settings)],
                        format("capture -o t.bin -- client %s 2 3", scenario), "21 24\n");
        expect_whole(3, 48);
        cr_expect_str_eq(values_of(15), "22 44 66\n", "%s", scenario);
        cr_expect(peak("video") > 0, "%s logged outside video memory", scenario);
    }
}

Test(memory, dispatches_that_might_log_millions_share_one_room)
{
    build("k", 0, PRINT_IN_A_LOOP);
    on_discrete_gpu("", "capture -o t.bin -- client batch 1 300", "2100 2400\n");
    expect_whole(300, 2400);
    cr_expect(peak("video") == 128 && peak("host") < 140 && peak("allocations") < 10);
}

Test(memory, four_million_messages_are_kept_whole)
{
    build("k", 0, "for (uint i = 0; i < 1000 * add; i++) debugPrintfEXT(\"i=%u t=%u\", i, t);");
    on_discrete_gpu("", "capture -o t.bin -- client batch 500 1", "7 8\n");
    expect_whole(1, 8000000);
    expect_members(report(0, "gputrace stats t.bin i --json"), "count=4000000; mean=499.5");
}

/* Together they are more than one room holds. */
Test(memory, each_of_several_floods_is_kept_whole_if_its_size_is_known)
{
    build("k", 0, "debugPrintfEXT(\"%u %u %u %u %u %u\", t, t, t, t, t, t);");
    on_discrete_gpu("", "capture -o t.bin -- client batch 62500 3", "21 24\n");
    expect_whole(3, 9000000);
}

Test(memory, one_thread_can_log_sixty_thousand_in_each_of_several_dispatches)
{
    build("k", 0, "if (t == 3) for (uint i = 0; i < 60000 * add; i++) debugPrintfEXT(\"i=%u\", i);");
    on_discrete_gpu("", "capture -o t.bin -- client batch 1 3", "21 24\n");
    expect_whole(3, 180000);
}

Test(memory, a_full_room_counts_the_drops_of_each_dispatch_and_keeps_its_first_finding)
{
    /* The room shrinks to about a million slots, which is less than two dispatches need. */
    write_source("k", 0, "#include \"gputrace.glsl\"",
                 "for (uint i = 0; i < 600 * add; i++) dbg(1, i); dbg_assert(2, t != 5 || v[t] < 36);");
    succeed("gputrace preprocess k.comp -o p.comp && glslc p.comp -o k.spv");
    on_discrete_gpu("DISCRETE_VIDEO_MIB=20", "capture -o t.bin -- client batch 128 3", "21 24\n");

    const double logged = 128 * 8 * 600;
    cJSON *check = report(1, "gputrace check t.bin --json");
    cr_expect(number(check, "dropped") > 0 &&
              number(check, "entries") + number(check, "dropped") == 3 * logged + 1);
    expect_members(check,
                   "findings.0.kind=assert; findings.0.dispatch=2; findings.0.thread=5; findings.0.count=1");
    expect_members(report(0, "gputrace stats t.bin 1 --where 'dispatch == 0' --json"),
                   "count=614400; mean=299.5");
}

Test(memory, statistics_keep_their_tags_however_many_dispatches_wait)
{
    write_source("k", 0, "#include \"gputrace.glsl\"",
                 "for (uint i = 0; i < 50 * add; i++) dbg_stats(i, float(t));");
    succeed("gputrace preprocess k.comp -o p.comp && glslc -O p.comp -o k.spv");
    cr_expect_str_eq(succeed(VALIDATED "gputrace capture -o t.bin -- client batch 1 40"), "280 320\n");
    expect_whole(40, 0);
    expect_members(report(0, "gputrace stats t.bin 49 --json"), "count=320; mean=3.5");
}

Test(memory, thousands_of_dispatches_need_few_allocations)
{
    build("k", 0, PRINT);
    on_discrete_gpu("DISCRETE_ALLOCATIONS=64", "capture -o t.bin -- client batch 1 1000", "7000 8000\n");
    expect_whole(1000, 8000);
    cr_expect(peak("video") + peak("host") < 32);
}

Test(memory, a_log_moves_to_another_heap_when_video_memory_is_full)
{
    build("k", 0, PRINT_IN_A_LOOP);
    on_discrete_gpu("DISCRETE_VIDEO_MIB=1", "capture -o t.bin -- client batch", "21 24\n");
    expect_whole(3, 24);
}

Test(memory, a_dispatch_that_gets_no_memory_runs_unchanged_and_the_trace_says_so)
{
    build("k", 0, PRINT_IN_A_LOOP);
    const char *messages =
        on_discrete_gpu("DISCRETE_GRANTED=2", "capture -o t.bin -- client batch", "21 24\n");
    expect_in(messages, "3 dispatches could not log");
    expect_members(report(1, "gputrace check t.bin --json"), "dispatches=3; entries=0; complete=false");
}

Test(memory, the_program_gets_our_spares_before_it_is_refused)
{
    build("k", 0, PRINT_IN_A_LOOP);
    on_discrete_gpu("DISCRETE_VIDEO_MIB=200", "capture -o t.bin -- client allocate-late 190", "7 8\n");
    expect_whole(1, 8);
}

/* ---- Snapshots ---- */

/* k.spv adds the first weight to each value, and second.spv adds one to that weight. */
static void build_network(void)
{
    static const char start[] = "#version 450\nlayout(local_size_x = 8) in;\n"
                                "layout(binding = 0) buffer Data { uint v[]; };\n"
                                "layout(binding = 1) buffer Weights { uint w[]; };\n";
    require_device();
    save_text("k.comp", format("%svoid main() { v[gl_LocalInvocationIndex] += w[0]; }\n", start));
    save_text("second.comp", format("%svoid main() { if (gl_LocalInvocationIndex == 0) w[0]++; }\n", start));
    succeed("glslc -g k.comp -o k.spv && glslc -g second.comp -o second.spv");
}

Test(memory, recorded_dispatches_share_one_copy_of_what_they_only_read)
{
    build_network();
    on_discrete_gpu("", "record --max-per-kernel 0 -o rec -- client constant-weights 10 30", "30 30\n");
    cr_expect(peak("host") < 30, "%g MiB", peak("host"));
    expect_members(report(0, "gputrace replay rec --dispatch 29 --json"), "verified=1");
}

Test(memory, no_copy_is_shared_across_a_write)
{
    static const char *const choices[] = {"", "--kernel k.comp"};
    build_network();
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        /* 1 + 2 + ... + 8 */
        cr_expect_str_eq(succeed(VALIDATED
                                 "gputrace record --max-per-kernel 0 %s -o rec -- client changing-weights",
                                 choices[i]),
                         "36 36\n");
        expect_members(report(0, "gputrace replay rec --json"),
                       format("verified=%zu; failed=0; skipped=0", 9 - i));
    }
}

Test(memory, a_snapshot_that_does_not_fit_is_skipped_with_the_reason)
{
    build_network();

    /* The program, the stub and the receipts get all that is granted. */
    on_discrete_gpu("DISCRETE_GRANTED=4", "record -o rec -- client constant-weights 10 1", "1 1\n");
    expect_in(succeed("gputrace summary rec"), "there was no memory for a copy of 10,000,000 bytes");
}
