/* Presents a dispatch's share of a room to the reader of debug buffers, as if the dispatch had had a buffer
 * to itself that was just as large as the space that was left. */
#include "gpu/capture/layer/memory/log_reading.h"

#include "gpu/capture/layer/memory/log_layout.h"
#include "trace/format/binary/raw.h"

/* Where the parts of a log are, on the host. */
struct log_parts {
    const uint8_t *tables; /* they start with the header */
    uint8_t *entries;      /* of the whole room */
    const uint8_t *reserve;
    bool is_cached;
};

static struct log_parts parts_when_done(const struct log *log, const struct readback *readback)
{
    const uint8_t *receipt = readback->chunks[CHUNK_OF_RECEIPT]->bytes;
    const struct chunk *entries = readback->chunks[CHUNK_OF_ENTRIES];
    return (struct log_parts){
        .tables = receipt + LAST_HEADER_AT,
        .entries = entries->bytes + (log->room->mirror ? 0 : room_entries_at(log->room)),
        .reserve = receipt + log_reserve_at(log),
        .is_cached = entries->is_cached,
    };
}

/* The slots of the room that the dispatch filled. */
struct share {
    uint32_t first, count;
};

static struct share share_of(const struct log *log, const uint8_t *header)
{
    uint32_t end = MIN(load_u32(header + GPUTRACE_AT_NEXT_SLOT * sizeof(uint32_t)), log->room->capacity);
    uint32_t first = MIN(load_u32(header + LOG_AT_FIRST_SLOT * sizeof(uint32_t)), end);
    return (struct share){first, end - first};
}

bool log_has_entries(const struct log *log, const struct readback *readback)
{
    const uint8_t *header = parts_when_done(log, readback).tables;
    return share_of(log, header).count > 0 ||
           load_u32(header + GPUTRACE_AT_NEXT_RESERVE * sizeof(uint32_t)) > 0;
}

void log_clear(const struct log *log, const struct readback *readback)
{
    /* A move, and the kernel that copies to a mirror, clear the room themselves. */
    if (readback->is_copy || log->room->mirror)
        return;
    struct log_parts parts = parts_when_done(log, readback);
    struct share share = share_of(log, parts.tables);
    memset(parts.entries + (size_t)share.first * SLOT_BYTES, 0, (size_t)share.count * SLOT_BYTES);
}

/* The reader wants the reserve of a full log just after its entries. Returns both, for the caller to free. */
static uint8_t *join_reserve(struct task *task, const struct log *log, const struct raw_parts *buffer,
                             const uint8_t *reserve)
{
    uint8_t *joined = allocate(task, buffer->log_size + room_reserve_bytes(log->room), 1);
    if (!joined)
        return NULL;

    /* Slots that a wide record left blank at the end may hold anything. */
    size_t blank_bytes = MIN((size_t)buffer->header[GPUTRACE_AT_BLANK] * SLOT_BYTES, buffer->log_size);
    memcpy(joined, buffer->log, buffer->log_size - blank_bytes);
    memcpy(joined + buffer->log_size, reserve, room_reserve_bytes(log->room));
    return joined;
}

static bool read_parts(struct task *task, const struct log *log, struct log_parts parts,
                       const struct symbols *symbols, bool copy, struct trace *trace)
{
    struct raw_parts buffer = {.tables = parts.tables, .tables_size = log->tables_end};
    uint32_t *header = buffer.header;
    memcpy(header, parts.tables, HEADER_BYTES);
    if (header[GPUTRACE_AT_VERSION] == 0) /* the kernel sets it as it starts */
        return true;
    if (header[GPUTRACE_AT_SIZE] != room_shadows_at(log->room) ||
        header[GPUTRACE_AT_SCALE] != log->room->scale)
        return task_fail(task, GPUTRACE_E_CORRUPT, "a kernel wrote outside its buffers and over the log");

    const uint32_t *groups = &header[GPUTRACE_AT_GROUPS];
    if ((double)groups[0] * groups[1] * groups[2] > 0x1p32)
        header[GPUTRACE_AT_LEFT_OUT] = GPUTRACE_LEFT_OUT_HUGE;

    struct share share = share_of(log, (const uint8_t *)header);
    header[GPUTRACE_AT_SIZE] -= share.first * SLOT_BYTES;
    header[GPUTRACE_AT_NEXT_SLOT] = share.count;
    buffer.log = parts.entries + (size_t)share.first * SLOT_BYTES;
    buffer.log_size = (size_t)share.count * SLOT_BYTES;
    if (share.first + share.count < log->room->capacity)
        return raw_add_parts(task, trace, symbols, &buffer, copy || !parts.is_cached);

    uint8_t *joined = join_reserve(task, log, &buffer, parts.reserve);
    buffer.log = joined;
    buffer.log_size += room_reserve_bytes(log->room);
    bool added = joined && raw_add_parts(task, trace, symbols, &buffer, true);
    free(joined);
    return added;
}

bool log_read(struct task *task, const struct log *log, const struct readback *readback,
              const struct symbols *symbols, bool copy, struct trace *trace)
{
    return read_parts(task, log, parts_when_done(log, readback), symbols, copy, trace);
}

void log_copy_header(const struct readback *readback, uint32_t header[GPUTRACE_HEADER_WORDS])
{
    memcpy(header, readback->chunks[CHUNK_OF_RECEIPT]->bytes + LAST_HEADER_AT, HEADER_BYTES);
}

bool log_peek(struct task *task, const struct log *log, const struct readback *readback,
              const struct symbols *symbols, struct trace *trace)
{
    const struct room *room = log->room;
    if (!room->chunk->bytes || readback_progress(readback) != PROGRESS_RUNNING)
        return true;
    struct log_parts parts = {
        .tables = room->chunk->bytes,
        .entries = room->chunk->bytes + room_entries_at(room),
        .reserve = room->chunk->bytes + room_reserve_at(room),
    };

    /* If the dispatch ends meanwhile, the next one takes over the room, and what was read means nothing. */
    size_t dispatches_before = trace->dispatches.count;
    struct task attempt = {0};
    bool was_read = read_parts(&attempt, log, parts, symbols, true, trace);
    if (readback_progress(readback) != PROGRESS_RUNNING) {
        trace_remove_dispatches(trace, dispatches_before);
        return true;
    }
    return was_read || task_fail(task, attempt.error.status, "%s", attempt.error.message);
}
