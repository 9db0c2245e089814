/* What the Python package calls beside the public API. The two are built together, so this is private.
 * Whatever comes back through a pointer is freed with bridge_free(). Filters and names may be NULL. */
#pragma once

#include "trace/diff/tolerance.h"

GPUTRACE_API void bridge_free(void *block);

/* _library.py mirrors it. */
struct bridge_options {
    uint64_t size[3];
    uint32_t group_size[3];
    const char *tags_path, *pattern;
};

/* From the path, if `bytes` is NULL; otherwise that only names it. */
GPUTRACE_API gputrace_status bridge_open(const char *path, const void *bytes, size_t size,
                                         const struct bridge_options *given, gputrace_trace **out,
                                         gputrace_error *error);

struct bridge_report {
    char *text, *json;
};

GPUTRACE_API gputrace_status bridge_summary(gputrace_trace *trace, const char *filter,
                                            struct bridge_report *out, gputrace_error *error);
GPUTRACE_API gputrace_status bridge_diff(gputrace_trace *a, gputrace_trace *b, const char *filter,
                                         const struct tolerance *tolerance, struct bridge_report *out,
                                         gputrace_error *error);
/* A JSON list of the tags that have values to arrange. */
GPUTRACE_API gputrace_status bridge_labels(gputrace_trace *trace, char **json, gputrace_error *error);

struct bridge_tensor {
    char *json; /* its type, shape and axes */
    void *data;
    uint8_t *written;
};

GPUTRACE_API gputrace_status bridge_tensor(gputrace_trace *trace, const char *name, const char *view,
                                           const char *filter, struct bridge_tensor *out,
                                           gputrace_error *error);

/* A row for each component of each entry. */
struct bridge_columns {
    char *json; /* the count of rows, the greatest rank, the names behind the codes, and any messages */
    uint32_t *dispatch, *tag, *file, *line, *iter;
    uint64_t *thread, *x, *y, *z, *bits;
    uint8_t *kind, *type, *component;
    double *value;
    int32_t *index; /* so many columns, one after another; -1 where there is none */
};

GPUTRACE_API gputrace_status bridge_entries(gputrace_trace *trace, const char *filter,
                                            struct bridge_columns *out, gputrace_error *error);
