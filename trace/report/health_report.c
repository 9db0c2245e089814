/* Reports why a trace is incomplete or empty. The sentences come from health_explain() and why_empty(). */
#include "trace/report/health_report.h"

struct reason_printer {
    struct printer *printer;
    const char *prefix;
};

static void print_reason(void *context, const char *sentence)
{
    const struct reason_printer *reasons = context;
    say_line(reasons->printer, STYLE_WARNING, "%sincomplete: %s", reasons->prefix, sentence);
}

void print_health(struct printer *printer, const char *prefix, const struct trace *trace,
                  const struct health *health)
{
    struct reason_printer reasons = {.printer = printer, .prefix = prefix};
    health_explain(trace, health, print_reason, &reasons);

    const char *why = why_empty(trace, health);
    if (why)
        say_line(printer, STYLE_WARNING, "%snothing was recorded: %s", prefix, why);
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

    const char *why = why_empty(trace, health);
    if (why) {
        struct text note = {0};
        text_format(&note, "nothing was recorded: %s", why);
        json_built(json, NULL, &note);
    }
    json_close(json, ']');
}
