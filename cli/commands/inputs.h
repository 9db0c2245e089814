/* Opening a command's operands. A scope is a trace together with what the command's filters select in it. */
#pragma once

#include "cli/commands/command.h"
#include "trace/diff/diff.h"

/* Opens operand 0 as cli->traces[0], and selects what --where matches among `tags`. Without tags, or with
 * NULL, it selects among all. */
bool open_scope(struct cli *cli, const string_list *tags, struct scope *scope);

/* Adds to the scope of operand 0 the entries that any --expect matches. */
bool select_expected(struct cli *cli, struct scope *scope);

/* Opens operand 0 as cli->traces[0] under FILE_OPTIONS alone, and returns it. NULL on failure. */
struct trace *open_whole_trace(struct cli *cli);

/* Opens operands 0 and 1 under --where and --tag, and compares them within the tolerance of the options. The
 * diff must start as zeros, and be freed even on failure. */
bool open_and_diff(struct cli *cli, struct scope scopes[2], struct diff *diff);

/* Fails if a --tag is in none of the open traces. A misspelt one would otherwise select nothing, and pass.
 * `diff` may be NULL. */
bool check_tags_exist(struct cli *cli, const struct diff *diff);

/* Whether an operand is a recording, and no option picks a binding of it to open as a trace. */
bool is_whole_recording(const struct cli *cli, size_t operand_number);

/* Opens an operand as a profile. Free that even on failure. */
bool open_profile(struct cli *cli, size_t operand_number, struct profile *profile);
