/* Turns the entries gathered for each dispatch of a text log (its "draft") into a dispatch of the trace, once
 * the whole log is read. It numbers the source lines, finds each grid, and writes the line and the thread
 * into every slot. */
#include "trace/format/text/finish.h"

#include "trace/format/text/grid.h"

/* ---- Locations ---- */

/* The longest end that two paths share, from a point where a path could start. */
static const char *common_path(const char *a, const char *b)
{
    const char *start = a + strlen(a);
    const char *other = b + strlen(b);
    while (start > a && other > b && start[-1] == other[-1]) {
        start--;
        other--;
    }
    if (start == a || other == b)
        return start;

    const char *slash = strchr(start, '/');
    if (!slash)
        return start + strcspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    const char *dots = slash - MIN(slash - start, 2);
    return starts_with(dots, "../") ? dots : slash;
}

/* Output that had no line end is glued to the path that starts the next message. So the sites of one call all
 * get the part of their paths that they share. */
static void unglue_paths(struct log *log)
{
    struct map first_by_call = {0};
    struct log_site *sites = log->sites.items;
    for (uint32_t i = 0; i < log->sites.count && task_running(log->task); i++) {
        if (!sites[i].call || !sites[i].file)
            continue;
        uint32_t first = map_get(&first_by_call, sites[i].call);
        if (first == MAP_ABSENT) {
            map_put(log->task, &first_by_call, sites[i].call, i);
            continue;
        }
        const struct source_file *files = log->symbols->files.items;
        const char *path = common_path(files[sites[first].file - 1].name, files[sites[i].file - 1].name);
        sites[first].file = *path ? log_file(log, span_of(path)) : sites[first].file;
    }
    for (uint32_t i = 0; i < log->sites.count; i++) {
        uint32_t first = sites[i].call ? map_get(&first_by_call, sites[i].call) : MAP_ABSENT;
        if (first != MAP_ABSENT)
            sites[i].file = sites[first].file;
    }
    map_free(&first_by_call);
}

/* Gives each file as many lines as its greatest site needs. Sites with no file come first, as plain line
 * numbers; returns how many lines they take. A site that there is no room for gets line 0. */
static uint32_t count_lines(struct log *log, struct trace *trace)
{
    uint32_t lines_without_file = 0;
    uint32_t room = GPUTRACE_LOCATION_MASK;
    for (size_t i = 0; i < log->sites.count; i++) {
        struct log_site *site = &log->sites.items[i];
        uint32_t *lines = site->file ? &log->symbols->files.items[site->file - 1].lines : &lines_without_file;
        if (site->line <= *lines)
            continue;
        if (site->line - *lines > room) {
            trace_add_note(log->task, trace, "source lines past a million in all are left out");
            site->line = 0;
        } else {
            room -= site->line - *lines;
            *lines = site->line;
        }
    }
    return lines_without_file;
}

static void locate_sites(struct log *log, struct trace *trace)
{
    struct source_file *files = log->symbols->files.items;
    uint32_t base = count_lines(log, trace);
    for (size_t i = 0; i < log->symbols->files.count; i++) {
        files[i].base = base;
        base += files[i].lines;
    }

    for (size_t i = 0; i < log->sites.count; i++) {
        struct log_site *site = &log->sites.items[i];
        site->location = site->line;
        if (site->file && site->line)
            site->location += files[site->file - 1].base;
    }
}

/* ---- Dispatches ---- */

enum { RECORDS_PER_ITEM = 1 << 16 };

/* The slot after the last of a record. */
static size_t end_of_record(const struct draft *draft, size_t record)
{
    return record + 1 < draft->records.count ? draft->records.items[record + 1].first_slot
                                             : draft->slots.count;
}

/* If a continuation slot has the other site of a race, puts its location there. */
static void locate_other_access(const struct log *log, struct slot *slot)
{
    uint32_t site = slot->value & GPUTRACE_LOCATION_MASK;
    if (slot_type(*slot) == GPUTRACE_ROLE_OPERANDS && site)
        slot->value = (slot->value - site) | log->sites.items[site - 1].location;
}

struct slot_filler {
    const struct log *log;
    const struct draft *draft;
    const struct geometry *geometry;
};

/* Gives the entries of a run of records their threads and locations. */
static void fill_in_slots(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct slot_filler *filler = context;
    const struct draft *draft = filler->draft;
    size_t last = MIN((item + 1) * RECORDS_PER_ITEM, draft->records.count);
    for (size_t r = item * RECORDS_PER_ITEM; r < last; r++) {
        const struct draft_record *record = &draft->records.items[r];
        uint32_t thread = (uint32_t)thread_of_record(draft, filler->geometry, record);
        size_t end = end_of_record(draft, r);
        for (size_t i = record->first_slot; i < end; i++) {
            struct slot *slot = &draft->slots.items[i];
            if (slot_kind(*slot) == KIND_MORE) {
                locate_other_access(filler->log, slot);
                continue;
            }
            slot->group = thread;
            uint32_t site = slot_location(*slot);
            if (site)
                *slot = slot_relocated(*slot, filler->log->sites.items[site - 1].location);
        }
    }
}

/* An entry's iteration is its position among those of its thread and tag, so a stable sort by the iterations
 * that a dump states restores them. The records no longer match the slots afterwards. */
static void order_by_iteration(struct task *task, struct draft *draft)
{
    size_t count = draft->records.count;
    uint64_t *order = allocate(task, count, sizeof *order); /* the iteration, and below it the record */
    struct slot *sorted = allocate(task, draft->slots.count + 1, sizeof *sorted);
    if (order && sorted) {
        for (size_t r = 0; r < count; r++)
            order[r] = (uint64_t)draft->records.items[r].iter << 32 | r;
        qsort(order, count, sizeof *order, compare_u64_items);

        struct slot *next = sorted;
        for (size_t i = 0; i < count; i++) {
            uint32_t r = (uint32_t)order[i];
            for (size_t at = draft->records.items[r].first_slot; at < end_of_record(draft, r); at++)
                *next++ = draft->slots.items[at];
        }
    }
    free(order);
    free(draft->slots.items);
    draft->slots.items = sorted;
}

/* Leaves the draft empty, unless it fails. */
static void add_dispatch(struct log *log, struct trace *trace, struct draft *draft)
{
    struct dispatch *dispatch = trace_add_dispatch(log->task, trace, log->symbols);
    if (!dispatch || !find_grid(log, draft, &dispatch->geometry))
        return;

    struct slot_filler filler = {.log = log, .draft = draft, .geometry = &dispatch->geometry};
    parallel_for(log->task, divide_up(draft->records.count, RECORDS_PER_ITEM), fill_in_slots, &filler);
    if (log->shuffled && draft->records.count > 0)
        order_by_iteration(log->task, draft);

    dispatch->owned_slots = draft->slots.items;
    dispatch->slots = draft->slots.items;
    dispatch->slot_count = (uint32_t)draft->slots.count;
    dispatch->kernel = draft->kernel;
    free(draft->records.items);
    *draft = (struct draft){0};
}

static int compare_launches(const void *left, const void *right)
{
    const struct draft *a = left;
    const struct draft *b = right;
    return a->launch != b->launch ? compare_u64(a->launch, b->launch) : compare_u64(a->known, b->known);
}

/* Dispatches that the log numbers keep their numbers, with empty ones in the gaps, unless that takes too
 * many. */
static void add_dispatches(struct log *log, struct trace *trace)
{
    enum { MAX_KEPT_NUMBER = 1 << 18 };
    bool keeps_numbers = false;
    if (log->numbered && log->drafts.count > 0) {
        LIST_SORT(&log->drafts, compare_launches);
        keeps_numbers = LIST_LAST(&log->drafts)->launch < MAX_KEPT_NUMBER;
        if (!keeps_numbers)
            trace_add_note(log->task, trace,
                           "the dispatch numbers are very large, so they are counted afresh from 0");
    }

    for (size_t i = 0; i < log->drafts.count && task_running(log->task); i++) {
        struct draft *draft = &log->drafts.items[i];
        while (keeps_numbers && trace->dispatches.count < draft->launch && task_running(log->task))
            add_dispatch(log, trace, &(struct draft){0});
        add_dispatch(log, trace, draft);
    }
}

static void note_losses(const struct log *log, struct trace *trace)
{
    if (log->gap)
        trace_set_once(log->task, &trace->incomplete, "%s (line %" PRIu64 ")%s", log->gap->what,
                       log->gap_line, log->gap->advice);
    if (log->cut_line)
        trace_set_once(log->task, &trace->incomplete,
                       "the log is cut short in line %" PRIu64 ", so its last record is left out",
                       log->cut_line);
    if (log->maybe_cut)
        trace_add_note(log->task, trace, "the last line has no line end, so its value may be cut short");

    if (log->note.failed)
        task_out_of_memory(log->task);
    else if (log->note.length > 0)
        trace_add_note(log->task, trace, log->note.bytes);

    trace->lines_skipped = log->lines_skipped;
    if (log->lines_skipped > 0) {
        struct brief note = brief("%s not understood%s line %" PRIu64,
                                  brief_plural(log->lines_skipped, "line was", "lines were").text,
                                  log->lines_skipped > 1 ? "; the first is" : ":", log->first_skipped);
        trace_add_note(log->task, trace, note.text);
    }
}

bool log_finish(struct log *log, struct trace *trace)
{
    unglue_paths(log);
    locate_sites(log, trace);
    add_dispatches(log, trace);
    note_losses(log, trace);
    return task_running(log->task);
}
