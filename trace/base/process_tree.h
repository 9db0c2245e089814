/* The processes that this one starts, and all that those start in turn, however they detach themselves. They
 * are found by ancestry and not by a process group, so they keep the terminal as if we were not there. On any
 * system but Linux the tree seems empty. */
#pragma once

#include "trace/base/memory.h"
#include "trace/base/text.h"

#include <sys/types.h>

/* What a command exits with once it has ended the tree for lack of time, as timeout(1) does. */
enum { STATUS_TIMED_OUT = 124 };

struct process {
    pid_t pid, parent;
    char name[16];
};

typedef LIST(struct process) process_list;

struct process_tree {
    process_list outsiders; /* children that we had before, such as a shell's process substitutions */
};

/* Call it before starting anything. From then on, orphans become our children. */
void process_tree_begin(struct process_tree *tree);
void process_tree_free(struct process_tree *tree);

/* Whether any of the processes is running. If so, sets `example` to one. */
bool process_tree_is_running(const struct process_tree *tree, struct process *example);

/* Asks them all to end, and kills those that have not soon after. It returns once they are gone, and leaves
 * their statuses to be waited for. */
void process_tree_end(const struct process_tree *tree);

/* "process 4242 (python3)" */
struct brief process_text(pid_t pid, const char *name);
