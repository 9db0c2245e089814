/* The source files that a compiler has put into a module. */
#pragma once

#include "gpu/spirv/core/module.h"

/* The id of the set of non-semantic debug information, or 0. Its later versions only add to version 100. */
uint32_t find_debug_info_set(const struct module *module);

struct embedded_source {
    uint32_t name_id; /* of the OpString that holds the path */
    const char *path; /* may be "" */
    const char *text; /* "" if only the path was kept */
};

/* The text of an OpString, or "". */
const char *string_with_id(const struct module *module, uint32_t id);

/* Calls `visit` for each file that the module declares, in order. The text lasts only for the call. */
void visit_embedded_sources(const struct module *module,
                            void (*visit)(void *context, const struct embedded_source *source),
                            void *context);
