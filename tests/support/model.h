/* A model of a run: a plain list of records, which tests reason about naively. Its writers follow
 * docs/format.md, and share no code with the library's readers. A model's memory lasts until the test ends.
 */
#pragma once

#include "tests/support/shell.h"
#include "trace/model/trace.h"

struct record {
    uint32_t thread, tag, line;
    enum kind kind;
    struct value value;
    uint32_t step; /* written only for findings */
};

/* One dispatch. */
struct model {
    uint32_t groups[3], group_size[3];
    LIST(struct record) records; /* in arrival order */
};

/* ---- The grid ---- */

/* A model with no records yet. */
struct model model_grid(uint32_t groups_x, uint32_t groups_y, uint32_t size_x, uint32_t size_y);

/* One with one to three axes, sizes that are often not powers of two, and at most so many threads. */
struct model random_grid(uint32_t most_threads);

/* The threads along one axis, and in all. */
uint32_t model_size(const struct model *model, int axis);
uint32_t model_threads(const struct model *model);

/* Works a coordinate out by plain arithmetic. A subgroup has 32 lanes. */
uint32_t model_coordinate(const struct model *model, uint32_t thread, enum coordinate coordinate);

/* ---- Records ---- */

struct value f32(float x);
struct value i32(int32_t n);

/* A scalar or a vector of any type, with any bits. */
struct value random_value(void);

/* Adds a value, on line 10 + the tag's last two digits. Returns the record, to be adjusted. */
struct record *model_log(struct model *model, uint32_t thread, uint32_t tag, struct value value);

/* Adds a failed assert with no value. */
struct record *model_fail(struct model *model, uint32_t thread, uint32_t tag);

struct model model_copy(const struct model *model);
void model_remove(struct model *model, size_t at);

/* Interleaves the threads at random, keeping each one's own order. */
void model_shuffle(struct model *model);

/* Puts the records in thread order, keeping each thread's own. */
void model_sort(struct model *model);

/* ---- Files ---- */

/* Appends a raw dump of a debug buffer. */
void append_dump(const char *path, const struct model *model);

/* The tables that follow the entries in metal-debug's buffer, as the bytes of the file. */
struct metal_tables {
    struct {
        uint32_t count;
        float min, max;
        uint32_t sum; /* in units of 1/1024; it wraps */
    } stats[256];
    uint32_t histograms[16][32];
    struct {
        uint32_t was_hit, thread, tag;
    } first_breakpoint;
};

/* Writes a dump of metal-debug's buffer, with empty tables and just enough room. The model may hold f32, i32,
 * u32 and f16 scalars, breakpoints, and asserts that are bare or have an f32. */
void write_metal(const char *path, const struct model *model);

/* As write_metal(), with these tables and room for `capacity` records. The rest are dropped. */
void write_metal_buffer(const char *path, const struct model *model, uint32_t capacity,
                        const struct metal_tables *tables);

/* The flags that give the model's sizes: "--size ... --group-size ...". */
const char *size_options(const struct model *model);

/* Opens a file in this process, with the sizes of a model unless that is NULL. The test frees the trace. */
struct trace *open_trace(const char *path, const struct model *sizes);
