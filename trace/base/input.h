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

static inline bool has_utf16_mark(const uint8_t *bytes, size_t size)
{
    return size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
}

static inline size_t utf8_mark_length(const uint8_t *bytes, size_t size)
{
    return size >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0;
}

/* If the input has the byte order mark of UTF-16, replaces it with its text in UTF-8. */
bool input_to_utf8(struct task *task, struct input *input);

/* A text file as a UTF-8 string for the caller to free. A byte order mark is honoured and removed. */
char *decode_text(struct task *task, const struct input *input);
char *read_text_file(struct task *task, const char *path);

static inline const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
