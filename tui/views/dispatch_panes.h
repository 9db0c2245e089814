/* The two panes below the list of dispatches. */
#pragma once

#include "tui/app/trace_session.h"

void draw_kernel_totals(struct canvas *canvas, struct rect area, const struct dispatch_list *list,
                        const char *title);

/* `item` may be NULL. For a recording, this lists its bindings, and which dispatch wrote each input. */
void draw_dispatch_details(struct canvas *canvas, struct rect area, const struct trace_session *session,
                           const struct listed_dispatch *item);
