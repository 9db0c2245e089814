/* Every view as a whole screen, in a small terminal and a large one, against tests/tui/goldens/. */
#include "tests/support/golden.h"

SUITE(screens);

/* Keys to type, and the name of the screen that they lead to. */
struct step {
    const char *keys;
    const char *golden; /* NULL ends a list of steps */
};

static void play_at_size(int columns, int rows, const char *operands, const struct step *steps)
{
    struct terminal *terminal = terminal_run(columns, rows, "exec gputrace-tui %s", operands);
    await(terminal, "q quit");
    for (const struct step *step = steps; step->golden; step++) {
        press(terminal, step->keys, NULL);
        expect_golden(terminal, format("%s-%dx%d", step->golden, columns, rows));
    }
    terminal_quit(terminal);
}

/* The operands are demo recordings or fixtures. They are copied, so that no screen shows the checkout's path.
 */
static void play(const char *operands, const struct step *steps)
{
    succeed("cp \"$ROOT\"/demo/recordings/*.zst \"$ROOT\"/tests/fixtures/profile.csv "
            "\"$ROOT\"/tests/fixtures/listing.sass \"$ROOT\"/tests/fixtures/v1-steps.bin .");
    play_at_size(80, 24, operands, steps);
    play_at_size(160, 48, operands, steps);
    skip_if_goldens_were_updated();
}

Test(screens, the_table_its_filter_and_a_thread)
{
    static const struct step steps[] = {
        {"", "table"},
        {"\r", "thread"},
        {ESC "/x < 8 && )", "filter-error"},
        {"\027lo\t\t", "filter-completion"},
        {"\027\027\roor", "table-sorted"},
        {0},
    };
    play("softmax.bin.zst", steps);
}

Test(screens, the_views_of_one_trace)
{
    static const struct step steps[] = {
        {"g", "grid"},  {"wv", "grid-numbers"}, {"\r", "grid-drilled"},       {"nnh", "histogram"},
        {"s", "stats"}, {"p", "pivot"},         {"cg\t\t\tl", "grid-signed"}, {0},
    };
    play("softmax.bin.zst", steps);
}

Test(screens, the_stepper_and_a_chain_of_causes)
{
    static const struct step steps[] = {
        {"", "steps"}, {"P2\r" END "KK", "steps-beside"}, {"\t\t", "steps-shared"}, {"P\r\t\tW", "why"}, {0},
    };
    play("v1-steps.bin", steps);
}

Test(screens, the_source_and_the_lists)
{
    static const struct step steps[] = {
        {"S", "source"},
        {RIGHT "/tile\rn", "source-search"},
        {"F" DOWN DOWN, "findings"},
        {"D", "dispatches"},
        {0},
    };
    play("softmax.bin.zst", steps);
}

Test(screens, a_recording)
{
    static const struct step steps[] = {{DOWN, "recording"}, {"\r", "binding"}, {0}};
    succeed("cp -r \"$ROOT\"/tests/fixtures/v1-recording rec");
    play("rec", steps);
}

Test(screens, a_command_that_fails)
{
    static const struct step steps[] = {{"R", "output"}, {0}};
    save_text("build.sh",
              "echo 'compiling softmax.comp'\n"
              "printf '\\033[31msoftmax.comp:34: error:\\033[0m undeclared identifier\\n' >&2\nexit 2\n");
    play("--run 'sh build.sh' softmax.bin.zst", steps);
}

Test(screens, a_threads_history_in_two_runs)
{
    static const struct step steps[] = {{"\r", "history"}, {"\r", "source-of-two-runs"}, {0}};
    play("softmax-fixed.bin.zst softmax.bin.zst", steps);
}

Test(screens, the_pages)
{
    static const struct step steps[] = {{"?", "help"}, {ESC "f", "report"}, {ESC "i", "dispatch"}, {0}};
    play("softmax.bin.zst", steps);
}

Test(screens, a_diff_and_a_tensor)
{
    static const struct step steps[] = {
        {"", "diff"}, {"g", "error-map"}, {"f", "diff-report"}, {"t", "tensor"}, {0},
    };
    play("gemm-fixed.bin.zst gemm.bin.zst", steps);
}

Test(screens, a_memory_request)
{
    static const struct step steps[] = {
        {"F", "findings-of-accesses"}, {"\r", "request-shared"}, {ESC "OH", "request-global"}, {0}};
    play("transpose.bin.zst", steps);
}

Test(screens, a_race)
{
    static const struct step steps[] = {{"", "race"}, {0}};
    play("reduce.bin.zst", steps);
}

Test(screens, two_profiles)
{
    static const struct step steps[] = {
        {"", "profile-diff"}, {ESC, "profile"}, {"f", "profile-report"}, {ESC "?", "profile-help"}, {0},
    };
    play("listing.sass profile.csv", steps);
}

Test(screens, a_profiles_hot_spots_and_its_search)
{
    static const struct step steps[] = {{"F", "profile-hot-spots"}, {ESC "/r4\rn", "profile-search"}, {0}};
    play("profile.csv", steps);
}
