/* What the layer's own commands share within one command buffer. It lasts until the buffer is reset. */
#pragma once

#include "gpu/capture/layer/commands/commands.h"
#include "gpu/capture/layer/commands/copy_cache.h"
#include "gpu/capture/layer/commands/footprints.h"
#include "gpu/capture/layer/memory/rooms.h"

struct added_state {
    struct object object;
    room_list rooms;
    struct address_table *addresses; /* see footprints.h */
    struct copy_cache copies;
    bool follows_all_writes;         /* or else no copy is kept for a later dispatch */
    struct query_pool *queries;      /* see timers.h */
    struct map dispatches_by_kernel; /* so far, of those that a recording may want: see dispatch_choice.h */
};

/* Returns the command buffer's, which is made on first use; or NULL. Needs the device's lock. */
struct added_state *added_state_of(const struct layer_device *device, struct shadow_commands *commands);
