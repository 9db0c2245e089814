/* A room is a debug buffer that the dispatches of one command buffer log into, one after another. Each gets a
 * fresh header, tables and reserve, but its entries go after those of the dispatch before:
 *
 *     | header | tables | entries of dispatch 0 | of dispatch 1 | ...   | reserve | race watch's shadows |
 *
 * So a dispatch that might log millions of entries, and logs ten, costs ten. The functions need the device's
 * lock. */
#pragma once

#include "gpu/capture/layer/memory/chunks.h"
#include "gpu/capture/layer/memory/log_memory.h"
#include "trace/model/buffer.h"

enum room_kind {
    ROOM_PRIVATE, /* for one dispatch, under --max-entries */
    ROOM_ASSURED, /* for dispatches that have a bound on what they log, and that all fit */
    ROOM_SHARED,  /* a large one, for any others */
};

struct room {
    struct object object;
    enum room_kind kind;
    uint32_t scale;        /* of the tables: see layout.h */
    uint32_t capacity;     /* in slots */
    uint32_t shadow_words; /* the most that a dispatch may use, the race watch's table included */

    struct chunk *chunk;
    struct chunk *mirror; /* of the entries alone, or NULL: see log_memory.h */
    struct log_set set;

    size_t dispatches;      /* that have been given it */
    uint64_t slots_claimed; /* their bounds, or guesses at what they log */
};

/* What a dispatch asks of a room. */
struct room_request {
    uint64_t threads;          /* 0 if unknown */
    uint32_t slots_per_thread; /* the most that one can log; 0 if unknown */
    uint64_t record_slots;     /* for the race watch's access log, beyond what --max-entries allows */
    uint32_t scale;            /* that its tables should have */
    bool needs_tables;         /* even if nothing overflows */
    uint32_t shadow_words;
};

/* The rooms of a command buffer that later dispatches may join, with a reference to each. */
typedef LIST(struct room *) room_list;

/* Returns a reference to a room for a dispatch, from the list or new; or NULL if memory is short. */
struct room *room_for(struct layer_device *device, room_list *open, const struct room_request *request);

void room_list_free(struct layer_device *device, room_list *rooms);

/* Where things lie in a room's chunk, in bytes. */

static inline VkDeviceSize room_entries_at(const struct room *room)
{
    return GPUTRACE_LOG_AT(room->scale) * sizeof(uint32_t);
}

static inline VkDeviceSize room_reserve_at(const struct room *room)
{
    return room_entries_at(room) + (VkDeviceSize)room->capacity * SLOT_BYTES;
}

static inline VkDeviceSize room_reserve_bytes(const struct room *room)
{
    return (VkDeviceSize)GPUTRACE_RESERVE_SLOTS(room->scale) * SLOT_BYTES;
}

/* It is also the size that the header states. */
static inline VkDeviceSize room_shadows_at(const struct room *room)
{
    return room_reserve_at(room) + room_reserve_bytes(room);
}
