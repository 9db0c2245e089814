/* What commands say on standard error. Each of these first ends the line of progress. */
#pragma once

#include "cli/commands/command.h"
#include "trace/analysis/summary.h"

/* Prints one line that starts with "gputrace: ". It is for any remark, and not only for warnings. */
void warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Passes on another program's lines, such as a compiler's errors, made safe for a terminal. */
void warn_lines(const char *lines);

/* Says why a trace is incomplete or empty. Returns EXIT_TROUBLE if it is damaged or the task has failed, and
 * otherwise EXIT_CLEAN. The trace may be NULL if the task has failed. */
int warn_of_health(struct cli *cli, struct trace *trace);

/* The exit status for a report that says itself why the trace is incomplete. This repeats that on standard
 * error if it is damage, or if the report is JSON. */
int status_after_report(struct cli *cli, struct trace *trace, const struct health *health, bool passed);

/* Says which lines of a text log were not understood. */
void warn_of_skipped_text(const struct trace *trace);

/* Prints the notes of a trace that the command has just made. */
void tell_notes(const struct trace *trace);

/* Counts the findings and describes the first, if there are any. With a `path`, it says where to see more. */
void tell_first_finding(const char *path, const finding_list *findings);

/* The last words of a command that made a trace: what went unchecked, then the number of findings and the
 * coverage. */
void tell_totals(const struct summary *summary);
