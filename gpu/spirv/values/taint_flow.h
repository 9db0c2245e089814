/* Works out which values and variables could ever be undefined, so that only those are given a taint. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

struct taint_flow {
    /* By the id of a value, of a variable or pointer parameter for what it holds, and of a function for what
     * it returns. */
    bool *may_be_tainted;
    bool *starts_unwritten; /* by the id of a variable */
};

/* Free it even on failure. */
bool find_taint_flow(const struct rewriter *rewriter, struct taint_flow *flow);
void taint_flow_free(struct taint_flow *flow);

/* Whether it is a pointer to the thread's own variables, whose taints lie in variables beside them. */
bool is_own_pointer(const struct module *module, uint32_t id);

/* Whether it is something with a taint of its own: any result but a pointer, other than a device address. */
bool is_plain_value(const struct module *module, uint32_t id);

/* For any id. A pointer goes by its root. */
bool may_be_tainted(const struct module *module, const struct taint_flow *flow, uint32_t id);

/* Whether the result comes from shared memory, so that the watch of memory gives its taint. */
bool reads_shared_memory(const struct rewriter *rewriter, const uint32_t *instruction);

/* Whether the instruction acts on memory that others can see, or on an image. Its operands are then used, and
 * are not passed on to its result. */
bool acts_on_memory(const struct rewriter *rewriter, const uint32_t *instruction);
