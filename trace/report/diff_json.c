/* Reports the diff of two traces as JSON. Dispatches and threads are numbered as in the diff's subject, which
 * is B unless that is an array. */
#include "trace/report/diff_json.h"

#include "trace/diff/common_grid.h"
#include "trace/report/describe.h"
#include "trace/report/explanation_report.h"
#include "trace/report/health_report.h"

/* The subject's number for the thread of an entry on either side, or NO_THREAD if it has none. */
static uint64_t thread_in_subject(const struct diff *diff, struct dispatch_pair pair, enum side side,
                                  const struct entry *entry)
{
    if (!coordinate_known(&pair.of[diff->subject]->geometry, COORD_THREAD))
        return NO_THREAD;
    if (side == diff->subject)
        return entry->thread;
    if (entry->kind == KIND_TENSOR) /* the two kernels may give an element to unrelated threads */
        return NO_THREAD;
    return thread_in_b(pair, side, entry->thread);
}

/* Writes the dispatch, thread and source line of a difference, as members of the object that is open. */
static void json_location(struct json *json, const struct diff *diff, const struct ranked_difference *ranked)
{
    enum side side = difference_subject(diff, ranked->at);
    struct entry entry = difference_entry(diff, ranked->at, side);
    struct dispatch_pair pair = diff->pairs.items[ranked->order[BY_PAIR]];
    uint64_t thread = thread_in_subject(diff, pair, side, &entry);
    struct source_line source = entry_source(&entry);

    json_unsigned(json, "dispatch", pair.of[diff->subject]->number);
    json_unsigned_if(json, "thread", thread != NO_THREAD, thread);
    json_group_and_local(json, &entry.dispatch->geometry, entry.thread);
    json_string(json, "file", source.file ? source.file->name : NULL);
    json_unsigned_if(json, "line", source.line != 0, source.line);
}

/* Writes the value and the kind that one side has in a difference. */
static void json_side(struct json *json, const char *value_key, const char *kind_key, const struct diff *diff,
                      struct difference difference, enum side side)
{
    if (difference.positions[side] == NO_POSITION) {
        json_null(json, value_key);
        json_null(json, kind_key);
        return;
    }
    struct entry entry = difference_entry(diff, difference, side);
    json_value(json, value_key, &entry.value);
    json_string(json, kind_key, kind_names[entry.kind]);
}

static void json_difference(struct json *json, const char *key, const struct diff *diff,
                            const struct ranked_difference *ranked)
{
    if (!ranked->present) {
        json_null(json, key);
        return;
    }
    struct entry entry = difference_entry(diff, ranked->at, difference_subject(diff, ranked->at));
    struct brief spare;
    json_open(json, key, '{');
    json_location(json, diff, ranked);
    json_string(json, "tag", entry_tag_name(&entry, &spare));
    json_unsigned(json, "iter", ranked->iter);
    json_index(json, &entry);
    json_side(json, "a", "kind_a", diff, ranked->at, SIDE_A);
    json_side(json, "b", "kind_b", diff, ranked->at, SIDE_B);
    json_close(json, '}');
}

static void json_clusters(struct json *json, const struct diff *diff)
{
    json_open(json, "clusters", '[');
    for (size_t i = 0; i < diff->cluster_count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "pattern", diff->clusters[i].pattern);
        json_unsigned(json, "count", diff->clusters[i].count);
        json_difference(json, "first", diff, &diff->clusters[i].first);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_fork(struct json *json, const struct diff *diff)
{
    const struct fork *fork = &diff->fork;
    if (!fork->where.present) {
        json_null(json, "path");
        return;
    }
    json_open(json, "path", '{');
    json_location(json, diff, &fork->where);
    json_string(json, "tag", fork->tag);
    json_unsigned(json, "count_a", fork->counts[SIDE_A]);
    json_unsigned(json, "count_b", fork->counts[SIDE_B]);
    json_unsigned(json, "after", fork->where.order[BY_STEP]);
    json_unsigned(json, "threads", diff->forked_threads);
    json_close(json, '}');
}

static void json_tag_diffs(struct json *json, const struct diff *diff)
{
    json_open(json, "tags", '[');
    for (size_t i = 0; i < diff->tags.count; i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        json_open(json, NULL, '{');
        json_string(json, "tag", tag->name);
        json_unsigned(json, "compared", tag->compared);
        json_unsigned(json, "differing", tag->differing);
        json_unsigned(json, "only_a", tag->only[SIDE_A]);
        json_unsigned(json, "only_b", tag->only[SIDE_B]);
        json_double(json, "max_abs", tag->largest.absolute);
        json_double(json, "max_rel", tag->largest.relative);
        json_unsigned(json, "max_ulp", tag->largest.ulp);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_passing_tolerance(struct json *json, const struct diff *diff)
{
    const struct error *largest = &diff->largest;
    bool could_pass = tolerance_could_pass(diff);
    json_open(json, "tolerance", '{');
    json_double_if(json, "atol", could_pass, largest->absolute);
    json_double_if(json, "rtol", could_pass && !largest->beyond_relative, largest->relative);
    json_unsigned_if(json, "ulp", could_pass && !largest->beyond_ulp, largest->ulp);
    json_close(json, '}');
}

static void json_error_histogram(struct json *json, const struct diff *diff)
{
    json_open(json, "error_histogram", '[');
    for (int bin = 0; bin < ERROR_BINS; bin++) {
        if (diff->error_bins[bin] == 0)
            continue;
        json_open(json, NULL, '{');
        if (bin == ERROR_BINS - 1)
            json_string(json, "up_to", "inf");
        else
            json_literal(json, "up_to", brief("1e%d", bin + LEAST_ERROR_POWER).text);
        json_unsigned(json, "count", diff->error_bins[bin]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_device_differences(struct json *json, const struct diff *diff)
{
    json_open(json, "device", '[');
    for (size_t i = 0; i < diff->device.count; i++) {
        const struct device_difference *difference = &diff->device.items[i];
        const struct dispatch *dispatch = difference->pair.of[SIDE_B];
        json_open(json, NULL, '{');
        if (dispatch)
            json_unsigned(json, "dispatch", dispatch->number);
        else
            json_null(json, "dispatch");
        json_string(json, "tag", difference->tag);
        json_string(json, "kind", difference->is_histogram ? "histogram" : "stats");
        json_string(json, "field", difference->field);
        json_scalar(json, "a", difference->values[SIDE_A]);
        json_scalar(json, "b", difference->values[SIDE_B]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Writes the numbers of the dispatches that only one side has. */
static void json_unmatched(struct json *json, const char *key, const struct diff *diff, enum side side)
{
    enum side other = side == SIDE_A ? SIDE_B : SIDE_A;
    json_open(json, key, '[');
    for (size_t i = 0; i < diff->pairs.count; i++) {
        struct dispatch_pair pair = diff->pairs.items[i];
        if (!pair.of[other])
            json_unsigned(json, NULL, pair.of[side]->number);
    }
    json_close(json, ']');
}

void print_diff_json(struct printer *printer, const struct diff *diff, const struct step_diff *steps)
{
    struct json json = json_begin(printer);
    json_bool(&json, "equal", diff->equal && (!steps || steps_are_equal(steps)));
    json_bool(&json, "complete", diff->complete && (!steps || steps->threads_left_out == 0));
    json_unsigned(&json, "compared", diff->compared);
    json_unsigned(&json, "differing", diff->differing);
    json_unsigned(&json, "only_a", diff->only[SIDE_A]);
    json_unsigned(&json, "only_b", diff->only[SIDE_B]);

    const struct explanation *origin = diff->origin.count ? &diff->origin_explanation : &diff->explanation;
    json_explanation(&json, &diff->explanation, &diff->affected);
    json_string(&json, "starts_at", origin->pattern);
    json_difference(&json, "first", diff, &diff->first);
    json_difference(&json, "worst", diff, &diff->worst);
    json_clusters(&json, diff);
    json_fork(&json, diff);

    json_tag_diffs(&json, diff);
    json_passing_tolerance(&json, diff);
    json_error_histogram(&json, diff);
    json_device_differences(&json, diff);
    json_step_diff(&json, steps);

    json_unmatched(&json, "unmatched_a", diff, SIDE_A);
    json_notes(&json, "notes_a", diff->scopes[SIDE_A].trace, &diff->health[SIDE_A]);
    json_unmatched(&json, "unmatched_b", diff, SIDE_B);
    json_notes(&json, "notes_b", diff->scopes[SIDE_B].trace, &diff->health[SIDE_B]);
    json_open(&json, "notes", '[');
    for (size_t i = 0; i < diff->notes.count; i++)
        json_string(&json, NULL, diff->notes.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}
