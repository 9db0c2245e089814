/* Makes each allocation fail in turn. Every failure must end in an error, never in a crash or a wrong report.
 */
#include "gpu/compile/preprocess.h"
#include "tests/support/model.h"
#include "trace/analysis/histogram.h"
#include "trace/open/open.h"
#include "trace/query/rows.h"
#include "trace/report/access_report.h"
#include "trace/report/report.h"
#include "trace/report/stalls_report.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

SUITE(allocation);

static atomic_long countdown; /* to the allocation that fails; 0 or less lets all succeed */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return countdown-- == 1 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return countdown-- == 1 ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

typedef gputrace_status job(FILE *out);

static void fail_each_allocation(job *work)
{
    char *expected = NULL;
    long failing = 0;
    for (bool reached = true; reached || failing == 1; failing++) {
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        countdown = failing;
        gputrace_status status = work(out);
        reached = failing > 0 && countdown <= 0;
        countdown = 0;
        fclose(out);
        expected = expected ? expected : format("%s", text);
        if (status == GPUTRACE_OK ? strcmp(text, expected) != 0 : status != GPUTRACE_E_NOMEM || !reached)
            cr_assert_fail("allocation %ld: status %d, and\n%s", failing, status, text);
        free(text);
    }
    cr_expect_gt(failing, 10);
#ifdef __SANITIZE_ADDRESS__
    cr_expect_eq(__lsan_do_recoverable_leak_check(), 0);
#endif
}

static void write_runs(void)
{
    struct model a = model_grid(2, 2, 4, 4), b = a;
    for (uint32_t thread = 0; thread < 64; thread++) {
        bool bad = random_below(4) == 0;
        model_log(&a, thread, 1, i32(1));
        model_log(&b, thread, 1, i32(!bad));
        (void)(bad ? model_fail(&b, thread, 2) : model_log(&a, thread, 3, f32(1)));
    }
    append_dump("a.bin", &a);
    append_dump("b.bin", &a);
    append_dump("b.bin", &b);
    succeed("cp -r \"$ROOT\"/tests/fixtures/v1* . && echo '{\"1\": \"len\"}' > b.tags.json");
}

static gputrace_status use_the_api(FILE *out)
{
    gputrace_trace *a = NULL, *b = NULL, *c = NULL;
    gputrace_error error = {0};
    bool equal;
    (void)(gputrace_trace_open("a.bin", &a, &error) || gputrace_trace_open("b.bin", &b, &error) ||
           gputrace_trace_open("v1.bin", &c, &error) || gputrace_trace_name_tag(a, 1, "len", &error) ||
           gputrace_trace_print(b, GPUTRACE_REPORT_SUMMARY, NULL, out, &error) ||
           gputrace_trace_print(c, GPUTRACE_REPORT_SUMMARY_JSON, "line > 3", out, &error) ||
           gputrace_trace_print(b, GPUTRACE_REPORT_ENTRIES_JSONL, "@len == 0", out, &error) ||
           gputrace_trace_diff(a, b, 0, 0, out, &equal, &error) ||
           gputrace_trace_diff(c, b, 0, 0, out, &equal, &error) ||
           gputrace_trace_save(c, "out.bin.zst", &error));
    gputrace_trace_close(a);
    gputrace_trace_close(b);
    gputrace_trace_close(c);
    return error.status;
}

Test(allocation, the_public_calls)
{
    write_runs();
    fail_each_allocation(use_the_api);
    succeed("! ls *.tmp");
}

static gputrace_status use_tensors(FILE *out)
{
    gputrace_trace *a = NULL, *b = NULL, *array = NULL;
    gputrace_error error = {0};
    bool equal;
    (void)(gputrace_trace_open("some.bin", &a, &error) || gputrace_trace_open("v1-tensors.bin", &b, &error) ||
           gputrace_trace_open("a.npy", &array, &error) ||
           gputrace_trace_print(b, GPUTRACE_REPORT_SUMMARY, NULL, out, &error) ||
           gputrace_trace_diff(a, b, 0, 0, out, &equal, &error) ||
           gputrace_trace_diff(a, array, 0, 0, out, &equal, &error));
    gputrace_trace_close(a);
    gputrace_trace_close(b);
    gputrace_trace_close(array);
    return error.status;
}

Test(allocation, tensors)
{
    write_runs();
    succeed("gputrace convert v1-tensors.bin --where 'tag == T && N != 1' -o some.bin && gputrace tensor "
            "v1-array.bin -o a.npy");
    fail_each_allocation(use_tensors);
}

static struct trace *viewed;

static gputrace_status draw_views(FILE *out)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = out};
    struct scope scope = {.trace = viewed};
    struct index index = {0};
    struct rows rows = {0};
    struct histogram histogram = {0};
    tag_list tags = {0};
    if (index_build(&task, viewed, NULL, &index) && rows_select(&task, &index, viewed->entries, &rows) &&
        rows_sort(&task, &rows, SORT_TAG, true) && summarise_tags(&task, &scope, &tags, NULL) &&
        histogram_of_entries(&task, viewed, NULL, tags.items, &(struct histogram_options){.bins = 4},
                             &histogram)) {
        print_histograms(&printer, "tag", &histogram, NULL);
        print_pivot(&printer, &scope, &index, DUMP_CSV);
        print_entries(&printer, &scope, &index, DUMP_TEXT, true);
    }
    printer_finish(&printer);
    histogram_free(&histogram);
    tag_list_free(&tags);
    rows_free(&rows);
    index_free(&index);
    return task.error.status;
}

Test(allocation, the_views)
{
    write_runs();
    viewed = open_trace("v1.bin", NULL);
    fail_each_allocation(draw_views);
    trace_free(viewed);
}

static gputrace_status preprocess_a_kernel(FILE *out)
{
    struct task task = {0};
    struct preprocessed result;
    if (preprocess(&task, "k.comp", "#version 450\n#include \"v1.comp\"\n#define L(n) dbg(n, 1)\nL(\"x\");",
                   NULL, &result))
        fputs(result.code.bytes, out);
    preprocessed_free(&result);
    return task.error.status;
}

Test(allocation, the_preprocessor)
{
    write_runs();
    fail_each_allocation(preprocess_a_kernel);
}

static gputrace_status explain_speed(FILE *out)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = out};
    struct accesses accesses = {0};
    struct profile profiles[2] = {0};
    struct profile_diff diff = {0};
    struct trace *trace = trace_open(&task, "a.bin", NULL);
    if (trace && analyse_accesses(&task, &(struct scope){.trace = trace}, 0, &accesses))
        print_accesses(&printer, trace, &accesses);
    for (int side = 0; side < 2 && task_running(&task); side++) {
        struct input input;
        if (input_open(&task, side ? "listing.sass" : "profile.csv", &input) &&
            profile_read(&task, "p", &input, &profiles[side]))
            print_profile(&printer, &profiles[side]);
        input_close(&input);
    }
    if (task_running(&task) && diff_profiles(&task, profiles, &diff))
        print_profile_diff(&printer, &diff);
    printer_finish(&printer);
    profile_diff_free(&diff);
    profile_free(&profiles[0]);
    profile_free(&profiles[1]);
    accesses_free(&accesses);
    trace_free(trace);
    return task_finish(&task, NULL);
}

Test(allocation, accesses_and_profiles)
{
    succeed("cp \"$ROOT\"/tests/fixtures/profile.csv \"$ROOT\"/tests/fixtures/listing.sass . && "
            "gputrace convert \"$ROOT\"/demo/recordings/split-store.bin.zst --where 'x < 64' -o a.bin");
    fail_each_allocation(explain_speed);
}

/* ---- The public calls that return results. A string that failed to copy must not pass as absent. ---- */

static void print_batches(gputrace_trace *trace, FILE *out, gputrace_error *error)
{
    gputrace_entries_options options = {.struct_size = sizeof options, .filter = "x > 4", .batch_rows = 9};
    gputrace_cursor *cursor;
    gputrace_batch *batch;
    if (gputrace_trace_entries(trace, &options, &cursor, error) != GPUTRACE_OK)
        return;
    while (gputrace_cursor_next(cursor, &batch, error) == GPUTRACE_OK && batch) {
        for (size_t row = 0; row < batch->rows; row++)
            fprintf(out, "%s %s %g\n", batch->tag.names[batch->tag.codes[row]],
                    batch->message.names[batch->message.codes[row]], batch->value[row]);
        gputrace_free(batch);
    }
    gputrace_cursor_close(cursor);
}

static void print_results(gputrace_trace *a, gputrace_trace *b, FILE *out, gputrace_error *error)
{
    gputrace_dispatches *dispatches;
    gputrace_tags *tags;
    gputrace_findings *findings;
    gputrace_tensor *tensor;
    gputrace_diff *diff;
    char *text;
    gputrace_diff_options options = {.struct_size = sizeof options,
                                     .tags = (const char *[]){"odd", "spread", "t"},
                                     .tag_count = 3,
                                     .with_reports = true};
    if (gputrace_trace_dispatches(a, &dispatches, error) == GPUTRACE_OK)
        fputs(dispatches->items[0]->kernel, out);
    if (gputrace_trace_tags(b, NULL, &tags, error) == GPUTRACE_OK)
        fprintf(out, "%s %s", tags->items[0]->name, tags->items[0]->entries->min.type);
    if (gputrace_trace_findings(a, NULL, &findings, error) == GPUTRACE_OK)
        fprintf(out, "%s %s", findings->items[0]->first->message, findings->items[2]->explanation->where);
    if (gputrace_trace_tensor(a, "T", NULL, &tensor, error) == GPUTRACE_OK)
        fprintf(out, "%s %d", tensor->axis_names[2], tensor->written[0]);
    if (gputrace_trace_compare(a, b, &options, &diff, error) == GPUTRACE_OK)
        fprintf(out, "%zu %s %s", diff->difference_count, diff->text, diff->json);
    if (gputrace_trace_report(b, GPUTRACE_REPORT_SUMMARY, NULL, &text, error) == GPUTRACE_OK)
        fputs(text, out);

    void *results[] = {dispatches, tags, findings, tensor, diff, text};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        gputrace_free(results[i]);
}

static gputrace_status read_through_the_api(FILE *out)
{
    gputrace_trace *a = NULL, *b = NULL;
    gputrace_error error = {0};
    if (gputrace_trace_open("v1-tensors.bin", &a, &error) == GPUTRACE_OK &&
        gputrace_trace_open("v1-full.bin", &b, &error) == GPUTRACE_OK) {
        print_batches(a, out, &error);
        print_results(a, b, out, &error);
    }
    gputrace_trace_close(a);
    gputrace_trace_close(b);
    return error.status;
}

Test(allocation, the_public_results)
{
    write_runs();
    fail_each_allocation(read_through_the_api);
}
