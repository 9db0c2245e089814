/* What the user can tell a reader about a file that does not record it. */
#pragma once

#include "trace/base/input.h"

/* Which binding of a recording to open. */
struct binding_choice {
    bool has_dispatch, before;
    uint64_t dispatch;
    const char *binding, *layout; /* either may be NULL */
};

/* All zeros means that nothing is known. */
struct open_options {
    uint64_t size[3];
    uint32_t group_size[3];
    const char *tags_path;
    const char *pattern; /* of a text log's lines */
    struct binding_choice binding;
    struct input *opened; /* if it holds the file already, the trace takes it over */
};
