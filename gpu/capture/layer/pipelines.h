/* Shadows of compute pipelines and their layouts. A pipeline that logs is built from rewritten SPIR-V, on a
 * layout with one more set: ours. */
#pragma once

#include "gpu/capture/layer/descriptors.h"
#include "gpu/spirv/passes/rewrite.h"
#include "trace/model/layout.h"

#define NOT_WRITTEN UINT32_MAX

struct shadow_module {
    struct object object;
    uint64_t hash;
    size_t count;
    uint32_t words[];
};

struct shadow_pipeline_layout {
    struct object object;
    VkPipelineLayout extended; /* null if there cannot be one */
    const char *why_not;
    uint32_t set_count;
    struct shadow_set_layout *sets[MAX_SETS];
};

struct shadow_pipeline {
    struct object object;
    struct shadow_module *module;
    struct shadow_pipeline_layout *layout;
    struct kernel_interface interface;
    specialisation_list constants;
    uint32_t subgroup_size; /* if it asks for one */
    bool full_subgroups;
    struct symbols symbols;
    uint32_t symbols_in_trace; /* the number of its SYMS section, or NOT_WRITTEN */

    char *why_untouched; /* though it had something to log; or NULL */
    bool logs, uses_header;
    uint32_t slots_per_thread, slab_words;  /* see struct rewritten */
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* with --only filled in */
};

/* By debug utils, or else its source file, or else its hash. */
struct brief pipeline_name(const struct shadow_pipeline *pipeline);
