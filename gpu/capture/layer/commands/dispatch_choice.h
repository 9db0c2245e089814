/* Which dispatches the user's options choose, to be instrumented or recorded. Commands must be added as a
 * dispatch is recorded, but its number is known only once it is submitted. So there are two choices: the
 * first errs towards adding them, and the second decides. The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/commands/dispatch_command.h"

#define KERNEL_NOT_CHOSEN UINT64_C(0)

/* What to say of a dispatch that the first choice passed over, and the second wants. */
#define OVERTAKEN_REASON "hundreds of dispatches overtook its command buffer"

/* Returns a key that stands for the command's kernel, or KERNEL_NOT_CHOSEN if --kernel passes over it. */
uint64_t kernel_key_of(const struct dispatch_command *command);

/* The first choice by --dispatch alone, for the dispatch that a command buffer is about to get. */
bool next_dispatch_may_be_chosen(const struct shadow_commands *commands);

/* The first choice of a recording, for the last dispatch of a command buffer. That must have its
 * `kernel_key`. Call it once for each, since it counts them in `earlier`, which is the command buffer's. */
bool recording_may_want(const struct shadow_commands *commands, struct map *earlier);

/* The second choice. Call it once for each execution, since it counts them. */
bool execution_is_chosen(const struct dispatch_command *command, uint32_t number);
