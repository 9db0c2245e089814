/* Lays out a group's shadow: the memory in which the race watch notes who touched each piece of shared
 * memory. */
#pragma once

#include "gpu/spirv/passes/accesses.h"

/* The most cells of one access that are watched. */
enum { MAX_CELLS_PER_ACCESS = 64 };

struct shared_variable {
    uint32_t id;
    uint32_t scalars_per_cell; /* as many as are always accessed together; 0 if no access was found */
    uint32_t traits;           /* TRAIT_ bits */
    bool is_initialised;
    uint32_t first_word; /* of its cells in the shadow; 0 if it is not watched */
};

struct shadow_plan {
    LIST(struct shared_variable) variables;
    uint32_t words; /* in a group's shadow; 0 if the kernel has no shared memory and no barrier */
    bool has_barriers, has_subgroup_barriers;
    bool may_overlap;         /* the variables are blocks that all start at one address */
    uint8_t *components_used; /* by id: a bit for each component of that vector that the code needs */
};

/* Looks through the whole of the code. Free the plan even on failure. */
bool plan_shadow(const struct rewriter *rewriter, struct shadow_plan *plan);
void shadow_plan_free(struct shadow_plan *plan);

/* NULL if the id is no variable in shared memory. */
struct shared_variable *find_shared_variable(const struct shadow_plan *plan, uint32_t id);

static inline uint32_t words_per_cell(const struct shared_variable *variable)
{
    return variable->traits & TRAIT_HAS_ATOMICS ? CELL_WORDS_WITH_ATOMICS : CELL_WORDS;
}

/* If the instruction loads a vector and only some of it is used, a bit for each of those components; else 0.
 */
unsigned partly_used_components(const struct module *module, const struct shadow_plan *plan,
                                const uint32_t *instruction, const struct access *access);

/* Whether it is a control barrier for that scope of execution. */
bool is_barrier(const struct rewriter *rewriter, const uint32_t *instruction, SpvScope scope);
