/* The bytes of an input file: mapped where possible, otherwise read. */
#pragma once

#include "trace/base/task.h"

struct input {
    const uint8_t *bytes;
    size_t size;
    bool mapped;
    bool cut; /* a compressed stream ended early */
};

/* "-" is standard input. */
bool input_open(struct task *task, const char *path, struct input *input);
bool input_copy(struct task *task, const void *bytes, size_t size, struct input *input);

/* If the input is compressed with zstd, replaces it with what it holds. */
bool input_decompress(struct task *task, struct input *input);
void input_close(struct input *input);

/* A text file as a UTF-8 string for the caller to free. A byte order mark is honoured and removed. */
char *decode_text(struct task *task, const struct input *input);
char *read_text_file(struct task *task, const char *path);

static inline const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
