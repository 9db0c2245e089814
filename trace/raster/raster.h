/* The data behind a heat map: a rectangle of a dispatch's threads, divided into cells of one or more threads.
 * A cell holds the position of the entry to show, and an alarm if any thread that it covers has a failure. */
#pragma once

#include "trace/explain/thread_set.h"
#include "trace/model/scan.h"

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

struct raster {
    struct window window;
    size_t columns, rows;
    struct cell *cells; /* row by row */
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
