/* Writing a file so that it appears whole or not at all. The bytes go to a temporary file beside it, which is
 * renamed at the end. A pipe or a device is written directly. */
#pragma once

#include "trace/base/task.h"

struct output {
    struct task *task;
    const char *path; /* as the caller gave it; borrowed */
    char *target;     /* `path` with links resolved */
    char *temporary;  /* NULL when writing directly */
    int fd;
    struct ZSTD_CCtx_s *compressor; /* NULL unless the file is compressed */
    uint64_t written;               /* bytes given so far, before compression */
    size_t waiting;                 /* bytes in `buffer` */
    uint8_t buffer[1 << 13];        /* gathers small writes */
};

/* "-" is standard output. A name that ends in .zst is compressed. Call output_close() even on failure. */
bool output_open(struct task *task, const char *path, struct output *output);

/* Opens a file that exists, to write directly into it from `offset` on. What it held from there is lost. */
bool output_open_at(struct task *task, const char *path, uint64_t offset, struct output *output);

/* Once the task has stopped, this writes nothing, so a caller may check only the last of several writes. */
bool output_write(struct output *output, const void *bytes, size_t size);

/* Gives the file its name if the task is still running, and otherwise removes it. */
bool output_close(struct output *output);

/* Opens, writes and closes. */
bool write_file(struct task *task, const char *path, const void *bytes, size_t size);

/* The same, with the bytes of another file. */
bool copy_file(struct task *task, const char *from, const char *to);

/* Fails if `path` could not be written. Call it before long work whose result goes there. */
bool check_writable(struct task *task, const char *path);

/* Removes the temporary file that is being written, if any. It is safe to call from a signal handler. */
void output_abandon(void);
