/* The bytes of an input file: mapped where possible, and otherwise read into memory. They can then be
 * decompressed, or decoded as text. */
#pragma once

#include "trace/base/file_watch.h"

/* All zeros is an empty input. Close one even if the call that should have filled it failed. */
struct input {
    const uint8_t *bytes;
    size_t size;
    struct file_watch *mapped; /* NULL unless `bytes` is a mapping of the file, and not a block of memory */
    bool cut;                  /* it came from a compressed stream that ended early */
};

/* "-" is standard input. An error does not name the file: see input_name(). */
bool input_open(struct task *task, const char *path, struct input *input);

/* The same, for a caller that must not crash if the file is rewritten. A small file is read into memory, and
 * a large one comes with its writers held off: see file_watch.h. */
bool input_open_steady(struct task *task, const char *path, struct input *input);

/* These take a file that is open, and stays so. The first is as input_open(), and the second never maps it.
 */
bool input_map(struct task *task, int fd, struct input *input);
bool input_read(struct task *task, int fd, struct input *input);

/* Makes an input from a copy of `bytes`. */
bool input_copy(struct task *task, const void *bytes, size_t size, struct input *input);

void input_close(struct input *input);

static inline bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* What a message calls the input at `path`. */
static inline const char *input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

/* Closes the input, and puts what was made from it in its place. */
bool input_replace(struct task *task, struct input *input, struct input made);

uint64_t physical_memory(void);

/* What cannot be mapped must fit in memory, with room left to analyse it. */
bool check_fits_in_memory(struct task *task, uint64_t size);

/* Looks at what a long stream has given so far, from `packed_size` bytes. It fails the task if the rest is
 * not worth waiting for. It is called often, so it must not read it all. */
typedef bool stream_check(struct task *task, const uint8_t *bytes, size_t size, size_t packed_size);

/* If the input is compressed with zstd, replaces it with what it holds. */
bool input_decompress(struct task *task, struct input *input, stream_check *check);

/* ---- Text ---- */

enum { MAX_TEXT_BYTES = 256 << 20 }; /* for decode_text() */

/* Whether the bytes start with the byte order mark of UTF-16, in either order. */
static inline bool has_utf16_mark(const uint8_t *bytes, size_t size)
{
    return size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
}

/* The length of the UTF-8 byte order mark that the bytes start with, or 0. */
static inline size_t utf8_mark_length(const uint8_t *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* If the input has the byte order mark of UTF-16, replaces it with its text in UTF-8. */
bool input_to_utf8(struct task *task, struct input *input);

/* The input as a UTF-8 string, which the caller frees. A byte order mark is honoured and removed. */
char *decode_text(struct task *task, const struct input *input);

/* Opens and decodes a file. An error names it. */
char *read_text_file(struct task *task, const char *path);
