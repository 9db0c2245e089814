/* Graphics and ray tracing. The layer leaves their stages alone, and says so where the user may expect more.
 */
#pragma once

#include "gpu/capture/layer/shadows/shader_modules.h"

/* Adds a note for a graphics stage, if it has logging calls or there is a watch. `module` may be NULL. The
 * caller must hold no lock. */
void note_graphics_stage(struct layer_device *device, const struct shadow_module *module);

extern const struct hook other_stage_hooks[];
