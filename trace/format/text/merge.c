/* Each chunk has numbered its own tags, sites, launches and lines. Merging looks the next chunk's up in the
 * log so far, and copies its slots over under the new numbers. */
#include "trace/format/text/merge.h"

/* ---- Names ---- */

static void copy_tag(struct log *log, uint32_t tag, bool is_new, const struct symbols *from, uint32_t old_tag)
{
    const struct message *message = symbols_message(from, old_tag);
    const struct axes *axes = symbols_axes(from, old_tag);
    struct brief spare;
    if (is_new)
        symbols_name_tag(log->task, log->symbols, tag, tag_name(from, old_tag, &spare));
    if (is_new && message)
        symbols_add_message(log->task, log->symbols, tag, message);
    if (axes)
        symbols_declare(log->task, log->symbols, tag, axes);
}

/* Returns the new number of each of the chunk's tags, for the caller to free. */
static uint32_t *merge_tags(struct log *log, const struct log *next)
{
    uint32_t *new_tags = allocate(log->task, next->tags.count, sizeof *new_tags);
    for (uint32_t start = 0; start < next->tags.count && task_running(log->task);) {
        const struct log_tag *run = &next->tags.items[start];
        assert(run->count > 0 && start + run->count <= next->tags.count);
        bool is_new;
        uint32_t first = log_reserve_tags(log, run->key, run->count, &is_new);
        for (uint32_t i = 0; i < run->count && task_running(log->task); i++) {
            new_tags[start + i] = first + i;
            copy_tag(log, first + i, is_new, next->symbols, GPUTRACE_FIRST_STRING_TAG + start + i);
        }
        start += run->count;
    }
    return new_tags;
}

/* Returns the new number of each of the chunk's sites, with 0 for 0, for the caller to free. */
static uint32_t *merge_sites(struct log *log, const struct log *next)
{
    uint32_t *new_sites = allocate(log->task, next->sites.count + 1, sizeof *new_sites);
    for (size_t i = 0; new_sites && i < next->sites.count; i++) {
        const struct log_site *site = &next->sites.items[i];
        const char *file = site->file ? next->symbols->files.items[site->file - 1].name : "";
        new_sites[i + 1] = log_site_of_call(log, span_of(file), site->line, site->call);
    }
    return new_sites;
}

/* ---- Drafts ---- */

enum { SLOTS_PER_ITEM = 1 << 16 };

struct draft_copy {
    const struct draft *from;
    struct draft *into; /* has room for the copy after its own slots and records */
    const uint32_t *new_tags, *new_sites;
};

/* Copies a run of slots, and the records with the same numbers. There are never more records than slots. */
static void copy_run(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct draft_copy *copy = context;
    const struct draft *from = copy->from;
    const struct draft *into = copy->into;
    size_t first = item * SLOTS_PER_ITEM;

    for (size_t i = first; i < MIN(first + SLOTS_PER_ITEM, from->slots.count); i++) {
        struct slot slot = from->slots.items[i];
        if (slot_kind(slot) != KIND_MORE) {
            uint32_t tag = copy->new_tags[slot_tag(slot) - GPUTRACE_FIRST_STRING_TAG];
            slot = slot_relocated(slot, copy->new_sites[slot_location(slot)]);
            slot.label = (slot.label & ~GPUTRACE_TAG_MASK) | tag;
        }
        into->slots.items[into->slots.count + i] = slot;
    }

    for (size_t i = first; i < MIN(first + SLOTS_PER_ITEM, from->records.count); i++) {
        struct draft_record record = from->records.items[i];
        record.first_slot += (uint32_t)into->slots.count;
        into->records.items[into->records.count + i] = record;
    }
}

static void append_draft(struct task *task, struct draft_copy *copy)
{
    const struct draft *from = copy->from;
    struct draft *into = copy->into;
    assert(from->records.count <= from->slots.count);
    size_t slots = into->slots.count + from->slots.count;
    size_t records = into->records.count + from->records.count;
    if (slots > INT32_MAX) {
        task_fail(task, GPUTRACE_E_LIMIT, "a dispatch has more than 2^31 entries: split the log");
        return;
    }
    if (!LIST_RESERVE(task, &into->slots, slots) || !LIST_RESERVE(task, &into->records, records))
        return;

    parallel_for(task, divide_up(from->slots.count, SLOTS_PER_ITEM), copy_run, copy);
    into->slots.count = slots;
    into->records.count = records;
    if (!into->kernel && from->kernel)
        into->kernel = copy_string(task, from->kernel);
}

/* `earlier_launches` is how many counted launches ended before the chunk began. */
static void merge_drafts(struct log *log, const struct log *next, uint64_t earlier_launches)
{
    uint32_t *new_tags = merge_tags(log, next);
    uint32_t *new_sites = merge_sites(log, next);
    for (size_t i = 0; i < next->drafts.count && task_running(log->task); i++) {
        const struct draft *from = &next->drafts.items[i];
        uint64_t launch = from->launch & COUNTED_LAUNCH ? from->launch + earlier_launches : from->launch;
        struct draft_copy copy = {.from = from,
                                  .into = log_draft(log, launch, from->known),
                                  .new_tags = new_tags,
                                  .new_sites = new_sites};
        if (copy.into)
            append_draft(log->task, &copy);
    }
    free(new_tags);
    free(new_sites);
}

/* ---- Counts ---- */

/* Unless `*line` is set, sets it to a line of the next chunk, which `lines_before` precede. */
static void keep_first_line(uint64_t *line, uint64_t line_in_next, uint64_t lines_before)
{
    if (*line == 0 && line_in_next != 0)
        *line = lines_before + line_in_next;
}

void log_merge(struct log *log, const struct log *next)
{
    bool last_launch_goes_on =
        log->launches && next->launches && log->last_launch_key == next->first_launch_key;
    uint64_t earlier_launches = last_launch_goes_on ? log->launches - 1 : log->launches;
    merge_drafts(log, next, earlier_launches);
    log->launches = earlier_launches + next->launches;
    if (next->launches)
        log->last_launch_key = next->last_launch_key;

    log->numbered |= next->numbered;
    log->id_names_used |= next->id_names_used;
    log->shuffled |= next->shuffled;
    log->maybe_cut |= next->maybe_cut;
    keep_first_line(&log->first_skipped, next->first_skipped, log->line);
    keep_first_line(&log->gap_line, next->gap_line, log->line);
    if (!log->gap)
        log->gap = next->gap;
    keep_first_line(&log->cut_line, next->cut_line, log->line);

    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        log->lines_taken[i] += next->lines_taken[i];
    log->lines_skipped += next->lines_skipped;
    log->line += next->line;
}
