/* Files that the build puts into the programs, so that they need nothing beside them. scripts/embed.sh
 * defines the table. */
#pragma once

#include "trace/base/common.h"

struct embedded_file {
    const char *name;  /* without its folder; NULL ends the list */
    const char *bytes; /* followed by a NUL */
    size_t size;
};

extern const struct embedded_file embedded_files[];

/* NULL if there is none of that name. */
static inline const struct embedded_file *find_embedded(const char *name)
{
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
