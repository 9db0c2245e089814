/* Decides which room each dispatch logs into, and how large rooms are. When memory is short, a room shrinks,
 * and then moves to another heap. Whatever does not fit a room is counted as dropped. */
#include "gpu/capture/layer/memory/rooms.h"

#include "gpu/capture/layer/base/session.h"
#include "trace/base/bits.h"

enum {
    FULL_ROOM_BYTES = 128 << 20, /* any device can bind so much. It holds 8.3 million slots */
    LEAN_ROOM_SLOTS = 1 << 16,   /* of a shared room that is made over the budget */
    LEAST_ROOM_SLOTS = 1 << 10,  /* to which one shrinks */
    SHRINKS_IN_BEST_HEAP = 3,    /* halvings, before another heap is tried */
    GUESSED_SLOTS_PER_THREAD = 16,
    FREE_ROOMS = 32, /* how many shared rooms a command buffer gets unasked, where untouched pages are free */
    MAX_OPEN_ROOMS = 128,
};

#define BUDGET_BYTES         (UINT64_C(1) << 30) /* or an eighth of the heap, if that is less */
#define BUDGET_OF_FREE_PAGES (UINT64_C(256) << 30)

/* ---- The budget ---- */

static uint64_t budget_of(const struct layer_device *device)
{
    if (chunk_totals(device).pages_are_free)
        return BUDGET_OF_FREE_PAGES;
    return MIN(BUDGET_BYTES, log_placement(device).heap_bytes / 8);
}

static bool rooms_hold_more_than(const struct layer_device *device, uint64_t bytes)
{
    struct chunk_totals totals = chunk_totals(device);
    return totals.log_bytes >= bytes || totals.allocations_are_scarce;
}

/* ---- Making a room ---- */

static void release_memory(struct layer_device *device, struct room *room)
{
    object_release(device, room->chunk);
    object_release(device, room->mirror);
    room->chunk = room->mirror = NULL;
}

static void destroy_room(struct layer_device *device, struct object *object)
{
    struct room *room = (struct room *)object;
    log_set_destroy(device, &room->set);

    /* The chunk must be zero again. The entries were cleared as they were read. */
    if (room->dispatches > 0 && room->chunk->bytes) {
        memset(room->chunk->bytes, 0, room_entries_at(room));
        memset(room->chunk->bytes + room_reserve_at(room), 0, room->chunk->size - room_reserve_at(room));
    }
    release_memory(device, room);
}

static bool take_memory(struct layer_device *device, struct room *room, enum heap_choice heap)
{
    struct log_placement placement = log_placement(device);
    VkDeviceSize size = room_shadows_at(room) + sizeof(uint32_t) * room->shadow_words;
    room->chunk = chunk_create(device, placement.use, heap, size);
    if (room->chunk && placement.has_mirror)
        room->mirror = chunk_create_for_host(device, (VkDeviceSize)MAX(room->capacity, 1) * SLOT_BYTES);

    if (room->chunk && (room->mirror || !placement.has_mirror))
        return true;
    release_memory(device, room);
    return false;
}

/* Halves the room's capacity until there is memory for it, but not below `least`. */
static bool take_memory_shrinking(struct layer_device *device, struct room *room, enum heap_choice heap,
                                  uint32_t wanted, uint32_t least)
{
    for (room->capacity = wanted; !take_memory(device, room, heap); room->capacity /= 2)
        if (room->capacity / 2 < MAX(least, LEAST_ROOM_SLOTS))
            return false;
    return true;
}

static VkDescriptorBufferInfo range_of(const struct chunk *chunk)
{
    return (VkDescriptorBufferInfo){.buffer = chunk->buffer, .offset = chunk->offset, .range = chunk->size};
}

static bool create_set(const struct layer_device *device, struct room *room)
{
    VkDescriptorBufferInfo mirror = range_of(room->mirror ? room->mirror : room->chunk);
    return log_set_create(device, range_of(room->chunk), mirror, &room->set);
}

/* Whether a smaller or slower room will do, if memory is short. */
enum fallback { EXACTLY, OR_ANYTHING };

/* Makes a room with the model's kind and sizes. */
static struct room *create_room(struct layer_device *device, const struct room *model, enum fallback fallback)
{
    struct room *room = object_create(sizeof *room, destroy_room);
    if (!room)
        return NULL;
    room->kind = model->kind;
    room->scale = model->scale;
    room->shadow_words = model->shadow_words;

    uint32_t wanted = model->capacity;
    bool has_memory;
    if (fallback == EXACTLY)
        has_memory = take_memory_shrinking(device, room, BEST_HEAP, wanted, wanted);
    else
        has_memory = take_memory_shrinking(device, room, BEST_HEAP, wanted, wanted >> SHRINKS_IN_BEST_HEAP) ||
                     take_memory_shrinking(device, room, ANOTHER_HEAP, wanted, 0) ||
                     take_memory_shrinking(device, room, BEST_HEAP, wanted >> SHRINKS_IN_BEST_HEAP, 0);
    if (has_memory && create_set(device, room))
        return room;
    object_release(device, room);
    return NULL;
}

/* ---- Choosing a room ---- */

/* Returns how many slots there are in a room like the model that takes so many bytes. */
static uint32_t slots_within(const struct room *model, uint64_t bytes)
{
    uint64_t others =
        GPUTRACE_OVERHEAD_SLOTS(model->scale) + model->shadow_words / (SLOT_BYTES / sizeof(uint32_t));
    uint64_t slots = bytes / SLOT_BYTES;
    return (uint32_t)(slots - MIN(slots, others));
}

static uint64_t largest_binding(const struct layer_device *device)
{
    return MIN(device->properties.limits.maxStorageBufferRange, MAX_BUFFER_BYTES);
}

/* Shadows take nothing from the entries, if the device can bind both. */
static uint32_t full_capacity(const struct layer_device *device, const struct room *model)
{
    uint64_t bytes = FULL_ROOM_BYTES + sizeof(uint32_t) * model->shadow_words;
    return slots_within(model, MIN(bytes, largest_binding(device)));
}

/* Returns the most that a dispatch can log, or UINT64_MAX if there is no telling. */
static uint64_t bound_of(const struct room_request *request)
{
    if (request->threads == 0 || request->threads > UINT32_MAX || request->slots_per_thread == 0)
        return UINT64_MAX;
    return request->threads * request->slots_per_thread;
}

/* Returns the open room that suits the model and has the most slots unclaimed, or NULL. */
static struct room *find_emptiest(const room_list *open, const struct room *model, size_t *suitable)
{
    struct room *best = NULL;
    *suitable = 0;
    for (size_t i = 0; i < open->count; i++) {
        struct room *room = open->items[i];
        if (room->kind != model->kind || room->scale != model->scale ||
            room->shadow_words < model->shadow_words)
            continue;
        ++*suitable;
        if (!best || room->capacity + best->slots_claimed > best->capacity + room->slots_claimed)
            best = room;
    }
    return best;
}

static bool has_space(const struct room *room, uint64_t slots)
{
    return room && room->slots_claimed + slots <= room->capacity;
}

/* Returns a new room that the list holds, or NULL. The list forgets its oldest room when it is long. */
static struct room *open_room(struct layer_device *device, room_list *open, const struct room *model,
                              enum fallback fallback)
{
    struct room *room = create_room(device, model, fallback);
    if (!room)
        return NULL;
    if (open->count == MAX_OPEN_ROOMS) {
        object_release(device, open->items[0]);
        memmove(open->items, open->items + 1, --open->count * sizeof(struct room *));
    }
    if (LIST_PUSH(&(struct task){0}, open, room))
        return room;
    object_release(device, room);
    return NULL;
}

/* Each is twice as large as the last, so that there are few. They may take half the budget, which leaves the
 * rest for shared rooms. Returns NULL if the dispatch cannot have one. */
static struct room *assured_room(struct layer_device *device, room_list *open, struct room model,
                                 const struct room_request *request)
{
    model.kind = ROOM_ASSURED;
    if (!request->needs_tables)
        model.scale = GPUTRACE_MIN_SCALE;
    uint64_t bound = bound_of(request);
    if (bound > full_capacity(device, &model))
        return NULL;

    size_t count;
    struct room *room = find_emptiest(open, &model, &count);
    if (has_space(room, bound))
        return room;
    bool is_large = bound > LEAN_ROOM_SLOTS;
    if (rooms_hold_more_than(device, is_large ? budget_of(device) / 2 : budget_of(device)))
        return NULL;

    uint64_t doubled = (uint64_t)LEAST_ROOM_SLOTS / 4 << MIN(count, 31);
    model.capacity = (uint32_t)MIN(MAX(bound, doubled), full_capacity(device, &model));
    return open_room(device, open, &model, EXACTLY);
}

/* Whether a dispatch should join a shared room, which is the emptiest of `count` that it could. Claims are
 * mostly guesses, so a large room that is crowded is a better bet than a small one. */
static bool should_join(const struct layer_device *device, const struct room *room, size_t count,
                        uint64_t claim)
{
    uint64_t budget = budget_of(device);
    if (rooms_hold_more_than(device, budget))
        return room->capacity > LEAN_ROOM_SLOTS || has_space(room, claim);
    bool another_is_free = chunk_totals(device).pages_are_free && count < FREE_ROOMS &&
                           !rooms_hold_more_than(device, budget / 8);
    return has_space(room, claim) && !another_is_free;
}

static struct room *shared_room(struct layer_device *device, room_list *open, struct room model,
                                uint64_t claim)
{
    model.kind = ROOM_SHARED;
    size_t count;
    struct room *room = find_emptiest(open, &model, &count);
    if (room && should_join(device, room, count, claim))
        return room;

    model.capacity = full_capacity(device, &model);
    if (rooms_hold_more_than(device, budget_of(device)))
        model.capacity = MIN(model.capacity, LEAN_ROOM_SLOTS);
    struct room *another = open_room(device, open, &model, room ? EXACTLY : OR_ANYTHING);
    return another ? another : room;
}

static struct room *private_room(struct layer_device *device, struct room model,
                                 const struct room_request *request)
{
    uint64_t wanted = MIN(session_state()->max_entries, bound_of(request));
    uint32_t most = slots_within(&model, largest_binding(device));
    if (wanted > most)
        session_state()->max_entries_lowered = true;

    model.kind = ROOM_PRIVATE;
    model.capacity = (uint32_t)MIN(MIN(wanted, most) + request->record_slots, most);
    return create_room(device, &model, OR_ANYTHING);
}

/* Rounds a dispatch's shadow memory up, so that kernels which need about as much can share a room. */
static uint32_t shadow_words_to_share(uint32_t words)
{
    enum { MOST_TO_ROUND = 1 << 20 };
    if (words == 0 || words > MOST_TO_ROUND)
        return words;
    return MAX(UINT32_C(1) << bit_length(words - 1), SLOT_BYTES);
}

struct room *room_for(struct layer_device *device, room_list *open, const struct room_request *request)
{
    struct room model = {.scale = request->scale,
                         .shadow_words = shadow_words_to_share(request->shadow_words)};
    uint64_t claim = bound_of(request);
    if (claim == UINT64_MAX)
        claim = MIN(request->threads, UINT32_MAX) * GUESSED_SLOTS_PER_THREAD;

    struct room *room;
    if (session_state()->has_max_entries) {
        room = private_room(device, model, request);
    } else {
        room = assured_room(device, open, model, request);
        if (!room)
            room = shared_room(device, open, model, claim);
        object_retain(room);
    }
    if (room) {
        room->dispatches++;
        room->slots_claimed += claim;
    }
    return room;
}

void room_list_free(struct layer_device *device, room_list *rooms)
{
    for (size_t i = 0; i < rooms->count; i++)
        object_release(device, rooms->items[i]);
    free(rooms->items);
}
