/* Getting from the focus to recorded steps, for the views that show them. */
#pragma once

#include "tui/app/trace_session.h"

/* Whether the trace on show has steps of its own. */
bool session_has_steps(const struct trace_session *session);

/* For a view's `open`: chooses the steps of the thread or the element in focus. If there can be none, it says
 * why in a notice and returns false. */
bool start_stepping(struct view *view);

/* For its `follow_focus`. */
void restart_stepping(struct view *view);

/* For its `ask`. Once the steps are ready, it places the stepper and sets the question. */
void ask_for_steps(struct view *view);

/* The session's stepping if its steps are ready and the stepper is at one. Otherwise NULL. */
struct stepping *ready_stepping(const struct trace_session *session);

/* Says why it is not ready. */
void draw_no_steps(const struct view *view, struct canvas *canvas);

/* Opens the other of the two views, or goes back to it. */
void hand_over(struct view *view, enum view_id to);

/* Prompts for a thread of the recorded groups: to go to, at the same moment, or to show beside this one. */
void ask_for_stepped_thread(struct trace_session *session);
void ask_for_good_thread(struct trace_session *session);

/* Moves the stepper to the same moment in another thread or, failing that, to where the two parted. */
void step_to_thread(struct trace_session *session, struct thread_steps *thread);
