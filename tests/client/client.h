/* An ordinary Vulkan program, which knows nothing of gputrace, for `gputrace capture` to be tried on.
 * Each scenario uses Vulkan in another way. Any failure ends it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { DATA_BYTES = 4096, MAX_OBJECTS = 256, STATUS_FAILED = 9 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define TYPE(name)           .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call)           must(#call, call)
#define EXTENSION(gpu, name) ((PFN_vk##name)vkGetDeviceProcAddr((gpu)->device, "vk" #name))

/* These end the program, naming what failed, unless it succeeded. */
void must(const char *call, VkResult result);
void require(bool succeeded, const char *what);

/* The command line: client SCENARIO [GROUPS [REPEATS]]. Kernels are files in the current folder. */
extern struct arguments {
    uint32_t groups, repeats;
} arguments;

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
};

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceLimits limits;
    VkDevice device;
    VkQueue queue;
    VkCommandPool commands;
    VkDescriptorPool sets;

    /* Most kernels have a word of push constants, and `data` at binding 0. */
    struct buffer data;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
    VkPipelineLayout layout;

    struct {
        VkObjectType type;
        void *handle;
    } objects[MAX_OBJECTS];
    size_t object_count;
};

void gpu_open(struct gpu *gpu);
/* Prints the first words of `data`, and destroys everything. */
void gpu_close(struct gpu *gpu);
/* Leaves an object for gpu_close() to destroy, and returns its handle. */
void *own(struct gpu *gpu, VkObjectType type, void *handle);

/* It is mapped and zeroed. */
struct buffer make_buffer(struct gpu *gpu, VkDeviceSize size);
/* The layout has one descriptor at each of so many bindings, from 0 on. */
VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags,
                                      VkDescriptorType type, uint32_t bindings);
VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorSetLayout layout);
VkWriteDescriptorSet buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                  const VkDescriptorBufferInfo *range);
void write_set(struct gpu *gpu, VkWriteDescriptorSet write);
/* The layout has one word of push constants. */
VkPipelineLayout make_layout(struct gpu *gpu, const VkDescriptorSetLayout *sets, uint32_t count);
VkShaderModule make_module(struct gpu *gpu, const char *path);
/* Specialisation constant 0 is 7. */
VkPipeline make_pipeline(struct gpu *gpu, const char *path, VkPipelineLayout layout);
VkSemaphore make_timeline(struct gpu *gpu);

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level, VkCommandBufferUsageFlags usage);
VkCommandBuffer end_commands(VkCommandBuffer commands);
/* Records a barrier after the earlier dispatches, binds the pipeline, and pushes its constant. */
void bind_pipeline(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout, uint32_t push);
void bind_set(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number, VkDescriptorSet set);
/* Binds the pipeline and the usual set, and dispatches. */
void record_dispatch(struct gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline, uint32_t push);
void submit(struct gpu *gpu, VkCommandBuffer commands);
void submit_and_wait(struct gpu *gpu, VkCommandBuffer commands);

struct scenario {
    const char *name;
    void (*run)(struct gpu *gpu);
};

/* Each table ends with an empty item. */
extern const struct scenario submission_scenarios[], binding_scenarios[], resource_scenarios[];
