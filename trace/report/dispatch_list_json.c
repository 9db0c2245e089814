/* Writes a list of dispatches, whole, and its totals by kernel. */
#include "trace/report/dispatch_list_json.h"

#include "trace/report/coverage_report.h"
#include "trace/report/health_report.h"
#include "trace/report/output_report.h"

static void json_outputs(struct json *json, const struct listed_dispatch *item)
{
    json_open(json, "outputs", '[');
    for (size_t i = 0; i < item->outputs.count; i++) {
        json_open(json, NULL, '{');
        json_output_members(json, &item->outputs.items[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_dispatch(struct json *json, const struct listed_dispatch *item)
{
    json_open(json, NULL, '{');
    json_unsigned(json, "dispatch", item->number);
    json_string(json, "kernel", item->kernel);
    json_open(json, "labels", '[');
    for (size_t i = 0; i < item->labels.count; i++)
        json_string(json, NULL, item->labels.items[i]);
    json_close(json, ']');

    if (item->knows_groups)
        json_words(json, "groups", item->groups, 3);
    else
        json_null(json, "groups");
    json_double_if(json, "ms", item->is_timed, item->ms);
    json_unsigned_if(json, "findings", !item->job, item->findings); /* a recording holds none */
    json_string(json, "status", dispatch_status_names[item->status]);
    json_string(json, "reason", item->reason);
    bool was_instrumented = item->status != DISPATCH_UNTOUCHED && item->status != DISPATCH_LEFT_OUT;
    if (item->job)
        json_outputs(json, item);
    else
        json_unsigned_if(json, "unchecked", was_instrumented, item->unchecked);
    if (item->traced && item->traced->is_replayed)
        json_unsigned(json, "recorded_as", item->traced->recorded_number);
    json_close(json, '}');
}

static void json_total_members(struct json *json, const struct kernel_total *total)
{
    json_unsigned(json, "dispatches", total->dispatches);
    json_double_if(json, "ms", total->timed > 0, total->ms);
    json_unsigned(json, "timed", total->timed);
    json_unsigned(json, "untouched", total->by_status[DISPATCH_UNTOUCHED]);
    json_unsigned(json, "left_out", total->by_status[DISPATCH_LEFT_OUT]);
    json_unsigned(json, "unfinished", total->by_status[DISPATCH_UNFINISHED]);
    json_unsigned(json, "skipped", total->by_status[DISPATCH_SKIPPED]);
}

static void json_list_members(struct json *json, const struct dispatch_list *list)
{
    json_total_members(json, &list->all);
    json_open(json, "dispatch_list", '[');
    for (size_t i = 0; i < list->dispatches.count; i++)
        json_dispatch(json, &list->dispatches.items[i]);
    json_close(json, ']');

    json_open(json, "kernels", '[');
    for (size_t i = 0; i < list->kernels.count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "kernel", list->kernels.items[i].kernel);
        json_total_members(json, &list->kernels.items[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_traced_dispatches_json(struct printer *printer, const struct trace *trace,
                                  const struct summary *summary, const struct dispatch_list *list)
{
    struct json json = json_begin(printer);
    json_bool(&json, "complete", summary->health.complete);
    json_notes(&json, "notes", trace, &summary->health);
    json_coverage(&json, trace, summary);
    json_list_members(&json, list);
    json_finish(printer, &json);
}

void print_recorded_dispatches_json(struct printer *printer, const struct recording *recording,
                                    const struct dispatch_list *list, const struct first_nan *first_nan)
{
    struct json json = json_begin(printer);
    json_extent_of_recording(&json, recording, list);
    json_first_nan(&json, first_nan);
    json_list_members(&json, list);
    json_finish(printer, &json);
}
