/* `gputrace diff` of two whole recordings. */
#pragma once

#include "cli/commands/command.h"

/* Whether the operands and the options ask for that, and not for one binding of each. */
bool compares_whole_recordings(const struct cli *cli);

/* Returns the exit status. */
int compare_recordings(struct cli *cli);
