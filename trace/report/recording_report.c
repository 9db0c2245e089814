#include "trace/report/recording_report.h"

enum { ROWS_LISTED = 200, MISMATCHES_LISTED = 8 };

static struct brief bytes_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    size_t unit = MIN((bit_length(bytes | 1) - 1) / 10, COUNT_OF(units));
    return unit ? brief("%.1f %s", (double)bytes / (double)(UINT64_C(1) << 10 * unit), units[unit - 1])
                : brief("%" PRIu64 " B", bytes);
}

static struct brief extent_text(const uint32_t extent[3])
{
    return brief(extent[2] != 1   ? "%ux%ux%u"
                 : extent[1] != 1 ? "%ux%u"
                                  : "%u",
                 extent[0], extent[1], extent[2]);
}

struct brief milliseconds_text(double seconds)
{
    return brief("%.3f ms", 1e3 * seconds);
}

static void say_line(struct printer *printer, enum style style, const char *text)
{
    say(printer, style, "%s", text);
    end_line(printer);
}

static void say_rest(struct printer *printer, size_t count, size_t listed)
{
    if (count > listed)
        say_line(printer, STYLE_FAINT,
                 brief("and %s more: --json lists them all", brief_count(count - listed).text).text);
}

static void say_job(struct printer *printer, enum style style, const char *lead, const struct job *job)
{
    say(printer, style, "%sdispatch %" PRIu32 " (%s)", lead, job->number, job->kernel);
}

/* ---- One recording ---- */

struct kernel_count {
    const char *name;
    size_t recorded, skipped;
};

struct census {
    LIST(struct kernel_count) kernels;
    size_t skipped;
    uint64_t bytes;
};

static struct census take_census(struct task *task, const struct recording *recording)
{
    struct census census = {0};
    struct map blobs = {0}, kernels = {0};
    for (const struct job *job = recording->jobs.items;
         job && job <= LIST_LAST(&recording->jobs) && task_running(task); job++) {
        uint32_t at = MIN(map_get(&kernels, string_key(job->kernel)), (uint32_t)census.kernels.count);
        if (at == census.kernels.count &&
            !(LIST_PUSH(task, &census.kernels, (struct kernel_count){.name = job->kernel}) &&
              map_put(task, &kernels, string_key(job->kernel), at)))
            break;
        ++*(job->skipped ? &census.kernels.items[at].skipped : &census.kernels.items[at].recorded);
        census.skipped += job->skipped != NULL;
        census.bytes += job_bytes_on_disk(task, recording->folder, job, &blobs);
    }
    map_free(&blobs);
    map_free(&kernels);
    return census;
}

/* "0 r f32[64], 2 w f16[45,64]" */
static void describe_bindings(const struct job *job, struct text *out)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        struct array layout = resource_layout(job, resource);
        text_format(out, "%s%s %s%s %s", out->length ? ", " : "", resource_id(resource).text,
                    resource->reads ? "r" : "", resource->writes ? "w" : "", array_text(&layout).text);
    }
}

static void print_jobs(struct printer *printer, const struct recording *recording)
{
    struct table table = {.alignment = "rllll"};
    table_headings(printer, &table, "dispatch,kernel,groups,group size,bindings (read or written)");
    for (size_t i = 0; i < MIN(recording->jobs.count, ROWS_LISTED); i++) {
        const struct job *job = &recording->jobs.items[i];
        struct text rest = {0};
        job->skipped ? text_format(&rest, "not recorded: %s", job->skipped) : describe_bindings(job, &rest);
        table_add(printer, &table, STYLE_STRONG, brief_unsigned(job->number).text);
        table_add(printer, &table, STYLE_ACCENT, job->kernel);
        table_add(printer, &table, STYLE_PLAIN, job->skipped ? "" : extent_text(job->groups).text);
        table_add(printer, &table, STYLE_PLAIN, job->skipped ? "" : extent_text(job->group_size).text);
        table_add(printer, &table, job->skipped ? STYLE_WARNING : STYLE_PLAIN, text_string(&rest));
        text_free(&rest);
    }
    table_print(printer, &table);
    say_rest(printer, recording->jobs.count, ROWS_LISTED);
}

static void print_kernels(struct printer *printer, const struct census *census)
{
    struct table table = {.alignment = "lrr"};
    table_headings(printer, &table, "kernel,recorded,not recorded");
    for (const struct kernel_count *kernel = census->kernels.items; kernel <= LIST_LAST(&census->kernels);
         kernel++) {
        table_add(printer, &table, STYLE_ACCENT, kernel->name);
        table_add(printer, &table, STYLE_PLAIN, brief_count(kernel->recorded).text);
        table_add(printer, &table, STYLE_WARNING, kernel->skipped ? brief_count(kernel->skipped).text : "");
    }
    table_print(printer, &table);
}

static void print_incomplete(struct printer *printer, const char *prefix, const struct recording *recording)
{
    if (recording->incomplete) {
        say(printer, STYLE_WARNING, "%sincomplete: %s", prefix, recording->incomplete);
        end_line(printer);
    }
}

void print_recording(struct printer *printer, const struct recording *recording)
{
    struct census census = take_census(printer->task, recording);
    const struct job *first = recording->jobs.items;
    if (task_running(printer->task)) {
        say(printer, STYLE_STRONG, "%s", recording->folder);
        say(printer, STYLE_PLAIN, ": a recording of %s",
            brief_plural(recording->jobs.count - census.skipped, "dispatch", "dispatches").text);
        if (recording->dispatches_seen)
            say(printer, STYLE_PLAIN, " out of %s", brief_count(recording->dispatches_seen).text);
        say(printer, STYLE_PLAIN, ", in %s", bytes_text(census.bytes).text);
        if (first && first->device)
            say(printer, STYLE_FAINT, ", on %s", first->device);
        end_line(printer);
        print_incomplete(printer, "", recording);
    }
    if (task_running(printer->task) && first && census.kernels.items) {
        if (first->finding) {
            say_job(printer, STYLE_BAD, "", first);
            say(printer, STYLE_BAD, " had %s", first->finding);
            end_line(printer);
        }
        end_line(printer);
        print_kernels(printer, &census);
        end_line(printer);
        print_jobs(printer, recording);
    }
    free(census.kernels.items);
}

void print_recording_json(struct printer *printer, const struct recording *recording)
{
    struct census census = take_census(printer->task, recording);
    struct json json = json_begin(printer), jobs = {0};
    json_string(&json, "format", "recording");
    json_unsigned(&json, "dispatches", recording->jobs.count - census.skipped);
    json_unsigned(&json, "skipped", census.skipped);
    json_unsigned_if(&json, "dispatches_seen", recording->dispatches_seen || !recording->incomplete,
                     recording->dispatches_seen);
    json_bool(&json, "complete", !recording->incomplete);
    json_string(&json, "incomplete", recording->incomplete);
    json_unsigned(&json, "bytes", census.bytes);
    json_open(&json, "kernels", '[');
    for (size_t i = 0; i < census.kernels.count; i++) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", census.kernels.items[i].name);
        json_unsigned(&json, "dispatches", census.kernels.items[i].recorded);
        json_unsigned(&json, "skipped", census.kernels.items[i].skipped);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "dispatch_list", '[');
    for (size_t i = 0; i < recording->jobs.count; i++) {
        text_clear(&jobs.text);
        job_write_json(&jobs, &recording->jobs.items[i]);
        json_literal(&json, NULL, jobs.text.failed ? "null" : jobs.text.bytes + 1);
    }
    json_close(&json, ']');
    json.text.failed |= jobs.text.failed;
    task_running(printer->task) ? (void)json_finish(printer, &json) : text_free(&json.text);
    text_free(&jobs.text);
    free(census.kernels.items);
}

/* ---- Mismatches ---- */

void describe_mismatch(const struct mismatch *mismatch, const char *first, const char *second,
                       struct text *out)
{
    const struct scalar *values = mismatch->values;
    bool look_alike = strcmp(scalar_text(values[0]).text, scalar_text(values[1]).text) == 0;
    text_format(out, "%s, element %s: ", resource_text(&mismatch->resource).text,
                mismatch->index.rank > 1 ? index_text(&mismatch->index, NULL).text
                                         : brief_unsigned(mismatch->element).text);
    for (int side = 0; side < 2; side++)
        text_format(out, "%s%s %s%s", scalar_text(values[side]).text,
                    look_alike ? brief(" (0x%" PRIx64 ")", values[side].bits).text : "",
                    side ? second : first, side ? "; " : ", ");
    text_format(out, "%s of %s differ%s", brief_count(mismatch->differing).text,
                brief_count(mismatch->compared).text, mismatch->differing == 1 ? "s" : "");
}

static void json_mismatch(struct json *json, const struct mismatch *mismatch, const char *first,
                          const char *second)
{
    json_unsigned(json, "compared", mismatch->compared);
    json_unsigned(json, "differing", mismatch->differing);
    json_double(json, "max_abs", mismatch->largest.absolute);
    json_double(json, "max_rel", mismatch->largest.relative);
    json_unsigned(json, "max_ulp", mismatch->largest.ulp);
    json_unsigned_if(json, "set", mismatch->differing, mismatch->resource.set);
    json_unsigned_if(json, "binding", mismatch->differing, mismatch->resource.binding);
    json_unsigned_if(json, "element", mismatch->differing, mismatch->element);
    json_scalar(json, first, mismatch->values[0]);
    json_scalar(json, second, mismatch->values[1]);
}

static void add_error_cells(struct printer *printer, struct table *table, const struct mismatch *mismatch)
{
    const struct error *error = &mismatch->largest;
    table_add(printer, table, STYLE_PLAIN, mismatch->differing ? brief_count(mismatch->differing).text : "");
    table_add(printer, table, STYLE_PLAIN,
              error->incomparable   ? "inf"
              : error->absolute > 0 ? short_number(error->absolute).text
                                    : "");
    table_add(printer, table, STYLE_PLAIN, error->relative > 0 ? short_number(error->relative).text : "");
}

/* ---- Two recordings ---- */

static const char *const verdict_names[] = {"equal", "outputs differ", "inputs differ", "unmatched"};

static const struct job *job_of(const struct job_pair *pair)
{
    return pair->of[pair->of[1] != NULL];
}

static void print_pair(struct printer *printer, const struct job_pair *pair)
{
    struct text text = {0};
    say_job(printer, STYLE_BAD, "first: ", job_of(pair));
    say_line(printer, STYLE_BAD,
             pair->verdict == PAIR_OUTPUTS_DIFFER ? " has the same inputs and different outputs"
             : pair->verdict == PAIR_INPUTS_DIFFER
                 ? " has different inputs, so the cause is in the host or was not recorded"
                 : " was not recorded in both");
    if (pair->unlike)
        text_add(&text, pair->unlike);
    else if (pair->mismatch.differing)
        describe_mismatch(&pair->mismatch, "in A", "in B", &text);
    print_built(printer, pair->unlike ? "unlike" : "at", STYLE_PLAIN, &text);
}

void print_recording_diff(struct printer *printer, const struct recording_diff *diff)
{
    size_t unequal = diff->pairs.count - diff->counts[PAIR_EQUAL], listed = 0;
    const struct job_pair *first = diff->culprit;
    print_incomplete(printer, "A: ", diff->of[0]);
    print_incomplete(printer, "B: ", diff->of[1]);
    for (size_t i = 0; !first && i < diff->pairs.count; i++)
        first = diff->pairs.items[i].verdict == PAIR_EQUAL ? NULL : &diff->pairs.items[i];
    if (first)
        print_pair(printer, first);
    say_line(printer, diff->equal ? STYLE_GOOD : STYLE_PLAIN,
             brief("%s of %s agree", brief_count(diff->counts[PAIR_EQUAL]).text,
                   brief_plural(diff->pairs.count, "dispatch", "dispatches").text)
                 .text);
    if (!first)
        return;
    struct table table = {.alignment = "rllrrr"};
    end_line(printer);
    table_headings(printer, &table, "dispatch,kernel,result,differing,max abs,max rel");
    for (const struct job_pair *pair = diff->pairs.items;
         pair <= LIST_LAST(&diff->pairs) && listed < ROWS_LISTED; pair++) {
        if (pair->verdict == PAIR_EQUAL)
            continue;
        table_add(printer, &table, STYLE_STRONG, brief_unsigned(job_of(pair)->number).text);
        table_add(printer, &table, STYLE_ACCENT, job_of(pair)->kernel);
        table_add(printer, &table, pair->verdict == PAIR_OUTPUTS_DIFFER ? STYLE_BAD : STYLE_PLAIN,
                  verdict_names[pair->verdict]);
        add_error_cells(printer, &table, &pair->mismatch);
        listed++;
    }
    table_print(printer, &table);
    say_rest(printer, unequal, listed);
}

static void json_pair(struct json *json, const char *key, const struct job_pair *pair)
{
    json_open(json, key, '{');
    json_unsigned(json, "dispatch", job_of(pair)->number);
    json_string(json, "kernel", job_of(pair)->kernel);
    json_string(json, "status", verdict_names[pair->verdict]);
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
    diff->culprit ? json_pair(&json, "first", diff->culprit) : json_null(&json, "first");
    json_open(&json, "dispatch_list", '[');
    for (size_t i = 0; i < diff->pairs.count; i++)
        json_pair(&json, NULL, &diff->pairs.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}

/* ---- A replay ---- */

static const char *const status_names[] = {"verified", "failed", "skipped"};

static void print_replay_table(struct printer *printer, const struct replay *replay)
{
    struct table table = {.alignment = "rlrlrrr"};
    table_headings(printer, &table, "dispatch,kernel,device time,result,differing,max abs,max rel");
    for (const struct replayed *one = replay->dispatches.items; one && one <= LIST_LAST(&replay->dispatches);
         one++) {
        table_add(printer, &table, STYLE_STRONG, brief_unsigned(one->job->number).text);
        table_add(printer, &table, STYLE_ACCENT, one->job->kernel);
        table_add(printer, &table, STYLE_PLAIN,
                  one->status == REPLAY_SKIPPED ? "" : milliseconds_text(one->seconds).text);
        table_add(printer, &table, (enum style[]){STYLE_GOOD, STYLE_BAD, STYLE_WARNING}[one->status],
                  status_names[one->status]);
        add_error_cells(printer, &table, &one->mismatch);
    }
    table_print(printer, &table);
}

void print_replay(struct printer *printer, const struct replay *replay)
{
    size_t listed = 0;
    print_replay_table(printer, replay);
    end_line(printer);
    for (const struct replayed *one = replay->dispatches.items; one && one <= LIST_LAST(&replay->dispatches);
         one++) {
        if (one->status == REPLAY_VERIFIED || listed++ >= MISMATCHES_LISTED)
            continue;
        struct text text = {0};
        say_job(printer, one->status == REPLAY_FAILED ? STYLE_BAD : STYLE_WARNING, "", one->job);
        if (one->status == REPLAY_FAILED) {
            text_add(&text, " differs in ");
            describe_mismatch(&one->mismatch, "replayed", "recorded", &text);
        } else {
            text_format(&text, " was skipped: %s", one->why_skipped);
        }
        print_built(printer, NULL, STYLE_PLAIN, &text);
    }
    say_rest(printer, listed, MISMATCHES_LISTED);
    say(printer, listed ? STYLE_PLAIN : STYLE_GOOD, "%s verified, %s failed, %s skipped",
        brief_count(replay->counts[REPLAY_VERIFIED]).text, brief_count(replay->counts[REPLAY_FAILED]).text,
        brief_count(replay->counts[REPLAY_SKIPPED]).text);
    say(printer, STYLE_FAINT, ", on %s", replay->device);
    end_line(printer);
}

void print_replay_json(struct printer *printer, const struct replay *replay, const struct trace *trace,
                       const struct summary *summary, bool logging_changed)
{
    struct json json = json_begin(printer);
    json_unsigned(&json, "dispatches", replay->dispatches.count);
    for (size_t status = 0; status < COUNT_OF(status_names); status++)
        json_unsigned(&json, status_names[status], replay->counts[status]);
    json_string(&json, "device", replay->device);
    json_findings(&json, trace, summary);
    json_bool(&json, "logging_changed_outputs", logging_changed);
    json_open(&json, "dispatch_list", '[');
    for (const struct replayed *one = replay->dispatches.items; one && one <= LIST_LAST(&replay->dispatches);
         one++) {
        json_open(&json, NULL, '{');
        json_unsigned(&json, "dispatch", one->job->number);
        json_string(&json, "kernel", one->job->kernel);
        json_string(&json, "status", status_names[one->status]);
        json_string(&json, "reason", one->why_skipped);
        one->status == REPLAY_SKIPPED ? json_null(&json, "ms") : json_double(&json, "ms", 1e3 * one->seconds);
        json_mismatch(&json, &one->mismatch, "replayed", "recorded");
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}
