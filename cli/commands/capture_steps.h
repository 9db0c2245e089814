/* `gputrace capture --steps`. */
#pragma once

#include "cli/commands/command.h"
#include "gpu/capture/session/capture.h"

/* As capture_program(), for options that ask for a trace. */
bool capture_with_steps(struct cli *cli, const struct capture_options *options,
                        struct capture_report *report);
