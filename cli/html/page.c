#include "cli/html/page.h"

#include "gpu/compile/embedded.h"
#include "trace/base/output.h"

void omit(struct page *page, const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    for (const char *at = text_string(&line); *at;)
        text_add(&page->omissions, glyph_next(&at).bytes);
    text_add(&page->omissions, "\n");
    page->omissions.failed |= line.failed;
    text_free(&line);
}

/* ---- Reports, in the words of the command line ---- */

/* Ends a printer that gathered styled text, and writes that as a list of {style, text} objects. */
static void add_report(struct page *page, const char *key, struct printer *printer)
{
    struct styled_text *report = printer->styled;
    printer_finish(printer);
    json_open(&page->json, key, '[');
    for (size_t i = 0; i < report->spans.count; i++) {
        const struct styled_span *span = &report->spans.items[i];
        char *text =
            copy_span(page->task, (struct span){report->text.bytes + span->start, span->end - span->start});
        json_open(&page->json, NULL, '{');
        json_string(&page->json, "style", style_name(span->style));
        json_string(&page->json, "text", text);
        json_close(&page->json, '}');
        free(text);
    }
    json_close(&page->json, ']');
    styled_text_free(report);
}

static void add_findings(struct page *page, const struct scope *scope, const struct summary *summary)
{
    struct styled_text report = {0};
    struct printer printer = {.task = page->task, .styled = &report, .unicode = true};
    print_summary(&printer, scope, summary, false);
    print_dispatches(&printer, scope, &summary->findings);
    add_report(page, "findings", &printer);
}

static void add_diff(struct page *page, const struct diff *diff)
{
    struct styled_text report = {0};
    struct printer printer = {.task = page->task, .styled = &report, .unicode = true};
    print_diff(&printer, diff);
    add_report(page, "diff", &printer);
}

/* ---- Tags ---- */

static void add_bins(struct json *json, const struct histogram *histogram)
{
    json_open(json, "histogram", '{');
    json_open(json, "edges", '[');
    for (size_t i = 0; histogram->edges && i <= histogram->bin_count; i++)
        json_string(json, NULL, bin_edge_text(histogram, i).text);
    json_close(json, ']');
    json_open(json, "bins", '[');
    for (size_t i = 0; i < histogram->bin_count; i++)
        json_unsigned(json, NULL, histogram->bins[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void add_histogram(struct page *page, const struct scope *scope, const struct tag_summary *tag)
{
    struct histogram_options options = {.bins = HISTOGRAM_BINS};
    struct histogram histogram = {0};
    uint64_t *selection = tag->entries.finite ? select_tag(page->task, scope, tag->name) : NULL;
    if (selection ? histogram_of_entries(page->task, scope->trace, selection, tag, &options, &histogram)
                  : tag->histogram && histogram_of_device(page->task, tag->histogram, &options, &histogram))
        add_bins(&page->json, &histogram);
    histogram_free(&histogram);
    free(selection);
}

/* Numbers go as text, since JavaScript's would round them. */
static void add_tag(struct page *page, const struct scope *scope, const struct tag_summary *tag)
{
    const struct moments *moments = tag_moments(tag);
    const struct scalar figures[] = {moments->min, moments->max, moments_mean(moments)};
    const uint64_t troubles[] = {moments->nan, moments->inf, tag->dropped};
    struct json *json = &page->json;
    json_open(json, NULL, '{');
    json_string(json, "tag", tag->name);
    json_string(json, "type", tag_type_text(tag).text);
    json_open(json, "figures", '[');
    json_string(json, NULL, brief_count(tag_count(tag, moments)).text);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_string(json, NULL, figures[i].type == TYPE_NONE ? "" : scalar_rounded_text(figures[i], 6).text);
    json_close(json, ']');
    json_open(json, "troubles", '[');
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        json_string(json, NULL, troubles[i] ? brief_count(troubles[i]).text : "");
    json_close(json, ']');
    add_histogram(page, scope, tag);
    json_close(json, '}');
}

static void add_trace(struct page *page, const struct scope *scope, uint64_t budget)
{
    struct summary summary;
    if (summarise(page->task, scope, &summary)) {
        json_open(&page->json, NULL, '{');
        json_string(&page->json, "name", base_name(scope->trace->name));
        add_findings(page, scope, &summary);
        json_open(&page->json, "tags", '[');
        for (size_t i = 0; i < MIN(summary.tags.count, PAGE_TAGS) && task_running(page->task); i++)
            add_tag(page, scope, &summary.tags.items[i]);
        json_close(&page->json, ']');
        if (summary.tags.count > PAGE_TAGS)
            omit(page, "%s: %s after the first %d", base_name(scope->trace->name),
                 brief_plural(summary.tags.count - PAGE_TAGS, "tag", "tags").text, PAGE_TAGS);
        add_tensors(page, scope, &summary.tags, budget);
        json_close(&page->json, '}');
    }
    summary_free(&summary);
}

static void gather_data(struct page *page, const struct scope *scopes, const struct diff *diff)
{
    size_t count = diff ? 2 : 1;
    json_open(&page->json, NULL, '{');
    json_string(&page->json, "version", GPUTRACE_VERSION);
    json_open(&page->json, "traces", '[');
    for (size_t i = 0; i < count && task_running(page->task); i++)
        add_trace(page, &scopes[i], PAGE_ELEMENTS / count);
    json_close(&page->json, ']');
    if (diff)
        add_diff(page, diff);
    json_string(&page->json, "omissions", text_string(&page->omissions));
    json_close(&page->json, '}');
    if (page->json.text.failed || page->omissions.failed)
        task_out_of_memory(page->task);
}

/* ---- The file ---- */

/* In JSON a < can only be part of a string, and without any, no text can end the element that holds it. */
static void write_data(struct output *output, const char *json)
{
    for (size_t length; *json; json += length + (json[length] != '\0')) {
        output_write(output, json, length = strcspn(json, "<"));
        if (json[length])
            output_write(output, "\\u003c", strlen("\\u003c"));
    }
}

/* The template names what goes in as {{page.css}}. */
static void fill_template(struct output *output, const char *data)
{
    const char *rest = find_embedded("page.html")->bytes;
    for (const char *open; (open = strstr(rest, "{{")); rest = strstr(open, "}}") + 2) {
        const struct embedded_file *file =
            find_embedded(brief("%.*s", (int)strcspn(open + 2, "}"), open + 2).text);
        output_write(output, rest, (size_t)(open - rest));
        if (file)
            output_write(output, file->bytes, file->size);
        else
            write_data(output, data);
    }
    output_write(output, rest, strlen(rest));
}

bool write_page(struct task *task, const struct scope *scopes, const struct diff *diff, const char *path)
{
    struct page page = {.task = task};
    struct output output;
    gather_data(&page, scopes, diff);
    if (task_running(task)) {
        if (output_open(task, path, &output))
            fill_template(&output, text_string(&page.json.text));
        output_close(&output);
    }
    text_free(&page.json.text);
    text_free(&page.omissions);
    return task_running(task);
}
