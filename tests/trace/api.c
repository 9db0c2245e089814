/* What the public reading calls return, against the model's own records and the version 1 fixtures. Only
 * gputrace.h is used to read. api_contract.c has the rules that all calls share. */
#include "tests/support/model.h"

#include <math.h>

SUITE(api);

static gputrace_error error;

#define must(call) cr_assert((call) == GPUTRACE_OK, "%s: %s", #call, error.message)

/* As the JSON keys spell them. */
static const char *const type_names[TYPE_COUNT] = {
    [TYPE_NONE] = "",   [TYPE_BOOL] = "bool", [TYPE_I8] = "i8",   [TYPE_U8] = "u8",   [TYPE_I16] = "i16",
    [TYPE_U16] = "u16", [TYPE_I32] = "i32",   [TYPE_U32] = "u32", [TYPE_F16] = "f16", [TYPE_BF16] = "bf16",
    [TYPE_F32] = "f32", [TYPE_I64] = "i64",   [TYPE_U64] = "u64", [TYPE_F64] = "f64"};

static gputrace_trace *open_path(const char *path)
{
    gputrace_trace *trace;
    must(gputrace_trace_open(path, &trace, &error));
    return trace;
}

static const char *fixture(const char *name)
{
    return format("%s/tests/fixtures/%s", getenv("ROOT"), name);
}

static gputrace_trace *open_model(const struct model *model)
{
    remove("model.bin");
    append_dump("model.bin", model);
    size_t size;
    const char *bytes = load("model.bin", &size);
    gputrace_trace *trace;
    must(gputrace_trace_open_bytes(NULL, bytes, size, NULL, &trace, &error));
    return trace;
}

static const char *string_in(const gputrace_strings *column, size_t row)
{
    cr_assert(column->codes[row] < column->name_count);
    return column->names[column->codes[row]];
}

/* The selected entries, which must fit one batch. */
static gputrace_batch *only_batch(gputrace_trace *trace, const char *filter)
{
    gputrace_entries_options options = {.struct_size = sizeof options, .filter = filter};
    gputrace_cursor *cursor;
    gputrace_batch *batch;
    must(gputrace_trace_entries(trace, &options, &cursor, &error));
    must(gputrace_cursor_next(cursor, &batch, &error));
    cr_assert(batch && batch->rows == batch->total_rows);
    gputrace_cursor_close(cursor);
    return batch;
}

/* ---- Entries ---- */

/* Takes a cursor's rows one at a time. */
struct row_reader {
    gputrace_cursor *cursor;
    uint64_t batch_rows;
    gputrace_batch *batch;
    size_t row;
    uint64_t rows_read, total_rows;
};

static void read_row(struct row_reader *reader)
{
    reader->rows_read++;
    reader->row++;
    if (reader->batch && reader->row < reader->batch->rows)
        return;
    gputrace_free(reader->batch);
    must(gputrace_cursor_next(reader->cursor, &reader->batch, &error));
    cr_assert(reader->batch, "the rows end early");
    reader->row = 0;
    reader->total_rows = reader->batch->total_rows;
    cr_assert(reader->batch->rows == MIN(reader->batch_rows, reader->total_rows - reader->rows_read + 1));
}

static void expect_record(struct row_reader *reader, uint32_t dispatch, const struct model *model,
                          const struct record *record, uint32_t iter)
{
    for (unsigned component = 0; component < MAX(record->value.count, 1); component++) {
        read_row(reader);
        const gputrace_batch *batch = reader->batch;
        size_t row = reader->row;
        bool same_thread = batch->dispatch[row] == dispatch && batch->thread[row] == record->thread &&
                           batch->x[row] == model_coordinate(model, record->thread, COORD_X) &&
                           batch->y[row] == model_coordinate(model, record->thread, COORD_Y) &&
                           batch->z[row] == model_coordinate(model, record->thread, COORD_Z);
        bool same_call = strtoul(string_in(&batch->tag, row), NULL, 10) == record->tag &&
                         !strcmp(string_in(&batch->kind, row), record->value.count ? "value" : "assert") &&
                         batch->line[row] == record->line && batch->iter[row] == iter;
        bool same_value = !strcmp(string_in(&batch->type, row), type_names[record->value.type]) &&
                          batch->component[row] == component &&
                          batch->bits[row] == record->value.bits[component];
        if (record->value.type == TYPE_I32)
            same_value &= batch->value[row] == (int32_t)record->value.bits[component];
        if (!same_thread || !same_call || !same_value)
            cr_assert_fail("row %" PRIu64 ": thread %d, call %d, value %d", reader->rows_read - 1,
                           same_thread, same_call, same_value);
    }
}

enum { RANDOM_TAGS = 4, RANDOM_DISPATCHES = 5 };

/* The filter is written out by hand in is_selected(). It reaches past the first iteration on purpose. */
#define RANDOM_FILTER "tag != 1 && iter != 0 && x % 3 != 1"

static bool is_selected(const struct model *model, const struct record *record, uint32_t iter)
{
    return record->tag != 1 && iter != 0 && model_coordinate(model, record->thread, COORD_X) % 3 != 1;
}

static void expect_dispatch(struct row_reader *reader, uint32_t dispatch, const struct model *model,
                            bool filtered)
{
    uint32_t *iters = keep(calloc((size_t)model_threads(model) * RANDOM_TAGS, sizeof *iters));
    for (size_t i = 0; i < model->records.count; i++) {
        const struct record *record = &model->records.items[i];
        uint32_t iter = iters[record->thread * RANDOM_TAGS + record->tag]++;
        if (!filtered || is_selected(model, record, iter))
            expect_record(reader, dispatch, model, record, iter);
    }
}

/* Appends a dispatch to run.bin, and returns its records in thread order. */
static struct model append_random_dispatch(void)
{
    static const uint32_t sizes[] = {0, 20, 50, 9000};
    struct model model = random_grid(600);
    for (uint32_t left = PICK(sizes); left > 0; left--) {
        uint32_t thread = random_below(model_threads(&model));
        if (random_below(20) == 0)
            model_fail(&model, thread, random_below(RANDOM_TAGS));
        else
            model_log(&model, thread, random_below(RANDOM_TAGS), random_value());
    }
    append_dump("run.bin", &model);
    model_sort(&model);
    return model;
}

/* Small batches make small segments, so these traces are cut both between and within dispatches. */
Test(api, batches_of_any_size_hold_the_models_entries_in_order)
{
    static const uint64_t batch_sizes[] = {1, 7, 64, 5000, UINT64_MAX};
    for (uint64_t seed = 0; seed < 20; seed++) {
        seed_random(seed);
        remove("run.bin");
        struct model models[RANDOM_DISPATCHES];
        for (size_t i = 0; i < RANDOM_DISPATCHES; i++)
            models[i] = append_random_dispatch();

        bool filtered = seed % 2;
        struct row_reader reader = {.batch_rows = batch_sizes[seed % COUNT_OF(batch_sizes)]};
        gputrace_entries_options options = {.struct_size = sizeof options,
                                            .filter = filtered ? RANDOM_FILTER : NULL,
                                            .batch_rows = reader.batch_rows};
        gputrace_trace *trace = open_path("run.bin");
        must(gputrace_trace_entries(trace, &options, &reader.cursor, &error));
        gputrace_trace_close(trace);

        for (uint32_t i = 0; i < RANDOM_DISPATCHES; i++)
            expect_dispatch(&reader, i, &models[i], filtered);
        cr_assert_eq(reader.rows_read, reader.total_rows);
        gputrace_free(reader.batch);
        must(gputrace_cursor_next(reader.cursor, &reader.batch, &error));
        cr_assert_null(reader.batch);
        gputrace_cursor_close(reader.cursor);
    }
}

Test(api, a_batch_has_indices_and_messages_only_where_the_trace_does)
{
    gputrace_trace *trace = open_path(fixture("v1-tensors.bin"));
    gputrace_batch *batch = only_batch(trace, "thread == 5 && (tag == T && iter == 2 || tag == half)");
    gputrace_trace_close(trace);
    cr_assert(batch->rows == 2 && batch->rank == 3);
    cr_expect(batch->index[0][0] == 2 && batch->index[1][0] == 1 && batch->index[2][0] == 1);
    cr_expect(batch->value[0] == 205 && batch->value[1] == 2.5 && batch->index[0][1] == -1);
    cr_expect_str_eq(string_in(&batch->file, 0), "v1-tensors.comp");
    cr_expect_str_eq(string_in(&batch->message, 0), "");
    cr_expect_str_eq(string_in(&batch->message, 1), "t=5 half=2.5");
    gputrace_free(batch);

    trace = open_path(fixture("v1.bin"));
    batch = only_batch(trace, "tag == stop");
    cr_expect(batch->rank == 0 && !batch->message.codes && batch->tag.name_count == 1);
    cr_expect(isnan(batch->value[0]) && !*string_in(&batch->type, 0));
    gputrace_free(batch);
    gputrace_trace_close(trace);
}

/* ---- Opening ---- */

Test(api, options_give_a_dump_its_grid_and_its_names)
{
    struct model model = model_grid(2, 3, 4, 2);
    model_log(&model, 29, 7, i32(-5));
    write_metal("m.bin", &model);
    save_text("names.json", "{\"7\": \"seven\"}");
    gputrace_open_options options = {
        .struct_size = sizeof options, .tags = "names.json", .size = {8, 6}, .group_size = {4, 2}};
    gputrace_trace *trace;
    must(gputrace_trace_open_file("m.bin", &options, &trace, &error));

    gputrace_batch *batch = only_batch(trace, "tag == seven && local == 5");
    cr_expect(batch->rows == 1 && batch->x[0] == 5 && batch->y[0] == 3 && batch->value[0] == -5);
    gputrace_free(batch);
    gputrace_trace_close(trace);
}

Test(api, a_pattern_reads_a_log_from_bytes_that_need_not_last)
{
    char log[] = "t=0 loss=1.5\nt=3 loss=2.5\n";
    gputrace_open_options options = {.struct_size = sizeof options, .pattern = "t={thread} {tag}={value}"};
    gputrace_trace *trace;
    must(gputrace_trace_open_bytes("my log", log, strlen(log), &options, &trace, &error));
    memset(log, 0, sizeof log);

    gputrace_batch *batch = only_batch(trace, NULL);
    cr_expect(batch->rows == 2 && batch->thread[1] == 3 && batch->value[1] == 2.5);
    char *text;
    must(gputrace_trace_report(trace, GPUTRACE_REPORT_SUMMARY, NULL, &text, &error));
    cr_expect(starts_with(text, "my log: "), "%s", text);
    gputrace_free(text);
    gputrace_free(batch);
    gputrace_trace_close(trace);
}

static gputrace_tensor *binding_as_tensor(const gputrace_open_options *options)
{
    gputrace_trace *trace;
    gputrace_tensor *tensor;
    must(gputrace_trace_open_file(fixture("v1-recording"), options, &trace, &error));
    must(gputrace_trace_tensor(trace, "array", NULL, &tensor, &error));
    gputrace_trace_close(trace);
    return tensor;
}

Test(api, a_recording_opens_by_dispatch_binding_layout_and_time)
{
    gputrace_open_options options = {
        .struct_size = sizeof options, .dispatch = &(uint32_t){0}, .binding = "2"};
    gputrace_tensor *after = binding_as_tensor(&options);
    cr_expect(after->element_count == 4 && !memcmp(after->data, (uint32_t[]){4, 4, 0, 0}, 16));
    gputrace_free(after);

    options.before = true;
    options.layout = "u16[2,4]";
    gputrace_tensor *before = binding_as_tensor(&options);
    cr_expect(before->rank == 2 && before->shape[1] == 4 && all_zero(before->data, 16));
    cr_expect_str_eq(before->type, "u16");
    gputrace_free(before);
}

/* ---- Dispatches, tags and findings ---- */

Test(api, dispatches_have_their_grids_and_counts)
{
    gputrace_trace *trace = open_path(fixture("v1-full.bin"));
    gputrace_dispatches *dispatches;
    must(gputrace_trace_dispatches(trace, &dispatches, &error));
    gputrace_trace_close(trace);

    cr_assert_eq(dispatches->count, 1);
    const gputrace_dispatch *dispatch = dispatches->items[0];
    expect_in(dispatches->device, "llvmpipe");
    cr_expect_str_eq(dispatch->kernel, "v1.comp");
    cr_expect(dispatch->entries == 3 && dispatch->dropped == 34 && !dispatch->in_flight);
    cr_expect_arr_eq(dispatch->size, ((uint64_t[]){4, 2, 1}), sizeof dispatch->size);
    cr_expect_arr_eq(dispatch->group_size, ((uint32_t[]){2, 2, 1}), sizeof dispatch->group_size);
    gputrace_free(dispatches);
}

static gputrace_tags *tags_of(gputrace_trace *trace, const char *filter)
{
    gputrace_tags_options options = {.struct_size = sizeof options, .filter = filter};
    gputrace_tags *tags;
    must(gputrace_trace_tags(trace, &options, &tags, &error));
    return tags;
}

Test(api, statistics_are_exact_to_64_bits)
{
    const uint64_t huge = (UINT64_C(1) << 53) + 1;
    struct model model = model_grid(1, 1, 8, 1);
    for (uint32_t thread = 0; thread < 8; thread++) {
        model_log(&model, thread, 1, f32(thread == 7 ? NAN : (float)thread));
        model_log(&model, thread, 2, (struct value){.bits = {huge + thread}, .type = TYPE_U64, .count = 1});
    }
    gputrace_trace *trace = open_model(&model);
    gputrace_tags *tags = tags_of(trace, "thread >= 2");
    gputrace_trace_close(trace);

    cr_assert_eq(tags->count, 2);
    const gputrace_statistics *floats = tags->items[0]->entries;
    cr_expect(floats->count == 6 && floats->nan == 1 && floats->inf == 0);
    cr_expect(floats->min.value == 2 && floats->max.value == 6 && floats->mean.value == 4);
    const gputrace_tag *wide = tags->items[1];
    cr_expect(!strcmp(wide->name, "2") && !strcmp(wide->type, "u64") && wide->has_tensor && !wide->device);
    cr_expect(wide->entries->min.bits == huge + 2 && wide->entries->max.bits == huge + 7);
    gputrace_free(tags);
}

/* v1.comp gives t - 3 to dbg_stats and t to dbg_histogram, for t from 0 to 7, in two dispatches. */
Test(api, tags_have_what_the_device_gathered)
{
    gputrace_trace *trace = open_path(fixture("v1.bin"));
    gputrace_tags *tags = tags_of(trace, "tag == bins || tag == spread");
    cr_assert_eq(tags->count, 2);
    const gputrace_histogram *histogram = tags->items[0]->histogram;
    cr_expect(histogram->lo == 0 && histogram->hi == 32 && histogram->bin_count == 32);
    cr_expect(histogram->bins[7] == 2 && histogram->bins[8] == 0);

    const gputrace_tag *spread = tags->items[1];
    cr_expect(!spread->type && !spread->has_tensor && !spread->entries->count && !spread->entries->min.type);
    cr_expect(spread->device->count == 16 && spread->device->min.value == -3);
    cr_expect_eq(spread->device->mean.value, 0.5);
    gputrace_free(tags);
    gputrace_trace_close(trace);
}

static gputrace_findings *findings_of(gputrace_trace *trace, const char *filter)
{
    gputrace_findings_options options = {.struct_size = sizeof options, .filter = filter};
    gputrace_findings *findings;
    must(gputrace_trace_findings(trace, &options, &findings, &error));
    return findings;
}

Test(api, findings_come_in_order_with_their_first_entry_and_their_threads)
{
    struct model model = model_grid(4, 1, 16, 1);
    for (uint32_t thread = 0; thread < 64; thread++) {
        model_log(&model, thread, 1, f32(thread >= 50 ? INFINITY : 1));
        if (thread == 21)
            model_fail(&model, thread, 2)->step = 1;
    }
    gputrace_trace *trace = open_model(&model);
    gputrace_findings *findings = findings_of(trace, NULL);
    gputrace_findings *elsewhere = findings_of(trace, "thread < 20");
    gputrace_trace_close(trace);

    cr_assert(findings->count == 2 && findings->complete && !findings->clean && !findings->note_count);
    const gputrace_finding *inf = findings->items[0];
    cr_expect(!strcmp(inf->kind, "nan") && !strcmp(inf->tag, "1") && inf->line == 11 && !inf->file);
    cr_expect(inf->count == 14 && inf->thread == 50 && inf->step == 0 && inf->explanation->threads == 14);
    cr_expect_str_eq(inf->explanation->where, "x >= 50");
    cr_expect(inf->first->group[0] == 3 && inf->first->local[0] == 2 && inf->first->component_count == 1);
    cr_expect_eq(inf->first->components[0].bits, 0x7F800000);

    const gputrace_finding *failure = findings->items[1];
    cr_expect(!strcmp(failure->kind, "assert") && failure->thread == 21 && failure->step == 1);
    cr_expect(elsewhere->count == 0 && elsewhere->clean);
    gputrace_free(findings);
    gputrace_free(elsewhere);
}

Test(api, no_findings_in_an_incomplete_trace_is_not_clean)
{
    gputrace_trace *trace = open_path(fixture("v1-full.bin"));
    gputrace_findings *findings = findings_of(trace, "tag == small");
    cr_expect(findings->count == 0 && !findings->clean && !findings->complete && findings->dropped == 34);
    cr_assert_eq(findings->note_count, 1);
    expect_in(findings->notes[0], "34 entries dropped");
    gputrace_free(findings);

    findings = findings_of(trace, "tag == stop");
    cr_expect(findings->count == 1 && findings->items[0]->count == 3 && findings->items[0]->dropped == 2);
    gputrace_free(findings);
    gputrace_trace_close(trace);
}

/* ---- Tensors ---- */

/* v1-tensors.comp logs T[i, t / 4, t % 4] = 100 i + t for i up to 2, into axes of iter:2, M and N:3. */
Test(api, a_tensor_comes_whole_or_by_view_and_says_what_it_left_out)
{
    gputrace_trace *trace = open_path(fixture("v1-tensors.bin"));
    gputrace_tensor_options options = {.struct_size = sizeof options, .view = "N=1-3, iter=1, M"};
    gputrace_tensor *view, *vectors;
    must(gputrace_trace_tensor(trace, "T", &options, &view, &error));
    must(gputrace_trace_tensor(trace, "clash", NULL, &vectors, &error));
    gputrace_trace_close(trace);

    cr_assert(view->rank == 2 && view->shape[0] == 2 && view->shape[1] == 2 && view->element_size == 4);
    cr_expect(!strcmp(view->axis_names[0], "N") && !strcmp(view->axis_names[1], "M"));
    cr_expect_arr_eq(view->data, ((uint32_t[]){201, 205, 202, 206}), 16);
    cr_expect(view->out_of_range == 6 && view->overflowed);

    cr_assert(vectors->rank == 5 && vectors->shape[4] == 2 && vectors->element_count == 16);
    const float *values = vectors->data;
    cr_expect(!*vectors->axis_names[4] && !strcmp(vectors->type, "f32"));
    cr_expect(!vectors->written[7] && isnan(values[7]) && vectors->written[9] && values[9] == 1);
    gputrace_free(view);
    gputrace_free(vectors);
}

/* ---- Diff ---- */

static gputrace_diff *compare(gputrace_trace *a, gputrace_trace *b, gputrace_diff_options options)
{
    gputrace_diff *diff;
    options.struct_size = sizeof options;
    must(gputrace_trace_compare(a, b, &options, &diff, &error));
    return diff;
}

static uint64_t count_differing(gputrace_trace *a, gputrace_trace *b, gputrace_diff_options options)
{
    gputrace_diff *diff = compare(a, b, options);
    uint64_t count = diff->differing + diff->only_a + diff->only_b;
    cr_expect_eq(diff->equal, count == 0);
    gputrace_free(diff);
    return count;
}

/* 200 threads log 100 under tag 1, twice, and under tag 2. In B, the second of tag 1 is one step larger
 * everywhere but in thread 9, where it is 101, and thread 150 lacks tag 2. */
static void open_two_runs(gputrace_trace **a, gputrace_trace **b)
{
    struct model good = model_grid(2, 1, 100, 1);
    struct model bad = good;
    for (uint32_t thread = 0; thread < 200; thread++) {
        model_log(&good, thread, 1, f32(100));
        model_log(&good, thread, 1, f32(100));
        model_log(&good, thread, 2, f32(100));
        model_log(&bad, thread, 1, f32(100));
        model_log(&bad, thread, 1, f32(thread == 9 ? 101 : nextafterf(100, 200)));
        if (thread != 150)
            model_log(&bad, thread, 2, f32(100));
    }
    model_shuffle(&bad);
    *a = open_model(&good);
    *b = open_model(&bad);
}

Test(api, a_diff_takes_tags_a_filter_and_every_tolerance)
{
    gputrace_trace *a, *b;
    open_two_runs(&a, &b);
    const char *const tags[] = {"1", "2"};
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){0}), 201);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.ulp = 1}), 2);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.atol = 0.5}), 2);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.rtol = 0.01}), 1);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.tags = tags, .tag_count = 1, .atol = 1}), 0);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.tags = tags, .tag_count = 2, .atol = 1}), 1);
    cr_expect_eq(count_differing(a, b, (gputrace_diff_options){.filter = "thread < 5"}), 5);

    gputrace_diff_options both = {.filter = "thread < 5 || thread == 150", .tags = tags + 1, .tag_count = 1};
    cr_expect_eq(count_differing(a, b, both), 1);
    cr_expect_eq(count_differing(a, a, both), 0);
    gputrace_trace_close(a);
    gputrace_trace_close(b);
}

Test(api, a_diff_gives_its_differences_as_data_and_as_reports)
{
    gputrace_trace *a, *b;
    open_two_runs(&a, &b);
    gputrace_diff *all = compare(a, b, (gputrace_diff_options){0});
    gputrace_diff *large = compare(a, b, (gputrace_diff_options){.ulp = 1, .with_reports = true});
    gputrace_trace_close(a);
    gputrace_trace_close(b);

    cr_assert(all->complete && all->compared == 599 && all->difference_count == 100 && !all->text);
    cr_expect(all->first->b->thread == 0 && all->worst->b->thread == 9 && all->worst->iter == 1);
    for (size_t i = 0; i < all->difference_count; i++)
        cr_expect(all->differences[i]->a->thread == i && all->differences[i]->iter == 1);
    cr_assert_eq(all->tag_count, 2);
    cr_expect(all->tags[0]->differing == 200 && all->tags[0]->max_abs == 1 && all->tags[1]->only_a == 1);

    cr_assert_eq(large->difference_count, 2);
    const gputrace_difference *changed = large->differences[0];
    const gputrace_difference *missing = large->differences[1];
    cr_expect(changed->a->components[0].value == 100 && changed->b->components[0].value == 101);
    cr_expect(missing->a->thread == 150 && !strcmp(missing->a->tag, "2") && !missing->b);
    cr_expect(large->explanation->threads == 2 && large->explanation->where);
    expect_in(large->text, "first difference");
    expect_in(large->json, "\"only_a\":1");
    gputrace_free(all);
    gputrace_free(large);
}

Test(api, a_diff_reports_device_figures_unmatched_dispatches_and_incomplete_traces)
{
    gputrace_trace *twice = open_path(fixture("v1.bin"));
    gputrace_trace *overfull = open_path(fixture("v1-full.bin"));
    gputrace_diff *diff = compare(twice, overfull, (gputrace_diff_options){0});
    cr_expect(diff->unmatched_a == diff->unmatched_b + 1 && diff->device_count > 0);
    const gputrace_device_difference *device = diff->device[0];
    cr_expect(!strcmp(device->tag, "spread") && !strcmp(device->kind, "stats"));
    cr_expect(!strcmp(device->field, "count") && device->a.bits == 8 && !device->b.type);
    cr_expect_eq(device->dispatch_b, GPUTRACE_UNKNOWN);
    gputrace_free(diff);

    diff = compare(overfull, overfull, (gputrace_diff_options){0});
    cr_expect(!diff->equal && !diff->complete && !diff->differing && !diff->first);
    gputrace_free(diff);
    gputrace_trace_close(twice);
    gputrace_trace_close(overfull);
}

Test(api, a_tag_is_compared_with_an_array)
{
    struct model model = model_grid(1, 1, 4, 1);
    for (uint32_t i = 0; i < 12; i++)
        model_log(&model, i % 4, 1, i32((int32_t)i));
    append_dump("good.bin", &model);
    succeed("gputrace tensor good.bin -o good.npy");
    model.records.items[9].value = i32(-1);

    gputrace_trace *trace = open_model(&model);
    gputrace_trace *array = open_path("good.npy");
    gputrace_diff *diff = compare(trace, array, (gputrace_diff_options){0});
    cr_assert(diff->compared == 12 && diff->difference_count == 1);
    const gputrace_difference *difference = diff->differences[0];
    cr_expect(difference->a->thread == 1 && difference->iter == 2 && difference->b->components[0].value == 9);
    gputrace_free(diff);
    gputrace_trace_close(trace);
    gputrace_trace_close(array);
}
