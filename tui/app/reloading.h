/* Keeps the traces on show up to date with their files, and runs the command that writes them. A new trace is
 * read and indexed in the background, and then takes the old one's place between two frames. */
#pragma once

#include "tui/app/trace_session.h"

/* Reads a side for the first time. A lone trace that is not there yet, as from a pipe or a command, starts
 * blank. `may_wait` allows that. */
bool load_first(struct task *task, struct trace_session *session, enum side side, bool may_wait);

/* These three are for struct mode. The second returns whether a trace is being read. */
bool poll_feeds(struct trace_session *session);
bool continue_loading(struct trace_session *session);
bool drop_stale_traces(struct trace_session *session);

/* Runs the command, if there is one, and otherwise reads the files again. */
void rerun(struct trace_session *session);

/* The options of B's feed, to be changed. That stops any reading; call reload_with_options() next. */
struct open_options *change_open_options(struct trace_session *session);

/* Reads B again, as it is and not as a new run. If that fails, the options go back to what they were. */
void reload_with_options(struct trace_session *session, enum arrival arrival);

/* "run 7, watching" */
struct brief reloading_status(const struct trace_session *session);
