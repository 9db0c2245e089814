/* Runs jobs again and again, and makes each of their allocations fail in turn. Every failure must end in an
 * error, never in a crash, a leak or a wrong report. */
#include "gpu/compile/preprocess.h"
#include "tests/support/model.h"
#include "trace/analysis/histogram.h"
#include "trace/open/open.h"
#include "trace/query/rows.h"
#include "trace/report/access_report.h"
#include "trace/report/entries_report.h"
#include "trace/report/histogram_report.h"
#include "trace/report/pivot_report.h"
#include "trace/report/profile_diff_report.h"
#include "trace/report/stalls_report.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

SUITE(allocation);

/* ---- Failing the nth allocation ---- */

/* Allocations until one fails, that one included. At 0 or less, all succeed. */
static atomic_long countdown;

static bool must_fail(void)
{
    return atomic_fetch_sub(&countdown, 1) == 1;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return must_fail() ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

typedef gputrace_status job(FILE *out);

struct attempt {
    gputrace_status status;
    char *printed;    /* the caller frees it */
    bool met_failure; /* the job got as far as the allocation that fails */
};

/* `failing` counts from 1. With 0, no allocation fails. */
static struct attempt attempt_job(job *work, long failing)
{
    struct attempt attempt;
    size_t size;
    FILE *out = open_memstream(&attempt.printed, &size);
    countdown = failing;
    attempt.status = work(out);
    attempt.met_failure = failing > 0 && countdown <= 0;
    countdown = 0;
    fclose(out);
    return attempt;
}

/* A job may get by without an allocation, but must then print what it always does. */
static bool is_acceptable(const struct attempt *attempt, const char *expected)
{
    if (attempt->status == GPUTRACE_OK)
        return strcmp(attempt->printed, expected) == 0;
    return attempt->status == GPUTRACE_E_NOMEM && attempt->met_failure;
}

static void fail_each_allocation(job *work)
{
    struct attempt undisturbed = attempt_job(work, 0);
    cr_assert_eq(undisturbed.status, GPUTRACE_OK);

    long failing = 0;
    for (bool more = true; more;) {
        failing++;
        struct attempt attempt = attempt_job(work, failing);
        if (!is_acceptable(&attempt, undisturbed.printed))
            cr_assert_fail("allocation %ld: status %d, and\n%s", failing, attempt.status, attempt.printed);
        more = attempt.met_failure;
        free(attempt.printed);
    }
    free(undisturbed.printed);

    cr_expect_geq(failing, 10);
#ifdef __SANITIZE_ADDRESS__
    cr_expect_eq(__lsan_do_recoverable_leak_check(), 0);
#endif
}

/* ---- The jobs ---- */

/* Writes a.bin and b.bin, and copies the fixtures. B has a second dispatch, in which a logged value explains
 * some failed asserts. */
static void write_runs(void)
{
    struct model a = model_grid(2, 2, 4, 4);
    struct model b = a;
    for (uint32_t thread = 0; thread < 64; thread++) {
        bool bad = random_below(4) == 0;
        model_log(&a, thread, 1, i32(1));
        model_log(&b, thread, 1, i32(bad ? 0 : 1));
        if (bad)
            model_fail(&b, thread, 2);
        else
            model_log(&a, thread, 3, f32(1));
    }
    append_dump("a.bin", &a);
    append_dump("b.bin", &a);
    append_dump("b.bin", &b);
    succeed("cp -r \"$ROOT\"/tests/fixtures/v1* . && echo '{\"1\": \"len\"}' > b.tags.json");
}

enum { TRACES = 3 };

typedef void trace_calls(gputrace_trace *const traces[TRACES], FILE *out, gputrace_error *error);

/* Opens some files through the public API, makes the calls, and closes them. */
static gputrace_status with_traces(const char *const paths[TRACES], trace_calls *calls, FILE *out)
{
    gputrace_trace *traces[TRACES] = {0};
    gputrace_error error = {0};
    for (size_t i = 0; i < TRACES && error.status == GPUTRACE_OK; i++)
        gputrace_trace_open(paths[i], &traces[i], &error);
    if (error.status == GPUTRACE_OK)
        calls(traces, out, &error);

    for (size_t i = 0; i < TRACES; i++)
        gputrace_trace_close(traces[i]);
    return error.status;
}

static void print_diff_and_save(gputrace_trace *const traces[TRACES], FILE *out, gputrace_error *error)
{
    gputrace_trace *a = traces[0];
    gputrace_trace *b = traces[1];
    gputrace_trace *fixture = traces[2];
    bool equal;
    if (gputrace_trace_name_tag(a, 1, "len", error))
        return;
    if (gputrace_trace_print(b, GPUTRACE_REPORT_SUMMARY, NULL, out, error))
        return;
    if (gputrace_trace_print(fixture, GPUTRACE_REPORT_SUMMARY_JSON, "line > 3", out, error))
        return;
    if (gputrace_trace_print(b, GPUTRACE_REPORT_ENTRIES_JSONL, "@len == 0", out, error))
        return;
    if (gputrace_trace_diff(a, b, 0, 0, out, &equal, error))
        return;
    if (gputrace_trace_diff(fixture, b, 0, 0, out, &equal, error))
        return;
    gputrace_trace_save(fixture, "out.bin.zst", error);
}

static gputrace_status use_the_api(FILE *out)
{
    static const char *const paths[TRACES] = {"a.bin", "b.bin", "v1.bin"};
    return with_traces(paths, print_diff_and_save, out);
}

Test(allocation, the_public_calls)
{
    write_runs();
    fail_each_allocation(use_the_api);
    succeed("! ls *.tmp");
}

static void compare_tensors(gputrace_trace *const traces[TRACES], FILE *out, gputrace_error *error)
{
    gputrace_trace *part = traces[0];
    gputrace_trace *whole = traces[1];
    gputrace_trace *array = traces[2];
    bool equal;
    if (gputrace_trace_print(whole, GPUTRACE_REPORT_SUMMARY, NULL, out, error))
        return;
    if (gputrace_trace_diff(part, whole, 0, 0, out, &equal, error))
        return;
    gputrace_trace_diff(part, array, 0, 0, out, &equal, error);
}

static gputrace_status use_tensors(FILE *out)
{
    static const char *const paths[TRACES] = {"some.bin", "v1-tensors.bin", "a.npy"};
    return with_traces(paths, compare_tensors, out);
}

Test(allocation, tensors)
{
    write_runs();
    succeed("gputrace convert v1-tensors.bin --where 'tag == T && N != 1' -o some.bin && gputrace tensor "
            "v1-array.bin -o a.npy");
    fail_each_allocation(use_tensors);
}

/* It is opened once, so that only the views' own allocations fail. */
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

    /* Each step runs only while the task does. */
    if (index_build(&task, viewed, NULL, &index) && rows_select(&task, &index, viewed->entries, &rows))
        rows_sort(&task, &rows, SORT_TAG, true);
    struct histogram_options options = {.bins = 4};
    if (task_running(&task) && summarise_tags(&task, &scope, &tags, NULL))
        histogram_of_entries(&task, viewed, NULL, &tags.items[0], &options, &histogram);
    if (task_running(&task)) {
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
