/* Links functions of one SPIR-V module, the library, into another. Calls are added first, and the functions
 * that they reach are copied in at the end. The library is SPIR-V 1.0 that needs no extension, and is
 * trusted. */
#pragma once

#include "gpu/spirv/core/module.h"

struct linker {
    struct module *module;
    struct module library;
    uint32_t *library_words;
    uint32_t *new_ids;            /* by the library's id: the same thing's id in the module, or 0 so far */
    bool *is_needed;              /* by the id of a function of the library */
    bool *is_replaced;            /* likewise */
    word_list new_globals;        /* the variables that linker_finish() has added to the module */
    word_list words, id_operands; /* scratch, for the instruction that is being copied */
};

/* `library` is copied, and need not be aligned. Free the linker even on failure. */
bool linker_open(struct linker *linker, struct module *module, const void *library, size_t size);
void linker_free(struct linker *linker);

/* The library's id for the GLSL function of that name, which must exist. */
uint32_t linker_find_function(const struct linker *linker, const char *name);

/* Adds a call to the end of the module's code, and returns the id of its result. The function must take that
 * many arguments, and return nothing, a scalar or a vector. */
uint32_t linker_call(struct linker *linker, uint32_t function, const uint32_t *arguments, size_t count);

/* The module's id for a function of the library that has been called. */
static inline uint32_t linker_id_in_module(const struct linker *linker, uint32_t function)
{
    return linker->new_ids[function];
}

/* Makes calls of a function of the library go to one of the module, which must have the same type. */
void linker_replace(struct linker *linker, uint32_t function, uint32_t replacement);

/* Appends the functions that are needed to the module's code, and adds the library's declarations. All of its
 * descriptors are given that set and binding. */
void linker_finish(struct linker *linker, uint32_t set, uint32_t binding);
