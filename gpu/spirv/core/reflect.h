/* Reflection: what a SPIR-V compute entry point asks of its host, such as its bindings and its group size. */
#pragma once

#include "trace/recording/job.h"

enum binding_kind {
    BINDING_STORAGE,
    BINDING_UNIFORM,
    BINDING_OTHER, /* an image, a sampler or an array of descriptors */
    BINDING_DEBUG  /* the buffer of gputrace.glsl */
};

/* One descriptor. Variables that share a set and a number are merged into one of these. */
struct binding {
    uint32_t set, number;
    enum binding_kind kind;
    const char *name;    /* of the variable or its block; may be "" */
    uint64_t least_size; /* in bytes, with no elements in a trailing array */
    enum type element;   /* TYPE_NONE unless it holds only one type of scalar */
    enum fp8 fp8;        /* if it holds only floats of 8 bits; `element` is then TYPE_NONE */
    bool reads, writes;  /* whether the code could do so */
};

struct kernel_interface {
    uint32_t version; /* of SPIR-V: 0x00010300 for 1.3 */
    const char *entry_point;
    uint32_t entry_id; /* of the entry point's function */
    uint32_t group_size[3];
    uint32_t group_size_ids[3];    /* the constants that give it, or 0 if literals do */
    uint64_t push_size;            /* in bytes */
    uint64_t shared_size;          /* in bytes; may be an underestimate */
    LIST(struct binding) bindings; /* those that the entry point uses, by set and number */
    struct address_use addresses;
    LIST(uint32_t) capabilities;
    LIST(uint64_t) extensions; /* see key_of_import() */
    LIST(uint32_t)
    functions; /* the ids of those that the entry point reaches, itself included, in ascending order */
};

/* Reflects the compute entry point of that name, or the first one if `entry_point` is NULL. Each
 * specialisation is given the type of its constant, and its text is parsed as that type. `bytes` must be
 * aligned for words, and the result points into them. Free the result even on failure. */
bool spirv_reflect(struct task *task, const uint8_t *bytes, size_t size, const char *entry_point,
                   specialisation_list *specialisations, struct kernel_interface *kernel);
void kernel_interface_free(struct kernel_interface *kernel);

/* The string_key() of the name in an OpExtension or an OpExtInstImport. A compiler may declare an extension
 * only by importing its instructions. */
uint64_t key_of_import(const uint32_t *instruction);

/* Whether an entry point's name says something, so that a kernel is best called by it. */
static inline bool names_its_kernel(const char *entry_point)
{
    return *entry_point && strcmp(entry_point, "main") != 0;
}

/* Whether the entry point is that function, or can lead to a call of it. */
bool kernel_reaches(const struct kernel_interface *kernel, uint32_t function);

/* The buffer of gputrace.glsl, or NULL if the kernel has none. */
const struct binding *find_debug_binding(const struct kernel_interface *kernel);
