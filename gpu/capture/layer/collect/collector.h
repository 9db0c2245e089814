/* A device's collector keeps the executions that have been submitted, and writes each out once its receipt
 * says that it has completed. It has a thread that polls, and the program's own threads collect too when they
 * have waited for the device. Nothing here waits for the device. */
#pragma once

#include "gpu/capture/layer/collect/overlaps.h"
#include "gpu/capture/layer/commands/dispatch_command.h"
#include "gpu/capture/session/spool.h"

/* When to write what a running dispatch has logged so far, which is called a peek. */
enum peek { PEEK_WHEN_DUE, PEEK_NOW };

/* Returns an idle collector, which free() releases once it is closed; or NULL. */
struct collector *collector_create(void);

/* ---- These need the device's lock ---- */

/* Adds an execution of a command that is being submitted. `queue_labels` may be NULL, and `open` is the
 * submission's. */
void collector_expect(struct layer_device *device, VkQueue queue, struct dispatch_command *command,
                      const char *queue_labels, struct open_runs *open);

/* Whether any execution has a readback that is waiting to be read. */
bool collector_has_unread(const struct layer_device *device);

/* Has the reader of `from` read `to` instead, and takes over the reference to that. The caller must have the
 * bytes moved there. If `to` is NULL, that execution and all later ones of its command are given up. It needs
 * the session's lock too, so that `from` is not being read. */
void collector_redirect(struct layer_device *device, struct readback *from, struct readback *to);

/* ---- These take the device's lock ---- */

/* Writes out the executions that have completed. It takes the session's lock. */
void collect(struct layer_device *device, enum peek peek);

/* The same, for a caller that holds the session's lock. */
void collect_locked(struct spool *spool, struct layer_device *device, enum peek peek);

/* Ends the thread, and collects for the last time. It may be called again. */
void collector_stop(struct layer_device *device);

/* Stops, and forgets the executions that never completed. No other thread may be using the device. */
void collector_close(struct layer_device *device);
