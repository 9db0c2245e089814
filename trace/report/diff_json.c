#include "trace/diff/places.h"
#include "trace/report/report.h"

static const char *const side_keys[] = {"a", "b"};

/* Opens the object, or writes null and returns false. Dispatch and thread are B's wherever B has them. */
static bool open_landmark(struct json *json, const char *key, const struct diff *diff,
                          const struct landmark *landmark)
{
    if (!landmark->present) {
        json_null(json, key);
        return false;
    }
    enum side side = difference_subject(diff, landmark->at);
    struct entry entry = difference_entry(diff, landmark->at, side);
    struct dispatch_pair pair = diff->pairs.items[landmark->order[0]];
    uint64_t thread = side == diff->subject       ? entry.thread
                      : entry.kind == KIND_TENSOR ? NO_THREAD
                                                  : thread_in_b(pair, side, entry.thread);
    json_open(json, key, '{');
    json_unsigned(json, "dispatch", pair.of[diff->subject]->number);
    json_unsigned_if(json, "thread",
                     thread != NO_THREAD && coordinate_known(&pair.of[diff->subject]->geometry, COORD_THREAD),
                     thread);
    json_group_and_local(json, &entry.dispatch->geometry, entry.thread);
    json_string(json, "file", entry_source(&entry).file ? entry_source(&entry).file->name : NULL);
    json_unsigned_if(json, "line", entry.location, entry_source(&entry).line);
    return true;
}

static void json_landmark(struct json *json, const char *key, const struct diff *diff,
                          const struct landmark *landmark)
{
    if (!open_landmark(json, key, diff, landmark))
        return;
    struct entry entry = difference_entry(diff, landmark->at, difference_subject(diff, landmark->at));
    struct brief spare;
    json_string(json, "tag", entry_tag_name(&entry, &spare));
    json_unsigned(json, "iter", landmark->iter);
    json_index(json, &entry);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        entry = landmark->at.positions[side] == NO_POSITION ? (struct entry){0}
                                                            : difference_entry(diff, landmark->at, side);
        json_value(json, side_keys[side], &entry.value);
        json_string(json, side == SIDE_A ? "kind_a" : "kind_b",
                    entry.dispatch ? kind_names[entry.kind] : NULL);
    }
    json_close(json, '}');
}

static void json_fork(struct json *json, const struct diff *diff)
{
    if (!open_landmark(json, "path", diff, &diff->fork.where))
        return;
    json_string(json, "tag", diff->fork.tag);
    json_unsigned(json, "count_a", diff->fork.counts[SIDE_A]);
    json_unsigned(json, "count_b", diff->fork.counts[SIDE_B]);
    json_unsigned(json, "after", diff->fork.where.order[1]);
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

static void json_errors(struct json *json, const struct diff *diff)
{
    const struct error *largest = &diff->largest;
    bool possible = tolerance_could_pass(diff);
    json_open(json, "tolerance", '{');
    json_scalar(json, "atol", possible ? scalar_double(largest->absolute) : (struct scalar){0});
    json_scalar(json, "rtol",
                possible && !largest->beyond_relative ? scalar_double(largest->relative)
                                                      : (struct scalar){0});
    json_unsigned_if(json, "ulp", possible && !largest->beyond_ulp, largest->ulp);
    json_close(json, '}');

    json_open(json, "error_histogram", '[');
    for (int bin = 0; bin < ERROR_BINS; bin++) {
        if (!diff->error_bins[bin])
            continue;
        json_open(json, NULL, '{');
        json_literal(json, "up_to",
                     bin == ERROR_BINS - 1 ? "\"inf\"" : brief("1e%d", bin + LEAST_ERROR_POWER).text);
        json_unsigned(json, "count", diff->error_bins[bin]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_unmatched(struct json *json, const struct diff *diff, enum side side)
{
    json_open(json, side == SIDE_A ? "unmatched_a" : "unmatched_b", '[');
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (!diff->pairs.items[i].of[!side])
            json_unsigned(json, NULL, diff->pairs.items[i].of[side]->number);
    json_close(json, ']');
}

static void json_device_differences(struct json *json, const struct diff *diff)
{
    json_open(json, "device", '[');
    for (size_t i = 0; i < diff->device.count; i++) {
        const struct device_difference *difference = &diff->device.items[i];
        const struct dispatch *dispatch = difference->pair.of[SIDE_B];
        json_open(json, NULL, '{');
        json_unsigned_if(json, "dispatch", dispatch, dispatch ? dispatch->number : 0);
        json_string(json, "tag", difference->tag);
        json_string(json, "kind", difference->is_histogram ? "histogram" : "stats");
        json_string(json, "field", difference->field);
        for (int side = SIDE_A; side <= SIDE_B; side++)
            json_scalar(json, side_keys[side], difference->values[side]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_diff_json(struct printer *printer, const struct diff *diff)
{
    struct json json = json_begin(printer);
    json_bool(&json, "equal", diff->equal);
    json_bool(&json, "complete", diff->complete);
    json_unsigned(&json, "compared", diff->compared);
    json_unsigned(&json, "differing", diff->differing);
    json_unsigned(&json, "only_a", diff->only[SIDE_A]);
    json_unsigned(&json, "only_b", diff->only[SIDE_B]);
    json_explanation(&json, &diff->explanation, &diff->affected);
    json_string(&json, "starts_at",
                (diff->origin.count ? &diff->origin_explanation : &diff->explanation)->pattern);
    json_landmark(&json, "first", diff, &diff->first);
    json_landmark(&json, "worst", diff, &diff->worst);
    json_fork(&json, diff);
    json_tag_diffs(&json, diff);
    json_errors(&json, diff);
    json_device_differences(&json, diff);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        json_unmatched(&json, diff, side);
        json_notes(&json, side == SIDE_A ? "notes_a" : "notes_b", diff->scopes[side].trace,
                   &diff->health[side]);
    }
    json_finish(printer, &json);
}
