/* The commands that the layer adds around each of the program's dispatches:
 *
 *     take a snapshot, ready the log, DISPATCH, take a snapshot, hand the log to the host
 *
 * A kernel that does not log, and is neither recorded nor timed, gets nothing. The functions need the
 * device's lock, and those that record take NULL for a dispatch that could not be remembered. */
#pragma once

#include "gpu/capture/layer/commands/dispatch_command.h"

/* Gives the last dispatch of a command buffer the memory that it needs. It clears `logs` if there is no
 * memory or no use for a log. */
void plan_added_commands(struct layer_device *device, struct shadow_commands *commands,
                         struct dispatch_command *command);

void record_before_dispatch(struct layer_device *device, struct shadow_commands *commands,
                            const struct dispatch_command *command);

/* Returns our descriptor set for a kernel that needs it. If the dispatch has no log, it binds the stub. */
VkDescriptorSet log_set_for(const struct layer_device *device, const struct dispatch_command *command);

/* Our set must still be bound. Returns whether it bound a pipeline of ours, in which case the caller must
 * bind the program's again. It disturbs no descriptor set and no push constant. */
bool record_after_dispatch(struct layer_device *device, struct shadow_commands *commands,
                           const struct dispatch_command *command);

/* Gives a primary buffer a copy of each dispatch of a secondary that it has just run. */
void inherit_dispatches(struct layer_device *device, struct shadow_commands *primary,
                        const struct shadow_commands *secondary);
