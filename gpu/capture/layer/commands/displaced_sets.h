/* Our descriptor set, and those of the program's that it displaces. Binding ours replaces the set at its
 * number, and disturbs those above it and any below that were bound with an incompatible layout. Each of
 * those is bound again before the next kernel that needs it. The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/commands/commands.h"

/* Returns why our set may not be bound for the bound pipeline, or NULL if all that it displaces can return.
 */
const char *why_cannot_displace(const struct shadow_commands *commands);

/* Binds `set` after the last of the bound pipeline's. */
void bind_our_set(const struct layer_device *device, struct shadow_commands *commands, VkDescriptorSet set);

/* For a dispatch that has no log: binds the stub, if the bound pipeline cannot run without our set. */
void bind_stub_if_needed(const struct layer_device *device, struct shadow_commands *commands);

/* Brings back the displaced sets that the bound kernel uses. Its pipeline must have been read. */
void restore_sets_of_kernel(const struct layer_device *device, struct shadow_commands *commands);

/* For kernels that are not known: brings back each that fits the bound pipeline's layout, or all if there is
 * no such layout. */
void restore_sets_of_layout(const struct layer_device *device, struct shadow_commands *commands);
