/* Draws entries into a raster in one scan, on every core. Any worker may reach any cell, so a cell's fields
 * only ever rise, by an atomic maximum. The picture is then the same in whatever order they arrive. */
#include "trace/raster/raster.h"

#include "trace/base/wording.h"

enum { MAX_CELLS = 1 << 26 };

bool raster_create(struct task *task, const struct window *window, struct raster *raster)
{
    assert(window->x_scale > 0 && window->y_scale > 0);
    *raster = (struct raster){.window = *window,
                              .columns = divide_up(window->x_end - window->x, window->x_scale),
                              .rows = divide_up(window->y_end - window->y, window->y_scale),
                              .range = EMPTY_RANGE};
    if (raster->columns > MAX_CELLS / MAX(raster->rows, 1))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "the grid has more than 2^26 threads: %s, or use the explorer",
                         phrase(PHRASE_NARROW_GRID));

    raster->cells = allocate(task, raster->columns * raster->rows, sizeof *raster->cells);
    return raster->cells != NULL;
}

void raster_free(struct raster *raster)
{
    free(raster->cells);
    *raster = (struct raster){0};
}

/* NULL if the thread is outside the window. */
static struct cell *cell_of(const struct raster *raster, uint64_t thread)
{
    const struct window *window = &raster->window;
    uint64_t x = thread % window->width;
    uint64_t y = thread / window->width;
    if (x < window->x || x >= window->x_end || y < window->y || y >= window->y_end)
        return NULL;

    size_t column = (x - window->x) / window->x_scale;
    size_t row = (y - window->y) / window->y_scale;
    return &raster->cells[row * raster->columns + column];
}

/* Raises a field of a cell to a ranked position, unless it is higher already. */
// NOLINTNEXTLINE(readability-non-const-parameter): the check does not see that the builtin writes
static void offer(uint64_t *field, uint32_t rank, uint32_t position)
{
    uint64_t offered = ranked_position(rank, position);
    uint64_t held = __atomic_load_n(field, __ATOMIC_RELAXED);
    while (held < offered &&
           !__atomic_compare_exchange_n(field, &held, offered, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* What is not finite ranks lowest, since it shows as an alarm. */
static uint32_t magnitude_rank(double x)
{
    return isfinite(x) ? (uint32_t)scalar_round(fabs(x), TYPE_F32).bits : 0;
}

enum alarm entry_alarm(const struct entry *entry)
{
    if (finding_kind(entry) == KIND_BLANK)
        return ALARM_NONE;
    if (value_has_nan(&entry->value))
        return ALARM_NAN;
    if (value_has_inf(&entry->value))
        return ALARM_INF;
    return entry->kind == KIND_BREAK ? ALARM_BREAK : ALARM_FAILURE;
}

/* ---- Entries ---- */

struct painter {
    struct raster *raster;
    bool failures_only;
    struct value_range range_by_worker[MAX_WORKERS];
};

static void paint_alarm(struct cell *cell, const struct entry *entry)
{
    enum alarm alarm = entry_alarm(entry);
    if (alarm != ALARM_NONE)
        offer(&cell->alarm, alarm, entry->position);
}

static void paint_block(void *context, const struct block *block, unsigned worker)
{
    struct painter *painter = context;
    struct value_range range = painter->range_by_worker[worker];
    const struct window *window = &painter->raster->window;
    bool zoomed_out = window->x_scale > 1 || window->y_scale > 1;

    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        struct entry entry;
        entry_read(block->dispatch, block->position + i, &entry);
        struct cell *cell = cell_of(painter->raster, entry.thread);
        if (!cell)
            continue;
        if (painter->failures_only) {
            if (finding_kind(&entry) != KIND_NAN)
                paint_alarm(cell, &entry);
            continue;
        }

        double x = scalar_to_double(value_component(&entry.value, 0));
        if (entry.value.count)
            range_add(&range, x);

        /* Where all ranks are 0, the greatest position wins, which is the thread's last entry. */
        uint32_t rank = zoomed_out ? magnitude_rank(x) : 0;
        paint_alarm(cell, &entry);
        offer(&cell->shown, rank, entry.position);
    }
    painter->range_by_worker[worker] = range;
}

static bool may_reach_window(void *context, const struct block_survey *survey)
{
    const struct painter *painter = context;
    const struct window *window = &painter->raster->window;
    return survey->last_thread / window->width >= window->y &&
           survey->first_thread / window->width < window->y_end;
}

static bool paint(struct task *task, struct painter painter, struct trace *trace, const uint64_t *selection)
{
    for (size_t i = 0; i < MAX_WORKERS; i++)
        painter.range_by_worker[i] = EMPTY_RANGE;
    scan_blocks(task, &(struct scan){.trace = trace,
                                     .dispatch = painter.raster->window.dispatch,
                                     .selection = selection,
                                     .phase = "drawing",
                                     .context = &painter,
                                     .visit = paint_block,
                                     .wants = may_reach_window});
    for (size_t i = 0; i < MAX_WORKERS; i++)
        range_merge(&painter.raster->range, painter.range_by_worker[i]);
    return task_running(task);
}

bool raster_draw_values(struct task *task, struct raster *raster, struct trace *trace,
                        const uint64_t *selection)
{
    return paint(task, (struct painter){.raster = raster}, trace, selection);
}

bool raster_draw_failures(struct task *task, struct raster *raster, struct trace *trace, const uint64_t *hits)
{
    return paint(task, (struct painter){.raster = raster, .failures_only = true}, trace, hits);
}

/* ---- Errors ---- */

/* An error belongs to a thread and not to an entry. In the place of a position, a cell has that thread's
 * number within the cell, row by row. Where that would not fit, the cell's first thread stands in. */
static uint32_t place_in_cell(const struct window *window, uint64_t thread)
{
    uint64_t x = (thread % window->width - window->x) % window->x_scale;
    uint64_t y = (thread / window->width - window->y) % window->y_scale;
    uint64_t place = y * window->x_scale + x;
    return place < NO_POSITION ? (uint32_t)place : 0;
}

uint64_t cell_error_thread(const struct raster *raster, size_t column, size_t row)
{
    const struct window *window = &raster->window;
    const struct cell *cell = raster_cell(raster, column, row);
    uint32_t place = cell_alarm(cell) ? cell_alarm_position(cell) : cell_position(cell);
    if (place == NO_POSITION)
        return NO_THREAD;
    uint64_t x = window->x + column * window->x_scale + place % window->x_scale;
    uint64_t y = window->y + row * window->y_scale + place / window->x_scale;
    return y * window->width + x;
}

static void paint_error(struct cell *cell, float error, uint32_t place)
{
    if (isinf(error))
        offer(&cell->alarm, ALARM_FAILURE, place);
    else
        offer(&cell->shown, magnitude_rank(error), place);
}

void raster_draw_errors(struct raster *raster, const struct affected *affected)
{
    size_t next_error = 0;
    struct run_cursor cursor = {.set = &affected->threads};
    while (run_next(&cursor)) {
        for (uint64_t thread = cursor.run.first; thread < cursor.run.end; thread++) {
            float error = affected->errors.items[next_error++];
            struct cell *cell = cell_of(raster, thread);
            if (!cell)
                continue;
            paint_error(cell, error, place_in_cell(&raster->window, thread));
            range_add(&raster->range, error);
        }
    }
}
