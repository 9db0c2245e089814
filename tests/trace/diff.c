/* `gputrace diff` on runs that the model writes: cases worked out by hand, and random changes against a naive
 * comparison. The diffs of tensors are in tests/gpu/tensor.c. */
#include "tests/support/model.h"

#include <math.h>

SUITE(diff);

/* Writes the runs to a.bin and b.bin, and returns their diff, which must exit with `status`. */
static const cJSON *diff_of(const struct model *a, const struct model *b, int status, const char *options)
{
    remove("a.bin");
    remove("b.bin");
    append_dump("a.bin", a);
    append_dump("b.bin", b);
    return report(status, "gputrace diff a.bin b.bin --json %s", options);
}

enum { LOOP_THREADS = 64, ENTRIES_EACH = 5 };

/* Each thread logs tag 1, then tag 2 three times, then tag 3. Record i has the value i. */
static struct model loop_run(void)
{
    static const uint32_t tags[] = {1, 2, 2, 2, 3};
    struct model model = model_grid(4, 1, 16, 1);
    for (uint32_t i = 0; i < LOOP_THREADS * ENTRIES_EACH; i++)
        model_log(&model, i / ENTRIES_EACH, tags[i % ENTRIES_EACH], f32((float)i));
    return model;
}

/* The number of a thread's nth record in loop_run(). */
static size_t record_of(size_t thread, size_t n)
{
    return thread * ENTRIES_EACH + n;
}

Test(diff, arrival_order_does_not_matter)
{
    struct model a = loop_run();
    struct model b = loop_run();
    model_shuffle(&b);
    expect_members(diff_of(&a, &b, 0, ""), "equal=true; complete=true; compared=320; first=null; where=null");
}

Test(diff, a_deleted_or_duplicated_entry_touches_only_its_thread_and_tag)
{
    struct model a = loop_run();
    struct model b = loop_run();
    model_remove(&b, record_of(7, 0));
    expect_members(diff_of(&a, &b, 1, ""),
                   "differing=0; only_a=1; only_b=0; where=thread == 7; first.tag=1; first.b=null");
    b = loop_run();
    model_log(&b, 9, 3, f32(49));
    expect_members(diff_of(&a, &b, 1, ""),
                   "differing=0; only_b=1; where=thread == 9; first.tag=3; first.iter=1");
}

Test(diff, a_longer_loop_is_located)
{
    struct model a = loop_run();
    struct model b = loop_run();
    b.records.items[record_of(20, 4)].tag = 2;
    model_log(&b, 20, 3, f32(104));
    expect_members(diff_of(&a, &b, 1, ""),
                   "path.thread=20; path.tag=2; path.count_a=3; path.count_b=4; path.after=4");
    expect_in(shell("gputrace diff a.bin b.bin").out,
              "after 4 entries, A logs \"3\" at line 13 and B logs \"2\"");
}

Test(diff, nans_and_infinities_keep_the_statistics_finite)
{
    const float x[] = {0, 1, NAN, INFINITY, NAN, 0};
    const float y[] = {0, 2, -NAN, INFINITY, 3, -0.0f};
    struct model a = model_grid(1, 1, 6, 1);
    struct model b = a;
    for (uint32_t i = 0; i < 6; i++) {
        model_log(&a, i, 0, f32(x[i]));
        model_log(&b, i, 0, f32(y[i]));
    }
    expect_members(diff_of(&a, &b, 1, ""),
                   "differing=2; tags.0.max_abs=1; tags.0.max_rel=0.5; tags.0.max_ulp=8388608;"
                   "worst.a=nan; worst.b=3; tolerance.atol=null");
    expect_members(diff_of(&a, &b, 1, "--atol 1e300"), "differing=1");
}

Test(diff, it_opens_with_the_dispatch_where_the_error_began)
{
    for (uint32_t dispatch = 0; dispatch < 10; dispatch++) {
        struct model a = loop_run();
        struct model b = loop_run();
        for (size_t i = 0; i < b.records.count; i++)
            if (dispatch > 5 || (dispatch == 5 && i == record_of(37, 2)))
                b.records.items[i].value = f32(-1);
        append_dump("a.bin", &a);
        append_dump("b.bin", &b);
    }
    expect_members(report(1, "gputrace diff a.bin b.bin --json"),
                   "first.dispatch=5; first.tag=2; first.thread=37; first.iter=1; first.a=187; first.b=-1; "
                   "differing=1281;"
                   "where=dispatch == 5 && thread == 37 || dispatch in 6..9");
    cr_expect(starts_with(shell("gputrace diff a.bin b.bin").out,
                          "first difference: dispatch 5, \"2\" iter 1, thread 37, group 2, local 5\n"
                          "  A         187.0\n"
                          "  B         -1.0"));
}

Test(diff, an_extra_dispatch_is_unmatched_and_the_rest_pair)
{
    struct model other = model_grid(1, 1, 8, 1);
    model_log(&other, 0, 99, i32(1));
    for (int dispatch = 0; dispatch < 4; dispatch++) {
        struct model run = loop_run();
        run.records.items[0].value = i32(dispatch);
        if (dispatch == 2)
            append_dump("b.bin", &other);
        append_dump("a.bin", &run);
        append_dump("b.bin", &run);
    }
    expect_members(report(1, "gputrace diff a.bin b.bin --json"),
                   "compared=1280; differing=0; only_b=1; unmatched_a=[]; unmatched_b=[2]");
    expect_in(shell("gputrace diff a.bin b.bin").out, "dispatch 2 is only in B");
}

Test(diff, one_large_error_stands_out_from_a_thousand_roundings)
{
    struct model a = model_grid(11, 1, 100, 1);
    struct model b = a;
    for (uint32_t i = 0; i <= 1000; i++) {
        float x = 1 + (float)i / 1024;
        model_log(&a, i, 0, f32(x));
        model_log(&b, i, 0, f32(i == 512 ? x + 0.1f : nextafterf(x, 9)));
    }
    const cJSON *diff = diff_of(&a, &b, 1, "");
    expect_members(diff, "differing=1001; first.thread=0; worst.thread=512; error_histogram.0.count=1000; "
                         "error_histogram.1.count=1");
    cr_expect_eq(number(diff, "tolerance.atol"), 1.5f + 0.1f - 1.5f);
    expect_members(diff_of(&a, &b, 1, "--ulp 1"), "differing=1; where=thread == 512");
    diff_of(&a, &b, 1, "--atol 0.1");
    diff_of(&a, &b, 1, format("--ulp %.0f", number(diff, "tolerance.ulp") - 1));

    expect_not_in(shell("gputrace diff a.bin b.bin").out, "would pass");

    /* With the roundings alone, the report offers tolerances, and each must pass. They are put on a line
     * each. */
    b.records.items[512].value = a.records.items[512].value;
    diff_of(&a, &b, 1, "");
    char *advice = succeed("gputrace diff a.bin b.bin | sed -n 's/ *tolerance *//; s/ would pass//p' | "
                           "sed 's/ or /\\n/g'");
    char *rest;
    cr_assert_eq(count_of(advice, "--"), 3);
    for (const char *option = strtok_r(advice, "\n", &rest); option; option = strtok_r(NULL, "\n", &rest))
        succeed("gputrace diff a.bin b.bin %s", option);
}

Test(diff, group_sizes_padding_tag_numbers_and_widths_need_not_match)
{
    struct model a = model_grid(2, 2, 16, 16);
    struct model b = model_grid(5, 6, 7, 5);
    for (uint32_t y = 0; y < 30; y++) {
        for (uint32_t x = 0; x < 30; x++) {
            double error = y == 11 ? 1 : 0;
            struct value wide = {
                .bits = {scalar_double(x * y / 4.0 + error).bits}, .type = TYPE_F64, .count = 1};
            model_log(&a, y * 32 + x, 1, f32((float)(x * y) / 4));
            model_log(&b, y * 35 + x, 8, wide);
            model_log(&a, y * 32 + x, 2, i32(-(int32_t)x));
            model_log(&b, y * 35 + x, 1, (struct value){{-(uint64_t)x}, TYPE_I64, 1});
        }
    }
    save_text("a.tags.json", "{\"1\": \"acc\", \"2\": \"index\"}");
    save_text("b.tags.json", "{\"8\": \"acc\", \"1\": \"index\"}");
    expect_members(diff_of(&a, &b, 1, ""),
                   "compared=1800; differing=30; only_a=0; only_b=0; where=y == 11; first.thread=385");
    expect_members(diff_of(&a, &b, 0, "--tag index"), "compared=900");
    refuse("neither trace has a tag \"ac\"", "gputrace diff a.bin b.bin --tag ac");
}

/* ---- Against a naive reference ---- */

static uint32_t iter_of(const struct model *model, size_t at)
{
    const struct record *records = model->records.items;
    uint32_t iter = 0;
    for (size_t i = 0; i < at; i++)
        if (records[i].thread == records[at].thread && records[i].tag == records[at].tag)
            iter++;
    return iter;
}

/* The other run's record of the same thread, tag and iteration as record `at`, or NULL. */
static const struct record *partner_of(const struct model *own, size_t at, const struct model *other)
{
    const struct record *record = &own->records.items[at];
    uint32_t to_skip = iter_of(own, at);
    for (size_t i = 0; i < other->records.count; i++) {
        const struct record *candidate = &other->records.items[i];
        if (candidate->thread != record->thread || candidate->tag != record->tag)
            continue;
        if (to_skip == 0)
            return candidate;
        to_skip--;
    }
    return NULL;
}

/* The members that the diff's JSON must have. All values are small integers. */
static const char *naive_diff(const struct model *a, const struct model *b, int atol)
{
    size_t compared = 0;
    size_t differing = 0;
    bool *affected = keep(calloc(model_threads(a), sizeof *affected));
    for (size_t i = 0; i < a->records.count; i++) {
        const struct record *record = &a->records.items[i];
        const struct record *partner = partner_of(a, i, b);
        if (!partner) {
            affected[record->thread] = true;
            continue;
        }
        compared++;
        if (abs((int)record->value.bits[0] - (int)partner->value.bits[0]) > atol) {
            differing++;
            affected[record->thread] = true;
        }
    }
    for (size_t i = 0; i < b->records.count; i++)
        if (!partner_of(b, i, a))
            affected[b->records.items[i].thread] = true;

    size_t threads = 0;
    for (size_t thread = 0; thread < model_threads(a); thread++)
        if (affected[thread])
            threads++;
    return format("compared=%zu; differing=%zu; only_a=%zu; only_b=%zu; threads=%zu", compared, differing,
                  a->records.count - compared, b->records.count - compared, threads);
}

static void write_run(const char *path, const struct model *model, bool as_metal)
{
    remove(path);
    if (as_metal)
        write_metal(path, model);
    else
        append_dump(path, model);
}

/* Changes one record's value or tag, removes it, or copies it to some thread. */
static void mutate(struct model *model)
{
    struct record *record = &model->records.items[random_below((uint32_t)model->records.count)];
    switch (random_below(4)) {
    case 0: record->value.bits[0] += 1 + random_below(3); break;
    case 1: record->tag = random_below(4); break;
    case 2: model_remove(model, (size_t)(record - model->records.items)); break;
    default: model_log(model, random_below(model_threads(model)), record->tag, record->value);
    }
}

Test(diff, random_changes_agree_with_a_naive_reference)
{
    for (uint64_t seed = 0; seed < 90; seed++) {
        seed_random(seed);
        struct model a = random_grid(seed % 2 ? 100 : 1000);
        for (int i = 0; i < 600; i++)
            model_log(&a, random_below(model_threads(&a)), random_below(4), i32((int32_t)random_below(5)));
        struct model b = model_copy(&a);
        for (uint32_t changes = 1 + random_below(30); changes > 0; changes--)
            mutate(&b);
        model_shuffle(&b);
        if (seed % 3 == 1) { /* the same grid, in other groups */
            memcpy(b.groups, a.group_size, sizeof b.groups);
            memcpy(b.group_size, a.groups, sizeof b.groups);
        }
        write_run("a.bin", &a, seed % 5 == 0);
        write_run("b.bin", &b, seed % 4 == 0);
        int atol = (int)random_below(2);
        expect_members(
            report(0, "gputrace diff a.bin b.bin %s --atol %d --json || true", size_options(&b), atol),
            naive_diff(&a, &b, atol));
    }
}

/* ---- Two bugs at once ---- */

/* In B, a stride of threads goes wrong at tag 1, and a band of rows at tag 2. Some threads have both. */
Test(diff, overlapping_bugs_are_explained_one_by_one)
{
    struct model a = model_grid(4, 4, 16, 16);
    struct model b = a;
    for (uint32_t thread = 0; thread < 64 * 64; thread++) {
        model_log(&a, thread, 1, f32(1));
        model_log(&a, thread, 2, f32(1));
        model_log(&b, thread, 1, f32(thread % 16 == 15 ? 2 : 1));
        model_log(&b, thread, 2, f32(thread / 64 >= 20 && thread / 64 <= 29 ? 3 : 1));
    }
    expect_members(diff_of(&a, &b, 1, ""),
                   "first.thread=15; clusters.0.pattern=local.x == 15; clusters.0.count=256; "
                   "clusters.1.pattern=y in 20..29; clusters.1.count=600");
}

/* B's grid is unknown, so nothing bounds the threads of the first cluster, which lie beyond the second's. */
Test(diff, a_cluster_may_lie_beyond_all_that_the_other_side_logged)
{
    struct model a = model_grid(64, 1, 32, 1);
    struct model b = a;
    model_log(&a, 0, 1, f32(1));
    for (uint32_t thread = 1; thread < 32; thread++) {
        model_log(&a, thread, 2, f32(1));
        model_log(&b, thread, 2, f32(thread >= 16 ? 2 : 1));
    }
    for (uint32_t thread = 1024; thread < 2048; thread++)
        model_log(&a, thread, 1, f32(1));
    write_run("a.bin", &a, true);
    write_run("b.bin", &b, true);
    expect_members(report(1, "gputrace diff a.bin b.bin --json"),
                   "differing=16; only_a=1025; clusters.1.count=1024; clusters.2.count=16");
}

/* ---- Alignment ---- */

Test(diff, hundreds_of_extra_dispatches_leave_the_rest_paired)
{
    struct model usual = model_grid(1, 1, 4, 1);
    struct model extra = model_grid(2, 1, 4, 1);
    model_log(&usual, 0, 1, f32(1));
    model_log(&extra, 0, 2, f32(1));
    for (int i = 0; i < 600; i++)
        append_dump("b.bin", &extra);
    append_dump("a.bin", &usual);
    append_dump("a.bin", &usual);
    append_dump("b.bin", &usual);
    usual.records.items[0].value = f32(2);
    append_dump("b.bin", &usual);
    expect_members(report(1, "gputrace diff a.bin b.bin --json"),
                   "compared=2; differing=1; first.dispatch=601");
}
