/* Tells which jobs run the same code. The bytes of two modules may differ for no reason that matters: Taichi
 * numbers the names of its variables through the whole program, and -g puts the comments in. */
#pragma once

#include "trace/recording/recording.h"

/* Sets the `instructions_key` and the `opcodes_key` of each job. It reads each module once. */
bool set_code_keys(struct task *task, struct recording *recording);
