/* Reports the source line and the pattern of threads behind a finding or a difference. All but the filter in
 * `where` is about the first affected dispatch. */
#include "trace/report/explanation_report.h"

#include "trace/report/describe.h"

enum { MAX_SOURCE_BYTES = 200, MAX_JSON_RANGES = 32 };

/* What leads up to an instruction explains it, so more of that is shown. */
enum { INSTRUCTIONS_BEFORE = 4, INSTRUCTIONS_AFTER = 2 };

static void print_instructions(struct printer *printer, struct source_line focus)
{
    uint32_t first = focus.line - MIN(INSTRUCTIONS_BEFORE, focus.line - 1);
    for (uint32_t line = first; line <= focus.line + INSTRUCTIONS_AFTER; line++) {
        struct span text = source_text((struct source_line){.file = focus.file, .line = line});
        if (!text.start)
            return;
        bool is_focus = line == focus.line;
        say_label(printer, line == first ? "code" : "");
        say(printer, STYLE_ACCENT, "%s", is_focus ? "> " : "  ");
        say_line(printer, is_focus ? STYLE_PLAIN : STYLE_FAINT, "%.*s",
                 (int)MIN(text.length, MAX_SOURCE_BYTES), text.start);
    }
}

void print_source(struct printer *printer, struct source_line source)
{
    if (printer->omits_source)
        return;
    if (source.listing)
        print_instructions(printer, instruction_line(source));
    struct span line = source_text(source);
    if (!line.start)
        return;
    size_t indent = strspn(line.start, " \t");
    int length = (int)MIN(line.length - indent, MAX_SOURCE_BYTES);
    say_label(printer, "source");
    say(printer, STYLE_FAINT, "%" PRIu32 " | ", source.line);
    say_line(printer, STYLE_PLAIN, "%.*s", length, line.start + indent);
}

/* The threads of the first affected dispatch, or NULL if there is none or its threads have no numbers. */
static const struct thread_set *numbered_threads(const affected_list *affected)
{
    if (affected->count == 0 || !coordinate_known(&affected->items[0].dispatch->geometry, COORD_THREAD))
        return NULL;
    return &affected->items[0].threads;
}

static bool both_are(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Prints the exact filter if there is one, unless it only says "every thread" at greater length. */
static void say_pattern(struct printer *printer, const struct explanation *explanation)
{
    bool selects_all = explanation->everywhere && both_are(explanation->where, explanation->pattern);
    if (explanation->where && !selects_all) {
        say(printer, STYLE_ACCENT, "%s", explanation->where);
        return;
    }

    struct text text = {0};
    describe_pattern(explanation, &text);
    if (text.length)
        say(printer, STYLE_ACCENT, "%s", text.bytes);
    else
        say(printer, STYLE_PLAIN, "no short pattern");
    if (text.failed)
        task_out_of_memory(printer->task);
    text_free(&text);
}

static void print_where(struct printer *printer, const struct explanation *explanation,
                        const affected_list *affected)
{
    const struct affected *first = affected->items;
    say_label(printer, "where");
    say_pattern(printer, explanation);

    if (explanation->pattern && !explanation->exact)
        say(printer, STYLE_FAINT, "  (matches %s of the %s affected, and %s)",
            brief_count(explanation->covered).text, brief_count(first->threads.count).text,
            brief_plural(explanation->extra, "other", "others").text);
    if (explanation->lanes_estimated)
        say(printer, STYLE_FAINT, "  (lanes estimated, %" PRIu32 " to a subgroup)",
            lanes_per_subgroup(&first->dispatch->geometry));
    if (!explanation->where && affected->count > 1)
        say(printer, STYLE_FAINT, "  (in dispatch %" PRIu32 ", the first of %s affected)",
            first->dispatch->number, brief_count(affected->count).text);
    end_line(printer);
}

void print_explanation(struct printer *printer, const struct explanation *explanation,
                       const affected_list *affected)
{
    bool knows_threads = affected->count && affected->items[0].dispatch->geometry.known != KNOWS_NOTHING;
    bool says_it_by_elements =
        knows_threads && affected->items[0].dispatch->is_array && explanation->elements;
    if (explanation->where || (knows_threads && !says_it_by_elements))
        print_where(printer, explanation, affected);

    if (explanation->elements && !both_are(explanation->elements, explanation->pattern))
        say_field(printer, "elements", STYLE_ACCENT, "%s", explanation->elements);

    const struct thread_set *threads = numbered_threads(affected);
    if (threads && threads->count > 1 && !affected->items[0].dispatch->is_array)
        say_field(printer, "threads", STYLE_PLAIN, "%s",
                  explanation->by_thread ? explanation->by_thread : thread_set_text(threads).text);

    if (explanation->hint)
        say_field(printer, "hint", STYLE_PLAIN, "%s", explanation->hint);
}

static void json_ranges(struct json *json, const struct thread_set *threads)
{
    struct run_cursor at = {.set = threads};
    for (int i = 0; i < MAX_JSON_RANGES && run_next(&at); i++) {
        json_open(json, NULL, '[');
        json_unsigned(json, NULL, at.run.first);
        json_unsigned(json, NULL, at.run.end - 1);
        json_close(json, ']');
    }
}

void json_explanation(struct json *json, const struct explanation *explanation, const affected_list *affected)
{
    json_string(json, "where", explanation->where);
    json_string(json, "pattern", explanation->pattern);
    json_bool(json, "approximate", explanation->pattern && !explanation->exact);
    json_string(json, "elements", explanation->elements);
    json_string(json, "hint", explanation->hint);
    json_unsigned(json, "threads", affected->count ? affected->items[0].threads.count : 0);

    const struct thread_set *threads = numbered_threads(affected);
    json_open(json, "thread_ranges", '[');
    if (threads)
        json_ranges(json, threads);
    json_close(json, ']');
}
