/* Lays out a group's shadow: the memory in which the race watch notes who touched each piece of shared
 * memory. */
#pragma once

#include "gpu/spirv/memory/barriers.h"
#include "gpu/spirv/memory/pieces.h"

/* Shared memory whose cells have one size. Each variable has its own, unless variables overlap, or a pointer
 * could be into any of them. Then there is one for all. */
struct shared_area {
    uint32_t bytes;
    uint32_t cell_bytes; /* as many as are always accessed together; 0 if no access was found */
    uint32_t traits;     /* TRAIT_ bits */
    bool is_initialised;
    uint32_t first_word; /* of its cells in the shadow; 0 if it is not watched */
};

struct shared_variable {
    uint32_t id;
    uint32_t area;       /* an index */
    uint32_t start, end; /* in its area */
};

struct shadow_plan {
    LIST(struct shared_variable) variables;
    LIST(struct shared_area) areas;
    uint32_t words; /* in a group's shadow; 0 if the kernel has no shared memory and no barrier */
};

/* Looks through the whole of the code. Free the plan even on failure. */
bool plan_shadow(const struct rewriter *rewriter, const struct sync_survey *syncs,
                 const uint8_t *used_components, struct shadow_plan *plan);
void shadow_plan_free(struct shadow_plan *plan);

/* NULL if the id is no variable in shared memory. */
const struct shared_variable *find_shared_variable(const struct shadow_plan *plan, uint32_t id);

/* The area that the root of a pointer to shared memory leads into, or NULL if there is none. */
struct shared_area *area_of(const struct shadow_plan *plan, uint32_t root);

uint32_t words_per_cell(const struct shared_area *area);
