/* The diff of a session's two traces, and the cursor in its list of differences. The list and the map of
 * errors both move that cursor. */
#pragma once

#include "tui/app/trace_session.h"
#include "tui/widgets/heatmap.h"

/* Asks for the other trace's index, and then for the diff. Returns whether the diff is ready. */
bool ask_for_diff(struct trace_session *session);

/* The latest diff, which may be of an earlier filter; NULL until there is one. */
const struct diff *session_diff(const struct trace_session *session);

/* NULL if there is none. */
const struct difference *selected_difference(const struct trace_session *session);

void step_difference(struct trace_session *session, bool forward);

/* Puts a map's cursor on the thread of the selected difference. */
void point_map_at_difference(const struct trace_session *session, struct heatmap *map);

/* Selects the first difference in the cell under a map's cursor. If there is none, it says so and returns
 * false.
 */
bool select_difference_in_cell(struct trace_session *session, const struct heatmap *map);

/* Asks for the errors in a window, after the diff. */
void ask_for_errors(struct trace_session *session, struct window window);
void draw_errors(const struct trace_session *session, const struct heatmap *map, struct canvas *canvas);
