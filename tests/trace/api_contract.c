/* The rules that gputrace.h states for all its calls: options from other releases, NULL arguments, lifetimes
 * and the wording of errors. allocation.c makes their allocations fail. */
#include "tests/support/model.h"

#include <math.h>

SUITE(api_contract);

static gputrace_error error;

#define must(call) cr_assert((call) == GPUTRACE_OK, "%s: %s", #call, error.message)

/* The call must fail so, with a message that holds `cause` and names no flag of the command line. */
#define expect_error(expected, cause, call) check_error(expected, cause, call, #call)

static void check_error(gputrace_status expected, const char *cause, gputrace_status status, const char *call)
{
    cr_expect(status == expected && error.status == expected, "%s: status %d: %s", call, status,
              error.message);
    expect_in(error.message, cause);
    expect_not_in(error.message, "--");
    error = (gputrace_error){0};
}

static gputrace_trace *open_fixture(const char *name)
{
    gputrace_trace *trace;
    must(gputrace_trace_open(format("%s/tests/fixtures/%s", getenv("ROOT"), name), &trace, &error));
    return trace;
}

/* ---- Options from other releases ---- */

/* Calls one of the functions that take options, and frees what it gives. */
typedef gputrace_status options_call(gputrace_trace *trace, const void *options);

static gputrace_status call_open(gputrace_trace *trace, const void *options)
{
    gputrace_status status = gputrace_trace_open_file("v1.bin", options, &trace, &error);
    gputrace_trace_close(trace);
    return status;
}

static gputrace_status call_entries(gputrace_trace *trace, const void *options)
{
    gputrace_cursor *cursor;
    gputrace_status status = gputrace_trace_entries(trace, options, &cursor, &error);
    gputrace_cursor_close(cursor);
    return status;
}

static gputrace_status call_tags(gputrace_trace *trace, const void *options)
{
    gputrace_tags *tags;
    gputrace_status status = gputrace_trace_tags(trace, options, &tags, &error);
    gputrace_free(tags);
    return status;
}

static gputrace_status call_findings(gputrace_trace *trace, const void *options)
{
    gputrace_findings *findings;
    gputrace_status status = gputrace_trace_findings(trace, options, &findings, &error);
    gputrace_free(findings);
    return status;
}

static gputrace_status call_tensor(gputrace_trace *trace, const void *options)
{
    gputrace_tensor *tensor;
    gputrace_status status = gputrace_trace_tensor(trace, "small", options, &tensor, &error);
    gputrace_free(tensor);
    return status;
}

static gputrace_status call_compare(gputrace_trace *trace, const void *options)
{
    gputrace_diff *diff;
    gputrace_status status = gputrace_trace_compare(trace, trace, options, &diff, &error);
    gputrace_free(diff);
    return status;
}

static void try_every_size(gputrace_trace *trace, options_call *call, size_t current_size)
{
    /* What lies past an older caller's struct is not its options, and would crash if read as pointers. */
    size_t words[32];
    for (size_t size = sizeof(size_t); size <= current_size + 16; size += sizeof(size_t)) {
        memset(words, 0xEE, sizeof words);
        memset(words, 0, size);
        words[0] = size;
        must(call(trace, words));
    }

    ((uint8_t *)words)[current_size + 15] = 1;
    expect_error(GPUTRACE_E_VERSION, "use a later release", call(trace, words));

    const size_t never_set[] = {0, sizeof(size_t) + 1, SIZE_MAX / 2 + 1};
    for (size_t i = 0; i < COUNT_OF(never_set); i++) {
        words[0] = never_set[i];
        expect_error(GPUTRACE_E_INVALID, "`struct_size`", call(trace, words));
    }
    must(call(trace, NULL));
}

Test(api_contract, options_may_be_older_or_newer_unless_they_set_an_unknown_field)
{
    succeed("cp \"$ROOT/tests/fixtures/v1.bin\" .");
    gputrace_trace *trace = open_fixture("v1.bin");
    try_every_size(trace, call_open, sizeof(gputrace_open_options));
    try_every_size(trace, call_entries, sizeof(gputrace_entries_options));
    try_every_size(trace, call_tags, sizeof(gputrace_tags_options));
    try_every_size(trace, call_findings, sizeof(gputrace_findings_options));
    try_every_size(trace, call_tensor, sizeof(gputrace_tensor_options));
    try_every_size(trace, call_compare, sizeof(gputrace_diff_options));

    /* An older struct's own fields still count. */
    gputrace_diff_options old = {
        .struct_size = offsetof(gputrace_diff_options, atol), .filter = "(", .atol = -1};
    expect_error(GPUTRACE_E_INVALID, "filter, column 2", call_compare(trace, &old));
    gputrace_trace_close(trace);
}

/* ---- NULL arguments ---- */

#define expect_needed(name, call) expect_error(GPUTRACE_E_INVALID, "`" name "` must not be NULL", call)

Test(api_contract, a_null_input_is_an_error_that_clears_the_output)
{
    gputrace_trace *trace = open_fixture("v1.bin");
    void *stale = &error;
    gputrace_trace *opened = stale;
    gputrace_cursor *cursor = stale;
    gputrace_batch *batch = stale;
    gputrace_dispatches *dispatches = stale;
    gputrace_tags *tags = stale;
    gputrace_findings *findings = stale;
    gputrace_tensor *tensor = stale;
    gputrace_diff *diff = stale;
    char *text = stale;
    bool clean = true;
    bool equal = true;

    expect_needed("path", gputrace_trace_open(NULL, &opened, &error));
    expect_needed("bytes", gputrace_trace_open_bytes("b", NULL, 1, NULL, &opened, &error));
    expect_needed("trace", gputrace_trace_entries(NULL, NULL, &cursor, &error));
    expect_needed("cursor", gputrace_cursor_next(NULL, &batch, &error));
    expect_needed("trace", gputrace_trace_dispatches(NULL, &dispatches, &error));
    expect_needed("trace", gputrace_trace_tags(NULL, NULL, &tags, &error));
    expect_needed("trace", gputrace_trace_findings(NULL, NULL, &findings, &error));
    expect_needed("trace", gputrace_trace_check(NULL, &clean, &error));
    expect_needed("trace", gputrace_trace_tensor(NULL, "small", NULL, &tensor, &error));
    expect_needed("tag", gputrace_trace_tensor(trace, NULL, NULL, &tensor, &error));
    expect_needed("a", gputrace_trace_compare(NULL, trace, NULL, &diff, &error));
    expect_needed("b", gputrace_trace_compare(trace, NULL, NULL, &diff, &error));
    expect_needed("b", gputrace_trace_diff(trace, NULL, 0, 0, NULL, &equal, &error));
    expect_needed("trace", gputrace_trace_report(NULL, GPUTRACE_REPORT_SUMMARY, NULL, &text, &error));
    expect_needed("trace", gputrace_trace_print(NULL, GPUTRACE_REPORT_SUMMARY, NULL, stdout, &error));
    expect_needed("buffer", gputrace_trace_add(trace, NULL, 1, "k", 0, &error));
    expect_needed("trace", gputrace_trace_name_tag(NULL, 1, "one", &error));
    expect_needed("path", gputrace_trace_load_tags(trace, NULL, &error));
    expect_needed("path", gputrace_trace_save(trace, NULL, &error));
    cr_expect(!opened && !cursor && !batch && !dispatches && !tags && !findings && !tensor && !diff && !text);
    cr_expect(!clean && !equal);
    gputrace_trace_close(trace);
}

Test(api_contract, a_null_output_is_an_error_but_a_null_error_or_result_is_fine)
{
    gputrace_trace *trace = open_fixture("v1.bin");
    expect_needed("out", gputrace_trace_create(NULL, NULL, &error));
    expect_needed("out", gputrace_trace_open("v1.bin", NULL, &error));
    expect_needed("out", gputrace_trace_open_bytes(NULL, "x", 1, NULL, NULL, &error));
    expect_needed("out", gputrace_trace_entries(trace, NULL, NULL, &error));
    expect_needed("out", gputrace_trace_dispatches(trace, NULL, &error));
    expect_needed("out", gputrace_trace_tags(trace, NULL, NULL, &error));
    expect_needed("out", gputrace_trace_findings(trace, NULL, NULL, &error));
    expect_needed("clean", gputrace_trace_check(trace, NULL, &error));
    expect_needed("out", gputrace_trace_tensor(trace, "small", NULL, NULL, &error));
    expect_needed("out", gputrace_trace_compare(trace, trace, NULL, NULL, &error));
    expect_needed("equal", gputrace_trace_diff(trace, trace, 0, 0, NULL, NULL, &error));
    expect_needed("out", gputrace_trace_report(trace, GPUTRACE_REPORT_SUMMARY, NULL, NULL, &error));
    expect_needed("out", gputrace_trace_print(trace, GPUTRACE_REPORT_SUMMARY, NULL, NULL, &error));

    cr_expect_eq(gputrace_trace_tags(trace, NULL, NULL, NULL), GPUTRACE_E_INVALID);
    gputrace_free(NULL);
    gputrace_cursor_close(NULL);
    gputrace_trace_close(NULL);
    gputrace_trace_close(trace);
}

/* ---- Lifetimes ---- */

Test(api_contract, a_cursor_stops_for_good_when_its_trace_changes_but_results_stay)
{
    struct model model = model_grid(1, 1, 4, 1);
    for (uint32_t thread = 0; thread < 4; thread++)
        model_log(&model, thread, 7, i32(1));
    append_dump("dump.bin", &model);
    size_t size;
    const char *dump = load("dump.bin", &size);
    gputrace_trace *trace;
    must(gputrace_trace_create(NULL, &trace, &error));

    for (int change = 0; change < 3; change++) {
        gputrace_entries_options options = {.struct_size = sizeof options, .batch_rows = 1};
        gputrace_cursor *cursor;
        gputrace_batch *first, *second;
        must(gputrace_trace_add(trace, dump, size, NULL, 0, &error));
        must(gputrace_trace_entries(trace, &options, &cursor, &error));
        must(gputrace_cursor_next(cursor, &first, &error));

        if (change == 0)
            must(gputrace_trace_add(trace, dump, size, NULL, 0, &error));
        else if (change == 1)
            gputrace_trace_clear(trace);
        else
            must(gputrace_trace_name_tag(trace, 7, "seven", &error));
        for (int attempt = 0; attempt < 2; attempt++)
            expect_error(GPUTRACE_E_INVALID, "has changed", gputrace_cursor_next(cursor, &second, &error));
        gputrace_cursor_close(cursor);
        cr_expect_str_eq(first->tag.names[0], "7");
        gputrace_free(first);
    }
    gputrace_trace_close(trace);
}

/* ---- Errors speak of fields, not of flags ---- */

static gputrace_status open_with(const char *path, gputrace_open_options options)
{
    gputrace_trace *trace;
    options.struct_size = sizeof options;
    gputrace_status status = gputrace_trace_open_file(path, &options, &trace, &error);
    gputrace_trace_close(trace);
    return status;
}

static void write_metal_dump(void)
{
    struct model model = model_grid(1, 1, 4, 1);
    model_log(&model, 3, 1, i32(1));
    write_metal("metal.bin", &model);
}

Test(api_contract, a_failure_to_open_names_the_option_to_set)
{
    static const uint32_t zero = 0;
    static const uint32_t nine = 9;
    static const struct {
        const char *path;
        gputrace_open_options options;
        const char *cause;
    } cases[] = {
        {"missing.bin", {0}, "No such file"},
        {"empty.bin", {0}, "empty"},
        {"profile.csv", {0}, "profile"},
        {"words.log", {0}, "`pattern`"},
        {"words.log", {.pattern = "{nonsense}"}, "`pattern`"},
        {"words.log", {.pattern = "t={thread} {tag}={value}"}, "`pattern`"},
        {"folded.csv", {0}, "fold"},
        {"metal.bin", {.size = {UINT64_MAX, UINT64_MAX}}, "`size`"},
        {"metal.bin", {.size = {0, 4}}, "`size`"},
        {"metal.bin", {.group_size = {0, 0, 4}}, "`group_size`"},
        {"metal.bin", {.group_size = {2, 2}}, "`size`"},
        {"metal.bin", {.tags = "missing.json"}, "missing.json"},
        {"v1-recording", {0}, "`dispatch`"},
        {"v1-recording", {.dispatch = &nine}, "dispatch"},
        {"v1-recording", {.dispatch = &zero}, "`binding`"},
        {"v1-recording", {.dispatch = &zero, .binding = "7"}, "binding"},
        {"v1-recording", {.dispatch = &zero, .binding = "2", .layout = "wide"}, "`layout`"},
        {"v1-recording", {.dispatch = &zero, .binding = "2", .layout = "u32[99]"}, "u32[99]"},
    };
    write_metal_dump();
    save_text("words.log", "only words\n");
    succeed("cp -r \"$ROOT\"/tests/fixtures/* . && touch empty.bin");
    succeed("gputrace dump v1.bin --fold --format csv > folded.csv");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        error = (gputrace_error){0};
        cr_expect_neq(open_with(cases[i].path, cases[i].options), GPUTRACE_OK, "case %zu", i);
        expect_in(error.message, cases[i].cause);
        expect_not_in(error.message, "--");
    }
}

Test(api_contract, a_bad_filter_is_refused_alike_by_every_call)
{
    static const struct {
        const char *filter, *cause;
    } cases[] = {{"thread ==", "column 10"},
                 {"y == 1", "`size`"},
                 {"lane == 1", "`group_size`"},
                 {"thread == 1 && Q == 1", "column 16"},
                 {"thread == 1) || (thread == 2", "column 12"}};
    write_metal_dump();
    gputrace_trace *trace;
    must(gputrace_trace_open("metal.bin", &trace, &error));

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *filter = cases[i].filter;
        const char *cause = cases[i].cause;
        gputrace_entries_options entries = {.struct_size = sizeof entries, .filter = filter};
        gputrace_tags_options tags = {.struct_size = sizeof tags, .filter = filter};
        gputrace_findings_options findings = {.struct_size = sizeof findings, .filter = filter};
        gputrace_tensor_options tensor = {.struct_size = sizeof tensor, .filter = filter};
        gputrace_diff_options diff = {
            .struct_size = sizeof diff, .filter = filter, .tags = (const char *[]){"1"}, .tag_count = 1};
        expect_error(GPUTRACE_E_INVALID, cause, call_entries(trace, &entries));
        expect_error(GPUTRACE_E_INVALID, cause, call_tags(trace, &tags));
        expect_error(GPUTRACE_E_INVALID, cause, call_findings(trace, &findings));
        expect_error(GPUTRACE_E_INVALID, cause, call_tensor(trace, &tensor));
        expect_error(GPUTRACE_E_INVALID, cause, call_compare(trace, &diff));
        expect_error(GPUTRACE_E_INVALID, cause,
                     gputrace_trace_print(trace, GPUTRACE_REPORT_ENTRIES, filter, stdout, &error));
    }
    gputrace_trace_close(trace);
}

static gputrace_status compare_with(gputrace_trace *a, gputrace_trace *b, gputrace_diff_options options)
{
    gputrace_diff *diff;
    options.struct_size = sizeof options;
    gputrace_status status = gputrace_trace_compare(a, b, &options, &diff, &error);
    gputrace_free(diff);
    return status;
}

Test(api_contract, a_comparison_or_tensor_that_cannot_be_made_says_why)
{
    gputrace_trace *trace = open_fixture("v1.bin");
    gputrace_trace *array = open_fixture("v1-array.bin");
    const char *const tags[] = {"vector", "misspelt", NULL};
    expect_error(GPUTRACE_E_INVALID, "which tag", compare_with(trace, array, (gputrace_diff_options){0}));
    expect_error(GPUTRACE_E_NOT_FOUND, "neither trace has a tag \"misspelt\"",
                 compare_with(trace, trace, (gputrace_diff_options){.tags = tags, .tag_count = 2}));
    expect_error(GPUTRACE_E_INVALID, "`tags`",
                 compare_with(trace, trace, (gputrace_diff_options){.tags = tags, .tag_count = 3}));
    expect_error(GPUTRACE_E_INVALID, "`tags`",
                 compare_with(trace, trace, (gputrace_diff_options){.tag_count = 1}));
    expect_error(GPUTRACE_E_INVALID, "0 or more",
                 compare_with(trace, trace, (gputrace_diff_options){.rtol = NAN}));

    /* A tag that only dbg_stats has is not missing. */
    must(compare_with(trace, trace,
                      (gputrace_diff_options){.tags = (const char *[]){"spread"}, .tag_count = 1}));

    gputrace_tensor_options options = {.struct_size = sizeof options, .filter = "thread > 99"};
    expect_error(GPUTRACE_E_NOT_FOUND, "tag \"small\"", call_tensor(trace, &options));
    options = (gputrace_tensor_options){.struct_size = sizeof options, .view = "Q"};
    expect_error(GPUTRACE_E_INVALID, "no axis is called Q", call_tensor(trace, &options));

    char *text;
    expect_error(GPUTRACE_E_INVALID, "no report number 99",
                 gputrace_trace_report(trace, (gputrace_report)99, NULL, &text, &error));
    gputrace_trace_close(trace);
    gputrace_trace_close(array);
}
