/* Prints a list of dispatches. A table leaves out the columns that are empty, so one layout serves traces and
 * recordings, timed or not. */
#include "trace/report/dispatch_list_report.h"

#include "trace/report/coverage_report.h"
#include "trace/report/describe.h"
#include "trace/report/health_report.h"
#include "trace/report/output_report.h"

enum {
    LISTED_WHOLE = 100, /* a list that is no longer is never cut down */
    FIRST_LISTED = 20,
    LAST_LISTED = 5,
    SLOWEST_LISTED = 10,
    LISTED_FOR_EACH_REASON = 20,
    KERNELS_LISTED = 200,
    MAX_LABEL_BYTES = 48
};

#define DISPATCH_HEADINGS "dispatch,kernel,labels,groups,ms,findings,output,min,max,NaN,Inf,note"
enum { CELLS_BEFORE_OUTPUT = 6, OUTPUT_CELLS = 5 };

/* ---- Choosing the rows of a long list ---- */

static bool has_findings(const struct listed_dispatch *item)
{
    return item->findings > 0;
}

static bool was_missed(const struct listed_dispatch *item)
{
    return item->status == DISPATCH_UNTOUCHED || item->status == DISPATCH_SKIPPED;
}

static bool is_unfinished(const struct listed_dispatch *item)
{
    return item->status == DISPATCH_UNFINISHED;
}

static bool is_not_left_out(const struct listed_dispatch *item)
{
    return item->status != DISPATCH_LEFT_OUT;
}

static void choose_first(const struct dispatch_list *list, bool (*test)(const struct listed_dispatch *),
                         bool *chosen)
{
    size_t found = 0;
    for (size_t i = 0; i < list->dispatches.count && found < LISTED_FOR_EACH_REASON; i++) {
        if (test(&list->dispatches.items[i])) {
            chosen[i] = true;
            found++;
        }
    }
}

static void choose_slowest(const struct dispatch_list *list, bool *chosen)
{
    const struct listed_dispatch *items = list->dispatches.items;
    for (size_t round = 0; round < SLOWEST_LISTED; round++) {
        size_t slowest = SIZE_MAX;
        for (size_t i = 0; i < list->dispatches.count; i++)
            if (items[i].is_timed && !chosen[i] && (slowest == SIZE_MAX || items[i].ms > items[slowest].ms))
                slowest = i;
        if (slowest != SIZE_MAX)
            chosen[slowest] = true;
    }
}

/* Returns a flag for each dispatch, for the caller to free. */
static bool *choose_rows(struct task *task, const struct dispatch_list *list, bool lists_all)
{
    static bool (*const reasons[])(const struct listed_dispatch *) = {
        is_not_left_out, has_findings, has_nan_output, has_new_nan_output, was_missed, is_unfinished};
    size_t count = list->dispatches.count;
    bool *chosen = allocate(task, count, sizeof *chosen);
    if (!chosen)
        return NULL;

    bool is_whole = lists_all || count <= LISTED_WHOLE;
    if (!is_whole)
        choose_slowest(list, chosen);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        choose_first(list, reasons[i], chosen);
    for (size_t i = 0; i < count; i++)
        if (is_whole || i < FIRST_LISTED || i + LAST_LISTED >= count)
            chosen[i] = true;
    return chosen;
}

/* ---- The table of dispatches ---- */

struct brief ms_text(double ms)
{
    return brief("%.3f", ms);
}

static void add_empty_cells(struct printer *printer, struct table *table, int count)
{
    for (int i = 0; i < count; i++)
        table_add(printer, table, STYLE_PLAIN, "");
}

/* The innermost labels say the most, so a long row of them loses its start. */
static void add_labels(struct printer *printer, struct table *table, const struct listed_dispatch *item)
{
    struct text all = {0};
    for (size_t i = 0; i < item->labels.count; i++)
        text_format(&all, "%s%s", i ? " > " : "", item->labels.items[i]);

    const char *shown = text_string(&all);
    while (all.length - (size_t)(shown - text_string(&all)) > MAX_LABEL_BYTES)
        utf8_next(&shown);
    table_add(printer, table, STYLE_PLAIN,
              brief("%s%s", shown == text_string(&all) ? "" : "...", shown).text);
    if (all.failed)
        task_out_of_memory(printer->task);
    text_free(&all);
}

struct brief listed_groups_text(const struct listed_dispatch *item)
{
    if (item->knows_groups)
        return extent_text(item->groups);
    return brief("%s", item->is_indirect ? "indirect" : "");
}

static void start_remark(struct text *note)
{
    if (note->length)
        text_add(note, "; ");
}

/* It gives no count, since the finding's own is of all dispatches. */
static void name_finding(const struct finding *finding, struct text *out)
{
    const char *kind = finding->kind == KIND_NAN ? non_finite_noun(finding) : kind_names[finding->kind];
    struct brief line = source_line_text(finding->source);
    text_format(out, "%s in \"%s\"%s%s", kind, finding->tag, *line.text ? " at " : "", line.text);
}

void describe_outcome(const struct listed_dispatch *item, struct text *note)
{
    if (item->status != DISPATCH_TRACED && item->status != DISPATCH_RECORDED)
        text_add(note, dispatch_status_names[item->status]);
    if (item->reason)
        text_format(note, ": %s", item->reason);

    const char *problem = item->job ? item->job->finding : item->past_limit;
    if (problem) {
        start_remark(note);
        text_add(note, problem);
    }
    if (item->first_finding) {
        start_remark(note);
        name_finding(item->first_finding, note);
    }
    if (item->traced && was_renumbered(item->traced)) {
        start_remark(note);
        text_format(note, "recorded as %" PRIu32, item->traced->recorded_number);
    }
    if (item->unchecked) {
        start_remark(note);
        text_format(note, "%s unchecked", brief_plural(item->unchecked, "operation", "operations").text);
    }
}

enum style outcome_style(const struct listed_dispatch *item)
{
    if (item->findings > 0)
        return STYLE_BAD;
    bool is_routine = item->status == DISPATCH_TRACED && item->unchecked == 0;
    return is_routine || item->status == DISPATCH_LEFT_OUT ? STYLE_FAINT : STYLE_WARNING;
}

static void add_note(struct printer *printer, struct table *table, const struct listed_dispatch *item)
{
    struct text note = {0};
    describe_outcome(item, &note);
    table_add(printer, table, outcome_style(item), text_string(&note));
    if (note.failed)
        task_out_of_memory(printer->task);
    text_free(&note);
}

static void add_output(struct printer *printer, struct table *table, const struct dispatch_output *output)
{
    const struct contents *contents = &output->contents;
    table_add(printer, table, contents->nan ? STYLE_BAD : STYLE_PLAIN,
              brief("%s %s", output_name_text(output).text, contents_type_name(contents)).text);
    table_add_figure(printer, table, contents->min);
    table_add_figure(printer, table, contents->max);
    table_add_nonzero(printer, table, STYLE_BAD, contents->nan);
    table_add_nonzero(printer, table, STYLE_BAD, contents->inf);
}

/* Each output after the first gets a row of its own. */
static void add_dispatch_rows(struct printer *printer, struct table *table,
                              const struct listed_dispatch *item)
{
    bool is_bad = item->findings > 0 || has_nan_output(item);
    table_add(printer, table, is_bad ? STYLE_BAD : STYLE_STRONG, brief_unsigned(item->number).text);
    table_add(printer, table, STYLE_ACCENT, item->kernel ? item->kernel : "");
    add_labels(printer, table, item);
    table_add(printer, table, STYLE_PLAIN, listed_groups_text(item).text);
    table_add(printer, table, STYLE_PLAIN, item->is_timed ? ms_text(item->ms).text : "");
    table_add_nonzero(printer, table, STYLE_BAD, item->findings);
    if (item->outputs.count > 0)
        add_output(printer, table, &item->outputs.items[0]);
    else
        add_empty_cells(printer, table, OUTPUT_CELLS);
    add_note(printer, table, item);

    for (size_t i = 1; i < item->outputs.count; i++) {
        add_empty_cells(printer, table, CELLS_BEFORE_OUTPUT);
        add_output(printer, table, &item->outputs.items[i]);
        add_empty_cells(printer, table, 1);
    }
}

static void add_gap_row(struct printer *printer, struct table *table)
{
    table_add(printer, table, STYLE_FAINT, "...");
    add_empty_cells(printer, table, (int)strlen(table->alignment) - 1);
}

static void print_dispatch_table(struct printer *printer, const struct dispatch_list *list, bool lists_all)
{
    bool *chosen = choose_rows(printer->task, list, lists_all);
    if (!chosen)
        return;

    struct table table = {.alignment = "rlllrrlrrrrl"};
    table_headings(printer, &table, DISPATCH_HEADINGS);
    size_t unlisted = 0;
    for (size_t i = 0; i < list->dispatches.count; i++) {
        if (chosen[i])
            add_dispatch_rows(printer, &table, &list->dispatches.items[i]);
        else if (i == 0 || chosen[i - 1])
            add_gap_row(printer, &table);
        if (!chosen[i])
            unlisted++;
    }
    table_print(printer, &table);
    free(chosen);

    if (unlisted > 0)
        say_line(printer, STYLE_FAINT,
                 "and %s more: pick with --kernel or --dispatch A..B, or list all with --dispatch 0..",
                 brief_count(unlisted).text);
}

/* ---- The table of kernels ---- */

static void add_kernel_row(struct printer *printer, struct table *table, const struct kernel_total *total,
                           double all_ms)
{
    table_add(printer, table, STYLE_ACCENT, total->kernel ? total->kernel : "(unnamed)");
    table_add(printer, table, STYLE_PLAIN, brief_count(total->dispatches).text);
    if (total->timed > 0) {
        table_add(printer, table, STYLE_PLAIN, ms_text(total->ms).text);
        table_add(printer, table, STYLE_PLAIN,
                  all_ms > 0 ? brief("%.1f%%", 100 * total->ms / all_ms).text : "");
        table_add(printer, table, STYLE_PLAIN, ms_text(total->ms / (double)total->timed).text);
        table_add_nonzero(printer, table, STYLE_WARNING, total->dispatches - total->timed);
    } else {
        add_empty_cells(printer, table, 4);
    }
    table_add_nonzero(printer, table, STYLE_BAD, total->with_findings);
    table_add_nonzero(printer, table, STYLE_WARNING, total->by_status[DISPATCH_UNTOUCHED]);
    table_add_nonzero(printer, table, STYLE_FAINT, total->by_status[DISPATCH_LEFT_OUT]);
    table_add_nonzero(printer, table, STYLE_WARNING, total->by_status[DISPATCH_UNFINISHED]);
    table_add_nonzero(printer, table, STYLE_WARNING, total->by_status[DISPATCH_SKIPPED]);
}

static void print_kernel_table(struct printer *printer, const struct dispatch_list *list, bool lists_all)
{
    size_t listed = lists_all ? list->kernels.count : MIN(list->kernels.count, KERNELS_LISTED);
    struct table table = {.alignment = "lrrrrrrrrrr"};
    table_headings(printer, &table,
                   "kernel,dispatches,ms,share,ms each,not timed,with findings,untouched,left out,"
                   "unfinished,skipped");
    for (size_t i = 0; i < listed; i++)
        add_kernel_row(printer, &table, &list->kernels.items[i], list->all.ms);
    table_print(printer, &table);
    say_unlisted(printer, list->kernels.count, listed);
}

/* ---- The whole ---- */

static void print_title(struct printer *printer, const char *name, const char *device,
                        const struct dispatch_list *list)
{
    say(printer, STYLE_STRONG, "%s", name);
    say(printer, STYLE_PLAIN, ": ");
    if (list->unfiltered > list->all.dispatches)
        say(printer, STYLE_PLAIN, "%s of ", brief_count(list->all.dispatches).text);
    say(printer, STYLE_PLAIN, "%s, in %s", brief_plural(list->unfiltered, "dispatch", "dispatches").text,
        brief_plural(list->kernels.count, "kernel", "kernels").text);
    if (list->all.timed > 0)
        say(printer, STYLE_PLAIN, ", %s ms", ms_text(list->all.ms).text);
    if (device)
        say(printer, STYLE_FAINT, ", on %s", device);
    end_line(printer);
}

static void print_tables(struct printer *printer, const struct dispatch_list *list, bool lists_all)
{
    if (list->dispatches.count == 0)
        return;
    end_line(printer);
    print_dispatch_table(printer, list, lists_all);
    end_line(printer);
    print_kernel_table(printer, list, lists_all);
}

void print_traced_dispatches(struct printer *printer, const struct trace *trace,
                             const struct summary *summary, const struct dispatch_list *list, bool lists_all)
{
    print_title(printer, trace->name, trace->device, list);
    print_coverage(printer, trace, summary);
    if (!summary->health.complete || trace->dispatches.count == 0)
        print_health(printer, "", trace, &summary->health);
    print_tables(printer, list, lists_all);
}

void print_recorded_dispatches(struct printer *printer, const struct recording *recording,
                               const struct dispatch_list *list, const struct first_nan *first_nan,
                               bool lists_all)
{
    const char *device = recording->jobs.count ? recording->jobs.items[0].device : NULL;
    print_title(printer, recording->folder, device, list);
    if (recording->incomplete)
        say_line(printer, STYLE_WARNING, "incomplete: %s", recording->incomplete);
    print_tables(printer, list, lists_all);
    print_first_nan(printer, recording, list, first_nan);
}
