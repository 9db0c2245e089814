/* The commands of gputrace. */
#pragma once

#include "cli/commands/command.h"

/* In the order of `gputrace --help`. A NULL ends the list. */
extern const struct command *const commands[];

/* NULL if no command has that name. */
const struct command *find_command(const char *name);
