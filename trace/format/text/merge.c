/* Joins the stretches of a log that were read side by side, as if one reader had read them in turn. */
#include "trace/format/text/log.h"

enum { SHARE = 1 << 16 };

/* Returns what each of its tags is called now. */
static uint32_t *absorb_tags(struct log *log, const struct log *next)
{
    uint32_t *renamed = allocate(log->task, next->tags.count, sizeof *renamed), first = 0;
    bool is_new = false;
    for (uint32_t i = 0, group_end = 0, group = 0; renamed && i < next->tags.count && task_running(log->task);
         i++) {
        if (i == group_end) {
            first = log_reserve_tags(log, next->tags.items[i].key, next->tags.items[i].count, &is_new);
            group = i;
            group_end += next->tags.items[i].count;
        }
        uint32_t old = GPUTRACE_FIRST_STRING_TAG + i, tag = renamed[i] = first + i - group;
        if (is_new)
            symbols_name_tag(log->task, log->symbols, tag, tag_name(next->symbols, old, &(struct brief){""}));
        if (is_new && symbols_message(next->symbols, old))
            symbols_add_message(log->task, log->symbols, tag, symbols_message(next->symbols, old));
        if (symbols_axes(next->symbols, old))
            symbols_declare(log->task, log->symbols, tag, symbols_axes(next->symbols, old));
    }
    return renamed;
}

static uint32_t *absorb_sites(struct log *log, const struct log *next)
{
    uint32_t *renamed = allocate(log->task, next->sites.count + 1, sizeof *renamed);
    for (size_t i = 0; renamed && i < next->sites.count; i++) {
        const struct log_site *site = &next->sites.items[i];
        renamed[i + 1] = log_site(
            log, span_of(site->file ? next->symbols->files.items[site->file - 1].name : ""), site->line);
    }
    return renamed;
}

struct mover {
    const struct draft *from, *into;
    const uint32_t *tags, *sites;
};

static void move_share(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct mover *mover = context;
    const struct draft *from = mover->from, *into = mover->into;
    for (size_t i = item * SHARE; i < MIN((item + 1) * SHARE, from->slots.count); i++) {
        struct slot slot = from->slots.items[i];
        if (slot_kind(slot) != KIND_MORE) {
            slot.label ^= slot_tag(slot) ^ mover->tags[slot_tag(slot) - GPUTRACE_FIRST_STRING_TAG];
            slot.site ^= (slot_location(slot) ^ mover->sites[slot_location(slot)]) << GPUTRACE_LOCATION_SHIFT;
        }
        into->slots.items[into->slots.count + i] = slot;
    }
    for (size_t i = item * SHARE; i < MIN((item + 1) * SHARE, from->marks.count); i++) {
        struct mark mark = from->marks.items[i];
        mark.first_slot += (uint32_t)into->slots.count;
        into->marks.items[into->marks.count + i] = mark;
    }
}

static void append_draft(struct task *task, struct draft *into, struct mover *mover)
{
    const struct draft *from = mover->from;
    size_t slots = into->slots.count + from->slots.count, marks = into->marks.count + from->marks.count;
    if (slots > INT32_MAX)
        task_fail(task, GPUTRACE_E_LIMIT, "a dispatch has more than 2^31 entries: split the log");
    if (slots > INT32_MAX || !LIST_RESERVE(task, &into->slots, slots) ||
        !LIST_RESERVE(task, &into->marks, marks))
        return;
    parallel_for(task, divide_up(from->slots.count, SHARE), move_share, mover);
    into->slots.count = slots;
    into->marks.count = marks;
    if (!into->kernel && from->kernel)
        into->kernel = copy_string(task, from->kernel);
}

static void keep_first(uint64_t *line, uint64_t later, uint64_t offset)
{
    *line = *line || !later ? *line : offset + later;
}

void log_absorb(struct log *log, struct log *next)
{
    uint32_t *tags = absorb_tags(log, next), *sites = absorb_sites(log, next);
    bool goes_on = log->launches && next->launches && log->launch_key == next->first_launch_key;
    for (size_t i = 0; i < next->drafts.count && tags && sites && task_running(log->task); i++) {
        struct draft *from = &next->drafts.items[i];
        struct draft *into = log_draft(
            log, from->launch + (from->launch & COUNTED_LAUNCH ? log->launches - goes_on : 0), from->known);
        if (into)
            append_draft(log->task, into, &(struct mover){from, into, tags, sites});
    }
    free(tags);
    free(sites);
    log->launches += next->launches - goes_on;
    log->launch_key = next->launches ? next->launch_key : log->launch_key;
    log->numbered |= next->numbered;
    log->shuffled |= next->shuffled;
    log->maybe_cut |= next->maybe_cut;
    keep_first(&log->first_skipped, next->first_skipped, log->line);
    keep_first(&log->overflow_line, next->overflow_line, log->line);
    keep_first(&log->cut_line, next->cut_line, log->line);
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        log->lines_taken[i] += next->lines_taken[i];
    log->lines_skipped += next->lines_skipped;
    log->line += next->line;
}
