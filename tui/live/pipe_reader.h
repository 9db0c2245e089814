/* Reads a pipe on a thread of its own, so that its writer never waits for the explorer, and keeps all of it.
 */
#pragma once

#include "trace/base/input.h"

struct pipe_reader;

struct pipe_state {
    size_t size;
    bool has_ended;
    bool has_failed; /* it ended before its writer did */
};

/* It closes `fd` in the end, even on failure. `wake` is called on its thread when the pipe has ended. */
struct pipe_reader *pipe_reader_start(struct task *task, int fd, void (*wake)(void));
void pipe_reader_free(struct pipe_reader *reader);

/* Any thread may call these. */
struct pipe_state pipe_reader_state(struct pipe_reader *reader);

/* Copies the first `size` bytes, which must have arrived. */
bool pipe_reader_copy(struct task *task, struct pipe_reader *reader, size_t size, struct input *input);

/* Why it failed. */
const char *pipe_reader_error(const struct pipe_reader *reader);
