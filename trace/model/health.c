#include "trace/model/health.h"

#include "trace/model/scan.h"

static void add_dispatch(const struct trace *trace, const struct dispatch *dispatch, struct health *health)
{
    uint64_t torn = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++) {
        const struct block_survey *survey = &trace->surveys[dispatch->first_block + i];
        health->entries += survey->entries;
        health->stray += survey->stray;
        torn += survey->torn;
        if (survey->stray && !health->first_stray)
            health->first_stray = dispatch;
        if (survey->damaged && health->damaged_blocks++ == 0) {
            health->first_damaged = dispatch;
            health->first_damaged_byte =
                (uint64_t)((const uint8_t *)&dispatch->slots[(size_t)i * BLOCK_SLOTS] - trace->input.bytes);
        }
    }
    torn -= MIN(torn, dispatch->blank_slots);
    health->torn = add_saturating(health->torn, add_saturating(torn, dispatch->torn_earlier));
    health->dropped = add_saturating(health->dropped, dispatch_dropped(dispatch));
    health->unplaced = add_saturating(health->unplaced, dispatch->values_unplaced);
    health->needed_slots = MAX(health->needed_slots, dispatch->needed_slots);
}

bool trace_health(struct task *task, struct trace *trace, struct health *health)
{
    *health = (struct health){0};
    if (!trace_survey(task, trace, NULL))
        return false;
    for (size_t i = 0; i < trace->dispatches.count; i++)
        add_dispatch(trace, &trace->dispatches.items[i], health);
    health->trouble = health->damaged_blocks || health->stray || trace->damage;
    health->complete =
        !health->trouble && !health->dropped && !health->torn && !health->unplaced && !trace->incomplete;
    return true;
}

void health_explain(const struct trace *trace, const struct health *health,
                    void (*say)(void *context, const char *sentence), void *context)
{
    char line[400];
    if (trace->damage)
        say(context, trace->damage);
    if (health->damaged_blocks) {
        snprintf(line, sizeof line,
                 "checksum mismatch at byte %" PRIu64 " (dispatch %" PRIu32 "): %s of up to %d entries left "
                 "out; copy or record the trace again",
                 health->first_damaged_byte, health->first_damaged->number,
                 brief_plural(health->damaged_blocks, "damaged block", "damaged blocks").text, BLOCK_SLOTS);
        say(context, line);
    }
    if (trace->incomplete)
        say(context, trace->incomplete);
    if (health->stray) {
        const struct geometry *geometry = &health->first_stray->geometry;
        snprintf(line, sizeof line, "%s outside the grid (%s) left out: %s",
                 brief_plural(health->stray, "entry", "entries").text, geometry_text(geometry).text,
                 geometry->by_thread ? "check --size" : "clear the buffer before each dispatch");
        say(context, line);
    }
    if (health->dropped) {
        snprintf(line, sizeof line, "%s dropped from a full buffer",
                 brief_plural(health->dropped, "entry", "entries").text);
        if (health->needed_slots)
            append_to(line, sizeof line, ": room for %" PRIu64 " keeps them all (--max-entries %" PRIu64 ")",
                      health->needed_slots, health->needed_slots);
        say(context, line);
    }
    if (health->torn)
        say(context, brief("%s skipped: the buffer was read before the kernel finished",
                           brief_plural(health->torn, "torn record", "torn records").text)
                         .text);
    if (health->unplaced)
        say(context,
            brief("%s for statistics or histograms fell under \"other\": use fewer tags or a larger buffer",
                  brief_plural(health->unplaced, "value", "values").text)
                .text);
}

const char *why_empty(const struct trace *trace, const struct health *health)
{
    bool all_silent = true, metal = false;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        if (dispatch->stats.count || dispatch->histograms.count)
            return NULL;
        all_silent &= dispatch->silent;
        metal |= dispatch->geometry.by_thread;
    }
    if (health->entries || !health->complete)
        return NULL;
    if (trace->if_empty)
        return trace->if_empty;
    if (trace->dispatches.count == 0)
        return "no dispatch was collected";
    if (metal)
        return "the buffer was not bound, logging was compiled out, or no condition held";
    if (all_silent)
        return "no debug call ran: the buffer was not bound, logging was compiled out (GPUTRACE_DISABLE), "
               "or no thread reached a call";
    if (trace->only)
        return "debug calls ran, but --only excluded them or no condition was true";
    return "debug calls ran, but no condition was true: every assert held and no watch fired";
}
