/* What the code that an entry point reaches does with each variable, and with memory behind device addresses.
 */
#pragma once

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/core/type_layout.h"

/* What is known of one id. */
struct variable_use {
    /* Of a variable. */
    unsigned how; /* bits of enum use */
    bool length_taken;
    struct element views; /* what it is read and written as, if it has no type that binds the code */

    /* Of a pointer or an image: the variable that it comes from, or 0. */
    uint32_t root;

    /* Of a function. */
    bool is_called;
};

struct variable_uses {
    struct variable_use *by_id; /* entry 0 takes whatever is said of numbers that are no id */
    uint32_t count;
    struct variable_use addresses; /* all the memory behind device addresses, as if it were one variable */
};

/* Free `uses->by_id` even on failure. */
bool find_variable_uses(const struct module *module, const struct type_layouts *layouts,
                        uint32_t entry_function, struct variable_uses *uses);

static inline struct variable_use *use_of(const struct variable_uses *uses, uint32_t id)
{
    return &uses->by_id[id < uses->count ? id : 0];
}
