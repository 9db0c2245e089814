/* The command of --run, in the background, with all that it prints kept for the explorer to show. */
#pragma once

#include "trace/base/task.h"
#include "trace/base/text.h"

#include <sys/types.h>

/* Set the text, and zero the rest. */
struct run_command {
    const char *text; /* for the shell; NULL if there is none */
    pid_t pid;        /* 0 unless it is running */
    FILE *output;     /* of its latest run; NULL before the first */
    unsigned runs;
    int status; /* of the last run that ended, as a shell would give it */
};

/* Stops any run that is under way, and starts another. */
bool command_start(struct task *task, struct run_command *command);

/* Returns true once for each run, when it has ended. */
bool command_has_just_ended(struct run_command *command);

/* Whether its latest run has ended, with a status other than 0. */
static inline bool command_ended_badly(const struct run_command *command)
{
    return command->runs && !command->pid && command->status != 0;
}

/* Ends the run, with the processes that it started. */
void command_stop(struct run_command *command);
void command_free(struct run_command *command);

/* How many bytes it has printed. */
uint64_t command_output_size(const struct run_command *command);

/* Appends the last of them, up to `most`. */
void command_read_output(const struct run_command *command, size_t most, struct text *out);

/* Runs a shell script in the foreground, with `keyboard` as its input and the words as $1 and so on. They end
 * in NULL. Returns its status, or -1 if it could not start. */
int run_in_terminal(int keyboard, const char *script, const char *const *words);
