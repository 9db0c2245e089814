/* A debug buffer for each recorded dispatch, in memory that the host can read at any time. That is what lets
 * the layer follow a running command buffer without a fence or a queue of its own, and look into a kernel
 * that hangs. */
#pragma once

#include "gpu/capture/layer/pipelines.h"

/* A spare word of the header, which the command buffer sets after the dispatch. */
enum { AT_DONE = 40 };

struct log_memory {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkDeviceSize size;
    uint32_t *words;
    bool cached; /* for the host */
};

struct log {
    struct object object;
    struct log_memory *memory;
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* as a dispatch must find it */
    VkDeviceSize extra;                     /* bytes after the buffer, for a snapshot */
    unsigned pending;                       /* executions that will be read from it */
    unsigned leaving;                       /* earlier ones that are being moved out of it */
};

void logs_open(struct layer_device *device);
void logs_close(struct layer_device *device);

/* With room for what so many groups might log; zeros if their number is unknown. NULL if memory is short. */
struct log *log_for(struct layer_device *device, const struct shadow_pipeline *pipeline,
                    const uint32_t groups[3], VkDeviceSize extra);
struct log *log_like(struct layer_device *device, const struct log *model);

/* With the race watch's shadow memory. */
static inline VkDeviceSize log_size(const struct log *log)
{
    return log->header[GPUTRACE_AT_SIZE] + sizeof(uint32_t) * log->header[GPUTRACE_AT_SHADOW_WORDS];
}

bool log_is_done(const struct log *log);
/* Readies a finished log for another dispatch. */
void log_clear(struct log *log);

/* Orders all memory, and makes it visible to the host. */
void record_barrier(const struct layer_device *device, VkCommandBuffer commands, VkPipelineStageFlags after,
                    VkPipelineStageFlags before);
void record_done(const struct layer_device *device, VkCommandBuffer commands, const struct log *log);
/* Moves what a dispatch logged to another log, and leaves the first ready for the next. */
void record_move(const struct layer_device *device, VkCommandBuffer commands, const struct log *from,
                 const struct log *to);
