/* Goes through a thread's steps once, and marks each place where some were left out. */
#include "trace/report/steps_report.h"

#include "trace/report/step_text.h"
#include "trace/steps/navigate.h"

enum { NUMBER_WIDTH = 7 };

const char *steps_caveat(const struct steps *steps)
{
    if (!steps_changed_outputs(steps))
        return NULL;
    return "The run that recorded these steps gave other outputs than a run that did not.";
}

void say_source_text(struct printer *printer, enum style style, struct source_line line)
{
    struct span text = source_text(line);
    size_t indent = text.start ? MIN(strspn(text.start, " \t"), text.length) : 0;
    if (text.start)
        say(printer, style, "%.*s", (int)(text.length - indent), text.start + indent);
}

/* ---- Text ---- */

static void print_cut(struct printer *printer, uint32_t first, uint32_t end)
{
    say_line(printer, STYLE_WARNING, "%*s  steps %" PRIu32 " to %" PRIu32 " did not fit, and were left out",
             NUMBER_WIDTH, "...", first, end - 1);
}

static void print_line_heading(struct printer *printer, struct step step)
{
    struct source_line line = step_site(step)->line;
    say(printer, STYLE_ACCENT, "%s  ", line.line ? source_line_text(line).text : step_function_name(step));
    say_source_text(printer, STYLE_FAINT, line);
    end_line(printer);
}

void print_story(struct printer *printer, struct thread_steps *thread, bool every_instruction)
{
    say(printer, STYLE_STRONG, "%s", step_thread_name(thread).text);
    say_line(printer, STYLE_PLAIN, ": %s", brief_plural(thread->logged->steps, "step", "steps").text);
    if (steps_caveat(thread->steps))
        say_line(printer, STYLE_WARNING, "%s", steps_caveat(thread->steps));

    struct text text = {0};
    struct source_line line = {.line = NO_INDEX};
    for (struct step step = first_step_of(thread, 0); step.thread && printer_ok(printer);
         step = step_after(step)) {
        if (step.record == thread->gap && same_step(step, first_step_of(thread, step.record)))
            print_cut(printer, thread->gap_start, step_number(step));
        if (!every_instruction && !is_story_step(step))
            continue;
        if (!same_source_line(line, step_site(step)->line))
            print_line_heading(printer, step);
        line = step_site(step)->line;

        uint32_t component;
        say(printer, STYLE_FAINT, "%*" PRIu32 "  ", NUMBER_WIDTH, step_number(step));
        describe_step(step, &text);
        print_built(printer, NULL, find_non_finite(step, &component) ? STYLE_BAD : STYLE_PLAIN, &text);
    }
    if (thread_lacks_end(thread))
        print_cut(printer, thread->end, thread->logged->steps);
    text_free(&text);
}

/* ---- JSON ---- */

static void json_step(struct json *json, struct step step)
{
    const struct step_site *site = step_site(step);
    struct value_ref ref = {.step = step, .component = WHOLE_VALUE, .is_outcome = true};
    struct brief name = assigned_variable(step),
                 type = step_type_name(&step_program(step)->types, site->type);
    json_open(json, NULL, '{');
    json_unsigned(json, "step", step_number(step));
    json_source(json, "file", "line", site->line);
    json_string(json, "function", step_function_name(step));
    json_string(json, "name", *name.text ? name.text : NULL);
    json_string(json, "type", *type.text ? type.text : NULL);
    json_step_value(json, "value", ref);
    json_string(json, "op", site->op);

    struct text element = {0};
    if (add_value_name(ref, &element))
        json_built(json, "element", &element);
    else
        json_null(json, "element");
    json_bool(json, "derived", site->is_derived);
    json_close(json, '}');
}

static void json_cut(struct json *json, uint32_t first, uint32_t end)
{
    json_open(json, NULL, '{');
    json_unsigned(json, "first", first);
    json_unsigned(json, "last", end - 1);
    json_close(json, '}');
}

void print_story_json(struct printer *printer, struct thread_steps *thread)
{
    struct json json = json_begin(printer);
    json_unsigned(&json, "dispatch", thread->steps->dispatch->number);
    json_unsigned(&json, "thread", thread->logged->number);
    json_unsigned(&json, "executed", thread->logged->steps);
    json_bool(&json, "changed_outputs", steps_changed_outputs(thread->steps));
    json_open(&json, "cuts", '[');
    if (thread->gap != NO_INDEX)
        json_cut(&json, thread->gap_start, thread->logged->resumed_step);
    if (thread_lacks_end(thread))
        json_cut(&json, thread->end, thread->logged->steps);
    json_close(&json, ']');

    json_open(&json, "steps", '[');
    for (struct step step = first_step_of(thread, 0); step.thread && printer_ok(printer);
         step = step_after(step))
        json_step(&json, step);
    json_close(&json, ']');
    json_finish(printer, &json);
}
