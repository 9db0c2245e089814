/* What a SPIR-V compute module asks of its host. */
#pragma once

#include "trace/base/memory.h"
#include "trace/model/value.h"

enum binding_kind { BINDING_STORAGE, BINDING_UNIFORM, BINDING_OTHER, BINDING_DEBUG };

struct binding {
    uint32_t set, number;
    enum binding_kind kind;
    const char *name;    /* in the module; may be "" */
    uint64_t least_size; /* with no elements in a trailing array */
};

/* A value for a specialisation constant, as the user typed it. Reflection fills in `value`. */
struct specialisation {
    uint32_t id;
    const char *text;
    struct scalar value;
};

typedef LIST(struct specialisation) specialisation_list;

struct kernel_interface {
    uint32_t version; /* 0x00010300 for 1.3 */
    const char *entry_point;
    uint32_t group_size[3];
    uint64_t push_size, shared_size; /* in bytes; the second may be an underestimate */
    LIST(struct binding) bindings;   /* only those that the code uses */
    LIST(uint32_t) capabilities;
};

/* The result points into `words`. Free it even on failure. */
bool spirv_reflect(struct task *task, const uint8_t *bytes, size_t size, specialisation_list *specialisations,
                   struct kernel_interface *kernel);
void kernel_interface_free(struct kernel_interface *kernel);
