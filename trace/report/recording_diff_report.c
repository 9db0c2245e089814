/* Reports the diff of two recordings: the dispatch to blame, and then every pair of dispatches
 * that differs. */
#include "trace/report/recording_diff_report.h"

#include "trace/report/mismatch_report.h"

enum { DISPATCHES_LISTED = 200 };

static const struct verdict_info {
    const char *name;     /* in the table, and in JSON */
    const char *sentence; /* what follows "dispatch 3 (gemm)" */
} verdicts[] = {
    [PAIR_EQUAL] = {"equal", "is the same in both"},
    [PAIR_OUTPUTS_DIFFER] = {"outputs differ", "has the same inputs and different outputs"},
    [PAIR_INPUTS_DIFFER] =
        {"inputs differ",
         "has different inputs, so the cause is in the host, or in a dispatch that was not recorded"},
    [PAIR_UNMATCHED] = {"unmatched", "is in only one of the recordings"},
};

/* The dispatch that a pair is listed under: B's, unless only A has it. */
static const struct job *listed_job(const struct job_pair *pair)
{
    return pair->of[1] ? pair->of[1] : pair->of[0];
}

/* ---- Text ---- */

/* The pair to blame if there is one, or else the first that differs. NULL if all agree. */
static const struct job_pair *first_pair_to_show(const struct recording_diff *diff)
{
    if (diff->culprit)
        return diff->culprit;
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (diff->pairs.items[i].verdict != PAIR_EQUAL)
            return &diff->pairs.items[i];
    return NULL;
}

static void print_first_pair(struct printer *printer, const struct job_pair *pair)
{
    const struct job *job = listed_job(pair);
    say(printer, STYLE_BAD, "first: dispatch %" PRIu32 " (%s)", job->number, job->kernel);
    say_line(printer, STYLE_BAD, " %s", verdicts[pair->verdict].sentence);

    if (pair->unlike) {
        say_field(printer, "differs", STYLE_PLAIN, "%s", pair->unlike);
    } else if (pair->mismatch.differing) {
        struct text text = {0};
        describe_mismatch(&pair->mismatch, "in A", "in B", &text);
        print_built(printer, "at", STYLE_PLAIN, &text);
    }
}

static void print_unequal_pairs(struct printer *printer, const struct recording_diff *diff)
{
    struct table table = {.alignment = "rllrrr"};
    table_headings(printer, &table, "dispatch,kernel,result," MISMATCH_HEADINGS);
    size_t listed = 0;
    for (size_t i = 0; i < diff->pairs.count && listed < DISPATCHES_LISTED; i++) {
        const struct job_pair *pair = &diff->pairs.items[i];
        if (pair->verdict == PAIR_EQUAL)
            continue;
        table_add(printer, &table, STYLE_STRONG, brief_unsigned(listed_job(pair)->number).text);
        table_add(printer, &table, STYLE_ACCENT, listed_job(pair)->kernel);
        table_add(printer, &table, pair->verdict == PAIR_OUTPUTS_DIFFER ? STYLE_BAD : STYLE_PLAIN,
                  verdicts[pair->verdict].name);
        table_add_mismatch(printer, &table, &pair->mismatch);
        listed++;
    }
    table_print(printer, &table);
    say_unlisted(printer, diff->pairs.count - diff->counts[PAIR_EQUAL], listed);
}

void print_recording_diff(struct printer *printer, const struct recording_diff *diff)
{
    if (diff->of[0]->incomplete)
        say_line(printer, STYLE_WARNING, "A: incomplete: %s", diff->of[0]->incomplete);
    if (diff->of[1]->incomplete)
        say_line(printer, STYLE_WARNING, "B: incomplete: %s", diff->of[1]->incomplete);

    const struct job_pair *first = first_pair_to_show(diff);
    if (first)
        print_first_pair(printer, first);
    say_line(printer, diff->equal ? STYLE_GOOD : STYLE_PLAIN, "%s of %s agree",
             brief_count(diff->counts[PAIR_EQUAL]).text,
             brief_plural(diff->pairs.count, "dispatch", "dispatches").text);
    if (first) {
        end_line(printer);
        print_unequal_pairs(printer, diff);
    }
}

/* ---- JSON ---- */

static void json_pair(struct json *json, const char *key, const struct job_pair *pair)
{
    json_open(json, key, '{');
    json_unsigned(json, "dispatch", listed_job(pair)->number);
    json_string(json, "kernel", listed_job(pair)->kernel);
    json_string(json, "status", verdicts[pair->verdict].name);
    json_string(json, "unlike", pair->unlike);
    json_mismatch(json, &pair->mismatch, "a", "b");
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
        json_pair(&json, "first", diff->culprit);
    else
        json_null(&json, "first");

    json_open(&json, "dispatch_list", '[');
    for (size_t i = 0; i < diff->pairs.count; i++)
        json_pair(&json, NULL, &diff->pairs.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}
