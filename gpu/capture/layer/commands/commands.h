/* Shadows of command buffers: what each has bound for compute as it is recorded, and its dispatches so far.
 * Use them under the device's lock. */
#pragma once

#include "gpu/capture/layer/shadows/buffers.h"
#include "gpu/capture/layer/shadows/pipelines.h"

enum { MAX_PUSH_BYTES = 256, MAX_DYNAMIC_OFFSETS = 32 };

/* The grid of a dispatch, as its command gives it. */
struct grid {
    uint32_t base[3];
    uint32_t groups[3]; /* zero if it is indirect or unknown */
    VkBuffer indirect;  /* null unless it is */
    VkDeviceSize indirect_offset;
    const char *why_unknown; /* NULL unless the work is launched in a way that the layer cannot see into */
};

static inline bool grid_has_base(const struct grid *grid)
{
    return grid->base[0] || grid->base[1] || grid->base[2];
}

/* What the program has bound or pushed as one set, with all that it takes to do so again. */
struct bound_set {
    struct shadow_set *set; /* NULL if there is none */
    VkDescriptorSet handle; /* null for one that was pushed */
    VkPipelineLayout layout;
    uint64_t key; /* that of the layout for this set: see pipeline_layouts.h */
    uint32_t dynamic_offsets[MAX_DYNAMIC_OFFSETS];
    bool displaced; /* the driver no longer has it, because of our set: see displaced_sets.h */
};

/* Offsets beyond those that we have room for share the last index. */
static inline uint32_t dynamic_offset_index(uint32_t n)
{
    return MIN(n, MAX_DYNAMIC_OFFSETS - 1);
}

/* Returns the layout of one of the set's bindings, or NULL if there is no such set or binding. */
const struct layout_binding *bound_binding(const struct bound_set *bound, uint32_t number);

/* Returns the range that a shadowed buffer descriptor refers to, with any dynamic offset added. */
VkDescriptorBufferInfo bound_range(const struct bound_set *bound, const struct layout_binding *binding,
                                   uint32_t element);

struct dispatch_command;
struct dependency;

struct shadow_commands {
    struct object object;
    uint32_t queue_family;
    bool is_protected, is_secondary;
    bool is_one_time;     /* it will be submitted only once */
    bool is_simultaneous; /* it may be submitted again while it runs */

    struct shadow_pipeline *pipeline; /* or a shader object; NULL if none that has a shadow is bound */
    struct bound_set sets[MAX_SETS];
    uint8_t push[MAX_PUSH_BYTES];
    bool has_other_descriptors; /* it has used descriptor buffers or heaps */
    bool is_conditional;        /* its dispatches may be discarded */
    struct text labels;         /* see labels.h */
    bool has_marker;            /* the innermost label was inserted, so it lasts only until the next change */

    struct kept_buffers kept;                   /* those that its snapshots copy on a guess */
    LIST(struct dispatch_command *) dispatches; /* a reference to each */
    LIST(struct dependency) dependencies;       /* see pipeline_barriers.h */
    struct added_state *added; /* an object of added_commands.c, which lasts until the buffer is reset */
};

static inline VkCommandBuffer commands_handle(const struct shadow_commands *commands)
{
    return (VkCommandBuffer)(uintptr_t)commands->object.handle; // NOLINT(performance-no-int-to-ptr)
}

static inline struct shadow_commands *find_commands(const struct layer_device *device, VkCommandBuffer handle)
{
    return object_find(device, VK_OBJECT_TYPE_COMMAND_BUFFER, POINTER_HANDLE(handle));
}

/* Returns why the layer may add no command around a dispatch, or NULL if it may. */
const char *why_off_limits(const struct layer_device *device, const struct shadow_commands *commands,
                           const struct grid *grid);

/* Drops the bound pipeline and sets. */
void forget_bindings(struct layer_device *device, struct shadow_commands *commands);

extern const struct hook command_buffer_hooks[];
