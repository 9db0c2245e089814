/* The panes about findings that the list of findings and the source view both have. */
#pragma once

#include "tui/app/findings.h"
#include "tui/widgets/columns.h"

/* Draws the list with its cursor on the finding in focus. */
void draw_finding_list(const struct trace_session *session, struct canvas *canvas, struct rect area,
                       struct scroll *scroll);

/* The threads of the finding in focus. The height is 0 if there are none to draw. */
void ask_for_affected(struct trace_session *session);
int affected_pane_height(const struct trace_session *session);
void draw_affected_pane(const struct trace_session *session, struct canvas *canvas, struct rect area);
