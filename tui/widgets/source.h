/* An excerpt of a kernel's source. */
#pragma once

#include "trace/model/symbols.h"
#include "tui/core/canvas.h"

/* Fills `area` with the lines around `focus`, which is marked. If the trace lacks the text, it says so. */
void draw_source(struct canvas *canvas, struct rect area, struct source_line focus);
