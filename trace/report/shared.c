#include "trace/report/report.h"

enum { JSON_RANGES = 32 };

void print_built(struct printer *printer, const char *label, enum style style, struct text *text)
{
    if (text->failed)
        task_out_of_memory(printer->task);
    if (text->length) {
        if (label)
            say_label(printer, label);
        say(printer, style, "%s", text->bytes);
        end_line(printer);
    }
    text_free(text);
}

struct prefixed {
    struct printer *printer;
    const char *prefix;
};

static void print_reason(void *context, const char *sentence)
{
    const struct prefixed *prefixed = context;
    say(prefixed->printer, STYLE_WARNING, "%sincomplete: %s", prefixed->prefix, sentence);
    end_line(prefixed->printer);
}

void print_health(struct printer *printer, const char *prefix, const struct trace *trace,
                  const struct health *health)
{
    health_explain(trace, health, print_reason, &(struct prefixed){printer, prefix});
    if (why_empty(trace, health)) {
        say(printer, STYLE_WARNING, "%snothing was recorded: %s", prefix, why_empty(trace, health));
        end_line(printer);
    }
}

static void add_note(void *json, const char *sentence)
{
    json_string(json, NULL, sentence);
}

void json_notes(struct json *json, const char *key, const struct trace *trace, const struct health *health)
{
    json_open(json, key, '[');
    health_explain(trace, health, add_note, json);
    for (size_t i = 0; i < trace->notes.count; i++)
        add_note(json, trace->notes.items[i]);
    if (why_empty(trace, health)) {
        char note[256];
        snprintf(note, sizeof note, "nothing was recorded: %s", why_empty(trace, health));
        add_note(json, note);
    }
    json_close(json, ']');
}

struct brief triple_text(const struct geometry *geometry, uint64_t thread, enum coordinate first)
{
    return brief("[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", coordinate_of(geometry, thread, first),
                 coordinate_of(geometry, thread, first + 1), coordinate_of(geometry, thread, first + 2));
}

void json_group_and_local(struct json *json, const struct geometry *geometry, uint64_t thread)
{
    if (knows_only_groups(geometry))
        json_literal(json, "group", triple_text(geometry, thread, COORD_GROUP_X).text);
    if (geometry->known == KNOWS_GROUP_AND_LOCAL)
        json_literal(json, "local", triple_text(geometry, thread, COORD_LOCAL_X).text);
}

static bool threads_are_numbered(const affected_list *affected)
{
    return affected->count && coordinate_known(&affected->items[0].dispatch->geometry, COORD_THREAD);
}

static void print_pattern(struct printer *printer, const struct explanation *explanation,
                          const affected_list *affected)
{
    const struct affected *first = affected->items;
    say_label(printer, "where");
    if (explanation->where &&
        (!explanation->everywhere || strcmp(explanation->where, explanation->pattern) != 0)) {
        say(printer, STYLE_ACCENT, "%s", explanation->where);
    } else {
        struct text text = {0};
        describe_pattern(explanation, &text);
        say(printer, text.length ? STYLE_ACCENT : STYLE_PLAIN, "%s",
            text.length ? text.bytes : "no short pattern");
        if (text.failed)
            task_out_of_memory(printer->task);
        text_free(&text);
    }
    if (explanation->pattern && !explanation->exact)
        say(printer, STYLE_FAINT, "  (%s of the %s, and %s)", brief_count(explanation->covered).text,
            brief_count(first->threads.count).text, brief_plural(explanation->extra, "other", "others").text);
    if (explanation->lanes_estimated)
        say(printer, STYLE_FAINT, "  (lanes estimated, %" PRIu32 " to a subgroup)",
            lanes_per_subgroup(&first->dispatch->geometry));
    if (!explanation->where && affected->count > 1)
        say(printer, STYLE_FAINT, "  (in dispatch %" PRIu32 "; it goes on in %s more)",
            first->dispatch->number, brief_count(affected->count - 1).text);
    end_line(printer);
}

void print_explanation(struct printer *printer, const struct explanation *explanation,
                       const affected_list *affected)
{
    const struct thread_set *threads =
        affected->count ? &affected->items[0].threads : &(struct thread_set){0};
    if (explanation->where ||
        (affected->count && affected->items[0].dispatch->geometry.known != KNOWS_NOTHING))
        print_pattern(printer, explanation, affected);
    if (explanation->elements &&
        !(explanation->pattern && strcmp(explanation->elements, explanation->pattern) == 0)) {
        say_label(printer, "elements");
        say(printer, STYLE_ACCENT, "%s", explanation->elements);
        end_line(printer);
    }
    if (threads->count > 1 && threads_are_numbered(affected) && !affected->items[0].dispatch->is_array) {
        say_label(printer, "threads");
        say(printer, STYLE_PLAIN, "%s",
            explanation->by_thread ? explanation->by_thread : thread_set_text(threads).text);
        end_line(printer);
    }
    if (explanation->hint) {
        say_label(printer, "hint");
        say(printer, STYLE_PLAIN, "%s", explanation->hint);
        end_line(printer);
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
    json_open(json, "thread_ranges", '[');
    struct run_cursor at = {.set = threads_are_numbered(affected) ? &affected->items[0].threads
                                                                  : &(struct thread_set){.count = 0}};
    for (int i = 0; i < JSON_RANGES && run_next(&at); i++) {
        json_open(json, NULL, '[');
        json_unsigned(json, NULL, at.run.first);
        json_unsigned(json, NULL, at.run.end - 1);
        json_close(json, ']');
    }
    json_close(json, ']');
}

void print_source(struct printer *printer, struct source_line source)
{
    struct span line = source_text(source);
    if (!line.start)
        return;
    size_t indent = strspn(line.start, " \t");
    say_label(printer, "source");
    say(printer, STYLE_FAINT, "%" PRIu32 " | ", source.line);
    say(printer, STYLE_PLAIN, "%.*s", (int)MIN(line.length - indent, 200), line.start + indent);
    end_line(printer);
}
