/* Running an external tool, such as a compiler or an optimiser, on files in a temporary folder. */
#pragma once

#include "trace/base/memory.h"

enum { SCRATCH_INPUT, SCRATCH_OUTPUT, SCRATCH_LOG, SCRATCH_FILES };

/* A private temporary folder, and the paths of the files that a tool may use in it. */
struct scratch {
    char folder[1024];
    char paths[SCRATCH_FILES][1040];
};

/* Makes the folder under TMPDIR. It makes none of the files. */
bool scratch_create(struct task *task, struct scratch *scratch);
void scratch_remove(const struct scratch *scratch);

/* A command line. The first item is the tool, which is looked for on PATH. */
typedef LIST(char *) argument_list;

/* Appends one argument, made of `prefix` and then `rest`. A failure stops the task. */
void add_argument(struct task *task, argument_list *arguments, const char *prefix, const char *rest);

/* Runs the tool, waits for it, and frees the arguments. What it prints goes to the scratch folder's log.
 * Returns 0 if it succeeded, -1 if it failed, or an errno if it could not start. */
int run_tool(struct task *task, argument_list *arguments, const struct scratch *scratch);
