/* Tests of explanations: the filter and the hint that say what the failing threads have in common. */
#include "tests/support/model.h"
#include "trace/query/select.h"

#include <math.h>

SUITE(explain);

typedef bool thread_test(const struct model *grid, uint32_t thread);

/* Writes t.bin, in which every thread logs tag 0 and those that `fails` picks then fail an assert. Returns
 * its summary. */
static const cJSON *findings_of(struct model grid, thread_test *fails)
{
    for (uint32_t thread = 0; thread < model_threads(&grid); thread++) {
        model_log(&grid, thread, 0, f32(1));
        if (fails(&grid, thread))
            model_fail(&grid, thread, 1);
    }
    remove("t.bin");
    append_dump("t.bin", &grid);
    return report(0, "gputrace summary t.bin --json");
}

/* PATTERN defines a thread_test, in whose condition AT gives a coordinate of the thread. */
#define AT(name) model_coordinate(grid, thread, COORD_##name)
#define PATTERN(name, condition)                                                                             \
    static bool name(const struct model *grid, uint32_t thread)                                              \
    {                                                                                                        \
        return condition;                                                                                    \
    }

PATTERN(last_column, AT(LOCAL_X) == 15)
PATTERN(past_the_end, AT(X) >= 1000)
PATTERN(upper_lanes, AT(LANE) >= 4 && AT(GROUP_Y) == 2)
PATTERN(one_matrix_row, AT(X) / 100 == 7)
PATTERN(one_matrix_column, AT(X) % 100 == 42)
PATTERN(both_edges, AT(LOCAL_X) == 0 || AT(LOCAL_X) == 15)
PATTERN(mostly_last_column, AT(LOCAL_X) == 15 ? random_below(10) > 0 : random_below(300) == 0)
PATTERN(scattered, random_below(model_threads(grid) + thread) % 9 == 0)

Test(explain, usual_patterns_read_plainly_and_are_no_evidence_for_a_hint)
{
    const struct {
        struct model grid;
        thread_test *fails;
        const char *where;
    } cases[] = {
        {model_grid(4, 4, 16, 16), last_column, "local.x == 15"},
        {model_grid(16, 1, 64, 1), past_the_end, "x >= 1000"},
        {model_grid(4, 4, 64, 2), upper_lanes, "lane >= 4 && group.y == 2"},
        {model_grid(40, 1, 64, 1), one_matrix_row, "x / 100 == 7"},
        {model_grid(40, 1, 64, 1), one_matrix_column, "x % 100 == 42"},
        {model_grid(4, 4, 16, 16), both_edges, "local.x == 0 || local.x == 15"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cJSON *summary = findings_of(cases[i].grid, cases[i].fails);
        expect_members(summary, format("findings.0.where=%s; findings.0.hint=null", cases[i].where));
        expect_in(shell("gputrace check t.bin").out, format("where     %s", cases[i].where));
    }
}

Test(explain, a_near_miss_is_marked_approximate_and_noise_has_no_pattern)
{
    expect_members(findings_of(model_grid(4, 4, 16, 16), mostly_last_column),
                   "findings.0.where=null; findings.0.approximate=true; findings.0.pattern=local.x == 15");
    expect_in(shell("gputrace check t.bin").out, "approximately local.x == 15");
    expect_members(findings_of(model_grid(4, 4, 16, 16), scattered),
                   "findings.0.where=null; findings.0.pattern=null");
    expect_in(shell("gputrace check t.bin").out, "no short pattern\n  threads   ");
}

Test(explain, a_logged_integer_can_be_the_cause)
{
    struct model model = model_grid(32, 1, 64, 1);
    size_t failures = 0;
    for (uint32_t thread = 0; thread < 2048; thread++) {
        int32_t len = (int32_t)random_below(12);
        model_log(&model, thread, 0, i32((int32_t)random_below(12)));
        model_log(&model, thread, 1, i32(len));
        model_log(&model, thread, 2, f32(0.0f / (float)len));
        if (len == 0)
            failures++;
    }
    model_shuffle(&model);
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"row\", \"1\": \"len\", \"2\": \"mean\"}");
    expect_members(report(1, "gputrace check t.bin --json"),
                   format("findings.0.where=@len == 0; findings.0.count=%zu", failures));
}

PATTERN(two_runs, (AT(X) >= 64 && AT(X) <= 69) || (AT(X) >= 186 && AT(X) <= 191))

Test(explain, two_runs_of_threads_are_not_a_period)
{
    const char *where = member(findings_of(model_grid(4, 1, 64, 1), two_runs), "findings.0.where");
    expect_not_in(where, "%");
    expect_in(where, "64..69");
}

Test(explain, a_logged_float_can_be_the_cause)
{
    struct model model = model_grid(32, 1, 64, 1);
    for (uint32_t thread = 0; thread < 2048; thread++) {
        float alpha = (float)random_below(4000) / 1000;
        model_log(&model, thread, 0, f32((float)random_below(4000) / 1000));
        model_log(&model, thread, 1, f32(alpha));
        model_log(&model, thread, 2, f32(alpha < 1 ? NAN : 1));
    }
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"beta\", \"1\": \"alpha\", \"2\": \"out\"}");
    expect_members(report(1, "gputrace check t.bin --json"), "findings.0.where=@alpha < 1");
}

/* Every thread starts its maximum at -inf, and one later makes a NaN. */
static void write_mask_and_nan(void)
{
    struct model model = model_grid(1, 1, 64, 1);
    for (uint32_t thread = 0; thread < 64; thread++) {
        model_log(&model, thread, 0, f32(-INFINITY));
        model_log(&model, thread, 1, f32(thread == 9 ? NAN : 1));
    }
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"top\", \"1\": \"out\"}");
}

Test(explain, a_logged_minus_infinity_ranks_after_other_findings)
{
    write_mask_and_nan();
    expect_members(report(1, "gputrace check t.bin --json"), "findings.0.tag=out; findings.1.tag=top");
}

Test(explain, expected_findings_are_listed_last_and_do_not_fail)
{
    write_mask_and_nan();
    expect_members(
        report(1, "gputrace check t.bin --json --expect 'tag == out'"),
        "findings.0.tag=top; findings.0.expected=false; findings.1.tag=out; findings.1.expected=true");
    cr_expect_eq(
        length(report(0, "gputrace check t.bin --json --expect 'tag == out || tag == top'"), "findings"), 2);

    /* What the filter leaves of a finding still fails. */
    report(1, "gputrace check t.bin --json --expect 'tag == out || thread < 63'");
}

/* ---- Planted patterns ---- */

#define NO_MODULUS UINT32_MAX

/* low <= coordinate % modulus <= high */
struct planted_term {
    enum coordinate coordinate;
    uint32_t modulus, low, high;
};

static struct planted_term planted[3];
static size_t planted_count;

static bool is_planted(const struct model *grid, uint32_t thread)
{
    for (size_t i = 0; i < planted_count; i++) {
        const struct planted_term *term = &planted[i];
        uint32_t value = model_coordinate(grid, thread, term->coordinate) % term->modulus;
        if (value < term->low || value > term->high)
            return false;
    }
    return true;
}

/* The term holds for the thread `witness`. One with a modulus selects a single residue. */
static struct planted_term random_term(const struct model *grid, uint32_t witness)
{
    struct planted_term term = {.coordinate = random_below(COORD_COUNT)};
    term.modulus = random_below(4) ? NO_MODULUS : 2 + random_below(15);
    uint32_t value = model_coordinate(grid, witness, term.coordinate) % term.modulus;
    term.low = value;
    term.high = value;
    if (term.modulus != NO_MODULUS)
        return term;

    enum { ONE_VALUE, UP_TO, FROM, AROUND, SHAPES };
    switch (random_below(SHAPES)) {
    case UP_TO: term.low = 0; break;
    case FROM: term.high = UINT32_MAX; break;
    case AROUND:
        term.low -= random_below(value + 1);
        term.high += random_below(9);
        break;
    default: break;
    }
    return term;
}

/* Chooses a pattern that some thread fits, and returns its description. */
static const char *plant(const struct model *grid)
{
    uint32_t witness = random_below(model_threads(grid));
    const char *text = "";
    planted_count = 1 + random_below(COUNT_OF(planted));
    for (size_t i = 0; i < planted_count; i++) {
        planted[i] = random_term(grid, witness);
        text = format("%s %s %% %u in %u..%u;", text, coordinate_names[planted[i].coordinate],
                      planted[i].modulus, planted[i].low, planted[i].high);
    }
    return text;
}

/* Whether the filter selects the entries of just the planted threads in t.bin. */
static bool selects_planted(const struct model *grid, const char *filter)
{
    struct task task = {0};
    struct index index;
    struct trace *trace = open_trace("t.bin", NULL);
    uint64_t *selection = select_where(&task, trace, filter, NULL);
    cr_assert(selection, "%s: %s", filter, task.error.message);
    cr_assert(index_build(&task, trace, NULL, &index));

    bool agrees = true;
    for (uint32_t row = 0; agrees && row < index.count; row++) {
        uint32_t thread = (uint32_t)entry_in_row(&index, row).thread;
        agrees = bit_test(selection, index.positions[row]) == is_planted(grid, thread);
    }
    index_free(&index);
    free(selection);
    trace_free(trace);
    return agrees;
}

Test(explain, the_filter_selects_the_planted_threads)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        seed_random(seed);
        struct model grid = random_grid(12000);
        const char *text = plant(&grid);
        const char *where = member(findings_of(grid, is_planted), "findings.0.where");
        if (strcmp(where, "null") == 0) {
            cr_expect_fail("seed %" PRIu64 ": no filter for%s in %s", seed, text, size_options(&grid));
            continue;
        }
        cr_assert(selects_planted(&grid, where), "seed %" PRIu64 ": %s is not%s", seed, where, text);
        cr_expect_leq(count_of(where, "&&"), 2, "%s", where);
    }
}
