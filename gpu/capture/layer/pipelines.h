/* Shadows of compute pipelines. If a kernel has anything to log or to watch, the program gets a pipeline that
 * was built from rewritten SPIR-V, on the extended twin of its layout. */
#pragma once

#include "gpu/capture/layer/logs.h"
#include "gpu/capture/layer/pipeline_layouts.h"
#include "gpu/capture/layer/shader_modules.h"
#include "gpu/spirv/core/reflect.h"
#include "trace/model/symbols.h"

#define SYMBOLS_NOT_WRITTEN UINT32_MAX

/* Apart from its name and `symbols_in_trace` it is constant once made, and can be read with no lock. */
struct shadow_pipeline {
    struct object object;
    struct shadow_module *module; /* the program's own code */
    struct shadow_pipeline_layout *layout;
    struct kernel_interface interface;
    specialisation_list constants;
    uint32_t subgroup_size; /* 0 unless it asks for one */
    bool full_subgroups;

    struct log_needs log_needs;
    char *why_untouched; /* why it could not be instrumented, or NULL */
    struct symbols symbols;
    uint32_t
        symbols_in_trace; /* its SYMS section's number, or SYMBOLS_NOT_WRITTEN; under the session's lock */
};

/* `pipeline` may be NULL. */
static inline bool pipeline_logs(const struct shadow_pipeline *pipeline)
{
    return pipeline && pipeline->log_needs.logs;
}

/* Returns its debug-utils name or its module's, or else its source file, or else a name made of its hash.
 * Needs the device's lock. */
struct brief pipeline_name(const struct shadow_pipeline *pipeline);

extern const struct hook pipeline_hooks[];
