/* Adds up the surveys of a trace's blocks and the losses of its dispatches, and puts the result in words. */
#include "trace/model/health.h"

#include "trace/base/wording.h"
#include "trace/model/scan.h"

/* Only a saved trace has checksums, and its slots lie in its input, so the block has an offset there. */
static void count_damaged_block(const struct trace *trace, const struct dispatch *dispatch, uint32_t block,
                                struct health *health)
{
    if (health->damaged_blocks == 0) {
        const uint8_t *start = (const uint8_t *)&dispatch->slots[(size_t)block * BLOCK_SLOTS];
        health->first_damaged = dispatch;
        health->first_damaged_byte = (uint64_t)(start - trace->input.bytes);
    }
    health->damaged_blocks++;
}

static void add_dispatch(const struct trace *trace, const struct dispatch *dispatch, struct health *health)
{
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++) {
        const struct block_survey *survey = &trace->surveys[dispatch->first_block + i];
        health->entries += survey->entries;
        health->outside_grid += survey->outside_grid;
        if (survey->outside_grid && !health->first_outside_grid)
            health->first_outside_grid = dispatch;
        if (survey->damaged)
            count_damaged_block(trace, dispatch, i, health);
    }

    health->torn = add_saturating(health->torn, dispatch_torn(trace, dispatch));
    health->dropped = add_saturating(health->dropped, dispatch_dropped(dispatch));
    health->unkeyed_values = add_saturating(health->unkeyed_values, dispatch->unkeyed_values);
    health->needed_slots = MAX(health->needed_slots, dispatch->needed_slots);
}

static bool lacks_watches(const struct health *health)
{
    return health->coverage.has_watches && coverage_misses_dispatches(&health->coverage);
}

static bool no_debug_call_ran(const struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (!trace->dispatches.items[i].silent)
            return false;
    return true;
}

bool trace_health(struct task *task, struct trace *trace, struct health *health)
{
    *health = (struct health){.coverage = trace_coverage(trace)};
    if (!trace_survey(task, trace, NULL))
        return false;
    for (size_t i = 0; i < trace->dispatches.count; i++)
        add_dispatch(trace, &trace->dispatches.items[i], health);

    bool lost_some = health->dropped || health->torn || health->unkeyed_values || trace->incomplete;
    health->trouble = health->damaged_blocks || health->outside_grid || trace->damage;
    health->complete = !health->trouble && !lost_some && !lacks_watches(health);
    health->checked_nothing =
        !health->coverage.has_watches && !trace->has_other_checks && no_debug_call_ran(trace);
    return true;
}

/* ---- In words ---- */

/* As a brief, but longer. */
struct sentence {
    char text[400];
};

static struct sentence damaged_blocks_sentence(const struct health *health)
{
    struct sentence sentence;
    snprintf(sentence.text, sizeof sentence.text,
             "checksum mismatch at byte %" PRIu64 " (dispatch %" PRIu32 "): %s of up to %d entries left out; "
             "copy or record the trace again",
             health->first_damaged_byte, health->first_damaged->number,
             brief_plural(health->damaged_blocks, "damaged block", "damaged blocks").text, BLOCK_SLOTS);
    return sentence;
}

static struct sentence outside_grid_sentence(const struct health *health)
{
    /* Where slots hold thread numbers, the grid is the user's word. Otherwise it is the kernel's own. */
    const struct geometry *geometry = &health->first_outside_grid->geometry;
    struct brief advice = geometry->by_thread ? brief("check %s", phrase(PHRASE_SIZE))
                                              : brief("clear the buffer before each dispatch");
    struct sentence sentence = {""};
    append_to(sentence.text, sizeof sentence.text, "%s outside the grid (%s) left out: %s",
              brief_plural(health->outside_grid, "entry", "entries").text, geometry_text(geometry).text,
              advice.text);
    return sentence;
}

static struct sentence dropped_sentence(const struct health *health)
{
    struct sentence sentence;
    snprintf(sentence.text, sizeof sentence.text, "%s dropped from a full buffer",
             brief_plural(health->dropped, "entry", "entries").text);
    if (health->needed_slots)
        append_to(sentence.text, sizeof sentence.text,
                  ": room for %" PRIu64 " keeps them all (%s %" PRIu64 ")", health->needed_slots,
                  phrase(PHRASE_MAX_ENTRIES), health->needed_slots);
    return sentence;
}

static struct brief torn_sentence(const struct health *health)
{
    return brief("%s skipped: the buffer was read before the kernel finished",
                 brief_plural(health->torn, "torn record", "torn records").text);
}

static struct brief unkeyed_values_sentence(const struct health *health)
{
    return brief("%s for statistics or histograms fell under \"other\": use fewer tags or a larger buffer",
                 brief_plural(health->unkeyed_values, "value", "values").text);
}

static struct sentence untouched_sentence(const struct coverage *coverage)
{
    struct sentence sentence = {""};
    append_to(sentence.text, sizeof sentence.text, "%s of %s could not be watched",
              brief_count(coverage->untouched).text,
              brief_plural(coverage->dispatches, "dispatch", "dispatches").text);
    const struct dispatch *first = coverage->first_untouched;
    if (first)
        append_to(sentence.text, sizeof sentence.text, ", first dispatch %" PRIu32 ": %s", first->number,
                  why_untouched(first));
    return sentence;
}

static struct sentence unseen_work_sentence(const struct trace *trace)
{
    struct sentence sentence = {""};
    append_to(sentence.text, sizeof sentence.text, "some work could not be watched: %s", trace->unwatched);
    return sentence;
}

void health_explain(const struct trace *trace, const struct health *health,
                    void (*say)(void *context, const char *sentence), void *context)
{
    if (trace->damage)
        say(context, trace->damage);
    if (health->damaged_blocks)
        say(context, damaged_blocks_sentence(health).text);
    if (trace->incomplete)
        say(context, trace->incomplete);
    if (health->coverage.has_watches && health->coverage.untouched)
        say(context, untouched_sentence(&health->coverage).text);
    if (health->coverage.has_watches && trace->unwatched)
        say(context, unseen_work_sentence(trace).text);
    if (health->outside_grid)
        say(context, outside_grid_sentence(health).text);
    if (health->dropped)
        say(context, dropped_sentence(health).text);
    if (health->torn)
        say(context, torn_sentence(health).text);
    if (health->unkeyed_values)
        say(context, unkeyed_values_sentence(health).text);
}

const char *why_empty(const struct trace *trace, const struct health *health)
{
    if (health->entries || !health->complete)
        return NULL;

    bool records_silence = true; /* metal-debug's buffer does not say whether any call ran */
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        if (dispatch->stats.count || dispatch->histograms.count || dispatch->steps.header)
            return NULL;
        if (dispatch->geometry.by_thread)
            records_silence = false;
    }

    if (health->coverage.left_out > 0 && health->coverage.left_out == health->coverage.dispatches)
        return "--kernel or --dispatch left out every dispatch: `gputrace dispatches` lists them";
    if (trace->if_empty)
        return trace->if_empty;
    if (trace->dispatches.count == 0)
        return "no dispatch was collected";
    if (health->coverage.has_watches && !trace->only)
        return "no watch fired, and no debug call logged anything";
    if (!records_silence)
        return "the buffer was not bound, logging was compiled out, or no condition held";
    if (no_debug_call_ran(trace))
        return "no debug call ran: the kernel has none, logging was compiled out (GPUTRACE_DISABLE), "
               "the buffer was not bound, or no thread reached a call";
    if (trace->only)
        return phrase(PHRASE_ALL_EXCLUDED);
    return "debug calls ran, but no condition was true: every assert held and no watch fired";
}

bool health_passes_strict_check(const struct health *health)
{
    const struct coverage *coverage = &health->coverage;
    return health->complete && !coverage_has_gaps(coverage) && !coverage_is_empty(coverage) &&
           !health->checked_nothing;
}

bool health_is_all_clear(const struct health *health)
{
    const struct coverage *coverage = &health->coverage;
    bool is_narrowed = coverage->left_out || coverage->not_replayed || coverage->is_filtered;
    return health_passes_strict_check(health) && !is_narrowed;
}

struct brief verdict_without_findings(const struct health *health)
{
    const struct coverage *coverage = &health->coverage;
    if (coverage->untouched)
        return brief("no findings in what was checked, but %s went unchecked",
                     brief_plural(coverage->untouched, "dispatch", "dispatches").text);
    if (coverage->has_unseen_work)
        return brief("no findings in what was checked, but some work went unchecked");
    if (!health->complete)
        return brief("no findings among the entries that were kept");
    if (health->checked_nothing)
        return brief("no findings, but nothing was checked: no watch or debug call ran");
    if (coverage->in_part)
        return brief("no findings in what was checked, but some operations were left unchecked");
    if (coverage->left_out)
        return brief("no findings in what was checked, but %s of %s left out",
                     brief_count(coverage->left_out).text,
                     brief_plural(coverage->dispatches, "dispatch was", "dispatches were").text);
    if (coverage_is_empty(coverage))
        return brief("no findings, but there was no dispatch to watch");
    if (coverage->not_replayed)
        return brief(
            "no findings in what was checked, but %s not replayed",
            brief_plural(coverage->not_replayed, "other dispatch was", "other dispatches were").text);
    if (coverage->is_filtered)
        return brief("no findings in what --only kept");
    return brief("no findings");
}
