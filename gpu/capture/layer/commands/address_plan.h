/* Which buffers a snapshot must hold for a kernel that uses device addresses. */
#pragma once

#include "gpu/capture/layer/commands/snapshot.h"

/* The environment variable that sets, in MiB, how much one command buffer may copy on a guess. */
#define GUESS_VARIABLE "GPUTRACE_ADDRESSED_MIB"

typedef LIST(struct shadow_buffer *) buffer_list;

/* Lists the buffers that the bound kernel may reach, and has the command buffer keep them. The snapshot's job
 * must have its constants. If that is too much to copy, it skips the snapshot. Needs the device's lock. */
void choose_addressed_buffers(struct task *task, const struct layer_device *device,
                              struct shadow_commands *commands, struct snapshot *snapshot,
                              buffer_list *chosen);
