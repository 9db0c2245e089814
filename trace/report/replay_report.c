/* Reports a replay: a table of its dispatches, a sentence on each that was not verified, and the totals. */
#include "trace/report/replay_report.h"

#include "trace/report/coverage_report.h"
#include "trace/report/finding_report.h"
#include "trace/report/mismatch_report.h"

enum { PROBLEMS_LISTED = 8 };

static const struct status_info {
    const char *name; /* in the table, and in JSON */
    enum style style;
} statuses[REPLAY_STATUS_COUNT] = {
    [REPLAY_VERIFIED] = {"verified", STYLE_GOOD},
    [REPLAY_FAILED] = {"failed", STYLE_BAD},
    [REPLAY_SKIPPED] = {"skipped", STYLE_WARNING},
};

void replay_results_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->dispatches.count; i++) {
        free(replay->dispatches.items[i].why_skipped);
        free(replay->dispatches.items[i].why_failed);
    }
    free(replay->dispatches.items);
}

struct brief milliseconds_text(double seconds)
{
    return brief("%.3f ms", 1e3 * seconds);
}

/* ---- Text ---- */

static void print_dispatch_table(struct printer *printer, const struct replay *replay)
{
    struct table table = {.alignment = "rlrlrrr"};
    table_headings(printer, &table, "dispatch,kernel,warm time,result," MISMATCH_HEADINGS);
    for (size_t i = 0; i < replay->dispatches.count; i++) {
        const struct replayed *one = &replay->dispatches.items[i];
        bool ran = one->status != REPLAY_SKIPPED;
        table_add(printer, &table, STYLE_STRONG, brief_unsigned(one->job->number).text);
        table_add(printer, &table, STYLE_ACCENT, one->job->kernel);
        table_add(printer, &table, STYLE_PLAIN, ran ? milliseconds_text(one->seconds).text : "");
        table_add(printer, &table, statuses[one->status].style, statuses[one->status].name);
        table_add_mismatch(printer, &table, &one->mismatch);
    }
    table_print(printer, &table);
}

/* Says how a dispatch differs, or why it was skipped. */
static void print_problem(struct printer *printer, const struct replayed *one)
{
    struct text text = {0};
    if (one->why_failed) {
        text_format(&text, " failed: %s", one->why_failed);
    } else if (one->status == REPLAY_FAILED) {
        text_add(&text, " differs in ");
        describe_mismatch(&one->mismatch, "replayed", "recorded", &text);
    } else {
        text_format(&text, " was skipped: %s", one->why_skipped);
    }
    say(printer, statuses[one->status].style, "dispatch %" PRIu32 " (%s)", one->job->number,
        one->job->kernel);
    print_built(printer, NULL, STYLE_PLAIN, &text);
}

void print_replay(struct printer *printer, const struct replay *replay)
{
    print_dispatch_table(printer, replay);
    end_line(printer);

    size_t problems = 0;
    for (size_t i = 0; i < replay->dispatches.count; i++) {
        const struct replayed *one = &replay->dispatches.items[i];
        if (one->status == REPLAY_VERIFIED)
            continue;
        if (problems < PROBLEMS_LISTED)
            print_problem(printer, one);
        problems++;
    }
    say_unlisted(printer, problems, PROBLEMS_LISTED);

    say(printer, problems ? STYLE_PLAIN : STYLE_GOOD, "%s verified, %s failed, %s skipped",
        brief_count(replay->counts[REPLAY_VERIFIED]).text, brief_count(replay->counts[REPLAY_FAILED]).text,
        brief_count(replay->counts[REPLAY_SKIPPED]).text);
    say_line(printer, STYLE_FAINT, ", on %s", replay->device);
}

/* ---- JSON ---- */

static void json_replayed(struct json *json, const struct replayed *one)
{
    json_open(json, NULL, '{');
    json_unsigned(json, "dispatch", one->job->number);
    json_string(json, "kernel", one->job->kernel);
    json_string(json, "status", statuses[one->status].name);
    json_string(json, "reason", one->why_failed ? one->why_failed : one->why_skipped);
    json_double_if(json, "ms", one->status != REPLAY_SKIPPED, 1e3 * one->seconds);
    json_mismatch(json, &one->mismatch, "replayed", "recorded");
    json_close(json, '}');
}

void print_replay_json(struct printer *printer, const struct replay *replay, const struct trace *trace,
                       const struct summary *summary, bool logging_changed)
{
    struct json json = json_begin(printer);
    json_unsigned(&json, "dispatches", replay->dispatches.count);
    for (size_t status = 0; status < REPLAY_STATUS_COUNT; status++)
        json_unsigned(&json, statuses[status].name, replay->counts[status]);
    json_string(&json, "device", replay->device);
    json_open(&json, "notes", '[');
    for (size_t i = 0; i < trace->notes.count; i++)
        json_string(&json, NULL, trace->notes.items[i]);
    json_close(&json, ']');
    json_coverage(&json, trace, summary);
    json_findings(&json, trace, summary);
    json_bool(&json, "logging_changed_outputs", logging_changed);

    json_open(&json, "dispatch_list", '[');
    for (size_t i = 0; i < replay->dispatches.count; i++)
        json_replayed(&json, &replay->dispatches.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}
