/* Which dispatches a recording keeps. A snapshot must be planned as the command is recorded, but the number
 * of a dispatch is known only once it is submitted. So there are two choices: the first errs towards copying,
 * and the second decides. Both need the device's lock. */
#pragma once

#include "gpu/capture/layer/dispatch_command.h"

#define KERNEL_NOT_CHOSEN UINT64_C(0)

/* Returns a key that stands for the command's kernel, or KERNEL_NOT_CHOSEN if --kernel passes over it. */
uint64_t record_kernel_key(const struct dispatch_command *command);

/* The first choice, for the last dispatch of a command buffer. That must have its `kernel_key`. */
bool recording_may_want(const struct shadow_commands *commands);

/* The second choice. Call it once for each execution, since it counts them. */
bool recording_wants(const struct dispatch_command *command, uint32_t number);
