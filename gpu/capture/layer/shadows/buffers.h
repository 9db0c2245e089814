/* Shadows of buffers and of their memory, and the table of those that have a device address, which is the
 * device's list `addressed`. The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/base/objects.h"

/* The start of the shadow of something whose destruction the layer may put off. */
struct keepable {
    struct object object;
    unsigned keepers;  /* how many command buffers need it, whether or not the program knows that */
    bool is_destroyed; /* by the program. If it has keepers, the driver has not been told yet */
    bool has_allocator;
    VkAllocationCallbacks allocator; /* that the program destroyed it with */
};

struct shadow_memory {
    struct keepable base;
    uint32_t number;   /* in order of allocation */
    bool is_from_host; /* it is the program's own pages, which may go away as soon as it is freed */
};

struct shadow_buffer {
    struct keepable base;
    VkDeviceSize size;
    uint32_t number; /* in order of creation */
    bool can_be_copied;
    struct shadow_memory *memory; /* a reference; NULL for a sparse buffer */
    VkDeviceSize memory_offset;

    VkDeviceAddress address; /* 0 until the program asks for it */
    size_t index;            /* in the device's list, if it has an address */
    const struct kept_buffers *last_keeper;
};

static inline struct shadow_buffer *find_buffer(const struct layer_device *device, VkBuffer handle)
{
    return object_find(device, VK_OBJECT_TYPE_BUFFER, HANDLE(handle));
}

/* Whether a buffer of the table has lost its memory, and its address with that. */
static inline bool buffer_is_dangling(const struct shadow_buffer *buffer)
{
    return buffer->memory && buffer->memory->base.is_destroyed;
}

/* The buffers that the layer's commands in one command buffer copy, though the program's may not use them.
 * The program is free to destroy those, which would make its command buffer invalid. So the driver hears of
 * that only once the command buffer is begun again or freed. All zeros is an empty list. */
struct kept_buffers {
    LIST(struct shadow_buffer *) buffers;
    uint64_t guessed_bytes; /* for address_plan.c */
};

bool keep_buffer(struct task *task, struct kept_buffers *kept, struct shadow_buffer *buffer);
void release_kept_buffers(struct layer_device *device, struct kept_buffers *kept);

extern const struct hook buffer_hooks[];
