/* Bars of stall reasons. Each reason has a colour and a letter, so they can be told apart without colour. */
#pragma once

#include "trace/profile/insights.h"
#include "tui/core/canvas.h"

/* Writes exactly `width` cells. The bar fills them if the figures have `peak` samples. */
void draw_stall_bar(struct pen *pen, const uint64_t *figures, uint64_t peak, int width);

/* Writes one cell: the reason's letter, as it stands in a bar. */
void draw_reason_mark(struct pen *pen, unsigned reason);

/* The kernel's commonest reasons with their shares, as many as fit. It is also the key to the bars. */
void draw_reason_key(struct pen pen, const struct profile *profile, const struct profiled_kernel *kernel);
