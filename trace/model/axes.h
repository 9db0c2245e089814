/* The axes of a tensor, and a place along them. */
#pragma once

#include "trace/base/task.h"
#include "trace/base/text.h"

/* A kernel's index has up to four components, but an array from a file may have more. */
enum { MAX_LOGGED_AXES = 4, MAX_AXES = 8, MAX_AXIS_NAME = 23 };

struct dimension {
    char name[MAX_AXIS_NAME + 1];
    uint32_t size; /* 0 if it is to be inferred */
};

struct axes {
    unsigned rank;
    struct dimension of[MAX_AXES]; /* outermost first */
};

struct tensor_index {
    unsigned rank;
    int32_t at[MAX_AXES];
};

/* Reads "iter:4, M, N". */
bool axes_parse(struct task *task, const char *text, size_t length, struct axes *axes);
/* Reads "acc[iter:4, M, N]", and gives the length of its name. */
bool split_declaration(struct task *task, const char *text, size_t *name_length, struct axes *axes);
/* Whether a name of unknown use is one: "v[i]" is more likely an ordinary tag. */
bool is_plain_declaration(const char *text);
void axes_text(const struct axes *axes, struct text *out);
/* For a tensor that names none: i, j, k and so on. */
struct axes default_axes(unsigned rank);
/* Its number, or -1. */
int find_axis(const struct axes *axes, const char *name);

/* Whether indices past its size go to its last slot. */
static inline bool is_iteration(const struct dimension *axis)
{
    return starts_with(axis->name, "iter");
}

/* UINT64_MAX if it is that large. */
uint64_t axes_volume(const struct axes *axes);
struct tensor_index unflatten_index(const struct axes *axes, uint64_t flat);
int compare_indices(const struct tensor_index *a, const struct tensor_index *b);

/* "[1,2,3]"; given axes of that rank, "[iter=1, M=2, N=3]". */
struct brief index_text(const struct tensor_index *index, const struct axes *axes);
