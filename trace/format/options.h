/* What the user can tell a reader about a file that does not record it. */
#pragma once

#include "trace/base/input.h"

/* Which binding of a recording to open as an array. */
struct binding_choice {
    bool has_dispatch; /* `dispatch` was given */
    bool before;       /* take its contents from before the dispatch, and not after */
    uint64_t dispatch;
    const char *binding; /* may be NULL */
    const char *layout;  /* its type and shape, such as "f16[45,64]"; may be NULL */
};

/* All zeros means that nothing is known. The strings are borrowed. */
struct open_options {
    uint64_t size[3]; /* of the grid, in threads */
    uint32_t group_size[3];
    const char *tags_path;         /* a .tags.json whose names overrule the file's own */
    const char *pattern;           /* of a text log's lines */
    struct binding_choice binding; /* its `layout` also types the raw items of an array */
    bool leaves_elements;          /* of arrays in their files, which only diff_traces() can then use */
    bool is_steady;                /* see input_open_steady() */
    struct input *opened; /* if this holds the file already, the trace takes it over and leaves it empty */
};
