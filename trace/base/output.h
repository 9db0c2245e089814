/* A file that appears whole or not at all. */
#pragma once

#include "trace/base/task.h"

struct output {
    struct task *task;
    const char *path;
    char *target;    /* `path` with links resolved */
    char *temporary; /* NULL when writing straight to a pipe or a device */
    int fd;
    struct ZSTD_CCtx_s *compressor;
    uint64_t written; /* before compression */
    size_t waiting;   /* small writes are gathered */
    uint8_t buffer[1 << 13];
};

/* "-" is standard output. A name that ends in .zst is compressed. Call output_close() even on failure. */
bool output_open(struct task *task, const char *path, struct output *output);
/* Writes into a file that exists, in place of all that it holds from `offset` on. */
bool output_open_at(struct task *task, const char *path, uint64_t offset, struct output *output);
bool output_write(struct output *output, const void *bytes, size_t size);

/* Gives the file its name if the task is still running, and otherwise removes it. */
bool output_close(struct output *output);

bool write_file(struct task *task, const char *path, const void *bytes, size_t size);

/* Fails early, before long work, if `path` could not be written. */
bool check_writable(struct task *task, const char *path);

/* Removes the file being written. For a program's signal handlers; safe to call from one. */
void output_abandon(void);
