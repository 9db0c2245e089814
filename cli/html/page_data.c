/* Makes the page's data, which page.js reads: for each trace its findings, tags and tensors, and for two the
 * diff. A recording has its list of dispatches, and a few outputs as its traces. The findings and the diff
 * are the command line's own reports, kept as styled spans. */
#include "cli/html/page_data.h"

#include "cli/html/omissions.h"
#include "cli/html/tensor_data.h"
#include "trace/analysis/histogram.h"
#include "trace/format/binary/array.h"
#include "trace/open/open.h"
#include "trace/report/diff_report.h"
#include "trace/report/dispatch_list_report.h"
#include "trace/report/dispatch_report.h"
#include "trace/report/summary_report.h"

/* These limits keep a page quick to open: about 25 MB, with tensors of f32. */
enum { PAGE_ELEMENTS = 1 << 22, PAGE_TAGS = 100 };

/* For a recording. An output takes 16 bytes of memory for each element while it is added. */
enum { PAGE_DISPATCHES = 5000, PAGE_OUTPUTS = 6, MAX_OUTPUT_ELEMENTS = 1 << 26 };

enum { STATISTIC_DIGITS = 6 };

struct page {
    struct task *task;
    struct json json;
    struct text omissions;
};

/* ---- Reports ---- */

static struct printer report_printer(const struct page *page, struct styled_text *report)
{
    return (struct printer){.task = page->task, .styled = report, .unicode = true};
}

/* Ends a printer that gathered styled text, and writes that as a list of {style, text} objects. */
static void add_report(struct page *page, const char *key, struct printer *printer)
{
    struct styled_text *report = printer->styled;
    printer_finish(printer);
    json_open(&page->json, key, '[');
    for (size_t i = 0; i < report->spans.count; i++) {
        const struct styled_span *span = &report->spans.items[i];
        struct text text = {0};
        text_append(&text, report->text.bytes + span->start, span->end - span->start);
        json_open(&page->json, NULL, '{');
        json_string(&page->json, "style", style_name(span->style));
        json_built(&page->json, "text", &text);
        json_close(&page->json, '}');
    }
    json_close(&page->json, ']');
    styled_text_free(report);
}

static void add_findings(struct page *page, const struct scope *scope, const struct summary *summary)
{
    struct styled_text report = {0};
    struct printer printer = report_printer(page, &report);
    print_summary(&printer, scope, summary, false);
    print_dispatches(&printer, scope, &summary->findings);
    add_report(page, "findings", &printer);
}

/* Names the tags that differ, starting with that of the first difference, which may then come twice. */
static void add_differing_tags(struct page *page, const struct diff *diff)
{
    json_open(&page->json, "differingTags", '[');
    if (diff->first.present) {
        struct entry entry = difference_entry(diff, diff->first.at, difference_subject(diff, diff->first.at));
        struct brief spare;
        json_string(&page->json, NULL, entry_tag_name(&entry, &spare));
    }
    for (size_t i = 0; i < MIN(diff->tags.count, PAGE_TAGS); i++)
        if (diff->tags.items[i].differing)
            json_string(&page->json, NULL, diff->tags.items[i].name);
    json_close(&page->json, ']');
}

static void add_diff(struct page *page, const struct diff *diff)
{
    struct styled_text report = {0};
    struct printer printer = report_printer(page, &report);
    print_diff(&printer, diff);
    add_report(page, "diff", &printer);
    add_differing_tags(page, diff);
}

/* ---- Tags ---- */

/* Bins a tag's entries, or else takes the histogram that the device gathered. Returns false if the tag has
 * neither, or on failure. Free the histogram in any case. */
static bool bin_tag(struct task *task, const struct scope *scope, const struct tag_summary *tag,
                    struct histogram *histogram)
{
    struct histogram_options options = {.bins = HISTOGRAM_BINS};
    if (tag->entries.finite == 0)
        return tag->histogram && histogram_of_device(task, tag->histogram, &options, histogram);

    uint64_t *selection = select_tag(task, scope, tag->name);
    if (!selection)
        return false;
    bool ok = histogram_of_entries(task, scope->trace, selection, tag, &options, histogram);
    free(selection);
    return ok;
}

static void add_histogram(struct json *json, const struct histogram *histogram)
{
    json_open(json, "histogram", '{');
    json_open(json, "edges", '[');
    if (histogram->edges)
        for (size_t i = 0; i <= histogram->bin_count; i++)
            json_string(json, NULL, bin_edge_text(histogram, i).text);
    json_close(json, ']');

    json_open(json, "bins", '[');
    for (size_t i = 0; i < histogram->bin_count; i++)
        json_unsigned(json, NULL, histogram->bins[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void add_statistic(struct json *json, const char *key, struct scalar value)
{
    json_string(json, key, value.type == TYPE_NONE ? "" : scalar_rounded_text(value, STATISTIC_DIGITS).text);
}

static void add_nonzero_count(struct json *json, const char *key, uint64_t count)
{
    json_string(json, key, count ? brief_count(count).text : "");
}

/* Numbers are written as the text to show, since JavaScript would round those of 64 bits. */
static void add_tag(struct page *page, const struct scope *scope, const struct tag_summary *tag)
{
    const struct moments *moments = tag_moments(tag);
    struct json *json = &page->json;
    json_open(json, NULL, '{');
    json_string(json, "tag", tag->name);
    json_string(json, "type", tag_type_text(tag).text);
    json_string(json, "count", brief_count(tag_count(tag, moments)).text);
    add_statistic(json, "min", moments->min);
    add_statistic(json, "max", moments->max);
    add_statistic(json, "mean", moments_mean(moments));
    add_nonzero_count(json, "nan", moments->nan);
    add_nonzero_count(json, "inf", moments->inf);
    add_nonzero_count(json, "dropped", tag->dropped);

    struct histogram histogram = {0};
    if (bin_tag(page->task, scope, tag, &histogram))
        add_histogram(json, &histogram);
    histogram_free(&histogram);
    json_close(json, '}');
}

static void add_tags(struct page *page, const struct scope *scope, const tag_list *tags)
{
    json_open(&page->json, "tags", '[');
    for (size_t i = 0; i < MIN(tags->count, PAGE_TAGS) && task_running(page->task); i++)
        add_tag(page, scope, &tags->items[i]);
    json_close(&page->json, ']');

    if (tags->count > PAGE_TAGS)
        note_omission(&page->omissions, scope->trace, "%s after the first %d",
                      brief_plural(tags->count - PAGE_TAGS, "tag", "tags").text, PAGE_TAGS);
}

/* ---- Traces ---- */

/* `budget` is how many elements its tensors may have in all. */
static void add_trace(struct page *page, const struct scope *scope, uint64_t budget)
{
    struct summary summary;
    if (summarise(page->task, scope, &summary)) {
        json_open(&page->json, NULL, '{');
        json_string(&page->json, "name", base_name(scope->trace->name));
        add_findings(page, scope, &summary);
        add_tags(page, scope, &summary.tags);
        add_tensors(page->task, scope, &summary.tags, budget, &page->json, &page->omissions);
        json_close(&page->json, '}');
    }
    summary_free(&summary);
}

static void begin_page(struct page *page)
{
    json_open(&page->json, NULL, '{');
    json_string(&page->json, "version", GPUTRACE_VERSION);
}

static struct text finish_page(struct page *page)
{
    json_built(&page->json, "omissions", &page->omissions);
    json_close(&page->json, '}');
    if (page->json.text.failed)
        task_out_of_memory(page->task);
    return page->json.text;
}

struct text make_page_data(struct task *task, const struct scope *scopes, const struct diff *diff)
{
    struct page page = {.task = task};
    size_t trace_count = diff ? 2 : 1;
    begin_page(&page);
    json_open(&page.json, "traces", '[');
    for (size_t i = 0; i < trace_count && task_running(task); i++)
        add_trace(&page, &scopes[i], PAGE_ELEMENTS / trace_count);
    json_close(&page.json, ']');

    if (diff)
        add_diff(&page, diff);
    return finish_page(&page);
}

/* ---- A recording ---- */

static void add_dispatches(struct page *page, const struct recording *recording,
                           const struct dispatch_list *list, const struct first_nan *first_nan)
{
    struct styled_text report = {0};
    struct printer printer = report_printer(page, &report);
    print_recorded_dispatches(&printer, recording, list, first_nan,
                              list->dispatches.count <= PAGE_DISPATCHES);
    add_report(page, "dispatches", &printer);
}

/* The outputs that the page draws, each with its dispatch. */
struct drawn_outputs {
    const struct listed_dispatch *dispatches[PAGE_OUTPUTS];
    const struct dispatch_output *outputs[PAGE_OUTPUTS];
    size_t count, undrawn;
};

static void offer_output(struct drawn_outputs *drawn, const struct listed_dispatch *item,
                         const struct dispatch_output *output)
{
    if (drawn->count == PAGE_OUTPUTS || output->contents.count > MAX_OUTPUT_ELEMENTS) {
        drawn->undrawn++;
        return;
    }
    drawn->dispatches[drawn->count] = item;
    drawn->outputs[drawn->count] = output;
    drawn->count++;
}

/* The first that holds a NaN, and then the last that the program wrote. */
static struct drawn_outputs choose_outputs(const struct dispatch_list *list,
                                           const struct first_nan *first_nan)
{
    struct drawn_outputs drawn = {0};
    if (first_nan->dispatch)
        offer_output(&drawn, first_nan->dispatch, first_nan->output);
    for (size_t i = list->dispatches.count; i-- > 0;) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->outputs.count; k++)
            if (&item->outputs.items[k] != first_nan->output)
                offer_output(&drawn, item, &item->outputs.items[k]);
    }
    return drawn;
}

/* Opens the output as --dispatch and --binding would, and adds it as a trace of its own. */
static void add_output(struct page *page, const struct recording *recording,
                       const struct listed_dispatch *item, const struct dispatch_output *output,
                       uint64_t budget)
{
    struct brief binding = resource_id(output->resource);
    struct open_options options = {
        .binding = {.has_dispatch = true, .dispatch = item->number, .binding = binding.text}};
    struct array own = resource_layout(item->job, output->resource);
    if (output->contents.type != own.type || output->contents.fp8 != own.fp8)
        options.binding.layout = contents_type_name(&output->contents);

    struct trace *trace = trace_open(page->task, recording->folder, &options);
    if (!trace)
        return;
    free(trace->name);
    trace->name =
        copy_string(page->task, brief("dispatch %" PRIu32 ", binding %s", item->number, binding.text).text);
    if (trace->name)
        add_trace(page, &(struct scope){.trace = trace}, budget);
    trace_free(trace);
}

struct text make_recording_page_data(struct task *task, const struct recording *recording,
                                     const struct dispatch_list *list, const struct first_nan *first_nan)
{
    struct page page = {.task = task};
    begin_page(&page);
    json_string(&page.json, "recording", recording->folder);
    add_dispatches(&page, recording, list, first_nan);

    struct drawn_outputs drawn = choose_outputs(list, first_nan);
    json_open(&page.json, "traces", '[');
    for (size_t i = 0; i < drawn.count && task_running(task); i++)
        add_output(&page, recording, drawn.dispatches[i], drawn.outputs[i], PAGE_ELEMENTS / drawn.count);
    json_close(&page.json, ']');

    if (drawn.undrawn > 0)
        text_format(&page.omissions, "the heat maps of %s: --dispatch and --binding choose one for a page\n",
                    brief_plural(drawn.undrawn, "output", "outputs").text);
    return finish_page(&page);
}
