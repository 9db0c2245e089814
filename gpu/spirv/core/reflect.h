/* What a SPIR-V compute module asks of its host. */
#pragma once

#include "trace/recording/job.h"

enum binding_kind { BINDING_STORAGE, BINDING_UNIFORM, BINDING_OTHER, BINDING_DEBUG };

struct binding {
    uint32_t set, number;
    enum binding_kind kind;
    const char *name;    /* in the module; may be "" */
    uint64_t least_size; /* with no elements in a trailing array */
    enum type element;   /* TYPE_NONE unless it holds only one type of scalar */
    bool reads, writes;  /* as far as the code could */
};

struct kernel_interface {
    uint32_t version; /* 0x00010300 for 1.3 */
    const char *entry_point;
    uint32_t entry_id;
    uint32_t group_size[3];
    uint32_t group_size_ids[3];      /* the constants that give it; 0 for literals */
    uint64_t push_size, shared_size; /* in bytes; the second may be an underestimate */
    LIST(struct binding) bindings;   /* those that the code uses, in order */
    LIST(uint32_t) capabilities;
};

/* `entry_point` is NULL for the first. The result points into `bytes`. Free it even on failure. */
bool spirv_reflect(struct task *task, const uint8_t *bytes, size_t size, const char *entry_point,
                   specialisation_list *specialisations, struct kernel_interface *kernel);
void kernel_interface_free(struct kernel_interface *kernel);

/* The buffer of gputrace.glsl, or NULL. */
const struct binding *find_debug_binding(const struct kernel_interface *kernel);
