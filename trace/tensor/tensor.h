/* A tensor: what one dispatch logged under one tag, arranged by index.
 *
 * It is built in two passes over the entries. The first measures the shape. The second fills an array of
 * cells, one for each element, with the position of the entry that gave the element its value. The values
 * themselves stay in the trace. */
#pragma once

#include "trace/query/select.h"

struct tensor_shape {
    const struct dispatch *dispatch;
    struct axes axes; /* every size is filled in */
    uint32_t
        reached[MAX_AXES]; /* one past the greatest index, which is over the size if an axis overflowed */
    bool indexed;          /* dbg_tensor gave the indices; otherwise the axes are iter, z, y and x */
    uint64_t entries;
    uint64_t out_of_range; /* entries that have no cell, since their index is beyond the axes */
    uint64_t written;      /* elements; set when the cells are filled */
    uint16_t types;        /* a bit set */
    unsigned components;   /* of the widest value */
};

struct tensor {
    struct tensor_shape shape;
    struct scope scope;
    const char *name;

    /* In row-major order: one more than the position of each element's entry, or 0 if it is unwritten. NULL
     * if there would be too many cells. Where several entries have the same cell, it takes the latest
     * iteration, then the lowest thread, and then that thread's last entry. */
    uint32_t *cells;

    /* Bitmaps over the cells of an indexed tensor. */
    uint64_t *several_writers; /* more than one thread wrote it */
    uint64_t *several_values;  /* it was given more than one value */
    bool has_several_writers;  /* some cell has */
};

/* ---- Building. These take the selected entries of a tag. The scope's parts and the name must outlive the
 * tensor, which must be freed even on failure. ---- */

/* Fills in only the shape, from the entries of dbg_tensor. The shape has no entries if there are none. */
bool tensor_measure(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor);

/* Fills the cells of a measured tensor. If there would be too many, it succeeds and leaves them NULL. */
bool tensor_fill(struct task *task, struct tensor *tensor);

/* Takes both steps, for any tag. One that dbg_tensor did not log gets the axes iter, z, y and x. */
bool tensor_arrange(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor);

/* As tensor_arrange(), but it fails if there would be too many cells. */
bool tensor_build(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                  const char *name, struct tensor *tensor);
void tensor_free(struct tensor *tensor);

/* ---- Cells ---- */

#define NO_CELL UINT64_MAX

/* The cell for an index, or NO_CELL if that is out of range. On an iteration axis, an index past the size
 * goes to the last cell. */
uint64_t tensor_cell(const struct axes *axes, const struct tensor_index *index);

/* The first written cell from `first` on, or `end` if there is none before that. It skips unwritten cells in
 * large steps, since one wrong index can leave millions of them. */
uint64_t tensor_next_written(const struct tensor *tensor, uint64_t first, uint64_t end);

/* Reads a cell's entry. Returns false, and leaves `entry` alone, if the cell is unwritten. */
static inline bool tensor_entry(const struct tensor *tensor, uint64_t cell, struct entry *entry)
{
    if (!tensor->cells[cell])
        return false;
    entry_read(tensor->shape.dispatch, tensor->cells[cell] - 1, entry);
    return true;
}

/* ---- The shape ---- */

/* Whether an iteration axis was given an index past its size. */
static inline bool axis_overflowed(const struct tensor_shape *shape, unsigned axis)
{
    return shape->reached[axis] > shape->axes.of[axis].size;
}

bool tensor_overflowed(const struct tensor_shape *shape);

/* The type that all its values share, or else f64. */
enum type tensor_type(const struct tensor_shape *shape);

/* Appends what must come before a filter on the tensor's axes, so that it selects no other tag or dispatch.
 * An example is "dispatch == 2 && ". */
void tensor_filter_prefix(const struct tensor *tensor, struct text *out);

/* ---- tensor_scan.c: finding a tag's entries ---- */

/* Calls `visit`, on every core, for each selected entry that dbg_tensor logged for the tensor. */
typedef void element_visitor(void *context, uint32_t position, const struct tensor_index *index,
                             unsigned worker);
bool tensor_visit(struct task *task, const struct tensor *tensor, element_visitor *visit, void *context);

/* Whether some selected entry of the dispatch has the tag. False on failure too. */
bool dispatch_has_tag(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                      const char *name);

/* The last dispatch that has the tag, or NULL. Sets *count to the number that have it. */
const struct dispatch *last_dispatch_with(struct task *task, const struct scope *scope, const char *name,
                                          size_t *count);
