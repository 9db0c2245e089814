#version 450
/* Moves the entries of the last dispatch from a room to its mirror. A transfer command cannot, since only the
 * device knows how many there are. `make runtime` compiles this into log_copier.inc. */

#include "gpu/capture/layer/memory/log_layout.h"
#include "trace/model/layout.h"

layout(local_size_x = COPIER_GROUP_THREADS) in;

/* The layer changes the set's number. */
layout(set = 0, binding = 0) buffer Room { uvec4 room[]; };
layout(set = 0, binding = 1) writeonly buffer Mirror { uvec4 mirror[]; };

uint header_word(const uint at)
{
    return room[at / 4u][at % 4u];
}

void main()
{
    /* A wild write may have spoilt the header, so nothing in it is trusted to be in range. */
    uint entries_at = GPUTRACE_LOG_AT(min(header_word(GPUTRACE_AT_SCALE), GPUTRACE_MAX_SCALE)) / 4u;
    uint slots = min(uint(mirror.length()), uint(max(room.length() - int(entries_at), 0)));
    uint end = min(header_word(GPUTRACE_AT_NEXT_SLOT), slots);
    uint first = min(header_word(LOG_AT_FIRST_SLOT), end);

    uint threads = gl_NumWorkGroups.x * COPIER_GROUP_THREADS;
    for (uint slot = first + gl_GlobalInvocationID.x; slot < end; slot += threads) {
        mirror[slot] = room[entries_at + slot];
        room[entries_at + slot] = uvec4(0u);
    }
}
