/* The lists of findings and of dispatches, a recording's bindings, and the bars around every view. */
#include "tests/support/client.h"
#include "tests/support/terminal.h"

SUITE(lists);

static struct terminal *open_recording_of(const char *demo, int columns)
{
    succeed("cp \"$ROOT\"/demo/recordings/%s.bin.zst .", demo);
    struct terminal *terminal = terminal_run(columns, 24, "exec gputrace-tui %s.bin.zst", demo);
    await(terminal, " ! ");
    return terminal;
}

Test(lists, findings_lead_to_their_source_and_slow_accesses_to_their_request)
{
    struct terminal *terminal = open_recording_of("softmax", 120);
    press(terminal, "F" DOWN DOWN "\r", "findings › NaN :45 › source › thread 3087");
    await(terminal, "Line 45");
    terminal_quit(terminal);

    terminal = open_recording_of("transpose", 100);
    expect_in(screen_text(terminal), "1 of 1 dispatch watched (access)");
    press(terminal, "F", "from 32 to 33 elements");
    press(terminal, "\r", "bank 24");
    terminal_quit(terminal);

    /* Tab moves the focus to a value, which belongs to no request. */
    require_device();
    save_text(
        "k.comp",
        "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 32) in;\n"
        "void main() { uint t = gl_LocalInvocationID.x; dbg(\"t\", t); dbg_shared(\"s\", 128 * t, 4); }\n");
    succeed("gputrace run k.comp --groups 1 -o t.bin");
    terminal = terminal_run(100, 24, "exec gputrace-tui t.bin");
    await(terminal, "bank conflict");
    press(terminal, "M\t\t\t?", "In this view: request");
    press(terminal, ESC, "in the warp of thread 0");
    terminal_quit(terminal);

    terminal = open_recording_of("split-store", 100);
    press(terminal, "F", "> split access");
    expect_in(screen_text(terminal), "could be one access of 16 B");
    terminal_quit(terminal);
}

static void expect_bars(const struct terminal *terminal)
{
    const char *screen = screen_text(terminal);
    cr_expect(ends_with(screen, "? help  q quit\n") || ends_with(screen, "? help  q quit \n"), "%s", screen);
    expect_in(screen, "4,096 of 16,512");
}

Test(lists, the_bars_hold_in_every_view_and_help_starts_with_its_keys)
{
    static const char *const views[][2] = {{"S", "source"},   {"g", "grid"},       {"h", "histogram"},
                                           {"t", "tensor"},   {"s", "statistics"}, {"p", "pivot"},
                                           {"F", "findings"}, {"D", "dispatches"}};
    struct terminal *terminal = open_recording_of("softmax", 80);
    press(terminal, "/prob && (", "expected");
    expect_bars(terminal);
    press(terminal, ESC, "/ filter");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        press(terminal, format("%s?", views[i][0]), format("In this view: %s", views[i][1]));
        cr_expect_eq(locate(terminal, "In this view").row, 4);
        press(terminal, ESC, NULL);
        await_gone(terminal, "In this view");
        expect_bars(terminal);
        bool says_it_ignores_filter = strstr(screen_text(terminal), "not applied in this view") != NULL;
        cr_expect_eq(says_it_ignores_filter, strchr("FD", *views[i][0]) != NULL, "%s", views[i][1]);
    }
    press(terminal, "x", "this needs two traces");
    expect_bars(terminal);
    click(terminal, locate(terminal, "Grid"), "[Grid]");
    click(terminal, locate(terminal, "Entries"), "[Entries]");
    terminal_quit(terminal);
}

/* Each dispatch adds t to v[t], and the third turns v[5] into a NaN. */
static void build_counter(void)
{
    require_device();
    save_text("k.comp",
              "#version 450\nlayout(local_size_x = 8) in; layout(binding = 0) buffer Data { float v[]; };\n"
              "void main() { uint t = gl_GlobalInvocationID.x; float x = v[t] + float(t);\n"
              "v[t] = t == 5 && x == 15.0 ? sqrt(-x) : x; }\n");
    succeed("glslc -g k.comp -o k.spv");
}

Test(lists, a_capture_with_no_entries_opens_on_its_dispatches_which_sort_by_time)
{
    build_counter();
    succeed("gputrace capture --time -o t.bin -- client batch 1 6");
    cJSON *list = report(0, "gputrace dispatches t.bin --json");
    struct terminal *terminal = terminal_run(100, 30, "exec gputrace-tui t.bin");
    await(terminal, format("6 of 6, all in %.3f ms", number(list, "kernels.0.ms")));
    expect_in(screen_text(terminal), "Totals by kernel");

    press(terminal, END "u", "dispatch 4 is the last that could write binding 0 of dispatch 5");
    click(terminal, locate(terminal, "ms  findings"), "ms▼");
    press(terminal, "X\r", "saved dispatches.csv");
    succeed(
        "tail -n +2 dispatches.csv > rows; test $(wc -l < rows) = 6; sort -s -t, -k5,5gr rows | cmp - rows");
    terminal_quit(terminal);
}

Test(lists, dispatches_are_searched_by_label_and_lead_to_their_entries)
{
    build("k", 0, "debugPrintfEXT(\"v=%u\", v[t]);");
    succeed("gputrace capture -o t.bin -- client named");
    struct terminal *terminal = terminal_run(100, 30, "exec gputrace-tui t.bin");
    await(terminal, "no findings");
    press(terminal, "D", "layer \"3\"\\x1b[2J");
    press(terminal, DOWN "\r", "filter: dispatch == 1");
    press(terminal, ESC, "[Dispatches]");
    press(terminal, "/layer\r", " 1 of ");
    await(terminal, "dispatches › #0");
    terminal_quit(terminal);
}

Test(lists, a_recording_leads_to_its_bindings_and_to_the_dispatch_that_wrote_them)
{
    build_counter();
    succeed("gputrace record --max-per-kernel 0 -o rec -- client batch 1 4");
    struct terminal *terminal = terminal_run(100, 30, "exec gputrace-tui rec");
    await(terminal, "NaN first in output 0 (Data) of dispatch 2");
    press(terminal, "n\r", "array[i=5] = nan");
    expect_in(screen_text(terminal), "after dispatch 2");
    press(terminal, "B", "array[i=5] = 10.0");
    press(terminal, "u", "after dispatch 1");
    press(terminal, "#\025f32[2,x]\r", " ^ ");
    press(terminal, "\025f32[2,4]\r", "array[i:2, j:4]");
    press(terminal, "X\025m.csv\r", "saved m.csv");
    cr_expect_str_eq(load("m.csv", NULL), "0.0,2.0,4.0,6.0\n8.0,10.0,12.0,14.0\n");
    press(terminal, "[", "after dispatch 0");
    press(terminal, "u", "no recorded dispatch left exactly the bytes");

    /* A new recording shows the same binding, and the one before is A. */
    succeed("sed -i 's/float(t)/float(2 * t)/' k.comp && glslc -g k.comp -o k.spv");
    succeed("gputrace record --max-per-kernel 0 -o new -- client batch 1 2 && mv rec old && mv new rec");
    await(terminal, "run 2 is on show");
    press(terminal, "d", "7 of 1,024 differ");

    /* Other contents are not comparable with that run. */
    press(terminal, "B", "before dispatch 0");
    press(terminal, "d", "this needs two runs of one binding");
    press(terminal, "]", "after dispatch 1");

    /* One that lacks the dispatch goes back to the list. */
    succeed("gputrace record --max-per-kernel 0 -o new -- client batch 1 1 && mv rec older && mv new rec");
    await(terminal, " 1 of 1 ");
    expect_not_in(screen_text(terminal), "earlier run");
    terminal_quit(terminal);
}
