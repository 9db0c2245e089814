/* Which source line each instruction came from, as the location that an entry holds. */
#pragma once

#include "gpu/spirv/core/instruction_key.h"
#include "trace/model/symbols.h"

struct source_map {
    const struct module *module;
    struct symbols *symbols;
    struct map files;         /* from the id of a file's name to its index among the symbols' files */
    struct map paths_by_name; /* tells which files share the last component of their paths */
    uint32_t debug_info_set;  /* see find_debug_info_set() */
};

/* Adds the module's source files to the symbols, but for those that they have already. */
void source_map_build(struct source_map *map, const struct module *module, struct symbols *symbols);
void source_map_free(struct source_map *map);

/* Where in the source a walk over the code has got to. It starts as zeros. */
struct source_position {
    uint32_t location;      /* of the line or, with none, of the instruction; 0 if unknown */
    uint32_t line_location; /* 0 if there is no line */
    struct key_cursor keys;
    bool in_header;          /* the code is that of gputrace.glsl */
    bool in_header_function; /* the name of the current function says so */
};

/* Call it for each instruction of the code in turn. */
void follow_source(const struct source_map *map, const uint32_t *instruction,
                   struct source_position *position);
