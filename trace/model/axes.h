/* The named axes of a tensor, and the index of an element along them. */
#pragma once

#include "trace/base/task.h"
#include "trace/base/text.h"

/* A kernel's index has up to four components, but an array from a file may have more. */
enum { MAX_LOGGED_AXES = 4, MAX_AXES = 8, MAX_AXIS_NAME = 23 };

/* One axis. */
struct dimension {
    char name[MAX_AXIS_NAME + 1];
    uint32_t size; /* 0 if it is to be inferred from the elements */
};

struct axes {
    unsigned rank;
    struct dimension of[MAX_AXES]; /* outermost first */
};

/* An element's index. A kernel may log one that is negative, or past the end of an axis. */
struct tensor_index {
    unsigned rank;
    int32_t at[MAX_AXES];
};

/* Parses a list of axes, such as "iter:4, M, N". */
bool axes_parse(struct task *task, const char *text, size_t length, struct axes *axes);

/* Appends the text that axes_parse() reads. */
void axes_text(const struct axes *axes, struct text *out);

/* Parses a declaration, such as "acc[iter:4, M, N]", and gives the length of the name that it starts with. */
bool split_declaration(struct task *task, const char *text, size_t *name_length, struct axes *axes);

/* Whether a name that could be an ordinary tag's is clearly a declaration: it has several axes, or a size.
 * "v[i]" is taken for an ordinary tag. */
bool is_plain_declaration(const char *text);

/* The axes of a tensor that declares none: i, j, k and so on. */
struct axes default_axes(unsigned rank);

/* The number of the axis with that name, or -1. */
int find_axis(const struct axes *axes, const char *name);

/* Whether the axis counts iterations. An index past the size of such an axis goes to its last slot. */
static inline bool is_iteration(const struct dimension *axis)
{
    return starts_with(axis->name, "iter");
}

/* The number of elements, or UINT64_MAX if that overflows. */
uint64_t axes_volume(const struct axes *axes);

/* The index of the element that is number `flat` in row-major order. */
struct tensor_index unflatten_index(const struct axes *axes, uint64_t flat);

/* Orders by rank, and then by each component in turn. */
int compare_indices(const struct tensor_index *a, const struct tensor_index *b);

/* "[1,2,3]", or "[iter=1, M=2, N=3]" if `axes`, which may be NULL, has the same rank. */
struct brief index_text(const struct tensor_index *index, const struct axes *axes);
