/* A run as a plain list of records, which tests reason about naively, and writers for it that follow
 * docs/format.md and share no code with the library's readers. */
#pragma once

#include "tests/support/shell.h"
#include "trace/model/trace.h"

struct record {
    uint32_t thread, tag, line;
    enum kind kind;
    struct value value;
    uint32_t step; /* stored for findings */
};

struct model {
    uint32_t groups[3], group_size[3];
    LIST(struct record) records; /* in arrival order */
};

struct model model_grid(uint32_t groups_x, uint32_t groups_y, uint32_t size_x, uint32_t size_y);
/* Of one to three axes, with sizes that are often not powers of two, and at most so many threads. */
struct model random_grid(uint32_t most_threads);
uint32_t model_size(const struct model *model, int axis);
uint32_t model_threads(const struct model *model);

/* By plain arithmetic. A subgroup has 32 lanes. */
uint32_t model_coordinate(const struct model *model, uint32_t thread, enum coordinate coordinate);

struct value f32(float x);
struct value i32(int32_t n);
struct value random_value(void);

/* The line is 10 + the tag's last two digits. Returns the record, to be adjusted. */
struct record *model_log(struct model *model, uint32_t thread, uint32_t tag, struct value value);
struct record *model_fail(struct model *model, uint32_t thread, uint32_t tag);
struct model model_copy(const struct model *model);
void model_remove(struct model *model, size_t at);
/* Interleaves the threads at random, keeping each one's own order. */
void model_shuffle(struct model *model);
/* Puts the records in thread order, keeping each thread's own. */
void model_sort(struct model *model);

/* Appends a raw dump of a debug buffer: one dispatch. */
void append_dump(const char *path, const struct model *model);
/* Takes f32, i32, u32 and f16 scalars, and bare asserts. */
void write_metal(const char *path, const struct model *model);
/* "--size ... --group-size ..." */
const char *size_options(const struct model *model);

/* Opens a file in this process. The test frees it. */
struct trace *open_trace(const char *path, const struct model *sizes);
