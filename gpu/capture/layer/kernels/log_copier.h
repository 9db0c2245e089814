/* The kernel that copies a dispatch's entries to its room's mirror. It is made on the same layout as the
 * kernel that logged, so that binding it disturbs none of the program's descriptor sets or push constants. */
#pragma once

#include "gpu/capture/layer/memory/rooms.h"
#include "gpu/capture/layer/memory/transfers.h"
#include "gpu/capture/layer/shadows/pipeline_layouts.h"

/* Makes the layout's copier, unless it has one. Returns whether it has. Needs the device's lock. */
bool log_copier_prepare(const struct layer_device *device, struct shadow_pipeline_layout *layout);

/* Binds it in place of the kernel, and runs it. The room's set must be bound. */
void record_log_copier(struct recorder to, const struct shadow_pipeline_layout *layout,
                       const struct room *room);
