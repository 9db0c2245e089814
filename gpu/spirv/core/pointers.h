/* Which instructions derive one pointer from another, and which go through a pointer to memory. */
#pragma once

#include "gpu/spirv/core/module.h"

/* What code does with memory. They are combined as bits. */
enum use { USE_ANY = 1, USE_READ = 2, USE_WRITE = 4, USE_READ_WRITE = USE_READ | USE_WRITE };

/* For an access chain of any kind, or a copy, the number of the operand that it starts from. Otherwise 0. */
uint32_t base_operand(const uint32_t *instruction);

struct dereference {
    uint32_t operand; /* the number of the one that is the pointer */
    enum use use;
    uint32_t type; /* of what is read or written; 0 if it is unknown */
};

typedef LIST(struct dereference) dereference_list;

/* Replaces the list with the instruction's. One from an extension that we do not know in detail is taken to
 * read and write through each pointer that it is given. `scratch` is the caller's to reuse and free. */
void list_dereferences(const struct module *module, const uint32_t *instruction, word_list *scratch,
                       dereference_list *list);
