/* The lines above every view of a trace: the views, the title, any warning, the finding or the diff's
 * verdict, and the filter. */
#pragma once

#include "tui/app/app.h"

int trace_header_height(const struct app *app);

/* The error of an open prompt goes on the line below `area`. */
void draw_trace_header(const struct app *app, struct canvas *canvas, struct rect area);

/* A click on the name of a view is its key. */
enum action click_trace_header(const struct app *app, int x, int y);
