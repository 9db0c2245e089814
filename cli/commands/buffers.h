/* The buffers that `gputrace run` binds: --buffer says what each holds, and --save where it
 * goes afterwards. */
#pragma once

#include "cli/commands/command.h"
#include "gpu/run/run.h"
#include "trace/format/binary/npy.h"

/* The files behind one buffer. */
struct buffer_files {
    const char *source;    /* what follows the equals sign in its --buffer */
    struct input input;    /* that file, unless the buffer is filled with zeros or poison */
    struct array array;    /* its type and shape; of TYPE_NONE unless the source gives those */
    void *packed;          /* the elements of a .npy, in C order */
    const char *save_path; /* NULL without --save */
};

/* All zeros is an empty one. */
struct buffer_set {
    size_t count;
    struct run_buffer *buffers; /* what the runner takes */
    struct buffer_files *files; /* one for each of those */
};

/* Reads every --buffer and --save. Free the set even on failure. */
bool buffers_read(struct cli *cli, struct buffer_set *set);

/* Writes the files that --save names, after the run. */
void buffers_save(struct task *task, const struct buffer_set *set);

void buffers_free(struct buffer_set *set);

/* Reads a number of 32 bits, such as a binding or a constant's id, from part of an option's value. */
bool parse_u32(struct span text, uint32_t *number);
