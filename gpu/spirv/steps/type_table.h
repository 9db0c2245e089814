/* A module's types, as the recorder and the reader of steps both see them. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "trace/recording/job.h"
#include "trace/steps/types.h"

struct type_table {
    const struct module *module;
    const specialisation_list *constants; /* which give arrays their lengths */
    struct step_types *types;
    uint32_t *by_id;         /* indices in `types` */
    struct map layouts;      /* decorations, by id and member */
    struct map member_names; /* the words of the input at which they start, likewise */
    LIST(uint8_t) depths;    /* of each type */
};

/* Adds every type to `types`, which must be empty. Free the table even on failure; `types` stays. */
bool type_table_build(const struct module *module, const specialisation_list *constants,
                      struct step_types *types, struct type_table *table);
void type_table_free(struct type_table *table);

/* Any number may be given as the id of a type. */
static inline uint32_t type_index(const struct type_table *table, uint32_t id)
{
    return id < table->module->input_bound ? table->by_id[id] : 0;
}

static inline const struct step_type *type_with_id(const struct type_table *table, uint32_t id)
{
    return step_type(table->types, type_index(table, id));
}

/* The ArrayStride of an array or a pointer, or 0. */
uint32_t declared_stride(const struct type_table *table, uint32_t id);

/* Whether a structure is the Block of a buffer, or of shared memory whose layout is explicit. */
bool is_block(const struct type_table *table, uint32_t id);
