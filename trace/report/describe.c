/* Puts threads, entries, tensors, findings and differences into words. */
#include "trace/report/describe.h"

#include "trace/report/describe_hazard.h"

#include <math.h>

/* " at softmax.comp:41", or nothing for a location that is unknown. */
static struct brief at_location(const struct dispatch *dispatch, uint32_t location)
{
    if (!location_has_line(dispatch->symbols, location))
        return (struct brief){""};
    return brief(" at %s", source_line_text(symbols_locate(dispatch->symbols, location)).text);
}

/* ---- Sizes ---- */

struct brief size_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (bytes < 1024)
        return brief("%" PRIu64 " B", bytes);

    double size = (double)bytes / 1024;
    size_t unit = 0;
    while (size >= 1024 && unit + 1 < COUNT_OF(units)) {
        size /= 1024;
        unit++;
    }
    return brief("%.1f %s", size, units[unit]);
}

struct brief extent_text(const uint32_t extent[3])
{
    if (extent[2] != 1)
        return brief("%ux%ux%u", extent[0], extent[1], extent[2]);
    if (extent[1] != 1)
        return brief("%ux%u", extent[0], extent[1]);
    return brief("%u", extent[0]);
}

/* ---- Threads and dispatches ---- */

struct brief thread_name(const struct geometry *geometry, uint64_t thread)
{
    const char *noun = "thread";
    if (geometry->known == KNOWS_NOTHING)
        noun = "message";
    else if (geometry->known == KNOWS_GROUP)
        noun = "group";
    return brief("%s %s", noun, thread_label(geometry, thread).text);
}

/* Describes a thread of a text log that does not say where in the grid it is. */
static void describe_unnumbered_thread(const struct geometry *geometry, uint64_t thread, struct text *out)
{
    if (geometry->known == KNOWS_NOTHING) {
        text_format(out, "message %" PRIu64 " (the log has no thread ids)", thread + 1);
        return;
    }
    text_format(out, "group %s", point_text(geometry, thread, COORD_GROUP_X).text);
    if (geometry->known == KNOWS_GROUP_AND_LOCAL)
        text_format(out, ", local %s", point_text(geometry, thread, COORD_LOCAL_X).text);
}

void describe_thread(const struct dispatch *dispatch, uint64_t thread, struct text *out)
{
    const struct geometry *geometry = &dispatch->geometry;
    if (!knows_global_position(geometry)) {
        describe_unnumbered_thread(geometry, thread, out);
        return;
    }
    if (dispatch->is_array) {
        text_format(out, "element %s", thread_label(geometry, thread).text);
        return;
    }

    text_format(out, "thread %s", thread_label(geometry, thread).text);
    if (geometry_rank(geometry) > 1 && coordinate_known(geometry, COORD_THREAD))
        text_format(out, " at %s", point_text(geometry, thread, COORD_X).text);
    if (geometry->group_threads)
        text_format(out, ", group %s, local %s", point_text(geometry, thread, COORD_GROUP_X).text,
                    point_text(geometry, thread, COORD_LOCAL_X).text);
}

void describe_dispatch(const struct dispatch *dispatch, struct text *out)
{
    text_format(out, "dispatch %" PRIu32, dispatch->number);
    if (!dispatch->kernel)
        return;
    text_format(out, " (%s", dispatch->kernel);
    if (was_renumbered(dispatch))
        text_format(out, ", dispatch %" PRIu32 " of the recording", dispatch->recorded_number);
    text_add(out, ")");
}

void describe_pattern(const struct explanation *explanation, struct text *out)
{
    if (explanation->everywhere)
        text_add(out, "every thread");
    else if (explanation->pattern)
        text_format(out, "%s%s", explanation->exact ? "" : APPROXIMATELY, explanation->pattern);
}

/* ---- Entries ---- */

const char *entry_label(const struct entry *entry, struct brief *spare)
{
    struct tensor_index index;
    const char *name = entry_tag_name(entry, spare);
    if (!entry_index(entry, &index))
        return name;
    *spare = brief("%.60s%s", name, index_text(&index, NULL).text);
    return spare->text;
}

struct brief entry_value_text(const struct entry *entry)
{
    if (entry_holds_index(entry))
        return brief("at [%s]", value_text(&entry->value).text);
    if (entry->value.count == 0 && entry->kind == KIND_ASSERT)
        return brief("failed");
    if (entry->value.count == 0 && entry->kind == KIND_BREAK)
        return brief("hit");
    if (entry->value.count == 0 && entry->kind == KIND_UNDEFINED)
        return brief("undefined");
    if (entry->value.count == 0 && entry->kind == KIND_LOOP)
        return brief("stopped");
    return value_text(&entry->value);
}

void describe_entry(const struct entry *entry, struct text *out)
{
    struct tensor_index index;
    struct brief spare;
    const char *label = entry_label(entry, &spare);
    bool is_element = entry_index(entry, &index);

    /* A tag with no name is a number, and must not run into the value. Nor must a name of several words. */
    if (!is_element && label == spare.text)
        text_format(out, "[%s]", label);
    else if (!is_element && strchr(label, ' '))
        text_format(out, "\"%s\"", label);
    else
        text_add(out, label);
    text_format(out, "=%s", entry_value_text(entry).text);
}

bool describe_message(const struct entry *entry, struct text *out)
{
    struct hazard hazard;
    if (entry_hazard(entry, &hazard) && hazard.cause != GPUTRACE_CAUSE_REPORTED) {
        describe_hazard(entry, &hazard, out);
        return true;
    }

    /* The NaN watch's message is an operation, such as "inf - inf", or for a load "arrives from ...". */
    bool was_loaded = entry_is_arrival(entry);
    if (was_loaded)
        text_add(out, "it ");
    if (!entry_message(entry, out))
        return false;
    if (entry->kind == KIND_NAN && entry_is_origin(entry) && !was_loaded)
        text_format(out, " gives %s", value_text(&entry->value).text);
    return true;
}

/* ---- Tensors ---- */

void describe_shape(const char *name, const struct tensor_shape *shape, struct text *out)
{
    text_format(out, "%s[", name);
    axes_text(&shape->axes, out);
    text_add(out, "]");
}

void describe_overflow(const char *name, const struct tensor_shape *shape, struct text *out)
{
    for (unsigned axis = 0; axis < shape->axes.rank; axis++) {
        if (!axis_overflowed(shape, axis))
            continue;
        if (out->length)
            text_add(out, "; ");
        text_format(out,
                    "%s of \"%s\" overflowed: it ran to %" PRIu32 ", and its last slot, %" PRIu32
                    ", holds the latest value",
                    shape->axes.of[axis].name, name, shape->reached[axis] - 1, shape->axes.of[axis].size - 1);
    }
}

void describe_element(const struct entry *entry, struct text *out)
{
    struct tensor_index index;
    entry_index(entry, &index);
    struct axes axes = entry_axes(entry, &index);
    struct brief spare;
    text_format(out, "%s%s", entry_tag_name(entry, &spare), index_text(&index, &axes).text);
}

/* ---- Findings ---- */

const char *non_finite_noun(const struct finding *finding)
{
    if (!finding->inf)
        return "NaN";
    return finding->nan ? "NaN or Inf" : "Inf";
}

static struct brief counted_races(const struct finding *finding)
{
    if (finding->first.dispatch->is_array)
        return brief_plural(finding->count, "element that varies between runs",
                            "elements that vary between runs");
    if (finding->first.kind == KIND_TENSOR)
        return brief_plural(finding->count, "conflicting write", "conflicting writes");
    return brief_plural(finding->count, "race", "races");
}

/* "256 NaN" or "3 failed asserts". */
static struct brief counted_hits(const struct finding *finding)
{
    uint64_t count = finding->count;
    switch (finding->kind) {
    case KIND_NAN: return brief("%s %s", brief_count(count).text, non_finite_noun(finding));
    case KIND_RANGE: return brief_plural(count, "value out of range", "values out of range");
    case KIND_ASSERT: return brief_plural(count, "failed assert", "failed asserts");
    case KIND_BREAK: return brief_plural(count, "breakpoint hit", "breakpoint hits");
    case KIND_BOUNDS: return brief_plural(count, "index out of range", "indices out of range");
    case KIND_RACE: return counted_races(finding);
    case KIND_UNDEFINED: return brief_plural(count, "undefined result", "undefined results");
    case KIND_SUSPECT: return brief_plural(count, "suspect operation", "suspect operations");
    case KIND_LOOP: return brief_plural(count, "thread stopped", "threads stopped");
    case KIND_UNWRITTEN:
        if (finding->first.dispatch->is_array)
            return brief_plural(count, "element never written", "elements never written");
        return brief_plural(count, "uninitialised read", "uninitialised reads");
    default: return brief("%s %s", brief_count(count).text, kind_names[finding->kind]);
    }
}

/* Another tool's report has an address, and no index. */
static struct brief counted_invalid_accesses(const struct finding *finding, const struct hazard *hazard)
{
    if (hazard->access == ACCESS_READ)
        return brief_plural(finding->count, "invalid read of", "invalid reads of");
    return brief_plural(finding->count, "invalid write to", "invalid writes to");
}

void describe_finding(const struct finding *finding, struct text *out)
{
    if (finding->excess) {
        text_format(out, "%s past a limit: %s", brief_plural(finding->count, "dispatch", "dispatches").text,
                    finding->excess);
        return;
    }

    const struct entry *first = &finding->first;
    struct hazard hazard = {0};
    bool is_hazard = entry_hazard(first, &hazard);
    bool tag_names_the_call = finding->kind == KIND_ASSERT || finding->kind == KIND_BREAK;
    if (is_hazard && is_divergent_barrier(&hazard))
        text_add(out, "a barrier that only part of a group reaches");
    else if (is_hazard && hazard.cause == GPUTRACE_CAUSE_REPORTED && finding->kind == KIND_BOUNDS)
        text_format(out, "%s \"%s\"", counted_invalid_accesses(finding, &hazard).text, finding->tag);
    else if (finding->kind == KIND_LOOP)
        text_format(out, "%s in a loop", counted_hits(finding).text);
    else
        text_format(out, "%s %s \"%s\"", counted_hits(finding).text, tag_names_the_call ? "of" : "in",
                    finding->tag);

    if (finding->source.line)
        text_format(out, " at %s", source_line_text(finding->source).text);
    if (is_hazard && hazard.has_other_line && hazard.other_source.line)
        text_format(out, " and %s", source_line_text(hazard.other_source).text);
    if (is_hazard && finding->kind == KIND_RACE && hazard.cause == GPUTRACE_CAUSE_OTHER_DISPATCH)
        text_add(out, ", between dispatches");
}

/* Gives the two values that two threads wrote to one element. */
static void describe_conflict(const struct finding *finding, struct text *out)
{
    const struct entry *first = &finding->first;
    struct entry other;
    entry_read(first->dispatch, finding->other_entry, &other);
    text_format(out, " gets %s from thread %" PRIu64 " and %s from thread %" PRIu64,
                value_text(&first->value).text, first->thread, value_text(&other.value).text, other.thread);
    if (entry_has_line(&other) && other.location != first->location)
        text_format(out, ", at %s", source_line_text(entry_source(&other)).text);
}

bool describe_fault(const struct finding *finding, struct text *out)
{
    const struct entry *first = &finding->first;
    struct tensor_index index;
    if (!entry_index(first, &index))
        return false;

    describe_element(first, out);
    if (finding->kind == KIND_BOUNDS) {
        struct axes axes = entry_axes(first, &index);
        text_add(out, axes.rank == index.rank ? " is outside [" : " has another number of axes than [");
        axes_text(&axes, out);
        text_add(out, "]");
    } else if (finding->has_other_entry) {
        describe_conflict(finding, out);
    } else if (first->value.count) {
        text_format(out, " is %s", value_text(&first->value).text);
    }
    return true;
}

/* ---- Diffs ---- */

struct brief short_number(double x)
{
    return brief("%.4g", x);
}

struct brief tolerance_text(double x)
{
    /* printf rounds to the nearest, so raise the number a thousandth at a time until it prints as enough. */
    enum { MAX_RAISES = 20 };
    for (int raises = 0; raises < MAX_RAISES; raises++) {
        struct brief text = brief("%.3g", x * (1 + 1e-3 * raises));
        if (!isfinite(x) || strtod(text.text, NULL) >= x)
            return text;
    }
    return scalar_text(scalar_double(x));
}

void describe_fork(const struct diff *diff, struct text *out)
{
    const struct fork *fork = &diff->fork;
    assert(fork->where.present);
    struct entry entry = difference_entry(diff, fork->where.at, difference_side(fork->where.at));
    text_format(out, "%s logs \"%s\" %s in %s and %s in %s",
                thread_name(&entry.dispatch->geometry, entry.thread).text, fork->tag,
                brief_plural(fork->counts[SIDE_A], "time", "times").text, side_name(diff, SIDE_A),
                brief_count(fork->counts[SIDE_B]).text, side_name(diff, SIDE_B));
}

/* Says what the thread logged on one side where the two sides part. */
static void describe_next_step(const struct diff *diff, enum side side, struct text *out)
{
    text_add(out, side_name(diff, side));
    if (diff->fork.where.at.positions[side] == NO_POSITION) {
        text_add(out, " logs nothing more");
        return;
    }
    struct entry entry = difference_entry(diff, diff->fork.where.at, side);
    struct brief spare;
    text_format(out, " logs \"%s\"%s", entry_tag_name(&entry, &spare),
                at_location(entry.dispatch, entry.location).text);
}

void describe_fork_point(const struct diff *diff, struct text *out)
{
    uint64_t steps_in_common = diff->fork.where.order[BY_STEP];
    text_format(out, "after %s, ", brief_plural(steps_in_common, "entry", "entries").text);
    describe_next_step(diff, SIDE_A, out);
    text_add(out, " and ");
    describe_next_step(diff, SIDE_B, out);
}

void describe_device_difference(const struct diff *diff, const struct device_difference *difference,
                                struct text *out)
{
    struct scalar a = difference->values[SIDE_A];
    struct scalar b = difference->values[SIDE_B];
    text_format(out, "%s of \"%s\"", difference->is_histogram ? "histogram" : "statistics", difference->tag);
    if (a.type == TYPE_NONE)
        text_format(out, ": only in %s", side_name(diff, SIDE_B));
    else if (b.type == TYPE_NONE)
        text_format(out, ": only in %s", side_name(diff, SIDE_A));
    else
        text_format(out, ": %s is %s in %s and %s in %s", difference->field, scalar_text(a).text,
                    side_name(diff, SIDE_A), scalar_text(b).text, side_name(diff, SIDE_B));
}

void describe_passing_tolerance(const struct diff *diff, struct text *out)
{
    const struct error *largest = &diff->largest;
    if (!diff->differing || !tolerance_could_pass(diff))
        return;
    for (size_t i = 0; i < diff->tags.count; i++)
        if (diff->tags.items[i].differing && !looks_like_rounding(&diff->tags.items[i].largest))
            return;
    text_format(out, "--atol %s", tolerance_text(largest->absolute).text);
    if (!largest->beyond_relative)
        text_format(out, " or --rtol %s", tolerance_text(largest->relative).text);
    if (!largest->beyond_ulp)
        text_format(out, " or --ulp %" PRIu64, largest->ulp);
}
