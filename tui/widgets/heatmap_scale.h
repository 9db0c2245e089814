/* From the numbers of a heat map to their colours and shades, and the legend that explains those. */
#pragma once

#include "trace/raster/raster.h"
#include "tui/core/canvas.h"

enum { NO_LEVEL = -1 };

struct heat_scale {
    struct value_range range;
    bool logarithmic;
};

/* One of the levels in canvas.h, or NO_LEVEL for what is not finite. */
int heat_level(const struct heat_scale *scale, double x);

/* The character that tells a level where colour does not. */
const char *heat_shade(const struct canvas *canvas, int level);

const char *alarm_mark(enum alarm alarm);

static inline const char *empty_mark(const struct canvas *canvas)
{
    return glyph(canvas, "·", ".");
}

/* What there is on screen to explain, besides the scale. */
struct legend {
    unsigned alarms;         /* a bit for each */
    const char *alarms_mean; /* NULL if each means what it does in a trace */
    const char *empty_means; /* NULL if no cell is empty */
};

/* The range comes first, then the alarms, as far as the line allows. */
void draw_heat_legend(struct pen pen, const struct heat_scale *scale, struct legend legend);
