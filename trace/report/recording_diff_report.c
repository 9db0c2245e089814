/* Reports the diff of two recordings: the dispatch to blame and why, then every pair of dispatches that
 * differs and, after a replay, the error that each adds. */
#include "trace/report/recording_diff_report.h"

#include "trace/report/describe.h"
#include "trace/report/mismatch_report.h"

enum { DISPATCHES_LISTED = 200, RANKS_LISTED = 20 };

/* In the table, and in JSON. */
static const char *const verdict_names[] = {[PAIR_EQUAL] = "equal",
                                            [PAIR_OUTPUTS_DIFFER] = "outputs differ",
                                            [PAIR_INPUTS_DIFFER] = "inputs differ",
                                            [PAIR_UNMATCHED] = "unmatched"};
static const char *const cause_names[] = {[CAUSE_CODE] = "code",
                                          [CAUSE_CONSTANTS] = "constants",
                                          [CAUSE_INPUTS] = "inputs",
                                          [CAUSE_KERNEL] = "kernel"};

/* The dispatch that a pair is listed under: B's, unless only A has it. */
static const struct job *listed_job(const struct job_pair *pair)
{
    return pair->of[1] ? pair->of[1] : pair->of[0];
}

/* ---- The first difference ---- */

/* The pair to blame if there is one, or else the first that differs, or else the first that is unmatched.
 * After a replay that found none to blame, the last two count alike. */
static const struct job_pair *first_pair_to_show(const struct recording_diff *diff)
{
    const struct job_pair *unmatched = NULL;
    for (size_t i = 0; i < diff->pairs.count && !diff->culprit; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        if (pair->verdict == PAIR_INPUTS_DIFFER || (diff->was_replayed && pair->verdict != PAIR_EQUAL))
            return pair;
        if (pair->verdict == PAIR_UNMATCHED && !unmatched)
            unmatched = pair;
    }
    return diff->culprit ? diff->culprit : unmatched;
}

static const char *why_unmatched(const struct job_pair *pair)
{
    if (pair->of[0] && pair->of[1])
        return "could not be recorded";
    return pair->of[0] ? "is only in A" : "is only in B";
}

/* What follows "dispatch 3 (gemm)". */
static const char *sentence_for(const struct recording_diff *diff, const struct job_pair *pair)
{
    if (pair->verdict == PAIR_UNMATCHED)
        return why_unmatched(pair);
    if (diff->was_replayed && pair == diff->culprit && pair->added.unequal)
        return pair->added.differing ? "gives other outputs than A's from A's own inputs"
                                     : "adds the largest error, though within the tolerance";
    if (pair != diff->culprit && pair->verdict == PAIR_OUTPUTS_DIFFER)
        return "only amplifies the error in its inputs";
    if (pair != diff->culprit)
        return pair->unlike && pair->has_same_bindings ? "has other push constants" : "has different inputs";
    if (pair->inputs.unequal)
        return "has different outputs, from inputs that agree only within the tolerance";
    return pair->unlike ? "has other push constants and different outputs"
                        : "has the same inputs and different outputs";
}

static void print_cause(struct printer *printer, const struct job_pair *pair)
{
    const struct job *a = pair->of[0];
    const struct job *b = pair->of[1];
    assert(a && b);
    if (code_key(a) != code_key(b))
        say_field(printer, "cause", STYLE_ACCENT, "code: A and B ran different SPIR-V");
    else if (pair->other_constants)
        say_field(printer, "cause", STYLE_ACCENT, "constants: %s differ", pair->other_constants);
    else if (!pair->has_same_bindings)
        say_field(printer, "cause", STYLE_ACCENT, "inputs: the difference is in %s", pair->unlike);
    else if (pair->inputs.differing)
        say_field(
            printer, "cause", STYLE_ACCENT,
            "inputs: they come from the host, or from a dispatch that is unmatched or was not recorded");
    else if (pair->inputs.unequal)
        say_field(printer, "cause", STYLE_ACCENT,
                  "inputs: %s off by up to %s, which it may only have amplified",
                  brief_plural(pair->inputs.unequal, "element is", "elements are").text,
                  short_number(pair->inputs.largest.absolute).text);
    else if (a->device && b->device && strcmp(a->device, b->device) != 0)
        say_field(printer, "cause", STYLE_ACCENT, "kernel: the same code and constants, on another device");
    else
        say_field(
            printer, "cause", STYLE_ACCENT,
            "kernel: the same code, constants and device, which suggests a race or undefined behaviour");
}

static void print_next_step(struct printer *printer, const struct recording_diff *diff)
{
    const struct tolerance *tolerance = &diff->options.tolerance;
    struct text text = {0};
    text_add(&text, "gputrace diff ");
    shell_quote(&text, diff->of[0]->folder);
    text_add(&text, " ");
    shell_quote(&text, diff->of[1]->folder);
    text_add(&text, " --replay");
    if (tolerance->absolute > 0)
        text_format(&text, " --atol %s", scalar_text(scalar_double(tolerance->absolute)).text);
    if (tolerance->relative > 0)
        text_format(&text, " --rtol %s", scalar_text(scalar_double(tolerance->relative)).text);
    if (tolerance->ulp > 0)
        text_format(&text, " --ulp %" PRIu64, tolerance->ulp);
    print_built(printer, "next", STYLE_PLAIN, &text);
    say_field(printer, "", STYLE_FAINT,
              "which tells the error that each dispatch inherits from the error that it adds");
}

/* The mismatch that goes with the sentence. */
static const struct mismatch *mismatch_to_show(const struct recording_diff *diff, const struct job_pair *pair)
{
    if (pair != diff->culprit)
        return pair_mismatch(pair);
    return diff->was_replayed && pair->added.unequal ? &pair->added : &pair->outputs;
}

static void print_first_pair(struct printer *printer, const struct recording_diff *diff,
                             const struct job_pair *pair)
{
    const struct job *job = listed_job(pair);
    say(printer, STYLE_BAD, "first: dispatch %" PRIu32 " (%s", job->number, job->kernel);
    if (pair->of[0] && pair->of[0]->number != job->number)
        say(printer, STYLE_BAD, "; %" PRIu32 " in A", pair->of[0]->number);
    say_line(printer, STYLE_BAD, ") %s", sentence_for(diff, pair));
    if (pair->verdict == PAIR_UNMATCHED)
        return;

    const struct mismatch *mismatch = mismatch_to_show(diff, pair);
    struct text text = {0};
    if (mismatch->differing)
        describe_mismatch(mismatch, "in A", "in B", &text);
    print_built(printer, "at", STYLE_PLAIN, &text);

    bool is_own_error = mismatch == &pair->added && pair->inputs.unequal;
    if (is_own_error && pair->cause == CAUSE_INPUTS)
        say_field(printer, "cause", STYLE_ACCENT,
                  "its inputs differ, but that does not account for all of its error");
    else
        print_cause(printer, pair);
    if (!diff->was_replayed && pair->has_same_bindings && pair->inputs.unequal && !pair->inputs.differing)
        print_next_step(printer, diff);
}

/* ---- Tables ---- */

static void add_number(struct printer *printer, struct table *table, const struct job *job, enum style style)
{
    table_add(printer, table, style, job ? brief_unsigned(job->number).text : "");
}

static void print_unequal_pairs(struct printer *printer, const struct recording_diff *diff)
{
    struct table table = {.alignment = "rrlllrrr"};
    table_headings(printer, &table, "dispatch,in A,kernel,result,cause," MISMATCH_HEADINGS);
    size_t listed = 0;
    for (size_t i = 0; i < diff->pairs.count && listed < DISPATCHES_LISTED; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        const struct job *job = listed_job(pair);
        if (pair->verdict == PAIR_EQUAL)
            continue;
        add_number(printer, &table, job, STYLE_STRONG);
        add_number(printer, &table, pair->of[0] && pair->of[0]->number != job->number ? pair->of[0] : NULL,
                   STYLE_PLAIN);
        table_add(printer, &table, STYLE_ACCENT, job->kernel);
        const char *result =
            pair->verdict == PAIR_UNMATCHED ? why_unmatched(pair) : verdict_names[pair->verdict];
        if (starts_with(result, "is "))
            result += strlen("is ");
        table_add(printer, &table, pair == diff->culprit ? STYLE_BAD : STYLE_PLAIN, result);
        table_add(printer, &table, STYLE_PLAIN, pair->cause ? cause_names[pair->cause] : "");
        table_add_mismatch(printer, &table, pair_mismatch(pair));
        listed++;
    }
    table_print(printer, &table);
    say_unlisted(printer, diff->pairs.count - diff->counts[PAIR_EQUAL], listed);
}

static struct brief error_text(const struct mismatch *mismatch)
{
    if (mismatch->largest.incomparable)
        return brief("inf");
    return mismatch->unequal ? short_number(mismatch->largest.absolute) : brief("none");
}

static void print_ranking(struct printer *printer, const struct recording_diff *diff)
{
    end_line(printer);
    if (diff->ranking.count == 0)
        say_line(printer, STYLE_PLAIN,
                 "no dispatch that was replayed adds an error: on A's inputs, B's kernels give A's outputs");
    else
        say_line(printer, STYLE_FAINT,
                 "the largest error that each dispatch adds, when B's kernel is given A's inputs");

    struct table table = {.alignment = "rlrrrr"};
    table_headings(printer, &table, "dispatch,kernel,adds,of largest value,in inputs,in outputs");
    for (size_t i = 0; i < MIN(diff->ranking.count, RANKS_LISTED); i++) {
        const struct job_pair *pair = diff->ranking.items[i];
        add_number(printer, &table, pair->of[1], STYLE_STRONG);
        table_add(printer, &table, STYLE_ACCENT, pair->of[1]->kernel);
        table_add(printer, &table, pair->added.differing ? STYLE_BAD : STYLE_PLAIN,
                  error_text(&pair->added).text);
        table_add(printer, &table, STYLE_PLAIN, short_number(error_share(&pair->added)).text);
        table_add(printer, &table, STYLE_FAINT, error_text(&pair->inputs).text);
        table_add(printer, &table, STYLE_FAINT, error_text(&pair->outputs).text);
    }
    table_print(printer, &table);
    say_unlisted(printer, diff->ranking.count, RANKS_LISTED);
}

/* Says what the ranking leaves out, and whether it ran where B did. */
static void print_limits_of_replay(struct printer *printer, const struct recording_diff *diff)
{
    size_t inheriting = 0;
    size_t unknown = 0;
    const struct job_pair *first_unknown = NULL;
    const char *other_device = NULL;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        if (pair->verdict == PAIR_UNMATCHED)
            continue;
        inheriting += pair->knows_added && !pair->added.unequal && pair->outputs.unequal;
        if (!pair->knows_added && unknown++ == 0)
            first_unknown = pair;
        const char *device = pair->of[1]->device;
        if (pair->inputs.unequal && device && *diff->replay_device &&
            strcmp(device, diff->replay_device) != 0)
            other_device = device;
    }
    if (inheriting > 0)
        say_line(printer, STYLE_PLAIN, "%s error, and %s none",
                 brief_plural(inheriting, "dispatch only inherits its", "dispatches only inherit their").text,
                 inheriting == 1 ? "adds" : "add");
    if (first_unknown)
        say_line(
            printer, STYLE_WARNING, "%s not be replayed, first dispatch %" PRIu32 ": %s",
            brief_plural(unknown, "dispatch could", "dispatches could").text, first_unknown->of[1]->number,
            first_unknown->why_not_replayed ? first_unknown->why_not_replayed : "its bindings are not A's");
    if (diff->counts[PAIR_UNMATCHED] > 0)
        say_line(printer, STYLE_WARNING, "%s no partner, and may add any error",
                 brief_plural(diff->counts[PAIR_UNMATCHED], "dispatch has", "dispatches have").text);
    if (other_device)
        say_line(printer, STYLE_WARNING,
                 "B ran on %s and the replay on %s, whose own errors these may be: see --device",
                 other_device, diff->replay_device);
}

void print_recording_diff(struct printer *printer, const struct recording_diff *diff)
{
    if (diff->of[0]->incomplete)
        say_line(printer, STYLE_WARNING, "A: incomplete: %s", diff->of[0]->incomplete);
    if (diff->of[1]->incomplete)
        say_line(printer, STYLE_WARNING, "B: incomplete: %s", diff->of[1]->incomplete);

    const struct job_pair *first = first_pair_to_show(diff);
    if (first)
        print_first_pair(printer, diff, first);
    size_t within_tolerance = 0;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        within_tolerance += pair->verdict == PAIR_EQUAL && (pair->inputs.unequal || pair->outputs.unequal);
    }
    say(printer, diff->equal ? STYLE_GOOD : STYLE_PLAIN, "%s of %s agree",
        brief_count(diff->counts[PAIR_EQUAL]).text,
        brief_plural(diff->pairs.count, "dispatch", "dispatches").text);
    if (within_tolerance > 0)
        say(printer, STYLE_PLAIN, ", %s of them only within the tolerance",
            brief_count(within_tolerance).text);
    end_line(printer);

    if (first) {
        end_line(printer);
        print_unequal_pairs(printer, diff);
    }
    if (diff->was_replayed) {
        print_ranking(printer, diff);
        print_limits_of_replay(printer, diff);
    }
}

/* ---- JSON ---- */

static void json_pair(struct json *json, const char *key, const struct job_pair *pair,
                      const struct mismatch *mismatch)
{
    json_open(json, key, '{');
    json_unsigned(json, "dispatch", listed_job(pair)->number);
    json_unsigned_if(json, "dispatch_a", pair->of[0] != NULL, pair->of[0] ? pair->of[0]->number : 0);
    json_unsigned_if(json, "dispatch_b", pair->of[1] != NULL, pair->of[1] ? pair->of[1]->number : 0);
    json_string(json, "kernel", listed_job(pair)->kernel);
    json_string(json, "status", verdict_names[pair->verdict]);
    json_string(json, "cause", cause_names[pair->cause]);
    json_string(json, "unlike", pair->unlike);
    json_mismatch(json, mismatch, "a", "b");
    if (pair->knows_added) {
        json_open(json, "added", '{');
        json_mismatch(json, &pair->added, "a", "b");
        json_close(json, '}');
    } else {
        json_null(json, "added");
    }
    json_close(json, '}');
}

void print_recording_diff_json(struct printer *printer, const struct recording_diff *diff)
{
    struct json json = json_begin(printer);
    json_bool(&json, "equal", diff->equal);
    json_bool(&json, "complete", diff->complete);
    json_unsigned(&json, "compared", diff->pairs.count - diff->counts[PAIR_UNMATCHED]);
    json_unsigned(&json, "differing", diff->counts[PAIR_OUTPUTS_DIFFER] + diff->counts[PAIR_INPUTS_DIFFER]);
    json_unsigned(&json, "unmatched", diff->counts[PAIR_UNMATCHED]);

    if (diff->culprit)
        json_pair(&json, "first", diff->culprit, mismatch_to_show(diff, diff->culprit));
    else
        json_null(&json, "first");

    json_open(&json, "dispatch_list", '[');
    for (size_t i = 0; i < diff->pairs.count; i++)
        json_pair(&json, NULL, &diff->pairs.items[i], pair_mismatch(&diff->pairs.items[i]));
    json_close(&json, ']');

    if (diff->was_replayed) {
        json_open(&json, "ranking", '[');
        for (size_t i = 0; i < diff->ranking.count; i++)
            json_unsigned(&json, NULL, diff->ranking.items[i]->of[1]->number);
        json_close(&json, ']');
    }
    json_finish(printer, &json);
}
