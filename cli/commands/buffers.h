/* --buffer and --save. `files` has an item for each of the options' buffers. */
#pragma once

#include "gpu/run/run.h"
#include "trace/format/binary/npy.h"

struct buffer_files {
    struct input input;
    struct array array; /* of no type, unless its source gave one */
    void *packed;
    const char *source, *save_path;
};

bool parse_u32(const char *text, size_t length, uint32_t *number);

bool buffers_add(struct task *task, struct run_options *options, struct buffer_files *files,
                 const char *text);
bool buffers_plan_save(struct task *task, struct run_options *options, struct buffer_files *files,
                       const char *text);
/* After the run. */
void buffers_save(struct task *task, const struct run_options *options, const struct buffer_files *files);
void buffers_free(struct run_options *options, struct buffer_files *files);
