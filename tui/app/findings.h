/* The explorer's list of findings: those of the summary, and then the slow accesses. The session's `finding`
 * is a number in it. Unless one says otherwise, these need the index. */
#pragma once

#include "tui/app/trace_session.h"

struct listed_finding {
    const struct finding *finding; /* NULL for a slow access */
    struct slow_access slow;

    struct brief name; /* "NaN made", "bank conflicts" */
    struct brief tag;
    struct source_line source;
    uint64_t count;    /* of hits, or of requests */
    uint32_t position; /* of its first entry, or NO_POSITION */
    enum role role;
};

/* Whether the trace on show has accesses to price. */
bool logs_accesses(const struct trace_session *session);

/* NULL until they are priced, or if there are none. */
const struct priced_accesses *session_accesses(const struct trace_session *session);

/* 0 until the index is ready. */
size_t finding_count(const struct trace_session *session);
struct listed_finding listed_finding(const struct trace_session *session, size_t number);

/* The finding in focus. NULL if that is a slow access, if there is none, or if the index is not ready. */
const struct finding *session_finding(const struct trace_session *session);

void describe_listed_finding(const struct trace_session *session, size_t number, struct text *out);
void print_listed_finding(struct printer *printer, const struct trace_session *session, size_t number);

/* The first notes the finding in focus. After a change of trace, the second chooses the one that is most like
 * it, if any is. */
void mark_finding(struct trace_session *session);
void find_finding_again(struct trace_session *session);

/* The first leaves the view on show as it is, and the second brings the entry on screen. */
void focus_on_finding(struct trace_session *session, size_t number);
void go_to_finding(struct trace_session *session, size_t number);

void step_finding(struct trace_session *session, bool forward);

/* Goes to the next thread that hit any breakpoint, and after the last one to the first. */
void go_to_next_breakpoint(struct trace_session *session);
