/* Draws the totals by kernel, and what is known of one dispatch. */
#include "tui/views/dispatch_panes.h"

#include "trace/dispatches/writers.h"
#include "trace/format/binary/array.h"
#include "trace/report/coverage_report.h"
#include "trace/report/dispatch_list_report.h"
#include "trace/report/dispatch_report.h"
#include "tui/widgets/columns.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/page.h"

enum { MOST_BINDINGS_LISTED = 32 };

static void fill_total(const void *context, uint64_t line, struct table_text cells[MAX_COLUMNS])
{
    const struct dispatch_list *list = context;
    const struct kernel_total *total = &list->kernels.items[line];
    cells[0] = (struct table_text){brief("%s", total->kernel ? total->kernel : "-"), ROLE_ACCENT};
    cells[1].text = brief_count(total->dispatches);
    if (total->timed)
        cells[2].text = ms_text(total->ms);
    if (total->timed && list->all.ms > 0)
        cells[3].text = brief("%.1f%%", 100 * total->ms / list->all.ms);
    if (total->with_findings)
        cells[4] = (struct table_text){brief_count(total->with_findings), ROLE_BAD};
}

void draw_kernel_totals(struct canvas *canvas, struct rect area, const struct dispatch_list *list,
                        const char *title)
{
    static const struct column total_columns[] = {
        {"kernel", .least_width = 10}, {"runs", .to_right = true},
        {"ms", .to_right = true},      {"share", .to_right = true, .drop_order = 1},
        {"wrong", .to_right = true},
    };
    struct brief note = brief_plural(list->kernels.count, "kernel", "kernels");
    if ((size_t)area.height < list->kernels.count + 2)
        note = brief("%d of %zu", MAX(area.height - 2, 0), list->kernels.count);
    area = draw_pane(canvas, area, title, note.text);
    struct column_table table = {total_columns, COUNT_OF(total_columns), fill_total, .context = list};
    draw_plain_table(&table, canvas, area, list->kernels.count);
}

static void print_recorded_binding(struct printer *printer, const struct recording *recording,
                                   const struct listed_dispatch *item, const struct resource *resource)
{
    struct array layout = resource_layout(item->job, resource);
    say(printer, STYLE_ACCENT, "%s%s%s", resource_id(resource).text, *resource->name ? " " : "",
        resource->name);
    say(printer, STYLE_PLAIN, " %s", array_text(&layout).text);
    struct recorded_writer writer =
        resource->reads ? find_recorded_writer(recording, item->job, resource) : (struct recorded_writer){0};
    if (writer.job)
        say(printer, STYLE_FAINT, ", written by #%" PRIu32, writer.job->number);
    say(printer, STYLE_FAINT, "%s", resource->writes ? ", out" : "");
    for (size_t i = 0; i < item->outputs.count; i++) {
        const struct contents *contents = &item->outputs.items[i].contents;
        if (item->outputs.items[i].resource != resource)
            continue;
        if (contents->min.type != TYPE_NONE)
            say(printer, STYLE_PLAIN, " %s .. %s", scalar_rounded_text(contents->min, 4).text,
                scalar_rounded_text(contents->max, 4).text);
        if (contents->nan)
            say(printer, STYLE_BAD, " %s NaN", brief_count(contents->nan).text);
    }
    end_line(printer);
}

static void print_item(struct printer *printer, const struct trace_session *session,
                       const struct listed_dispatch *item)
{
    struct text note = {0};
    describe_outcome(item, &note);
    print_built(printer, NULL, outcome_style(item), &note);
    if (item->traced) {
        print_dispatch(printer, item->traced);
        print_coverage(printer, session_trace(session), &session_indexed(session)->summary);
        return;
    }
    if (item->job->labels)
        say_line(printer, STYLE_PLAIN, "%s", item->job->labels);
    size_t listed = 0;
    FOR_EACH_RESOURCE (resource, item->job)
        if (resource->region != NO_REGION && listed++ < MOST_BINDINGS_LISTED)
            print_recorded_binding(printer, session->recording, item, resource);
}

void draw_dispatch_details(struct canvas *canvas, struct rect area, const struct trace_session *session,
                           const struct listed_dispatch *item)
{
    area = draw_pane(canvas, area, item ? brief("Dispatch %" PRIu32, item->number).text : "Dispatch", NULL);
    struct task task = {0};
    struct page page = {0};
    struct printer printer = page_printer(&task, &page);
    if (item)
        print_item(&printer, session, item);
    if (printer_finish(&printer))
        page_draw_start(&page, canvas, area);
    page_free(&page);
}
