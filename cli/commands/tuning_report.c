/* Reports the outcome of tuning, as text or JSON. Trial 0 is the baseline, with the recorded settings. */
#include "cli/commands/tuning_report.h"

struct brief trial_time_text(double ms)
{
    return ms > 0 ? brief("%.4g ms", ms) : brief("-");
}

static bool beat_the_baseline(const struct tuning *tuning)
{
    return tuning->best != 0;
}

/* ---- Text ---- */

static void print_verdict(struct printer *printer, const struct tuning *tuning)
{
    if (beat_the_baseline(tuning))
        say(printer, STYLE_GOOD, "%.2fx faster, with verified results",
            tuning->baseline_ms / tuning->best_ms);
    else if (tuning->doubtful_speedup > 0)
        say(printer, STYLE_STRONG,
            "no trial is measurably faster than the recorded settings: %.2fx was within the noise",
            tuning->doubtful_speedup);
    else
        say(printer, STYLE_STRONG, "no trial is measurably faster than the recorded settings");
    say_line(printer, STYLE_FAINT, ", on %s", tuning->device);
}

static void print_settings(struct printer *printer, const char *label, double ms, const struct trial *trial)
{
    say_field(printer, label, STYLE_PLAIN, "%10s  %s", trial_time_text(ms).text, trial->config);
}

/* The fastest trial that beat the best but gave wrong results, or NULL. A tuner that did not verify results
 * would have picked it. */
static const struct trial *fastest_wrong_trial(const struct tuning *tuning)
{
    const struct trial *fastest = NULL;
    double ms_to_beat = tuning->best_ms;
    for (size_t i = 0; i < tuning->trials.count; i++) {
        const struct trial *trial = &tuning->trials.items[i];
        if (trial->status == TRIAL_WRONG && trial->ms > 0 && trial->ms < ms_to_beat) {
            fastest = trial;
            ms_to_beat = trial->ms;
        }
    }
    return fastest;
}

static void print_trial_counts(struct printer *printer, const struct tuning *tuning)
{
    size_t counts[TRIAL_STATUSES] = {0};
    for (size_t i = 0; i < tuning->trials.count; i++)
        counts[tuning->trials.items[i].status]++;

    const char *separator = "";
    say_label(printer, "trials");
    for (enum trial_status status = 0; status < TRIAL_STATUSES; status++) {
        if (counts[status] == 0)
            continue;
        say(printer, STYLE_PLAIN, "%s%zu %s", separator, counts[status], trial_status_name(status));
        separator = ", ";
    }
    if (tuning->resumed)
        say(printer, STYLE_FAINT, "  (%zu resumed from the log)", tuning->resumed);
    end_line(printer);
}

static void print_given_up(struct printer *printer, const struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->given_up.count; i++) {
        const struct given_up *given_up = &tuning->given_up.items[i];
        const char *reason = tuning->trials.items[given_up->trial].note;
        if (given_up->value)
            say_field(printer, "gave up", STYLE_WARNING, "%s %s: %s", given_up->setting, given_up->value,
                      reason);
        else
            say_field(printer, "gave up", STYLE_WARNING, "changing %s at all: %s", given_up->setting, reason);
    }
}

void print_tuning(struct printer *printer, const struct tuning *tuning, const char *folder)
{
    assert(tuning->best < tuning->trials.count);
    const struct trial *wrong = fastest_wrong_trial(tuning);
    print_verdict(printer, tuning);
    print_settings(printer, "recorded", tuning->baseline_ms, &tuning->trials.items[0]);
    if (beat_the_baseline(tuning))
        print_settings(printer, "best", tuning->best_ms, &tuning->trials.items[tuning->best]);
    if (wrong)
        print_settings(printer, "wrong", wrong->ms, wrong);
    print_trial_counts(printer, tuning);
    print_given_up(printer, tuning);
    if (tuning->recorded_bad_indices)
        say_field(printer, "bounds", STYLE_WARNING,
                  "the recorded kernel itself makes %s out of bounds, so a variant may make as many",
                  brief_plural(tuning->recorded_bad_indices, "access", "accesses").text);
    say_field(printer, "saved", STYLE_PLAIN, "best.spv and best.json in %s", folder);
}

void print_trial(struct printer *printer, const struct trial *trial)
{
    enum style style = trial->status == TRIAL_VERIFIED ? STYLE_GOOD : STYLE_BAD;
    say(printer, style, "%s", trial_status_name(trial->status));
    say(printer, STYLE_PLAIN, "  %s", trial_time_text(trial->ms).text);
    if (*trial->note)
        say(printer, STYLE_PLAIN, "  %s", trial->note);
    end_line(printer);
}

/* ---- JSON ---- */

static void json_trial_members(struct json *json, const struct trial *trial)
{
    json_string(json, "status", trial_status_name(trial->status));
    json_double_if(json, "ms", trial->ms > 0, trial->ms);
    json_literal(json, "config", trial->config);
    json_string(json, "reason", *trial->note ? trial->note : NULL);
}

static void json_given_up(struct json *json, const struct tuning *tuning)
{
    json_open(json, "given_up", '[');
    for (size_t i = 0; i < tuning->given_up.count; i++) {
        const struct given_up *given_up = &tuning->given_up.items[i];
        json_open(json, NULL, '{');
        json_string(json, "setting", given_up->setting);
        json_literal(json, "value", given_up->value ? given_up->value : "null");
        json_string(json, "reason", tuning->trials.items[given_up->trial].note);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_tuning_json(struct printer *printer, const struct tuning *tuning, const char *folder)
{
    assert(tuning->best < tuning->trials.count);
    struct json json = json_begin(printer);
    json_double(&json, "baseline_ms", tuning->baseline_ms);
    json_open(&json, "best", '{');
    json_double(&json, "ms", tuning->best_ms);
    json_literal(&json, "config", tuning->trials.items[tuning->best].config);
    json_close(&json, '}');

    json_double(&json, "speedup", beat_the_baseline(tuning) ? tuning->baseline_ms / tuning->best_ms : 1);
    json_string(&json, "device", tuning->device);
    json_string(&json, "folder", folder);
    json_unsigned(&json, "resumed", tuning->resumed);
    json_unsigned(&json, "out_of_bounds", tuning->recorded_bad_indices);
    json_given_up(&json, tuning);

    json_open(&json, "trials", '[');
    for (size_t i = 0; i < tuning->trials.count; i++) {
        json_open(&json, NULL, '{');
        json_trial_members(&json, &tuning->trials.items[i]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}

void print_trial_json(struct printer *printer, const struct trial *trial)
{
    struct json json = json_begin(printer);
    json_trial_members(&json, trial);
    json_finish(printer, &json);
}
