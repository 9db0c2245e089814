/* Allocation that reports failure to a task, and growable arrays. Everything here is released with free().
 * A failure stops the task, so a caller may allocate several blocks and then test task_running() once. */
#pragma once

#include "trace/base/task.h"

/* Returns zeroed memory, even for a count of 0. A large block costs only the pages that get touched. */
void *allocate(struct task *task, size_t count, size_t size);

/* As allocate(), for a large array that will be touched throughout. It asks for huge pages. */
void *allocate_dense(struct task *task, size_t count, size_t size);

char *copy_string(struct task *task, const char *string);

/* The span as a string of its own. */
char *copy_span(struct task *task, struct span span);

/* The type of a growable array. All zeros is an empty one. The macros below evaluate their arguments more
 * than once. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `wanted` items in all. It is an expression, false if memory ran out. */
#define LIST_RESERVE(task, list, wanted)                                                                     \
    (((list)->items && (wanted) <= (list)->capacity) ||                                                      \
     list_grow(task, &(list)->items, &(list)->capacity, wanted, sizeof *(list)->items))

/* Appends an item, which may be a compound literal. It is an expression, false if memory ran out. */
#define LIST_PUSH(task, list, ...)                                                                           \
    (LIST_RESERVE(task, list, (list)->count + 1) && ((list)->items[(list)->count++] = (__VA_ARGS__), true))

/* A pointer to the last item of a list that is not empty. */
#define LIST_LAST(list) (&(list)->items[(list)->count - 1])

/* qsort(), which must not be given the null pointer of an empty list. */
#define LIST_SORT(list, compare)                                                                             \
    ((list)->count > 1 ? qsort((list)->items, (list)->count, sizeof *(list)->items, compare) : (void)0)

/* The slow path of LIST_RESERVE. `items_address` points to the list's `items`, whatever their type. */
bool list_grow(struct task *task, void *items_address, size_t *capacity, size_t wanted, size_t size);
