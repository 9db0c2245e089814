/* Exploring a recording. One binding of one dispatch is read at a time, and is then the trace on show. */
#pragma once

#include "tui/app/trace_session.h"

/* Shows a dispatch's first output as a tensor, once that has been read. */
void open_recorded_dispatch(struct trace_session *session, const struct job *job);

/* Takes the keys that mean something else while a binding is on show. Returns whether the action was one. */
bool act_on_bindings(struct trace_session *session, enum action action);

/* Goes to the dispatch that wrote an input of the one on show, in a recording or in a capture. */
void go_to_writer(struct trace_session *session);

/* "f32[4096]", for the binding on show. */
struct brief binding_layout_text(const struct trace_session *session);

/* Reads it again with another type and shape, or with its own for "". */
bool retype_binding(struct task *task, struct trace_session *session, const char *layout);

/* Two lines of the header: the bindings of the dispatch on show, and the verdict on the whole recording. */
void draw_binding_tabs(const struct trace_session *session, struct pen pen);
void draw_recording_line(const struct trace_session *session, struct pen pen);

/* Fills in the recording, the dispatch and the binding that are on show. If those are of no output, it says
 * so in a notice and returns false. */
bool choose_shown_output(struct trace_session *session, struct steps_choice *choice);
