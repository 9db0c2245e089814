/* An ordinary Vulkan program, which knows nothing of gputrace, for `gputrace capture` to be tried on.
 * Each scenario uses Vulkan in another way. Any failure ends it. */
#pragma once

#include "tests/client/newer_vulkan.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATA_BYTES = 4096, MAX_OBJECTS = 256, STATUS_FAILED = 9, STATUS_LACKS_FEATURE = 77 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define TYPE(name)           .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call)           must(#call, call)
#define EXTENSION(gpu, name) ((PFN_vk##name)find_command(gpu, "vk" #name))

#define STORAGE                  VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define COMPUTE                  VK_PIPELINE_BIND_POINT_COMPUTE
#define PUSHED                   VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR
#define RANGE(gpu, offset, size) (&(VkDescriptorBufferInfo){(gpu)->data.handle, offset, size})

/* These end the program, naming what failed, unless it succeeded. */
void must(const char *call, VkResult result);
void require(bool succeeded, const char *what);

/* Ends the program with STATUS_LACKS_FEATURE, naming the feature, unless the driver has it. */
void require_feature(bool is_there, const char *name);

/* The command line: client SCENARIO [GROUPS [REPEATS]]. Kernels are files in the current folder. */
extern struct arguments {
    uint32_t groups, repeats;
} arguments;

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
};

/* As a scenario's extension, it stands for that version of Vulkan, and for commands without their KHR. */
#define VULKAN_1_4 "Vulkan 1.4"

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceLimits limits;
    VkDevice device;
    VkQueue queue;
    VkCommandPool commands;
    VkDescriptorPool sets;
    bool is_1_4, has_addresses;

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
/* Makes its instance and its device, with every feature that they have. `extensions` ends with NULL. */
void open_device(struct gpu *gpu, const char *const *extensions);
/* A command that the device lacks is a missing feature. */
PFN_vkVoidFunction find_command(const struct gpu *gpu, const char *name);
/* Prints the first words of `data`, and destroys everything. */
void gpu_close(struct gpu *gpu);
/* Leaves an object for gpu_close() to destroy, and returns its handle. */
void *own(struct gpu *gpu, VkObjectType type, void *handle);

/* Destroys now all that has been owned since there were `count` objects, but for the last. */
void destroy_since(struct gpu *gpu, size_t count);

/* It is mapped and zeroed. */
struct buffer make_buffer(struct gpu *gpu, VkDeviceSize size);
/* The same, with any usage and chain. It is not left for gpu_close() to destroy. */
struct buffer make_unowned_buffer(struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                  const void *chain);
struct buffer own_buffer(struct gpu *gpu, struct buffer buffer);
VkDeviceAddress address_of(const struct gpu *gpu, struct buffer buffer);
/* The layout has one descriptor at each of so many bindings, from 0 on. */
VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags,
                                      VkDescriptorType type, uint32_t bindings);
VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorSetLayout layout);
VkWriteDescriptorSet buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                  const VkDescriptorBufferInfo *range);
void write_set(struct gpu *gpu, VkWriteDescriptorSet write);
/* It writes one storage buffer, from a VkDescriptorBufferInfo. */
VkDescriptorUpdateTemplate make_template(struct gpu *gpu, VkDescriptorUpdateTemplateType type,
                                         VkPipelineLayout layout);
/* The layout has these push constants. */
extern const VkPushConstantRange push_range;
VkPipelineLayout make_layout(struct gpu *gpu, const VkDescriptorSetLayout *sets, uint32_t count);
/* The code lasts until the program ends. */
VkShaderModuleCreateInfo load_code(const char *path);
VkShaderModule make_module(struct gpu *gpu, const char *path);
/* Specialisation constant 0 is 7. */
extern const VkSpecializationInfo constants;
VkComputePipelineCreateInfo pipeline_info(VkShaderModule module, VkPipelineLayout layout);
VkPipeline make_pipeline_from(struct gpu *gpu, const VkComputePipelineCreateInfo *info);
VkPipeline make_pipeline(struct gpu *gpu, const char *path, VkPipelineLayout layout);
VkSemaphore make_timeline(struct gpu *gpu);
void give_name(struct gpu *gpu, VkObjectType type, void *object, const char *text);

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level, VkCommandBufferUsageFlags usage);
VkCommandBuffer begin_primary(struct gpu *gpu);
VkCommandBuffer end_commands(VkCommandBuffer commands);
void wait_for_dispatches(VkCommandBuffer commands);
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
extern const struct scenario submission_scenarios[], binding_scenarios[], resource_scenarios[],
    weight_scenarios[], hazard_scenarios[];

/* A scenario for a device with more extensions. */
struct extended_scenario {
    const char *name;
    void (*run)(struct gpu *gpu);
    const char *extensions[3]; /* the last is NULL */
};

extern const struct extended_scenario command_scenarios[], kernel_scenarios[], address_scenarios[];
