/* Shadows of compute pipelines, and of compute shader objects, which the layer takes for pipelines too. The
 * shadow keeps what it takes to make the same again with other code: see twins.h. */
#pragma once

#include "gpu/capture/layer/memory/logs.h"
#include "gpu/capture/layer/shadows/pipeline_layouts.h"
#include "gpu/capture/layer/shadows/shader_modules.h"
#include "gpu/spirv/passes/rewrite.h"

#define SYMBOLS_NOT_WRITTEN UINT32_MAX

/* The parts of the program's create info that its twin must share. */
struct recipe {
    uint64_t flags; /* of a pipeline, or of a shader object */
    VkPipelineShaderStageCreateFlags stage_flags;
    char *entry_point;
    VkSpecializationInfo specialisation;          /* it owns its arrays */
    VkPipelineRobustnessCreateInfoEXT robustness; /* all zeros unless the program gave one */
    LIST(VkPushConstantRange) push_ranges;        /* of a shader object */
};

/* Each part is constant once it has been filled in, and can then be read with no lock. */
struct shadow_pipeline {
    /* As the program makes it. Unless it has an obstacle, it has a module and a layout. */
    struct object object;
    bool is_shader_object;
    struct shadow_module *module; /* the program's own code */
    struct shadow_pipeline_layout *layout;
    struct recipe recipe;
    uint32_t subgroup_size; /* 0 unless it asks for one */
    bool full_subgroups;
    bool uses_no_sets;    /* its descriptors are in buffers or heaps */
    bool is_own_twin;     /* the program got it with instrumented code, so each dispatch needs our set */
    const char *obstacle; /* to a twin and to a recording, or NULL */

    /* At its first dispatch. */
    struct kernel_interface interface; /* its entry point is NULL if there is no SPIR-V that can be read */
    const char *function_name;         /* of the entry point's function, in the debug information; or NULL */
    specialisation_list constants;
    struct symbols symbols;
    struct log_needs log_needs;
    struct unchecked_counts unchecked;
    struct access_plan plan;
    struct text notes;       /* from the rewriter */
    bool may_load_addresses; /* see address_sources.h; only for a recording */
    char *why_untouched;     /* why it cannot be instrumented, or NULL */

    /* At its first dispatch that is to log. It has one of these three, unless it is its own twin. */
    VkPipeline twin;
    VkShaderEXT twin_shader;
    char *why_no_twin;

    /* The work of twins.c. A flag is set under both this lock and the device's. */
    pthread_mutex_t lock;
    bool is_read, has_tried_twin;
    word_list twin_code; /* from the first of those steps to the second */

    uint32_t
        symbols_in_trace; /* its SYMS section's number, or SYMBOLS_NOT_WRITTEN; under the session's lock */
};

/* Whether its kernel has anything to log or to watch, and can be given a log. `pipeline` may be NULL. */
static inline bool pipeline_logs(const struct shadow_pipeline *pipeline)
{
    return pipeline && pipeline->log_needs.logs;
}

/* Returns a reference to a shadow with the entry point and the constants of a stage, or NULL. `chain` is the
 * stage's pNext. */
struct shadow_pipeline *pipeline_create(const char *entry_point, const VkSpecializationInfo *constants,
                                        const void *chain);

/* Returns the shadow of a pipeline that the program asks for, as a reference, or NULL. */
struct shadow_pipeline *shadow_of_pipeline(struct layer_device *device,
                                           const VkComputePipelineCreateInfo *info);

/* Returns the first that it has of: a debug-utils name, an entry point or function other than main, its
 * module's name, a source file and a hash. No other code has that name. `pipeline` may be NULL. Needs the
 * device's lock. */
struct brief pipeline_name(const struct shadow_pipeline *pipeline);

/* Returns the bits of enum robustness that hold for its kernel. */
unsigned pipeline_robustness(const struct layer_device *device, const struct shadow_pipeline *pipeline);

/* These are obstacles that pipelines and shader objects share. */
#define USES_DESCRIPTOR_BUFFERS "it uses descriptor buffers"
#define USES_DESCRIPTOR_HEAPS   "it uses descriptor heaps"
#define HAS_UNKNOWN_OPTION      "it was made with a flag or a structure that gputrace does not know"
#define HAS_NO_SHADOW           "gputrace did not see how it was made"
