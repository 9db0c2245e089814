#include "trace/report/describe.h"

#include "trace/model/hazard.h"

#include <math.h>

static struct brief finding_noun(const struct finding *finding)
{
    uint64_t count = finding->count;
    switch (finding->kind) {
    case KIND_NAN:
        return brief("%s %s", brief_count(count).text,
                     !finding->inf   ? "NaN"
                     : !finding->nan ? "Inf"
                                     : "NaN or Inf");
    case KIND_RANGE: return brief_plural(count, "value out of range", "values out of range");
    case KIND_ASSERT: return brief_plural(count, "failed assert", "failed asserts");
    case KIND_BREAK: return brief_plural(count, "breakpoint hit", "breakpoint hits");
    case KIND_BOUNDS: return brief_plural(count, "index out of range", "indices out of range");
    case KIND_RACE:
        return finding->first.dispatch->is_array ? brief_plural(count, "element that varies between runs",
                                                                "elements that vary between runs")
               : finding->first.kind == KIND_TENSOR
                   ? brief_plural(count, "conflicting write", "conflicting writes")
                   : brief_plural(count, "race", "races");
    case KIND_UNWRITTEN:
        return finding->first.dispatch->is_array
                   ? brief_plural(count, "element never written", "elements never written")
                   : brief_plural(count, "read of what nothing wrote", "reads of what nothing wrote");
    default: return brief("%s %s", brief_count(count).text, kind_names[finding->kind]);
    }
}

void describe_finding(const struct finding *finding, struct text *out)
{
    if (finding->excess) {
        text_format(out, "%s past a limit: %s", brief_plural(finding->count, "dispatch", "dispatches").text,
                    finding->excess);
        return;
    }
    struct hazard hazard = {0};
    bool is_race = entry_hazard(&finding->first, &hazard) && finding->kind == KIND_RACE;
    if (hazard.access >= ACCESS_BARRIER)
        text_add(out, "a barrier that only part of a group reaches");
    else
        text_format(out, "%s %s \"%s\"", finding_noun(finding).text,
                    finding->kind == KIND_ASSERT || finding->kind == KIND_BREAK ? "of" : "in", finding->tag);
    if (finding->source.line)
        text_format(out, " at %s", source_line_text(finding->source).text);
    if (is_race && hazard.other_location && hazard.other_location != finding->first.location)
        text_format(
            out, " and %s",
            source_line_text(symbols_locate(finding->first.dispatch->symbols, hazard.other_location)).text);
}

static void describe_unnumbered(const struct geometry *geometry, uint64_t thread, struct text *out)
{
    if (geometry->known == KNOWS_NOTHING)
        text_format(out, "message %" PRIu64 " (the log has no thread ids)", thread + 1);
    else
        text_format(out, "group %s", point_text(geometry, thread, COORD_GROUP_X).text);
    if (geometry->known == KNOWS_GROUP_AND_LOCAL)
        text_format(out, ", local %s", point_text(geometry, thread, COORD_LOCAL_X).text);
}

struct brief thread_name(const struct geometry *geometry, uint64_t thread)
{
    return brief("%s %s",
                 geometry->known == KNOWS_NOTHING ? "message"
                 : geometry->known == KNOWS_GROUP ? "group"
                                                  : "thread",
                 thread_label(geometry, thread).text);
}

void describe_thread(const struct dispatch *dispatch, uint64_t thread, struct text *out)
{
    const struct geometry *geometry = &dispatch->geometry;
    if (geometry->known >= KNOWS_GROUP_AND_LOCAL) {
        describe_unnumbered(geometry, thread, out);
        return;
    }
    text_format(out, "%s %s", dispatch->is_array ? "element" : "thread", thread_label(geometry, thread).text);
    if (dispatch->is_array)
        return;
    if (geometry_rank(geometry) > 1 && coordinate_known(geometry, COORD_THREAD))
        text_format(out, " at %s", point_text(geometry, thread, COORD_X).text);
    if (geometry->group_threads)
        text_format(out, ", group %s, local %s", point_text(geometry, thread, COORD_GROUP_X).text,
                    point_text(geometry, thread, COORD_LOCAL_X).text);
}

void describe_dispatch(const struct dispatch *dispatch, struct text *out)
{
    text_format(out, "dispatch %" PRIu32, dispatch->number);
    if (dispatch->kernel)
        text_format(out, " (%s)", dispatch->kernel);
}

struct brief entry_value_text(const struct entry *entry)
{
    if (entry->value.count == 0 && (entry->kind == KIND_ASSERT || entry->kind == KIND_BREAK))
        return brief("%s", entry->kind == KIND_ASSERT ? "failed" : "hit");
    return value_text(&entry->value);
}

void describe_entry(const struct entry *entry, struct text *out)
{
    struct brief spare;
    const char *name = entry_label(entry, &spare);
    text_format(out,
                entry_index(entry, &(struct tensor_index){0}) ? "%s %s"
                : name == spare.text                          ? "[%s] %s"
                : strchr(name, ' ')                           ? "\"%s\" %s"
                                                              : "%s %s",
                name, entry_value_text(entry).text);
}

static struct brief at_line(const struct entry *entry, uint32_t location)
{
    return location
               ? brief(" at %s", source_line_text(symbols_locate(entry->dispatch->symbols, location)).text)
               : (struct brief){""};
}

static void describe_hazard(const struct entry *entry, const struct hazard *hazard, struct text *out)
{
    static const char *const verbs[ACCESS_KINDS] = {"reads", "writes", "atomically updates", "waits",
                                                    "has ended"};
    struct brief spare, index = value_text(&entry->value);
    const char *name = entry_tag_name(entry, &spare);
    struct brief subscript = hazard->rank ? brief("[%.20s]", index.text) : (struct brief){""};
    if (hazard->rank > 1)
        append_to(subscript.text, sizeof subscript.text, "[%" PRIu32 "]", hazard->second_index);
    text_format(out, "thread %" PRIu64 " %s", entry->thread, verbs[hazard->access]);
    if (entry->kind == KIND_BOUNDS)
        text_format(out, " index %s of %s, whose size is %" PRIu32, index.text, name, hazard->size);
    else if (entry->kind == KIND_UNWRITTEN)
        text_format(out, " %s%s, which nothing has written", name, subscript.text);
    else if (hazard->access >= ACCESS_BARRIER)
        text_format(out, "%s while thread %" PRIu64 " %s%s", at_line(entry, entry->location).text,
                    hazard->other_thread, verbs[hazard->other_access],
                    at_line(entry, hazard->other_location).text);
    else
        text_format(out, " %s%s%s and thread %" PRIu64 " %s it%s, with no barrier between", name,
                    subscript.text, at_line(entry, entry->location).text, hazard->other_thread,
                    verbs[hazard->other_access], at_line(entry, hazard->other_location).text);
}

bool describe_message(const struct entry *entry, struct text *out)
{
    struct hazard hazard;
    if (entry_hazard(entry, &hazard)) {
        describe_hazard(entry, &hazard, out);
        return true;
    }
    bool is_arrival = entry_is_arrival(entry);
    if (is_arrival)
        text_add(out, "it ");
    if (!entry_message(entry, out))
        return false;
    if (entry_is_origin(entry) && !is_arrival)
        text_format(out, " gives %s", value_text(&entry->value).text);
    return true;
}

void describe_overflow(const char *name, const struct tensor_shape *shape, struct text *out)
{
    for (unsigned axis = 0; axis < shape->axes.rank; axis++)
        if (axis_overflowed(shape, axis))
            text_format(out,
                        "%s%s of \"%s\" overflowed: it ran to %" PRIu32 ", and its last slot, %" PRIu32
                        ", holds the latest value",
                        out->length ? "; " : "", shape->axes.of[axis].name, name, shape->reached[axis] - 1,
                        shape->axes.of[axis].size - 1);
}

void describe_shape(const char *name, const struct tensor_shape *shape, struct text *out)
{
    text_format(out, "%s[", name);
    axes_text(&shape->axes, out);
    text_add(out, "]");
}

void describe_element(const struct entry *entry, struct text *out)
{
    struct tensor_index index;
    struct brief spare;
    entry_index(entry, &index);
    struct axes axes = entry_axes(entry, &index);
    text_format(out, "%s%s", entry_tag_name(entry, &spare), index_text(&index, &axes).text);
}

bool describe_fault(const struct finding *finding, struct text *out)
{
    const struct entry *first = &finding->first;
    struct tensor_index index;
    struct entry rival;
    if (!entry_index(first, &index))
        return false;
    struct axes axes = entry_axes(first, &index);
    describe_element(first, out);
    if (finding->kind == KIND_BOUNDS) {
        text_add(out, axes.rank == index.rank ? " is outside [" : " has another number of axes than [");
        axes_text(&axes, out);
        text_add(out, "]");
    } else if (finding->has_other_entry) {
        entry_read(first->dispatch, finding->other_entry, &rival);
        text_format(out, " gets %s from thread %" PRIu64 " and %s from thread %" PRIu64,
                    value_text(&first->value).text, first->thread, value_text(&rival.value).text,
                    rival.thread);
        if (rival.location != first->location && rival.location)
            text_format(out, ", at %s", source_line_text(entry_source(&rival)).text);
    } else if (first->value.count) {
        text_format(out, " is %s", value_text(&first->value).text);
    }
    return true;
}

const char *entry_label(const struct entry *entry, struct brief *spare)
{
    struct tensor_index index;
    const char *name = entry_tag_name(entry, spare);
    if (!entry_index(entry, &index))
        return name;
    *spare = brief("%.60s%s", name, index_text(&index, NULL).text);
    return spare->text;
}

void describe_pattern(const struct explanation *explanation, struct text *out)
{
    if (explanation->everywhere)
        text_add(out, "every thread");
    else if (explanation->pattern)
        text_format(out, "%s%s", explanation->exact ? "" : "approximately ", explanation->pattern);
}

struct brief short_number(double x)
{
    return brief("%.4g", x);
}

struct brief tolerance_text(double x)
{
    struct brief text = brief("%.3g", x);
    for (int nudges = 1; isfinite(x) && strtod(text.text, NULL) < x; nudges++)
        text = nudges < 20 ? brief("%.3g", x * (1 + 1e-3 * nudges)) : scalar_text(scalar_double(x));
    return text;
}

static void describe_next_step(const struct diff *diff, enum side side, struct text *out)
{
    text_add(out, side == SIDE_A ? "A" : "B");
    if (diff->fork.where.at.positions[side] == NO_POSITION) {
        text_add(out, " logs no more");
        return;
    }
    struct entry entry = difference_entry(diff, diff->fork.where.at, side);
    struct brief spare;
    text_format(out, " logs \"%s\"", entry_tag_name(&entry, &spare));
    if (entry.location)
        text_format(out, " at %s", source_line_text(entry_source(&entry)).text);
}

void describe_fork(const struct diff *diff, struct text *out)
{
    const struct fork *fork = &diff->fork;
    struct entry entry = difference_entry(diff, fork->where.at, difference_side(fork->where.at));
    text_format(out, "%s logs \"%s\" %s in A and %s in B",
                thread_name(&entry.dispatch->geometry, entry.thread).text, fork->tag,
                brief_plural(fork->counts[SIDE_A], "time", "times").text,
                brief_count(fork->counts[SIDE_B]).text);
}

void describe_fork_point(const struct diff *diff, struct text *out)
{
    text_format(out, "after %s, ", brief_plural(diff->fork.where.order[1], "entry", "entries").text);
    describe_next_step(diff, SIDE_A, out);
    text_add(out, " and ");
    describe_next_step(diff, SIDE_B, out);
}

void describe_device_difference(const struct device_difference *difference, struct text *out)
{
    const struct scalar *values = difference->values;
    text_format(out, "%s of \"%s\"", difference->is_histogram ? "histogram" : "statistics", difference->tag);
    if (values[SIDE_A].type == TYPE_NONE || values[SIDE_B].type == TYPE_NONE)
        text_format(out, ": only in %s", values[SIDE_A].type == TYPE_NONE ? "B" : "A");
    else
        text_format(out, ": %s is %s in A and %s in B", difference->field, scalar_text(values[SIDE_A]).text,
                    scalar_text(values[SIDE_B]).text);
}

void describe_passing_tolerance(const struct diff *diff, struct text *out)
{
    const struct error *largest = &diff->largest;
    if (!diff->differing || !tolerance_could_pass(diff))
        return;
    text_format(out, "--atol %s", tolerance_text(largest->absolute).text);
    if (!largest->beyond_relative)
        text_format(out, " or --rtol %s", tolerance_text(largest->relative).text);
    if (!largest->beyond_ulp)
        text_format(out, " or --ulp %" PRIu64, largest->ulp);
}
