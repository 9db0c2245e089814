/* A window onto a dispatch's threads, as cells. */
#pragma once

#include "trace/explain/thread_set.h"
#include "trace/model/scan.h"

/* In rising order of urgency. A cell shows the most urgent of all that it covers, so zoom hides none. */
enum alarm { ALARM_NONE, ALARM_BREAK, ALARM_FAILURE, ALARM_INF, ALARM_NAN };

/* Each word is a rank above a position plus one, so that workers can settle a cell by taking the maximum. */
struct cell {
    uint64_t shown, alarm;
};

/* Thread t is at (t % width, t / width), so the planes of a 3-D grid lie one below another. */
struct window {
    const struct dispatch *dispatch;
    uint64_t width;
    uint64_t x, y, x_end, y_end;
    uint64_t x_scale, y_scale; /* threads to a cell */
};

struct raster {
    struct window window;
    size_t columns, rows;
    struct cell *cells;
};

bool raster_create(struct task *task, const struct window *window, struct raster *raster);
void raster_free(struct raster *raster);

/* A cell of one thread shows its last selected entry; a cell of several, the value of greatest magnitude. */
bool raster_draw_values(struct task *task, struct raster *raster, struct trace *trace,
                        const uint64_t *selection);

/* Raises alarms for the asserts, range watches and breakpoints among `hits`, whatever their tags. */
bool raster_draw_failures(struct task *task, struct raster *raster, struct trace *trace,
                          const uint64_t *hits);

/* Shows the greatest of the threads' errors; an infinite one is an alarm. */
void raster_draw_errors(struct raster *raster, const struct affected *affected);

static inline const struct cell *raster_cell(const struct raster *raster, size_t column, size_t row)
{
    return &raster->cells[row * raster->columns + column];
}

static inline uint32_t cell_position(const struct cell *cell)
{
    return (uint32_t)cell->shown - 1; /* NO_POSITION for an empty cell */
}

static inline float cell_error(const struct cell *cell)
{
    return float_from_bits((uint32_t)(cell->shown >> 32));
}

static inline enum alarm cell_alarm(const struct cell *cell)
{
    return (enum alarm)(cell->alarm >> 32);
}

enum alarm entry_alarm(const struct entry *entry);
