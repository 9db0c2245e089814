/* Times dispatches on the device, for --time. The ticks go to the dispatch's receipt. */
#pragma once

#include "gpu/capture/layer/memory/readback.h"

/* Two queries of a pool, which the dispatches of one command buffer share. All zeros is no timer. */
struct timer {
    struct query_pool *pool; /* a reference */
    uint32_t first_query;
};

static inline bool device_has_timers(const struct layer_device *device)
{
    return device->properties.limits.timestampComputeAndGraphics;
}

/* Returns a timer, or none if the device gives no timestamps. `*open` is the command buffer's reference to
 * its latest pool, or NULL. Needs the device's lock. */
struct timer timer_take(struct layer_device *device, struct query_pool **open);

/* These go just before the dispatch and just after it. No other command runs between them. */
void record_timer_start(struct recorder to, struct timer timer);
void record_timer_end(struct recorder to, struct timer timer, const struct readback *readback);

/* Returns the time of a dispatch that is done, or a negative one if the device's counter wrapped. */
double timer_milliseconds(const struct layer_device *device, const struct readback *readback);
