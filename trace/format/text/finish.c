/* Once a log has been read: finds a grid that holds each dispatch, and numbers its threads and lines. */
#include "trace/base/wording.h"
#include "trace/format/text/log.h"

enum { MARKS_PER_ITEM = 1 << 16, MAX_KEPT_NUMBER = 1 << 18, MAX_WIDTH_GUESSES = 1 << 12 };

/* ---- Lines ---- */

static void locate_sites(struct log *log, struct trace *trace)
{
    struct source_file *files = log->symbols->files.items;
    uint32_t base = 0, room = GPUTRACE_LOCATION_MASK;
    for (struct log_site *site = log->sites.items; site && site <= LIST_LAST(&log->sites); site++) {
        uint32_t *lines = site->file ? &files[site->file - 1].lines : &base;
        uint32_t growth = site->line - MIN(site->line, *lines);
        if (growth > room) {
            trace_add_note(log->task, trace, "source lines past a million in all are left out");
            site->line = 0;
        } else {
            *lines += growth;
            room -= growth;
        }
    }
    for (size_t i = 0; i < log->symbols->files.count; base += files[i++].lines)
        files[i].base = base;
    for (struct log_site *site = log->sites.items; site && site <= LIST_LAST(&log->sites); site++)
        site->location = site->line + (site->file && site->line ? files[site->file - 1].base : 0);
}

/* ---- Grids ---- */

static bool is_grouped(enum knowledge known)
{
    return known == KNOWS_GROUP_AND_LOCAL || known == KNOWS_GROUP;
}

static uint64_t number_thread(const struct draft *draft, const struct geometry *g, const struct mark *mark)
{
    if (draft->known == KNOWS_ALL || draft->known == KNOWS_NOTHING)
        return draft->known == KNOWS_ALL ? mark->outer[0] : (uint64_t)(mark - draft->marks.items);
    uint64_t thread = 0;
    for (int axis = 2; axis >= 0; axis--)
        thread =
            thread * g->size[axis] +
            (is_grouped(draft->known) ? (uint64_t)mark->outer[axis] * g->group_size[axis] + mark->inner[axis]
                                      : mark->outer[axis]);
    return thread;
}

static bool numbering_fits(const struct draft *draft, struct geometry *g)
{
    bool has_height = false;
    for (const struct mark *mark = draft->marks.items; mark <= LIST_LAST(&draft->marks); mark++) {
        if (mark->outer[2] && !has_height) {
            uint64_t rows = (mark->inner[0] - mark->outer[0]) / g->size[0] - mark->outer[1];
            g->size[1] = MAX(g->size[1], MIN(rows, UINT32_MAX) / mark->outer[2]);
            has_height = true;
        }
        if (number_thread(draft, g, mark) != mark->inner[0])
            return false;
    }
    return true;
}

/* A dump gives each thread's number and coordinates, and only some sizes agree with both. */
static bool solve_numbering(struct log *log, const struct draft *draft, struct geometry *g)
{
    uint64_t multiple = 0; /* of the width */
    for (const struct mark *mark = draft->marks.items; mark <= LIST_LAST(&draft->marks); mark++)
        if (mark->inner[0] != mark->outer[0] && mark->inner[0] - mark->outer[0] != multiple)
            multiple = common_divisor(mark->inner[0] - mark->outer[0], multiple);
    multiple = multiple ? multiple : g->size[0];
    for (uint64_t rows = 1; rows <= MAX_WIDTH_GUESSES && multiple / rows >= g->size[0]; rows++) {
        struct geometry guess = *g;
        guess.size[0] = multiple / rows;
        if (multiple % rows == 0 && numbering_fits(draft, &guess)) {
            *g = guess;
            return true;
        }
    }
    return task_fail(log->task, GPUTRACE_E_CORRUPT,
                     "in dispatch %" PRIu64
                     ", no grid gives these threads their x, y and z: delete the thread "
                     "column or the other three",
                     draft->launch);
}

static bool fail_outside(struct log *log, const char *option, int axis, uint64_t extent)
{
    return task_fail(log->task, GPUTRACE_E_INVALID, "the log has a thread at %c = %" PRIu64 ", outside %s",
                     "xyz"[axis], extent - 1, option);
}

/* One past the greatest of each. */
struct extents {
    uint64_t outer[3], inner[3], global[3];
};

static struct extents measure_marks(const struct draft *draft, const uint32_t group_size[3])
{
    struct extents e = {0};
    for (const struct mark *mark = draft->marks.items; mark <= LIST_LAST(&draft->marks); mark++) {
        for (int axis = 0; axis < 3; axis++) {
            e.outer[axis] = MAX(e.outer[axis], mark->outer[axis] + UINT64_C(1));
            e.inner[axis] = MAX(e.inner[axis], mark->inner[axis] + UINT64_C(1));
            e.global[axis] =
                MAX(e.global[axis], (uint64_t)mark->outer[axis] * group_size[axis] + mark->inner[axis] + 1);
        }
    }
    return e;
}

static bool measure_grid(struct log *log, const struct draft *draft, struct geometry *g)
{
    const struct open_options *options = log->options;
    struct extents extents = measure_marks(draft, options->group_size);
    bool has_group_size = draft->known == KNOWS_GROUP_AND_LOCAL && options->group_size[0];
    g->known = has_group_size ? KNOWS_GLOBAL : draft->known;
    bool has_size = options->size[0] && !is_grouped(g->known);
    for (int axis = 0; axis < 3; axis++) {
        uint64_t groups = extents.outer[axis], inner = extents.inner[axis],
                 reach = has_group_size ? extents.global[axis] : groups;
        if (has_group_size && inner > options->group_size[axis])
            return fail_outside(log, phrase(PHRASE_GROUP_SIZE), axis, inner);
        if (is_grouped(draft->known))
            g->group_size[axis] =
                has_group_size ? options->group_size[axis] : (uint32_t)MIN(inner, INT32_MAX + 1u);
        if (has_size && reach > options->size[axis])
            return fail_outside(log, phrase(PHRASE_SIZE), axis, reach);
        g->size[axis] = has_size ? options->size[axis] : groups * MAX(g->group_size[axis], 1);
    }
    g->known = has_size ? KNOWS_ALL : g->known;
    return g->known != KNOWS_NUMBERING || solve_numbering(log, draft, g);
}

static bool find_grid(struct log *log, const struct draft *draft, struct geometry *g)
{
    *g = (struct geometry){.by_thread = true, .known = draft->known};
    if (draft->marks.count && draft->known != KNOWS_ALL && draft->known != KNOWS_NOTHING &&
        !measure_grid(log, draft, g))
        return false;
    return (geometry_complete(g) && g->threads <= UINT64_C(1) << 32) ||
           task_fail(log->task, GPUTRACE_E_LIMIT,
                     "a dispatch spans more than 2^32 threads, the limit for a text log");
}

/* ---- Dispatches ---- */

static size_t slots_end(const struct draft *draft, size_t mark)
{
    return mark + 1 < draft->marks.count ? draft->marks.items[mark + 1].first_slot : draft->slots.count;
}

struct filler {
    const struct log *log;
    const struct draft *draft;
    const struct geometry *geometry;
};

static void fill_in_slots(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct filler *filler = context;
    const struct draft *draft = filler->draft;
    for (size_t m = item * MARKS_PER_ITEM; m < MIN((item + 1) * MARKS_PER_ITEM, draft->marks.count); m++) {
        const struct mark *mark = &draft->marks.items[m];
        uint32_t thread = (uint32_t)number_thread(draft, filler->geometry, mark);
        for (size_t i = mark->first_slot, end = slots_end(draft, m); i < end; i++) {
            struct slot *slot = &draft->slots.items[i];
            if (slot_kind(*slot) == KIND_MORE)
                continue;
            uint32_t site = slot_location(*slot);
            slot->group = thread;
            slot->site ^= (site ? site ^ filler->log->sites.items[site - 1].location : 0)
                          << GPUTRACE_LOCATION_SHIFT;
        }
    }
}

static void order_by_iteration(struct task *task, struct draft *draft)
{
    uint64_t *order = allocate(task, draft->marks.count + 1, sizeof *order);
    struct slot *sorted = allocate(task, draft->slots.count + 1, sizeof *sorted), *next = sorted;
    for (size_t m = 0; order && m < draft->marks.count; m++)
        order[m] = (uint64_t)draft->marks.items[m].iter << 32 | m;
    if (order && sorted) {
        qsort(order, draft->marks.count, sizeof *order, compare_u64_items);
        for (size_t i = 0; i < draft->marks.count; i++) {
            uint32_t m = (uint32_t)order[i];
            for (size_t at = draft->marks.items[m].first_slot; at < slots_end(draft, m); at++)
                *next++ = draft->slots.items[at];
        }
    }
    free(order);
    free(draft->slots.items);
    draft->slots.items = sorted;
}

static bool add_dispatch(struct log *log, struct trace *trace, struct draft *draft)
{
    struct dispatch *dispatch = trace_add_dispatch(log->task, trace, log->symbols);
    if (!dispatch || !find_grid(log, draft, &dispatch->geometry))
        return false;
    parallel_for(log->task, divide_up(draft->marks.count, MARKS_PER_ITEM), fill_in_slots,
                 &(struct filler){log, draft, &dispatch->geometry});
    if (log->shuffled && draft->marks.count)
        order_by_iteration(log->task, draft);
    dispatch->slots = dispatch->owned_slots = draft->slots.items;
    dispatch->slot_count = (uint32_t)draft->slots.count;
    dispatch->kernel = draft->kernel;
    free(draft->marks.items);
    *draft = (struct draft){0};
    return task_running(log->task);
}

static int compare_launches(const void *a, const void *b)
{
    const struct draft *x = a, *y = b;
    return x->launch != y->launch ? compare_u64(x->launch, y->launch) : compare_u64(x->known, y->known);
}

static void note_losses(const struct log *log, struct trace *trace)
{
    if (log->overflow_line)
        trace_note(log->task, &trace->incomplete,
                   "the validation layer's buffer overflowed (line %" PRIu64
                   "), so messages are missing: raise printf_buffer_size, or use `gputrace capture`",
                   log->overflow_line);
    if (log->cut_line)
        trace_note(log->task, &trace->incomplete,
                   "the log is cut short in line %" PRIu64 ", so its last record is left out", log->cut_line);
    if (log->maybe_cut)
        trace_add_note(log->task, trace, "the last line has no line end, so its value may be cut short");
    trace->lines_skipped = log->lines_skipped;
    if (log->lines_skipped)
        trace_add_note(log->task, trace,
                       brief("%s not understood%s line %" PRIu64,
                             brief_plural(log->lines_skipped, "line was", "lines were").text,
                             log->lines_skipped > 1 ? "; the first is" : ":", log->first_skipped)
                           .text);
}

bool log_finish(struct log *log, struct trace *trace)
{
    locate_sites(log, trace);
    if (log->numbered)
        LIST_SORT(&log->drafts, compare_launches);
    bool keep_numbers =
        log->numbered && log->drafts.count && LIST_LAST(&log->drafts)->launch < MAX_KEPT_NUMBER;
    if (log->numbered && log->drafts.count && !keep_numbers)
        trace_add_note(log->task, trace,
                       "the dispatch numbers are very large, so they are counted afresh from 0");
    for (size_t i = 0; i < log->drafts.count && task_running(log->task); i++) {
        struct draft *draft = &log->drafts.items[i];
        while (keep_numbers && trace->dispatches.count < draft->launch && task_running(log->task))
            add_dispatch(log, trace, &(struct draft){0});
        add_dispatch(log, trace, draft);
    }
    note_losses(log, trace);
    return task_running(log->task);
}
