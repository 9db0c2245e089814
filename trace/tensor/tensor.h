/* What one dispatch logged under one tag, arranged by index. */
#pragma once

#include "trace/query/select.h"

typedef LIST(uint32_t) position_list;

struct tensor_shape {
    const struct dispatch *dispatch;
    struct axes axes;           /* with every size */
    uint32_t reached[MAX_AXES]; /* one past the greatest index: over the size where an axis overflowed */
    bool indexed;               /* by dbg_tensor; otherwise its axes are iter, z, y and x */
    uint64_t entries, strays;   /* a stray's index is out of range */
    uint64_t written;           /* elements */
    uint16_t types;             /* a bit set */
    unsigned components;        /* of the widest value */
};

struct tensor {
    struct tensor_shape shape;
    struct scope scope;
    const char *name;

    /* Row-major. Each is the position of an entry plus one, or 0 if it is unwritten. NULL if there would be
     * too many. Of several entries, a cell has the latest iteration, lowest thread and latest entry. */
    uint32_t *cells;
    uint64_t *shared, *varied; /* a bit for each cell that several threads wrote; that got several values */
    bool any_shared;
};

/* These take the selected entries of a tag. The scope and the name must outlive the tensor. */

/* Fills in the shape alone, from dbg_tensor's entries. It has no entries if there are none. */
bool tensor_measure(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor);
/* Places them, unless there would be too many cells. */
bool tensor_fill(struct task *task, struct tensor *tensor);

bool dispatch_has_tag(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                      const char *name);
/* The last dispatch that has the tag, or NULL. Counts those that have it. */
const struct dispatch *last_dispatch_with(struct task *task, const struct scope *scope, const char *name,
                                          size_t *count);
/* Both steps, for any tag. */
bool tensor_arrange(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor);
/* The same, but it fails if there would be too many cells. */
bool tensor_build(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                  const char *name, struct tensor *tensor);
void tensor_free(struct tensor *tensor);

/* The cell for an index, or NO_CELL if that is out of range. */
#define NO_CELL UINT64_MAX
uint64_t tensor_cell(const struct axes *axes, const struct tensor_index *index);

/* The first written cell of a range, or its end. One wild index can leave millions unwritten, so this is
 * quick. */
uint64_t tensor_next_written(const struct tensor *tensor, uint64_t first, uint64_t end);

/* False if it is unwritten. */
static inline bool tensor_entry(const struct tensor *tensor, uint64_t cell, struct entry *entry)
{
    if (tensor->cells[cell])
        entry_read(tensor->shape.dispatch, tensor->cells[cell] - 1, entry);
    return tensor->cells[cell];
}

static inline bool axis_overflowed(const struct tensor_shape *shape, unsigned axis)
{
    return shape->reached[axis] > shape->axes.of[axis].size;
}

bool tensor_overflowed(const struct tensor_shape *shape);
/* The one type of its values, or else f64. */
enum type tensor_type(const struct tensor_shape *shape);

/* Appends what must come before a filter on its axes to leave out all else, as in "dispatch == 2 && ". */
void tensor_filter_lead(const struct tensor *tensor, struct text *out);

/* Calls `visit` on every core for each of its entries. */
typedef void element_visitor(void *context, uint32_t position, const struct tensor_index *index,
                             unsigned worker);
bool tensor_visit(struct task *task, const struct tensor *tensor, element_visitor *visit, void *context);

/* ---- loose.c: the entries that cells do not do justice to ---- */

struct element {
    struct tensor_index index;
    uint64_t thread;
    uint32_t position;
};

typedef LIST(struct element) element_list;

/* Those that have no cell and, if asked, those of cells that threads may disagree on. Only each thread's last
 * for an index is kept, and they come by index and then thread. */
bool tensor_loose_elements(struct task *task, const struct tensor *tensor, bool with_disputed,
                           element_list *elements);

/* Marks in two selections the entries that are out of range, and those of elements that two threads leave
 * with different values. */
bool tensor_mark_faults(struct task *task, const struct tensor *tensor, uint64_t *strays, uint64_t *clashes);
