/* Allocation that reports failure to a task. Everything here is released with free(). */
#pragma once

#include "trace/base/task.h"

/* Zeroed. Large blocks cost only the pages that get touched. */
void *allocate(struct task *task, size_t count, size_t size);

/* As allocate(), for a large array that will be touched throughout. */
void *allocate_dense(struct task *task, size_t count, size_t size);

char *copy_string(struct task *task, const char *string);
char *copy_span(struct task *task, struct span span);

/* A growable array. All zeros is an empty one. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `wanted` items in all. */
#define LIST_RESERVE(task, list, wanted)                                                                     \
    (((list)->items && (wanted) <= (list)->capacity) ||                                                      \
     list_grow(task, &(list)->items, &(list)->capacity, wanted, sizeof *(list)->items))

#define LIST_PUSH(task, list, ...)                                                                           \
    (LIST_RESERVE(task, list, (list)->count + 1) && ((list)->items[(list)->count++] = (__VA_ARGS__), true))

#define LIST_LAST(list) (&(list)->items[(list)->count - 1])

#define LIST_SORT(list, compare)                                                                             \
    ((list)->count > 1 ? qsort((list)->items, (list)->count, sizeof *(list)->items, compare) : (void)0)

bool list_grow(struct task *task, void *items_address, size_t *capacity, size_t wanted, size_t size);
