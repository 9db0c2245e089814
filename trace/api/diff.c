/* The public calls that compare two traces. */
#include "trace/diff/diff.h"

#include "trace/analysis/tags.h"
#include "trace/api/call.h"
#include "trace/api/publish.h"
#include "trace/api/query.h"
#include "trace/report/diff_json.h"
#include "trace/report/diff_report.h"

ASSERT_NO_TAIL_PADDING(gputrace_diff_options, b_is_expected);

enum { DEFAULT_MAX_DIFFERENCES = 100 };

/* ---- Comparing ---- */

/* Writes one filter that stands for the caller's filter and tags together. */
static void join_filter_and_tags(struct task *task, const gputrace_diff_options *options, struct text *out)
{
    if (options->filter)
        text_format(out, "(%s) && ", options->filter);
    text_add(out, "(");
    for (size_t i = 0; i < options->tag_count; i++) {
        text_add(out, i > 0 ? " || tag == " : "tag == ");
        filter_quote(out, options->tags[i]);
    }
    text_add(out, ")");
    if (out->failed)
        task_out_of_memory(task);
}

static bool open_both_sides(struct task *task, gputrace_trace *a, gputrace_trace *b,
                            const gputrace_diff_options *options, struct query *query)
{
    if (options->tag_count == 0)
        return query_open(task, a, b, options->filter, query);

    /* The caller's filter is parsed alone first, so that an error has the right column. */
    if (options->filter)
        filter_free(parse_callers_filter(task, options->filter, a->trace, b->trace));
    struct text joined = {0};
    join_filter_and_tags(task, options, &joined);
    query_open(task, a, b, text_string(&joined), query);
    text_free(&joined);
    return task_running(task);
}

/* A misspelt tag would select nothing, and the traces would pass as equal. */
static bool check_tags_exist(struct task *task, const struct diff *diff, const gputrace_diff_options *options)
{
    for (size_t i = 0; i < options->tag_count && task_running(task); i++) {
        const char *name = options->tags[i];
        if (diff_has_tag(diff, name))
            continue;
        if (!trace_has_tag(task, diff->scopes[SIDE_A].trace, name) &&
            !trace_has_tag(task, diff->scopes[SIDE_B].trace, name))
            task_fail(task, GPUTRACE_E_NOT_FOUND, "neither trace has a tag \"%.100s\"", name);
    }
    return task_running(task);
}

static void check_options(struct task *task, const gputrace_diff_options *options)
{
    bool tolerances_valid = options->atol >= 0 && options->rtol >= 0; /* false for a NaN too */
    if (!tolerances_valid)
        task_fail(task, GPUTRACE_E_INVALID, "atol and rtol must be 0 or more");
    for (size_t i = 0; i < options->tag_count && task_running(task); i++)
        if (!options->tags || !options->tags[i])
            task_fail(task, GPUTRACE_E_INVALID, "`tags` must hold `tag_count` names");
}

/* All zeros is safe to free. */
struct comparison {
    struct query query;
    struct diff diff;
};

/* Does nothing if the task has failed already. */
static bool compare(struct task *task, gputrace_trace *a, gputrace_trace *b,
                    const gputrace_diff_options *options, struct comparison *out)
{
    check_options(task, options);
    if (!task_running(task) || !open_both_sides(task, a, b, options, &out->query))
        return false;

    if (options->b_is_expected) {
        out->query.scopes[SIDE_A].role = "actual";
        out->query.scopes[SIDE_B].role = "expected";
    }
    struct tolerance tolerance = {.absolute = options->atol, .relative = options->rtol, .ulp = options->ulp};
    if (!diff_traces(task, out->query.scopes, &tolerance, options->max_differences, &out->diff))
        return false;
    return check_tags_exist(task, &out->diff, options);
}

static void comparison_free(struct comparison *comparison)
{
    diff_free(&comparison->diff);
    query_free(&comparison->query);
}

/* ---- The result ---- */

static const gputrace_entry *publish_side(struct result_builder *builder, const struct diff *diff,
                                          struct difference difference, enum side side)
{
    if (difference.positions[side] == NO_POSITION)
        return NULL;
    struct entry entry = difference_entry(diff, difference, side);
    return publish_entry(builder, &entry);
}

static const gputrace_difference *publish_difference(struct result_builder *builder, const struct diff *diff,
                                                     struct difference difference)
{
    gputrace_difference out = {
        .struct_size = sizeof out,
        .a = publish_side(builder, diff, difference, SIDE_A),
        .b = publish_side(builder, diff, difference, SIDE_B),
        .iter = difference_iter(diff, difference),
    };
    return result_copy(builder, &out, sizeof out);
}

static void set_differences(struct result_builder *builder, gputrace_diff *out, const struct diff *diff)
{
    if (diff->first.present)
        out->first = publish_difference(builder, diff, diff->first.at);
    if (diff->worst.present)
        out->worst = publish_difference(builder, diff, diff->worst.at);

    const gputrace_difference **items = result_allocate(builder, diff->differences.count, sizeof *items);
    for (size_t i = 0; i < diff->differences.count && task_running(builder->task); i++)
        items[i] = publish_difference(builder, diff, diff->differences.items[i]);
    out->difference_count = diff->differences.count;
    out->differences = items;
}

static void set_tags(struct result_builder *builder, gputrace_diff *out, const struct diff *diff)
{
    const gputrace_tag_diff **items = result_allocate(builder, diff->tags.count, sizeof *items);
    for (size_t i = 0; i < diff->tags.count && task_running(builder->task); i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        gputrace_tag_diff item = {
            .struct_size = sizeof item,
            .name = result_string(builder, tag->name),
            .compared = tag->compared,
            .differing = tag->differing,
            .only_a = tag->only[SIDE_A],
            .only_b = tag->only[SIDE_B],
            .max_abs = tag->largest.absolute,
            .max_rel = tag->largest.relative,
            .max_ulp = tag->largest.ulp,
        };
        items[i] = result_copy(builder, &item, sizeof item);
    }
    out->tag_count = diff->tags.count;
    out->tags = items;
}

static uint64_t dispatch_number(const struct dispatch *dispatch)
{
    return dispatch ? dispatch->number : GPUTRACE_UNKNOWN;
}

static void set_device_differences(struct result_builder *builder, gputrace_diff *out,
                                   const struct diff *diff)
{
    const gputrace_device_difference **items = result_allocate(builder, diff->device.count, sizeof *items);
    for (size_t i = 0; i < diff->device.count && task_running(builder->task); i++) {
        const struct device_difference *difference = &diff->device.items[i];
        gputrace_device_difference item = {
            .struct_size = sizeof item,
            .dispatch_a = dispatch_number(difference->pair.of[SIDE_A]),
            .dispatch_b = dispatch_number(difference->pair.of[SIDE_B]),
            .tag = result_string(builder, difference->tag),
            .kind = result_string(builder, difference->is_histogram ? "histogram" : "stats"),
            .field = result_string(builder, difference->field),
            .a = publish_scalar(builder, difference->values[SIDE_A]),
            .b = publish_scalar(builder, difference->values[SIDE_B]),
        };
        items[i] = result_copy(builder, &item, sizeof item);
    }
    out->device_count = diff->device.count;
    out->device = items;
}

static const char *publish_report(struct result_builder *builder, const struct diff *diff,
                                  void (*print)(struct printer *printer, const struct diff *diff))
{
    struct transcript transcript;
    if (transcript_begin(builder->task, &transcript))
        print(&transcript.printer, diff);
    return result_adopt(builder, transcript_end(&transcript));
}

/* The library cannot read a kernel, and so does not compare steps. */
static void print_json_of_entries(struct printer *printer, const struct diff *diff)
{
    print_diff_json(printer, diff, NULL);
}

static gputrace_diff *publish_diff(struct task *task, const struct diff *diff, bool with_reports)
{
    struct result_builder builder;
    gputrace_diff *out = result_begin(task, sizeof *out, &builder);
    if (!out)
        return NULL;

    *out = (gputrace_diff){
        .struct_size = sizeof *out,
        .equal = diff->equal,
        .complete = diff->complete,
        .compared = diff->compared,
        .differing = diff->differing,
        .only_a = diff->only[SIDE_A],
        .only_b = diff->only[SIDE_B],
        .unmatched_a = diff->unmatched[SIDE_A],
        .unmatched_b = diff->unmatched[SIDE_B],
        .explanation = publish_explanation(&builder, &diff->explanation, &diff->affected),
    };
    set_differences(&builder, out, diff);
    set_tags(&builder, out, diff);
    set_device_differences(&builder, out, diff);
    if (with_reports) {
        out->text = publish_report(&builder, diff, print_diff);
        out->json = publish_report(&builder, diff, print_json_of_entries);
    }
    return result_finish(&builder);
}

/* ---- The calls ---- */

gputrace_status gputrace_trace_compare(gputrace_trace *a, gputrace_trace *b,
                                       const gputrace_diff_options *options, gputrace_diff **out,
                                       gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    gputrace_diff_options settings;
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, a);
    REQUIRE(task, b);
    read_options(task, options, &settings, sizeof settings);
    if (settings.max_differences == 0)
        settings.max_differences = DEFAULT_MAX_DIFFERENCES;

    struct comparison comparison = {0};
    if (compare(task, a, b, &settings, &comparison) && diff_prepare_iters(task, &comparison.diff))
        *out = publish_diff(task, &comparison.diff, settings.with_reports != 0);
    comparison_free(&comparison);
    return call_end(&call, error);
}

gputrace_status gputrace_trace_diff(gputrace_trace *a, gputrace_trace *b, double atol, double rtol, FILE *out,
                                    bool *equal, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, equal);
    REQUIRE(task, a);
    REQUIRE(task, b);

    struct comparison comparison = {0};
    if (compare(task, a, b, &(gputrace_diff_options){.atol = atol, .rtol = rtol}, &comparison)) {
        *equal = comparison.diff.equal;
        if (out) {
            struct printer printer = {.task = task, .out = out};
            print_diff(&printer, &comparison.diff);
            printer_finish(&printer);
        }
    }
    comparison_free(&comparison);
    return call_end(&call, error);
}
