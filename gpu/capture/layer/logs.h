/* A log is the debug buffer of one dispatch command, in memory that the host can read at any time. The
 * command buffer sets a flag in it after the dispatch. That lets the layer follow a running command buffer
 * without a fence or a queue of its own, and look into a kernel that hangs.
 *
 *     | header, tables, entries | the race watch's shadow memory | a snapshot, for a recording |
 */
#pragma once

#include "gpu/capture/layer/log_memory.h"
#include "gpu/capture/layer/objects.h"
#include "trace/model/layout.h"

/* What a kernel asks of its logs. All zeros is a kernel that does not log. */
struct log_needs {
    bool logs;
    bool uses_header;                       /* it has calls of gputrace.glsl, not only printf and watches */
    uint32_t slots_per_thread;              /* the most that a thread can log, or 0 if that is unknown */
    uint32_t shadow_words_per_group;        /* for the race watch */
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* zero but for the words of --only */
};

struct log {
    struct object object;
    struct log_memory *memory;
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* as each dispatch must find it */
    VkDeviceSize snapshot_bytes;

    /* The collector keeps these counts of executions, under the device's lock. */
    unsigned unread;     /* those that will be read from this log */
    unsigned moving_out; /* earlier ones whose entries are being moved from it to another */
};

/* Returns a reference to a log with room for what the grid might log, or NULL if memory is short. `groups` is
 * zero for an indirect dispatch. These two need the device's lock. */
struct log *log_create(struct layer_device *device, const struct log_needs *needs,
                       const uint32_t group_size[3], const uint32_t groups[3], VkDeviceSize snapshot_bytes);
struct log *log_create_like(struct layer_device *device, const struct log *model);

static inline uint32_t *log_words(const struct log *log)
{
    return log->memory->storage.mapped;
}

static inline VkBuffer log_buffer(const struct log *log)
{
    return log->memory->storage.buffer;
}

/* Its size in bytes, with the shadow memory but without a snapshot. */
static inline VkDeviceSize log_size(const struct log *log)
{
    return log->header[GPUTRACE_AT_SIZE] + sizeof(uint32_t) * log->header[GPUTRACE_AT_SHADOW_WORDS];
}

/* Whether its dispatch has completed. Needs the device's lock. */
bool log_is_done(const struct log *log);

/* Readies a log that is done for another run of its dispatch. */
void log_clear(struct log *log);

/* ---- Commands that the layer adds to command buffers ---- */

/* Orders all writes in the stages `earlier` before all accesses in the stages `later`, and the host's. */
void record_barrier(const struct layer_device *device, VkCommandBuffer commands, VkPipelineStageFlags earlier,
                    VkPipelineStageFlags later);

/* Marks a log as done, once the dispatch before has completed. */
void record_log_done(const struct layer_device *device, VkCommandBuffer commands, const struct log *log);

/* Moves what a dispatch logged to a log like its own, and leaves its own ready for the next run. */
void record_log_move(const struct layer_device *device, VkCommandBuffer commands, const struct log *from,
                     const struct log *to);
