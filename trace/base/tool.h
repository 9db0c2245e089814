/* Running a compiler or an optimiser on temporary files. */
#pragma once

#include "trace/base/memory.h"

enum { SCRATCH_INPUT, SCRATCH_OUTPUT, SCRATCH_LOG, SCRATCH_FILES };

struct scratch {
    char folder[1024];
    char paths[SCRATCH_FILES][1040];
};

bool scratch_create(struct task *task, struct scratch *scratch);
void scratch_remove(const struct scratch *scratch);

typedef LIST(char *) argument_list;

void add_argument(struct task *task, argument_list *arguments, const char *prefix, const char *rest);
/* Frees the arguments. What it prints goes to the log. Returns 0, an errno if it could not start, or -1 if it
 * failed. */
int run_tool(struct task *task, argument_list *arguments, const struct scratch *scratch);
