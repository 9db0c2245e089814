/* This process's part in a capture: its settings, its way to the trace, and the two ways of telling the user
 * that something went wrong. The layer never prints, and never fails a call of the program's. */
#pragma once

#include "gpu/capture/session/spool.h"
#include "trace/base/memory.h"

struct filter;
struct symbols;

/* Joins the capture that the environment names. Call it once, before anything else here. Returns false if
 * there is none, or it has ended. */
bool session_join(void);

/* The settings and counters that all the processes of the capture share. */
struct spool_state *session_state(void);

/* Whether this is `gputrace record` and not `gputrace capture`. */
bool session_records(void);

/* Whether anything comes of what kernels log. A recording looks at that only for --on-finding. */
bool session_reads_logs(void);

/* Whether dispatches are compared with each other for races. A recording keeps only one of those that race.
 */
bool session_watches_dispatch_order(void);

/* The name of a kernel whose code the layer never saw. */
#define UNKNOWN_KERNEL "unknown kernel"

/* Whether --kernel chooses a kernel of that name. Without it, all are chosen. An unknown one always is, since
 * it may be the one that the user means. */
bool session_chooses_kernel(const char *name);

/* The folder of the spool, in which the processes of the capture may leave files for each other. */
const char *session_folder(void);

/* The filter of --only, or NULL. */
const struct filter *session_only(void);

/* Adds the names from the --tags files to `symbols`. The file that fits the module best goes first, so its
 * names win. */
bool session_symbols_for(struct task *task, const uint32_t *words, size_t count, struct symbols *symbols);

/* Keeps this process's other threads from the trace and from reading logs. Take it before a device's lock,
 * never after: see entry.c. */
struct spool *session_lock(void);
void session_unlock(void);

/* Adds a sentence to the trace's summary, unless it is there already. It is for what the layer chose to leave
 * alone. It takes the session's lock, so the caller must hold no lock. */
void session_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Adds each line of a text as a note. It needs the session's lock, and not the spool's. */
void session_add_notes(struct spool *spool, const struct text *lines);

/* As session_note(), for compute work of which the trace may get no dispatch at all. If there is a watch,
 * that makes the trace incomplete. */
void session_unwatched(const char *why);

/* If the task failed, marks the trace as incomplete, with the task's error as the reason. Returns whether the
 * task succeeded. It takes no lock. */
bool session_check(const struct task *task);

/* As allocate(), with a failure passed to session_check(). */
void *layer_allocate(size_t count, size_t size);
