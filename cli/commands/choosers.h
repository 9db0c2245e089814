/* The options that choose among dispatches and kernels: --dispatch as a range, and --kernel. */
#pragma once

#include "cli/commands/command.h"

#include <regex.h>

/* Reads --dispatch as N or A..B, where either end may be missing. Without it, the range holds
 * every number. */
bool read_dispatch_range(struct cli *cli, uint64_t *first, uint64_t *last);

/* Compiles --kernel, or without it a pattern that matches anything. Call regfree() if it succeeds. */
bool compile_kernel_regex(struct cli *cli, regex_t *regex);

static inline bool kernel_matches(const regex_t *regex, const char *name)
{
    return regexec(regex, name, 0, NULL, 0) == 0;
}
