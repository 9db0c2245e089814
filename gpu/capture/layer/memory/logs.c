/* Chooses the size of a log's tables, writes its header, and records the commands around its dispatch. */
#include "gpu/capture/layer/memory/logs.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/memory/log_layout.h"
#include "gpu/races/watch_results.h"
#include "gpu/spirv/passes/rewrite.h"

enum {
    LEAN_SCALE = 9, /* printf and the watches need no statistics, and little room to count drops */
    CROWDED_LEAN_SCALE = 6,
    CROWDED_RECEIPT_BYTES = 16 << 20,
    CROWDED_BY_STATISTICS_BYTES = 2000 << 20,
};

/* ---- Making ---- */

/* Returns 0, for unknown, if the volume is too large for a double to hold exactly. */
static uint64_t volume_of(const uint32_t a[3], const uint32_t b[3])
{
    double volume = (double)a[0] * a[1] * a[2] * b[0] * b[1] * b[2];
    return volume < 0x1p53 ? (uint64_t)volume : 0;
}

/* Whether a module might call dbg_stats or dbg_histogram, even if it is optimised and has no names. The first
 * takes an unsigned atomic maximum, and the second compares with the bits of minus infinity. */
static bool may_keep_statistics(const uint32_t *words, size_t count)
{
    const uint32_t minus_infinity = 0xFF800000;
    for (size_t at = SPIRV_HEADER_WORDS; instruction_fits(words, count, at); at += word_count(words + at)) {
        const uint32_t *instruction = words + at;
        if (opcode(instruction) == SpvOpAtomicUMax)
            return true;
        if (opcode(instruction) == SpvOpConstant && operand_of(instruction, 2) == minus_infinity)
            return true;
    }
    return false;
}

/* The scale sets the size of the tables and of the reserve, which each dispatch gets a copy of. So it drops
 * once many dispatches are waiting. If a room then fills, its drops are still counted exactly, but not all
 * under their own tags. Statistics would be lost, so a kernel that keeps them has its scale for longer. */
static uint32_t scale_for(const struct layer_device *device, const struct log_request *request)
{
    uint64_t receipt_bytes = chunk_totals(device).small_readback_bytes;
    bool is_crowded = receipt_bytes >= CROWDED_RECEIPT_BYTES;
    if (!request->needs->uses_header)
        return is_crowded ? CROWDED_LEAN_SCALE : LEAN_SCALE;
    if (is_crowded && may_keep_statistics(request->code, request->code_words))
        is_crowded = receipt_bytes >= CROWDED_BY_STATISTICS_BYTES;
    return is_crowded ? GPUTRACE_MIN_SCALE : GPUTRACE_MAX_SCALE;
}

static void destroy_log(struct layer_device *device, struct object *object)
{
    object_release(device, ((struct log *)object)->room);
}

/* The access log stops short of the room's end, to leave some of it for entries. */
static uint32_t records_limit_in(const struct room *room, const struct room_request *request,
                                 const struct log_needs *needs)
{
    enum { SHARE_FOR_FINDINGS = 8, SHARE_FOR_CALLS = 2 };
    double most = (double)request->threads * request->slots_per_thread;
    bool holds_all = room->kind == ROOM_PRIVATE && most > 0 && most <= room->capacity;
    if (room->kind == ROOM_ASSURED || holds_all)
        return room->capacity;
    uint32_t limit =
        room->capacity - room->capacity / (needs->logs_inline ? SHARE_FOR_CALLS : SHARE_FOR_FINDINGS);
    bool has_all_it_asked_for = room->kind == ROOM_PRIVATE && room->capacity >= request->record_slots;
    return has_all_it_asked_for ? MAX((uint32_t)request->record_slots, limit) : limit;
}

struct log *log_create(struct layer_device *device, room_list *open, const struct log_request *request)
{
    static const uint32_t one[3] = {1, 1, 1};
    const struct log_needs *needs = request->needs;
    const struct access_plan *plan = request->plan;
    uint64_t threads = volume_of(request->groups, request->group_size);
    uint32_t shadow_words =
        shadow_words_for(plan->group_shadow_words, volume_of(request->groups, one), device_is_cpu(device));
    bool has_bound = needs->slots_per_thread > 0 && (plan->sites.count == 0 || plan->records_per_thread > 0);
    struct room_request wanted = {
        .threads = threads,
        .slots_per_thread = has_bound ? needs->slots_per_thread + plan->records_per_thread : 0,
        .record_slots = slots_for_records(plan, threads),
        .scale = scale_for(device, request),
        .needs_tables = needs->uses_header,
        .shadow_words = shadow_words + request->table_words,
    };
    struct log *log = object_create(sizeof *log, destroy_log);
    if (!log)
        return NULL;
    log->room = room_for(device, open, &wanted);
    if (!log->room) {
        object_release(device, log);
        return NULL;
    }

    uint32_t scale = log->room->scale;
    log->is_first = log->room->dispatches == 1;
    log->shadow_words = shadow_words;
    log->table_words = request->table_words;
    log->records_limit = records_limit_in(log->room, &wanted, needs);
    log->tables_end =
        sizeof(uint32_t) * (needs->uses_header ? GPUTRACE_LOG_AT(scale) : GPUTRACE_STATS_AT(scale));
    return log;
}

void log_abandon(struct layer_device *device, struct log *log)
{
    log->room->dispatches--;
    object_release(device, log);
}

static uint32_t *first_header(const struct readback *readback)
{
    return (uint32_t *)(void *)(readback->chunks[CHUNK_OF_RECEIPT]->bytes + FIRST_HEADER_AT);
}

void log_attach(const struct log *log, const struct log_request *request, struct readback *readback)
{
    const struct room *room = log->room;
    readback->chunks[CHUNK_OF_ENTRIES] = object_retain(room->mirror ? room->mirror : room->chunk);

    uint32_t header[GPUTRACE_HEADER_WORDS];
    memcpy(header, request->needs->header, sizeof header);
    header[GPUTRACE_AT_SCALE] = room->scale;

    /* A kernel without gputrace.glsl leaves these words to the host: see host_describes in rewrite.h. */
    header[GPUTRACE_AT_MAGIC] = request->needs->uses_header ? 0 : GPUTRACE_MAGIC;
    memcpy(&header[GPUTRACE_AT_GROUP_SIZE], request->group_size, 3 * sizeof(uint32_t));
    gputrace_buffer_set_grid(header, request->groups, request->group_size);

    memcpy(first_header(readback), header, sizeof header);
    log_set_silenced(log, readback, false);
}

/* A kernel does not log into a buffer that is too small for its tables. */
void log_set_silenced(const struct log *log, const struct readback *readback, bool is_silenced)
{
    uint32_t *header = first_header(readback);
    header[GPUTRACE_AT_SIZE] = is_silenced ? SLOT_BYTES : (uint32_t)room_shadows_at(log->room);
    header[GPUTRACE_AT_SHADOW_WORDS] = is_silenced ? 0 : log->shadow_words;
    header[WATCH_AT_TABLE_WORDS] = is_silenced ? 0 : log->table_words;
    header[WATCH_AT_RECORDS_LIMIT] = log->records_limit;
}

/* ---- Commands ---- */

/* The words from `first` up to `end` of the header to start with. */
static VkBufferCopy header_part(uint32_t first, uint32_t end)
{
    VkDeviceSize at = first * sizeof(uint32_t);
    return (VkBufferCopy){
        .srcOffset = FIRST_HEADER_AT + at, .dstOffset = at, .size = (end - first) * sizeof(uint32_t)};
}

static void record_header(struct recorder to, const struct log *log, const struct readback *readback)
{
    const struct chunk *receipt = readback->chunks[CHUNK_OF_RECEIPT];
    const struct chunk *room = log->room->chunk;
    if (log->is_first) {
        VkBufferCopy whole = header_part(0, GPUTRACE_HEADER_WORDS);
        record_copies(to, receipt, room, &whole, 1);
        return;
    }

    /* The count of slots goes on from where the dispatch before left it, and that is this one's first slot.
     */
    VkBufferCopy other_words[] = {
        header_part(0, GPUTRACE_AT_NEXT_SLOT),
        header_part(GPUTRACE_AT_NEXT_SLOT + 1, LOG_AT_FIRST_SLOT),
        header_part(LOG_AT_FIRST_SLOT + 1, GPUTRACE_HEADER_WORDS),
    };
    record_copies(to, receipt, room, other_words, COUNT_OF(other_words));
    record_copy(to, in_chunk(room, GPUTRACE_AT_NEXT_SLOT * sizeof(uint32_t)),
                in_chunk(room, LOG_AT_FIRST_SLOT * sizeof(uint32_t)), sizeof(uint32_t));
}

void record_log_start(struct recorder to, const struct log *log, const struct readback *readback)
{
    const struct room *room = log->room;
    record_header(to, log, readback);
    record_fill(to, in_chunk(room->chunk, HEADER_BYTES), log->tables_end - HEADER_BYTES, 0);
    record_fill(to, in_chunk(room->chunk, room_reserve_at(room)),
                room_reserve_bytes(room) + log->shadow_words * sizeof(uint32_t), 0);
}

void record_log_end(struct recorder to, const struct log *log, const struct readback *readback)
{
    const struct room *room = log->room;
    VkBufferCopy parts[] = {
        {.dstOffset = LAST_HEADER_AT, .size = log->tables_end},
        {.srcOffset = room_reserve_at(room),
         .dstOffset = log_reserve_at(log),
         .size = room_reserve_bytes(room)},
    };
    record_copies(to, room->chunk, readback->chunks[CHUNK_OF_RECEIPT], parts, COUNT_OF(parts));
}
