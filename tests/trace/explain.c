/* What the failing threads have in common. */
#include "tests/support/model.h"
#include "trace/query/select.h"

SUITE(explain);

/* Every thread logs tag 0, and then those that `fails` picks fail an assert. */
static const cJSON *findings_of(struct model grid, bool (*fails)(const struct model *, uint32_t))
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

Test(explain, usual_patterns_read_plainly_and_have_hints)
{
    const struct {
        struct model grid;
        bool (*fails)(const struct model *, uint32_t);
        const char *where, *hint;
    } cases[] = {
        {model_grid(4, 4, 16, 16), last_column, "local.x == 15", "halo or barrier"},
        {model_grid(16, 1, 64, 1), past_the_end, "x >= 1000", "bounds check"},
        {model_grid(4, 4, 64, 2), upper_lanes, "lane >= 4 && group.y == 2", "subgroup size"},
        {model_grid(40, 1, 64, 1), one_matrix_row, "x / 100 == 7", "null"},
        {model_grid(40, 1, 64, 1), one_matrix_column, "x % 100 == 42", "null"},
        {model_grid(4, 4, 16, 16), both_edges, "local.x == 0 || local.x == 15", "halo or barrier"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cJSON *summary = findings_of(cases[i].grid, cases[i].fails);
        expect_members(summary, format("findings.0.where=%s", cases[i].where));
        expect_in(member(summary, "findings.0.hint"), cases[i].hint);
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
        failures += len == 0;
    }
    model_shuffle(&model);
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"row\", \"1\": \"len\", \"2\": \"mean\"}");
    expect_members(report(1, "gputrace check t.bin --json"),
                   format("findings.0.where=@len == 0; findings.0.count=%zu", failures));
}

/* ---- Planted patterns ---- */

static struct planted {
    enum coordinate coordinate;
    uint32_t modulus, low, high;
} planted[3];
static size_t planted_count;

static bool is_planted(const struct model *grid, uint32_t thread)
{
    for (const struct planted *term = planted; term < planted + planted_count; term++) {
        uint32_t value = model_coordinate(grid, thread, term->coordinate) % term->modulus;
        if (value < term->low || value > term->high)
            return false;
    }
    return true;
}

/* Each term holds for `witness`, so some thread always fails. */
static const char *plant(const struct model *grid, uint32_t witness)
{
    const char *text = "";
    planted_count = 1 + random_below(3);
    for (struct planted *term = planted; term < planted + planted_count; term++) {
        *term = (struct planted){random_below(COORD_COUNT),
                                 random_below(4) ? UINT32_MAX : 2 + random_below(15), 0, 0};
        uint32_t value = model_coordinate(grid, witness, term->coordinate) % term->modulus;
        uint32_t shape = term->modulus == UINT32_MAX ? random_below(4) : 0;
        term->low = shape == 1 ? 0 : shape == 3 ? value - random_below(value + 1) : value;
        term->high = shape == 2 ? UINT32_MAX : shape == 3 ? value + random_below(9) : value;
        text = format("%s %s %% %u in %u..%u;", text, coordinate_names[term->coordinate], term->modulus,
                      term->low, term->high);
    }
    return text;
}

Test(explain, the_filter_selects_the_planted_threads)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        seed_random(seed);
        struct model grid = random_grid(12000);
        const char *text = plant(&grid, random_below(model_threads(&grid)));
        const char *where = member(findings_of(grid, is_planted), "findings.0.where");
        if (strcmp(where, "null") == 0) {
            cr_expect_fail("seed %" PRIu64 ": no filter for%s in %s", seed, text, size_options(&grid));
            continue;
        }
        struct task task = {0};
        struct index index;
        struct trace *trace = open_trace("t.bin", NULL);
        uint64_t *selection = select_where(&task, trace, where, NULL);
        cr_assert(selection && index_build(&task, trace, NULL, &index), "%s: %s", where, task.error.message);
        for (uint32_t row = 0; row < index.count; row++)
            if (bit_test(selection, index.positions[row]) !=
                is_planted(&grid, (uint32_t)entry_in_row(&index, row).thread))
                cr_assert_fail("seed %" PRIu64 ": %s is not%s", seed, where, text);
        cr_expect_leq(count_of(where, "&&"), 2, "%s", where);
        index_free(&index);
        free(selection);
        trace_free(trace);
    }
}
