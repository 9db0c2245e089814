/* The shadow of a command buffer: what is bound for compute, and the dispatches so far. */
#pragma once

#include "gpu/capture/layer/pipelines.h"

enum { MAX_PUSH_BYTES = 256, MAX_DYNAMIC = 32 };

struct bound_set {
    struct shadow_set *set;
    VkDescriptorSet handle; /* null for one that was pushed */
    VkPipelineLayout layout;
    bool displaced; /* by our set */
    uint32_t offsets[MAX_DYNAMIC];
};

struct shadow_command_pool {
    struct object object;
    uint32_t family;
};

struct launch;

struct shadow_commands {
    struct object object;
    uint32_t family;
    bool submitted_once;
    bool simultaneous; /* it may be running more than once at a time */
    struct shadow_pipeline *pipeline;
    struct bound_set sets[MAX_SETS];
    uint8_t push[MAX_PUSH_BYTES];
    struct text labels; /* those that are open, each ended by a newline */
    bool has_marker;    /* the last was inserted, and lasts only until the next */
    LIST(struct launch *) launches;
};

static inline struct shadow_commands *find_commands(const struct layer_device *device, VkCommandBuffer handle)
{
    return object_find(device, VK_OBJECT_TYPE_COMMAND_BUFFER, HANDLE((uintptr_t)handle));
}

void forget_bindings(struct layer_device *device, struct shadow_commands *commands);
void labels_open(struct text *labels, const char *name);
void labels_close(struct text *labels);
