/* Each side's assignment is put as the first link of `why` would put it. */
#include "trace/report/step_diff_report.h"

#include "trace/report/chain_report.h"
#include "trace/report/step_text.h"
#include "trace/report/steps_report.h"

static void print_assignment(struct printer *printer, size_t side, struct value_ref ref)
{
    struct text text = {0};
    struct chain_link link = link_of_value(printer->task, ref);
    struct source_line line = step_site(ref.step)->line;
    text_format(&text, "%s  ", source_line_text(line).text);
    describe_link(&link, &text);
    print_built(printer, side ? "B" : "A", STYLE_PLAIN, &text);
    text_free(&text);
    if (source_text(line).start) {
        say_label(printer, "");
        say_source_text(printer, STYLE_FAINT, line);
        end_line(printer);
    }
}

void print_step_diff(struct printer *printer, const struct step_diff *diff)
{
    if (diff->first[1].step.thread) {
        say_line(printer, STYLE_STRONG, "the first value to differ is in %s",
                 step_thread_name(diff->first[1].step.thread).text);
        print_assignment(printer, 0, diff->first[0]);
        print_assignment(printer, 1, diff->first[1]);
    }
    if (diff->first_unpaired.thread) {
        say_line(printer, STYLE_STRONG, "the first assignment that only one makes is in %s",
                 step_thread_name(diff->first_unpaired.thread).text);
        print_assignment(printer, diff->unpaired_side,
                         (struct value_ref){.step = diff->first_unpaired, .is_outcome = true});
    }

    if (steps_differ(diff))
        say(printer, STYLE_STRONG, "the steps differ in %s of %s", brief_count(diff->differing_threads).text,
            brief_plural(diff->threads, "thread", "threads").text);
    else if (diff->threads_left_out == 0)
        say(printer, STYLE_GOOD, "the steps of %s agree",
            brief_plural(diff->threads, "thread", "threads").text);
    else
        say(printer, STYLE_WARNING, "not equal, as the steps are incomplete");
    say(printer, STYLE_PLAIN, ": %s of %s differ", brief_count(diff->differing).text,
        brief_plural(diff->compared, "assignment", "assignments").text);
    for (size_t side = 0; side < 2; side++)
        if (diff->unpaired[side])
            say(printer, STYLE_PLAIN, ", %s only in %c", brief_count(diff->unpaired[side]).text, "AB"[side]);
    end_line(printer);
    if (diff->threads_left_out)
        say_field(printer, "left out", STYLE_WARNING,
                  "%s that only one trace has, or whose steps did not all fit",
                  brief_plural(diff->threads_left_out, "thread", "threads").text);
}

static void json_assignment(struct json *json, const char *key, struct value_ref ref)
{
    if (!ref.step.thread) {
        json_null(json, key);
        return;
    }
    json_open(json, key, '{');
    json_step_place(json, ref.step);
    json_string(json, "name", assigned_variable(ref.step).text);
    json_step_value(json, "value", ref);
    json_close(json, '}');
}

void json_step_diff(struct json *json, const struct step_diff *diff)
{
    if (!diff) {
        json_null(json, "steps");
        return;
    }
    json_open(json, "steps", '{');
    json_unsigned(json, "threads", diff->threads);
    json_unsigned(json, "differing_threads", diff->differing_threads);
    json_unsigned(json, "threads_left_out", diff->threads_left_out);
    json_unsigned(json, "compared", diff->compared);
    json_unsigned(json, "differing", diff->differing);
    json_unsigned(json, "only_a", diff->unpaired[0]);
    json_unsigned(json, "only_b", diff->unpaired[1]);
    json_assignment(json, "a", diff->first[0]);
    json_assignment(json, "b", diff->first[1]);
    json_assignment(json, "unpaired", (struct value_ref){diff->first_unpaired, WHOLE_VALUE, true});
    json_string(json, "unpaired_side",
                diff->first_unpaired.thread ? (const char *[]){"A", "B"}[diff->unpaired_side] : NULL);
    json_close(json, '}');
}
