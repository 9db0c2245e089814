/* A log is one dispatch's turn in a room. Commands before the dispatch ready the room, and commands after it
 * copy all but the entries to the dispatch's receipt:
 *
 *     | struct receipt | the header to start with | the header and tables at the end | the reserve |
 */
#pragma once

#include "gpu/capture/layer/memory/readback.h"
#include "gpu/capture/layer/memory/rooms.h"
#include "gpu/spirv/runtime/access_plan.h"

/* What a kernel asks of its logs. All zeros is a kernel that does not log. */
struct log_needs {
    bool logs;
    bool uses_header;                       /* it has calls of gputrace.glsl, not only printf and watches */
    bool logs_inline;                       /* it logs as it runs, and not only its findings as it ends */
    uint32_t slots_per_thread;              /* the most that a thread can log, or 0 if that is unknown */
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* zero but for the words of --only */
};

/* It is constant once made. */
struct log {
    struct object object;
    struct room *room;
    bool is_first;                      /* in its room */
    uint32_t shadow_words, table_words; /* of the race watch */
    uint32_t records_limit;
    VkDeviceSize tables_end; /* the header, and the tables that the kernel can touch, lie before this */
};

struct log_request {
    const struct log_needs *needs;
    const struct access_plan *plan;
    uint32_t table_words;
    const uint32_t *group_size;
    const uint32_t *groups; /* zeros for an indirect dispatch */
    const uint32_t *code;   /* the program's own */
    size_t code_words;
};

/* Returns a reference to a log, or NULL if memory is short. Needs the device's lock. */
struct log *log_create(struct layer_device *device, room_list *open, const struct log_request *request);

/* Releases the latest log of a room, if no commands are going to be recorded for it. */
void log_abandon(struct layer_device *device, struct log *log);

/* Where its parts lie in the receipt's chunk, and how many bytes they take after the receipt itself. */
enum { FIRST_HEADER_AT = sizeof(struct receipt), LAST_HEADER_AT = FIRST_HEADER_AT + HEADER_BYTES };

static inline VkDeviceSize log_reserve_at(const struct log *log)
{
    return LAST_HEADER_AT + log->tables_end;
}

static inline VkDeviceSize log_bytes_after_receipt(const struct log *log)
{
    return log_reserve_at(log) + room_reserve_bytes(log->room) - sizeof(struct receipt);
}

static inline struct buffer_position log_table_at(const struct log *log)
{
    return in_chunk(log->room->chunk, room_shadows_at(log->room) + log->shadow_words * sizeof(uint32_t));
}

/* Gives the dispatch's readback the log's entries, and the header to start with. Needs the device's lock. */
void log_attach(const struct log *log, const struct log_request *request, struct readback *readback);

/* Says whether the next run of the dispatch should log nothing. No run of it may be pending. */
void log_set_silenced(const struct log *log, const struct readback *readback, bool is_silenced);

/* These go before the dispatch and after it. */
void record_log_start(struct recorder to, const struct log *log, const struct readback *readback);
void record_log_end(struct recorder to, const struct log *log, const struct readback *readback);
