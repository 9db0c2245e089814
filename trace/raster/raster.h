/* The data behind a heat map: a rectangle of a dispatch's threads, divided into cells of one or more threads.
 * A cell holds the position of the entry to show, and an alarm if any thread that it covers has a failure. */
#pragma once

#include "trace/explain/thread_set.h"
#include "trace/model/scan.h"

#include <math.h>

/* Why a cell is marked. The numbers are ranks: a cell has the highest of all that it covers, so that zooming
 * out never hides a failure. */
enum alarm { ALARM_NONE = 0, ALARM_BREAK = 1, ALARM_FAILURE = 2, ALARM_INF = 3, ALARM_NAN = 4 };

/* Each field is a ranked_position(), so that workers can settle it by taking the maximum. */
struct cell {
    uint64_t shown; /* ranked by the bits of a magnitude, as an f32 */
    uint64_t alarm; /* ranked by the alarm */
};

/* A rank in the upper half and one more than a position in the lower, so that 0 means NO_POSITION. */
static inline uint64_t ranked_position(uint32_t rank, uint32_t position)
{
    return (uint64_t)rank << 32 | (uint32_t)(position + 1);
}

/* Thread t is at (t % width, t / width), so the planes of a 3-D grid lie one below another. */
struct window {
    const struct dispatch *dispatch;
    uint64_t width;
    uint64_t x, y, x_end, y_end; /* the rectangle, whose ends are left out */
    uint64_t x_scale, y_scale;   /* threads to a cell */
};

/* Of some finite numbers. While there are none, `least` is above `greatest`. */
struct value_range {
    double least, greatest;
    double least_magnitude; /* of those that are not zero */
};

#define EMPTY_RANGE ((struct value_range){INFINITY, -INFINITY, INFINITY})

/* It ignores what is not finite. */
static inline void range_add(struct value_range *range, double x)
{
    if (!isfinite(x))
        return;
    range->least = MIN(range->least, x);
    range->greatest = MAX(range->greatest, x);
    if (x != 0)
        range->least_magnitude = MIN(range->least_magnitude, fabs(x));
}

static inline void range_merge(struct value_range *range, struct value_range other)
{
    range->least = MIN(range->least, other.least);
    range->greatest = MAX(range->greatest, other.greatest);
    range->least_magnitude = MIN(range->least_magnitude, other.least_magnitude);
}

struct raster {
    struct window window;
    size_t columns, rows;
    struct cell *cells;       /* row by row */
    struct value_range range; /* of all that was drawn, and not just of what the cells show */
};

/* Makes a raster of empty cells. Free it even on failure. */
bool raster_create(struct task *task, const struct window *window, struct raster *raster);
void raster_free(struct raster *raster);

/* Draws the selected entries, with their alarms. A cell of one thread shows its last entry, and a cell of
 * several shows the value of greatest magnitude. */
bool raster_draw_values(struct task *task, struct raster *raster, struct trace *trace,
                        const uint64_t *selection);

/* Adds alarms for a summary's `hits`, whatever their tags, except for NaNs and infinities. */
bool raster_draw_failures(struct task *task, struct raster *raster, struct trace *trace,
                          const uint64_t *hits);

/* Draws a diff: each cell shows the greatest of its threads' errors, and an infinite error is an alarm. */
void raster_draw_errors(struct raster *raster, const struct affected *affected);

static inline const struct cell *raster_cell(const struct raster *raster, size_t column, size_t row)
{
    return &raster->cells[row * raster->columns + column];
}

/* The entry that a cell shows, or NO_POSITION if it is empty. */
static inline uint32_t cell_position(const struct cell *cell)
{
    return (uint32_t)cell->shown - 1;
}

/* What raster_draw_errors() left in a cell. */
static inline float cell_error(const struct cell *cell)
{
    return float_from_bits((uint32_t)(cell->shown >> 32));
}

/* The thread that raised such a cell's alarm, or else the one with its error; NO_THREAD if it is empty. */
uint64_t cell_error_thread(const struct raster *raster, size_t column, size_t row);

static inline enum alarm cell_alarm(const struct cell *cell)
{
    return (enum alarm)(cell->alarm >> 32);
}

/* The entry that raised a cell's alarm, or NO_POSITION if it has none. */
static inline uint32_t cell_alarm_position(const struct cell *cell)
{
    return (uint32_t)cell->alarm - 1;
}

enum alarm entry_alarm(const struct entry *entry);
