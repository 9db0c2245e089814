/* The diff of a session's two traces, and the cursor in its list of differences. The list and the map of
 * errors both move that cursor. */
#pragma once

#include "trace/diff/source_diff.h"
#include "tui/app/trace_session.h"
#include "tui/widgets/heatmap.h"

/* Asks for both indexes, and then for the diff. Returns whether the diff is ready. */
bool ask_for_diff(struct trace_session *session);

/* The latest diff, which may be of an earlier filter; NULL until there is one. */
const struct diff *session_diff(const struct trace_session *session);

/* Why there is no diff, or NULL if it has not failed. */
const gputrace_error *session_diff_error(const struct trace_session *session);

/* The diff is then made again. */
void set_tolerance(struct trace_session *session, const struct tolerance *tolerance);

/* NULL if there is none. */
const struct difference *selected_difference(const struct trace_session *session);

/* Whether the thread in focus has one in the list. */
bool focus_has_difference(const struct trace_session *session);

/* Puts the selected difference's entry in focus or, if the side on show lacks it, its thread. */
void focus_on_difference(struct trace_session *session);

/* These move the cursor, and the focus with it. The first returns false if the difference is not listed. */
bool select_difference(struct trace_session *session, struct difference difference);
void step_difference(struct trace_session *session, bool forward);

/* The history of the thread that has an entry of one side. Ask for it after the diff. It is NULL until it is
 * ready. */
void ask_for_history(struct trace_session *session, enum side side, uint32_t position);
const thread_history *session_history(const struct trace_session *session, enum side side, uint32_t position);

/* Asks for the source of a side's dispatch, with what the other side, if there is one, has instead. NULL
 * until it is ready. */
const struct code *ask_for_code(struct trace_session *session, enum side side,
                                const struct dispatch *dispatch);

/* Puts a map's cursor on the thread of the selected difference. */
void point_map_at_difference(const struct trace_session *session, struct heatmap *map);

/* Selects the first difference in the cell under a map's cursor. If there is none, it says so and returns
 * false.
 */
bool select_difference_in_cell(struct trace_session *session, const struct heatmap *map);

/* Asks for the errors in a window, after the diff. */
void ask_for_errors(struct trace_session *session, struct window window);
void draw_errors(const struct trace_session *session, const struct heatmap *map, struct canvas *canvas);

/* What a cell with no error stands for. */
const char *empty_cell_meaning(const struct trace_session *session);
