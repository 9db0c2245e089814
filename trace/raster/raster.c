#include "trace/raster/raster.h"

#include "trace/base/wording.h"

#include <math.h>

enum { MAX_CELLS = 1 << 26 };

bool raster_create(struct task *task, const struct window *window, struct raster *raster)
{
    *raster = (struct raster){*window, divide_up(window->x_end - window->x, window->x_scale),
                              divide_up(window->y_end - window->y, window->y_scale), NULL};
    if (raster->columns > MAX_CELLS / MAX(raster->rows, 1))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "the grid has more than 2^26 threads: %s, or use the explorer",
                         phrase(PHRASE_NARROW_GRID));
    raster->cells = allocate(task, raster->columns * raster->rows, sizeof *raster->cells);
    return raster->cells;
}

void raster_free(struct raster *raster)
{
    free(raster->cells);
    *raster = (struct raster){0};
}

static struct cell *cell_of(const struct raster *raster, uint64_t thread)
{
    const struct window *window = &raster->window;
    uint64_t x = thread % window->width, y = thread / window->width;
    if (x < window->x || x >= window->x_end || y < window->y || y >= window->y_end)
        return NULL;
    return &raster->cells[(y - window->y) / window->y_scale * raster->columns +
                          (x - window->x) / window->x_scale];
}

static void offer(uint64_t *word, uint64_t rank, uint32_t position) // NOLINT(readability-non-const-parameter)
{
    uint64_t mine = rank << 32 | (position + 1), theirs = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (theirs < mine &&
           !__atomic_compare_exchange_n(word, &theirs, mine, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static uint32_t magnitude_rank(double x)
{
    return isfinite(x) ? (uint32_t)scalar_round(fabs(x), TYPE_F32).bits : 0;
}

enum alarm entry_alarm(const struct entry *entry)
{
    if (finding_kind(entry) == KIND_BLANK)
        return ALARM_NONE;
    if (value_has_nan(&entry->value) || value_has_inf(&entry->value))
        return value_has_nan(&entry->value) ? ALARM_NAN : ALARM_INF;
    return entry->kind == KIND_BREAK ? ALARM_BREAK : ALARM_FAILURE;
}

struct painter {
    struct raster *raster;
    bool failures_only;
};

static void paint_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct painter *painter = context;
    const struct window *window = &painter->raster->window;
    bool zoomed = window->x_scale > 1 || window->y_scale > 1;
    struct entry entry;
    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        entry_read(block->dispatch, block->position + i, &entry);
        struct cell *cell = cell_of(painter->raster, entry.thread);
        if (!cell || (painter->failures_only && finding_kind(&entry) == KIND_NAN))
            continue;
        enum alarm alarm = entry_alarm(&entry);
        if (alarm != ALARM_NONE)
            offer(&cell->alarm, alarm, entry.position);
        if (!painter->failures_only)
            offer(&cell->shown,
                  zoomed ? magnitude_rank(scalar_to_double(value_component(&entry.value, 0))) : 0,
                  entry.position);
    }
}

static bool may_reach_window(void *context, const struct block_survey *survey)
{
    const struct window *window = &((const struct painter *)context)->raster->window;
    return survey->last_thread / window->width >= window->y &&
           survey->first_thread / window->width < window->y_end;
}

static bool paint(struct task *task, struct painter painter, struct trace *trace, const uint64_t *selection)
{
    return scan_blocks(task, &(struct scan){trace, painter.raster->window.dispatch, selection, "drawing",
                                            &painter, paint_block, may_reach_window});
}

bool raster_draw_values(struct task *task, struct raster *raster, struct trace *trace,
                        const uint64_t *selection)
{
    return paint(task, (struct painter){raster, false}, trace, selection);
}

bool raster_draw_failures(struct task *task, struct raster *raster, struct trace *trace, const uint64_t *hits)
{
    return paint(task, (struct painter){raster, true}, trace, hits);
}

void raster_draw_errors(struct raster *raster, const struct affected *affected)
{
    const float *error = affected->errors.items;
    for (struct run_cursor at = {.set = &affected->threads}; run_next(&at);) {
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++, error++) {
            struct cell *cell = cell_of(raster, thread);
            if (cell)
                offer(isinf(*error) ? &cell->alarm : &cell->shown,
                      isinf(*error) ? ALARM_FAILURE : magnitude_rank(*error), 0);
        }
    }
}
