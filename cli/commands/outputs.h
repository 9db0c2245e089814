/* Where a command's results go: to standard output, or to the file that -o names. */
#pragma once

#include "cli/commands/command.h"

enum output_content { OUTPUT_TEXT, OUTPUT_BINARY };

/* The printer of standard output, once the line of progress is out of its way. */
struct printer *begin_output(struct cli *cli);

/* The path that -o gives, or NULL on failure. Call it before any long work, since it checks that the file can
 * be written. `example` is a file name, for the error if there is no -o. */
const char *output_path(struct cli *cli, const char *example, enum output_content content);

/* The same for a trace that a command saves while its results go to standard output, so that - is refused. */
const char *output_file_beside_results(struct cli *cli);

static inline bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* What to call an output in a message. */
static inline const char *output_name(const char *path)
{
    return is_standard_output(path) ? "standard output" : path;
}

/* Claims all that the options name as outputs, so that none can destroy an input or another output: see
 * claims.h. Call it before anything is read. */
bool claim_outputs(struct cli *cli, const struct command *command);
