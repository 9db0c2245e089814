/* libgputrace-vulkan: a debug buffer on the application's own Vulkan device.
 *
 *     create -> bind the descriptor -> { submit a dispatch, collect } ... -> print or save -> destroy
 *
 * Nothing here prints unasked or exits. Use a handle from one thread at a time. Every `error` argument may be
 * NULL, and is written only on failure. */
#ifndef GPUTRACE_VULKAN_H
#define GPUTRACE_VULKAN_H

#include "gputrace.h"

#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where gputrace.glsl looks for the buffer unless told otherwise: a VK_DESCRIPTOR_TYPE_STORAGE_BUFFER. */
#define GPUTRACE_DEFAULT_SET     0
#define GPUTRACE_DEFAULT_BINDING 30

typedef struct gputrace_vk gputrace_vk;

/* The handles are borrowed, and must outlive the gputrace_vk. */
typedef struct gputrace_vk_info {
    size_t struct_size;  /* sizeof(gputrace_vk_info) */
    VkInstance instance; /* made for Vulkan 1.1 or later */
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue; /* the one that runs the kernels; create, set_grid, collect and reset submit to it */
    uint32_t queue_family;
    uint32_t max_entries;                             /* scalar entries in each dispatch; 0 means 1,048,576 */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* NULL uses the system's loader */
} gputrace_vk_info;

/* Makes a cleared debug buffer and an empty trace. Fails with GPUTRACE_E_LIMIT if the device cannot bind so
 * large a buffer. On failure *out is NULL. */
GPUTRACE_API gputrace_status gputrace_vk_create(const gputrace_vk_info *info, gputrace_vk **out,
                                                gputrace_error *error);

/* Work that uses the buffer must have finished. NULL is fine. */
GPUTRACE_API void gputrace_vk_destroy(gputrace_vk *debug);

/* Returns the pBufferInfo of a VkWriteDescriptorSet that binds the buffer. It stays the same until
 * gputrace_vk_destroy(). */
GPUTRACE_API const VkDescriptorBufferInfo *gputrace_vk_descriptor(const gputrace_vk *debug);

/* An HLSL kernel cannot ask for its grid, so call this before dispatching one with a grid of a new shape: see
 * gputrace_buffer_set_grid(). It clears the buffer. */
GPUTRACE_API gputrace_status gputrace_vk_set_grid(gputrace_vk *debug, const uint32_t groups[3],
                                                  const uint32_t group_size[3], gputrace_error *error);

/* Call it after submitting each dispatch. It waits for the queue's earlier work, appends what was logged to
 * the trace under the name `kernel` (which may be NULL), and clears the buffer. It supplies every barrier. */
GPUTRACE_API gputrace_status gputrace_vk_collect(gputrace_vk *debug, const char *kernel,
                                                 gputrace_error *error);

/* Whether any dispatch collected since the last reset hit a dbg_break. */
GPUTRACE_API bool gputrace_vk_breakpoint_hit(const gputrace_vk *debug);

/* Clears the buffer, the trace and the breakpoint flag, and keeps the tags' names. */
GPUTRACE_API gputrace_status gputrace_vk_reset(gputrace_vk *debug, gputrace_error *error);

/* Returns what has been collected, for the gputrace_trace_* calls: name_tag, load_tags, print, check, diff
 * and save. It belongs to `debug`; do not close it. */
GPUTRACE_API gputrace_trace *gputrace_vk_trace(gputrace_vk *debug);

#ifdef __cplusplus
}
#endif

#endif
