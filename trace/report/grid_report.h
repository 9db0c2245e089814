/* What `gputrace grid` prints: one value for each thread, laid out as the threads are. */
#pragma once

#include "trace/raster/raster.h"
#include "trace/report/printer.h"

/* A box of threads, and a raster of it with a cell for each. */
struct grid {
    const struct trace *trace;
    const struct raster *raster;
    uint64_t origin[3]; /* the x, y and z of the box's first thread */
    uint64_t size[3];
};

void print_grid(struct printer *printer, const struct grid *grid);
void print_grid_json(struct printer *printer, const struct grid *grid);
