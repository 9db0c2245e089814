/* Which of a kernel's instructions are steps, how they fall into segments, and which results are recorded.
 * The plan is saved with the steps, so a later release may plan otherwise and still read them. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "gpu/spirv/steps/type_table.h"
#include "trace/model/step_log.h"

/* A larger result is followed by `why`, but its value is not kept. */
enum { MAX_RECORDED_WORDS = 256 };

typedef LIST(struct logged_site) site_plan;

/* The code of gputrace.glsl is left out. Free the plan's items even on failure. */
bool plan_steps(const struct type_table *types, const struct kernel_interface *kernel, site_plan *plan);

static inline const uint32_t *planned_instruction(const struct module *module, const struct logged_site *site)
{
    return module->input - SPIRV_HEADER_WORDS + site->at;
}

/* The pointer that modf or frexp puts its second result through. 0 for any other instruction. */
uint32_t output_pointer(const struct module *module, const uint32_t *instruction);

/* Whether it is an OpControlBarrier for the whole group, and not only for a subgroup. */
bool is_group_barrier(const struct type_table *types, const uint32_t *instruction);
