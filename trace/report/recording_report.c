/* Reports what a recording holds: its totals, a table of its kernels and a table of its dispatches. */
#include "trace/report/recording_report.h"

#include "trace/dispatches/dispatch_list.h"
#include "trace/format/binary/npy.h"
#include "trace/report/describe.h"

enum { DISPATCHES_LISTED = 200 };

/* ---- Counting ---- */

struct recording_totals {
    struct dispatch_list list;
    size_t skipped; /* dispatches */
    uint64_t bytes; /* on disk */
};

/* The caller frees the list, even on failure. */
static bool add_up(struct task *task, const struct recording *recording, struct recording_totals *totals)
{
    *totals = (struct recording_totals){0};
    if (!list_recorded_dispatches(task, recording, NULL, &totals->list))
        return false;
    totals->skipped = totals->list.all.by_status[DISPATCH_SKIPPED];

    struct map blobs_counted = {0};
    for (size_t i = 0; i < recording->jobs.count && task_running(task); i++)
        totals->bytes +=
            job_bytes_on_disk(task, recording->folder, &recording->jobs.items[i], &blobs_counted);
    map_free(&blobs_counted);
    return task_running(task);
}

/* ---- Text ---- */

static void print_heading(struct printer *printer, const struct recording *recording,
                          const struct recording_totals *totals)
{
    const struct job *first = recording->jobs.count ? &recording->jobs.items[0] : NULL;
    say(printer, STYLE_STRONG, "%s", recording->folder);
    say(printer, STYLE_PLAIN, ": a recording of %s",
        brief_plural(recording->jobs.count - totals->skipped, "dispatch", "dispatches").text);
    if (recording->dispatches_seen)
        say(printer, STYLE_PLAIN, " out of %s", brief_count(recording->dispatches_seen).text);
    say(printer, STYLE_PLAIN, ", in %s", size_text(totals->bytes).text);
    if (first && first->device)
        say(printer, STYLE_FAINT, ", on %s", first->device);
    end_line(printer);

    if (recording->incomplete)
        say_line(printer, STYLE_WARNING, "incomplete: %s", recording->incomplete);
    if (first && first->finding) {
        say(printer, STYLE_BAD, "dispatch %" PRIu32 " (%s)", first->number, first->kernel);
        say_line(printer, STYLE_BAD, " had %s", first->finding);
    }
}

static void print_kernels(struct printer *printer, const struct recording_totals *totals)
{
    struct table table = {.alignment = "lrr"};
    table_headings(printer, &table, "kernel,recorded,not recorded");
    for (size_t i = 0; i < totals->list.kernels.count; i++) {
        const struct kernel_total *kernel = &totals->list.kernels.items[i];
        table_add(printer, &table, STYLE_ACCENT, kernel->kernel);
        table_add(printer, &table, STYLE_PLAIN, brief_count(kernel->by_status[DISPATCH_RECORDED]).text);
        table_add_nonzero(printer, &table, STYLE_WARNING, kernel->by_status[DISPATCH_SKIPPED]);
    }
    table_print(printer, &table);
}

/* "0 r f32[64], 2 w f16[45,64]" */
static void describe_bindings(const struct job *job, struct text *out)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        if (out->length)
            text_add(out, ", ");
        text_format(out, "%s ", resource_id(resource).text);
        if (resource->reads)
            text_add(out, "r");
        if (resource->writes)
            text_add(out, "w");
        struct array layout = resource_layout(job, resource);
        text_format(out, " %s", array_text(&layout).text);
    }
}

static void add_job_row(struct printer *printer, struct table *table, const struct job *job)
{
    struct text last_cell = {0};
    table_add(printer, table, STYLE_STRONG, brief_unsigned(job->number).text);
    table_add(printer, table, STYLE_ACCENT, job->kernel);
    if (job->skipped) {
        text_format(&last_cell, "not recorded: %s", job->skipped);
        table_add(printer, table, STYLE_PLAIN, "");
        table_add(printer, table, STYLE_PLAIN, "");
        table_add(printer, table, STYLE_WARNING, text_string(&last_cell));
    } else {
        describe_bindings(job, &last_cell);
        table_add(printer, table, STYLE_PLAIN, extent_text(job->groups).text);
        table_add(printer, table, STYLE_PLAIN, extent_text(job->group_size).text);
        table_add(printer, table, STYLE_PLAIN, text_string(&last_cell));
    }
    if (last_cell.failed)
        task_out_of_memory(printer->task);
    text_free(&last_cell);
}

static void print_jobs(struct printer *printer, const struct recording *recording)
{
    struct table table = {.alignment = "rllll"};
    table_headings(printer, &table, "dispatch,kernel,groups,group size,bindings (read or written)");
    for (size_t i = 0; i < MIN(recording->jobs.count, DISPATCHES_LISTED); i++)
        add_job_row(printer, &table, &recording->jobs.items[i]);
    table_print(printer, &table);
    say_unlisted(printer, recording->jobs.count, DISPATCHES_LISTED);
}

void print_recording(struct printer *printer, const struct recording *recording)
{
    struct recording_totals totals;
    if (add_up(printer->task, recording, &totals)) {
        print_heading(printer, recording, &totals);
        if (recording->jobs.count) {
            end_line(printer);
            print_kernels(printer, &totals);
            end_line(printer);
            print_jobs(printer, recording);
        }
    }
    dispatch_list_free(&totals.list);
}

/* ---- JSON ---- */

static void json_kernels(struct json *json, const struct recording_totals *totals)
{
    json_open(json, "kernels", '[');
    for (size_t i = 0; i < totals->list.kernels.count; i++) {
        const struct kernel_total *kernel = &totals->list.kernels.items[i];
        json_open(json, NULL, '{');
        json_string(json, "name", kernel->kernel);
        json_unsigned(json, "dispatches", kernel->by_status[DISPATCH_RECORDED]);
        json_unsigned(json, "skipped", kernel->by_status[DISPATCH_SKIPPED]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Each dispatch is given as the manifest has it, without the line break that goes before it there. */
static void json_jobs(struct json *json, const struct recording *recording)
{
    struct json one = {0};
    json_open(json, "dispatch_list", '[');
    for (size_t i = 0; i < recording->jobs.count; i++) {
        text_clear(&one.text);
        job_write_json(&one, &recording->jobs.items[i]);
        if (one.text.failed) {
            json->text.failed = true;
            break;
        }
        json_literal(json, NULL, one.text.bytes + 1);
    }
    json_close(json, ']');
    text_free(&one.text);
}

void print_recording_json(struct printer *printer, const struct recording *recording)
{
    struct recording_totals totals;
    if (add_up(printer->task, recording, &totals)) {
        bool knows_dispatches_seen = recording->dispatches_seen || !recording->incomplete;
        struct json json = json_begin(printer);
        json_string(&json, "format", "recording");
        json_unsigned(&json, "dispatches", recording->jobs.count - totals.skipped);
        json_unsigned(&json, "skipped", totals.skipped);
        json_unsigned_if(&json, "dispatches_seen", knows_dispatches_seen, recording->dispatches_seen);
        json_bool(&json, "complete", !recording->incomplete);
        json_string(&json, "incomplete", recording->incomplete);
        json_unsigned(&json, "bytes", totals.bytes);
        json_kernels(&json, &totals);
        json_jobs(&json, recording);
        json_finish(printer, &json);
    }
    dispatch_list_free(&totals.list);
}
