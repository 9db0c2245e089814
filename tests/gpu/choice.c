/* What `gputrace capture` does with --dispatch and --time, and `record` with --on-finding, on tests/client
 * under validation. */
#include "tests/support/client.h"

SUITE(choice);

#define PRINT "debugPrintfEXT(\"v=%u\", v[t]);"

static const char *const scenarios[] = {"batch", "resubmit", "simultaneous", "secondary", "shared-secondary"};

Test(choice, only_the_chosen_dispatches_log_and_the_others_are_no_gap)
{
    build("k", 0, PRINT);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        cr_expect_str_eq(succeed(VALIDATED
                                 "gputrace capture --watch-nan --dispatch 1..2 -o t.bin -- client %s 1 4",
                                 scenarios[i]),
                         "28 32\n");
        expect_members(report(0, "gputrace check t.bin --json"),
                       "dispatches=4; entries=16; complete=true; coverage.watched=2");
        expect_members(report(0, "gputrace stats t.bin v --where 'thread == 0' --json"), "min=14; max=21");
    }
}

Test(choice, each_dispatch_gets_a_time_whether_it_logs_or_not)
{
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        build("k", 0, i % 2 ? PRINT : "");
        cr_expect_str_eq(succeed(VALIDATED "gputrace capture --time -o t.bin -- client %s 1 3", scenarios[i]),
                         "21 24\n");
        cJSON *list = report(0, "gputrace dispatches t.bin --json");
        for (int n = 0; n < 3; n++)
            cr_expect(number(list, format("dispatch_list.%d.ms", n)) > 0, "%s: dispatch %d", scenarios[i], n);
    }
    succeed("gputrace capture -o t.bin -- client batch");
    expect_members(report(0, "gputrace dispatches t.bin --json"), "dispatch_list.0.ms=null");
}

Test(choice, a_search_for_a_finding_lists_the_dispatches_that_it_could_not_watch)
{
    build("k", 0, "if (sqrt(1.0 - v[t]) > 99) v[t] = 0;");
    const char *messages = shell("gputrace record --on-finding -o rec -- client no-free-set").err;
    expect_in(messages, "it could not be watched: its layout has no free descriptor set");
    expect_not_in(messages, "no watch fired");
    expect_members(report(0, "gputrace summary rec --json"), "dispatches=0; skipped=1");
}
