/* Goes from the dispatch to its worst element, and on to the instruction and the verdict. */
#include "trace/report/bisect_report.h"

#include "trace/report/step_text.h"
#include "trace/report/steps_report.h"

/* The step to name, of a pair in which either may be none. */
static struct value_ref either(const struct value_pair *pair)
{
    return pair->of[0].step.thread ? pair->of[0] : pair->of[1];
}

static void print_pair(struct printer *printer, const char *label, const struct value_pair *pair)
{
    struct step step = either(pair).step;
    say_label(printer, label);
    say(printer, STYLE_ACCENT, "%s", source_line_text(step_site(step)->line).text);
    say(printer, STYLE_PLAIN, ", %s, step %" PRIu32 ":  ", step_thread_name(step.thread).text,
        step_number(step));
    say_source_text(printer, STYLE_FAINT, step_site(step)->line);
    end_line(printer);

    struct text text = {0};
    for (size_t side = 0; side < 2; side++) {
        struct value_ref ref = pair->of[side];
        if (!ref.step.thread)
            continue;
        text_format(&text, "%c: ", "AB"[side]);
        if (passes_value_on(ref.step)) {
            text_add(&text, add_value_name(ref, &text) ? " is " : "");
        } else {
            add_operation_text(ref, &text);
            text_add(&text, " gives ");
        }
        add_step_value(ref, &text);
        print_built(printer, "", STYLE_PLAIN, &text);
    }
    text_free(&text);
}

static void print_verdict(struct printer *printer, const struct disagreement *cause)
{
    static const char *const meanings[] = {
        [DISAGREEMENT_UNKNOWN] = "not found",
        [DISAGREEMENT_ROUNDING] = "rounding",
        [DISAGREEMENT_UNDEFINED] = "undefined behaviour",
        [DISAGREEMENT_RACE] = "a race",
        [DISAGREEMENT_DIFFERS] = "a real disagreement",
    };
    say_label(printer, "cause");
    say(printer, cause->verdict <= DISAGREEMENT_ROUNDING ? STYLE_WARNING : STYLE_BAD, "%s",
        meanings[cause->verdict]);
    say_line(printer, STYLE_PLAIN, ": %s", cause->reason);
}

static void print_cause(struct printer *printer, const struct bisection *bisection)
{
    const struct disagreement *cause = &bisection->cause;
    const struct mismatch *mismatch = &bisection->mismatch;
    say_field(printer, "worst", STYLE_PLAIN, "%s: %s on A, %s on B", element_text(&bisection->element).text,
              scalar_text(mismatch->worst.values[0]).text, scalar_text(mismatch->worst.values[1]).text);
    if (bisection->store.thread)
        say_field(printer, "", STYLE_PLAIN, "written by %s at %s",
                  step_thread_name(bisection->store.thread).text,
                  source_line_text(step_site(bisection->store)->line).text);
    if (cause->verdict == DISAGREEMENT_ROUNDING && cause->amplified.of[0].step.thread)
        print_pair(printer, "grows at", &cause->amplified);
    if (either(&cause->at).step.thread)
        print_pair(printer, cause->verdict == DISAGREEMENT_UNKNOWN ? "traced to" : "starts at", &cause->at);
    print_verdict(printer, cause);
    if (bisection->changed_outputs)
        say_field(printer, "note", STYLE_WARNING,
                  "recording the steps changed the outputs, so they may not show what the plain runs did");
    if (cause->verdict == DISAGREEMENT_ROUNDING)
        say_field(printer, "next", STYLE_PLAIN, "--rtol and --atol look past small differences");
}

void print_bisection(struct printer *printer, const struct bisection *bisection)
{
    const struct job *job = bisection->element.job;
    struct brief agreed =
        brief_plural(bisection->compared - (job != NULL), "dispatch agrees", "dispatches agree");
    if (job) {
        say(printer, STYLE_STRONG, "dispatch %" PRIu32 " (%s) differs", job->number, job->kernel);
        say(printer, STYLE_PLAIN, " in %s of %s", brief_count(bisection->mismatch.differing).text,
            brief_plural(bisection->mismatch.compared, "element", "elements").text);
        if (bisection->compared > 1)
            say(printer, STYLE_PLAIN, "; before it, %s", agreed.text);
    } else {
        if (bisection->skipped)
            say(printer, STYLE_WARNING, "not all compared");
        else
            say(printer, STYLE_GOOD, "equal");
        say(printer, STYLE_PLAIN, ": %s", agreed.text);
    }
    end_line(printer);
    say_field(printer, "A", STYLE_PLAIN, "%s", bisection->devices[0]);
    say_field(printer, "B", STYLE_PLAIN, "%s", bisection->devices[1]);
    if (bisection->skipped)
        say_field(printer, "skipped", STYLE_WARNING, "%s, the first being %s",
                  brief_plural(bisection->skipped, "dispatch", "dispatches").text, bisection->why_skipped);
    if (job)
        print_cause(printer, bisection);
}

/* ---- JSON ---- */

static void json_value_of(struct json *json, const char *key, struct value_ref ref)
{
    json_scalar(json, key, ref.step.thread ? ref_scalar(ref) : (struct scalar){0});
}

static void json_cause(struct json *json, const struct disagreement *cause)
{
    struct step step = either(&cause->at).step;
    json_unsigned_if(json, "thread", step.thread, step.thread ? step.thread->logged->number : 0);
    json_unsigned_if(json, "step", step.thread, step.thread ? step_number(step) : 0);
    json_source(json, "file", "line", step.thread ? step_site(step)->line : (struct source_line){0});
    json_string(json, "op", step.thread ? step_site(step)->op : NULL);
    json_step_operands(json, "operands", cause->at.of[0]);
    json_step_operands(json, "operands_b", cause->at.of[1]);
    json_value_of(json, "a", cause->at.of[0]);
    json_value_of(json, "b", cause->at.of[1]);
    json_string(json, "verdict", disagreement_names[cause->verdict]);
    json_string(json, "reason", *cause->reason ? cause->reason : NULL);
}

void print_bisection_json(struct printer *printer, const struct bisection *bisection)
{
    const struct recorded_element *element = &bisection->element;
    const struct job *job = element->job;
    struct step store = bisection->store;
    struct json json = json_begin(printer);
    json_bool(&json, "equal", bisection_is_equal(bisection));
    json_string(&json, "device_a", bisection->devices[0]);
    json_string(&json, "device_b", bisection->devices[1]);
    json_unsigned(&json, "compared", bisection->compared);
    json_unsigned(&json, "skipped", bisection->skipped);
    json_string(&json, "why_skipped", bisection->skipped ? bisection->why_skipped : NULL);

    json_unsigned_if(&json, "dispatch", job, job ? job->number : 0);
    json_string(&json, "kernel", job ? job->kernel : NULL);
    json_unsigned_if(&json, "set", job, job ? element->resource->set : 0);
    json_unsigned_if(&json, "binding", job, job ? element->resource->binding : 0);
    json_unsigned_if(&json, "element", job, element->index);
    json_scalar(&json, "element_a", bisection->mismatch.worst.values[0]);
    json_scalar(&json, "element_b", bisection->mismatch.worst.values[1]);
    json_unsigned_if(&json, "writer", store.thread, store.thread ? store.thread->logged->number : 0);
    json_bool(&json, "changed_outputs", bisection->changed_outputs);
    json_cause(&json, &bisection->cause);
    json_finish(printer, &json);
}
