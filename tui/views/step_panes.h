/* The panes beside the stepper's source. Each draws its own title. */
#pragma once

#include "trace/steps/locals.h"
#include "tui/widgets/scroll.h"

/* With each one's value, the good thread's at the same moment, and its earlier values. `good` may be NULL. */
void draw_locals(struct canvas *canvas, struct rect area, const local_list *locals, struct scroll *scroll,
                 struct step at, struct thread_steps *good);

/* One local in every thread of the group at the same moment, or all of a shared variable. `page` moves the
 * pane on from the thread's own cell. */
void draw_across(struct canvas *canvas, struct rect area, const struct local *local, struct step at,
                 uint32_t page);
