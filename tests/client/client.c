/* The client's main(), which runs one scenario by its name, and the helpers that the scenarios share. */
#include "tests/client/client.h"

#include <stdatomic.h>
#include <string.h>

struct arguments arguments = {.groups = 1, .repeats = 3};

/* Those that the scenario needs, ended by NULL. */
static const char *const *device_extensions = (const char *const[]){NULL};

void must(const char *call, VkResult result)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "client: %s gave %d\n", call, result);
        exit(STATUS_FAILED);
    }
}

void require(bool succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "client: cannot %s\n", what);
        exit(STATUS_FAILED);
    }
}

void require_feature(bool is_there, const char *name)
{
    if (!is_there) {
        fprintf(stderr, "the driver lacks %s\n", name);
        exit(STATUS_LACKS_FEATURE);
    }
}

void *own(struct gpu *gpu, VkObjectType type, void *handle)
{
    require(gpu->object_count < MAX_OBJECTS, "keep so many objects");
    gpu->objects[gpu->object_count].type = type;
    gpu->objects[gpu->object_count].handle = handle;
    gpu->object_count++;
    return handle;
}

/* ---- The device ---- */

static void create_pools(struct gpu *gpu)
{
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 64}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 8},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},  {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1},   {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1}};
    VkDescriptorPoolCreateInfo sets = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 16,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkCommandPoolCreateInfo commands = {TYPE(COMMAND_POOL_CREATE_INFO)};
    MUST(vkCreateDescriptorPool(gpu->device, &sets, NULL, &gpu->sets));
    MUST(vkCreateCommandPool(gpu->device, &commands, NULL, &gpu->commands));
}

void gpu_open(struct gpu *gpu)
{
    *gpu = (struct gpu){0};
    open_device(gpu, device_extensions);
    create_pools(gpu);

    gpu->data = make_buffer(gpu, DATA_BYTES);
    gpu->set_layout = make_set_layout(gpu, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1);
    gpu->set = make_set(gpu, gpu->set_layout);
    gpu->layout = make_layout(gpu, &gpu->set_layout, 1);
    write_set(gpu, buffer_write(gpu->set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                &(VkDescriptorBufferInfo){gpu->data.handle, 0, VK_WHOLE_SIZE}));
}

static void destroy(const struct gpu *gpu, uint32_t type, void *handle)
{
    VkDevice device = gpu->device;
    switch (type) {
    case VK_OBJECT_TYPE_BUFFER: vkDestroyBuffer(device, handle, NULL); break;
    case VK_OBJECT_TYPE_DEVICE_MEMORY: vkFreeMemory(device, handle, NULL); break;
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT: vkDestroyDescriptorSetLayout(device, handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE_LAYOUT: vkDestroyPipelineLayout(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SHADER_MODULE: vkDestroyShaderModule(device, handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE: vkDestroyPipeline(device, handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE: vkDestroyImage(device, handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE_VIEW: vkDestroyImageView(device, handle, NULL); break;
    case VK_OBJECT_TYPE_BUFFER_VIEW: vkDestroyBufferView(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SAMPLER: vkDestroySampler(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SEMAPHORE: vkDestroySemaphore(device, handle, NULL); break;
    case VK_OBJECT_TYPE_RENDER_PASS: vkDestroyRenderPass(device, handle, NULL); break;
    case VK_OBJECT_TYPE_FRAMEBUFFER: vkDestroyFramebuffer(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SHADER_EXT: EXTENSION(gpu, DestroyShaderEXT)(device, handle, NULL); break;
    default: vkDestroyDescriptorUpdateTemplate(device, handle, NULL); break;
    }
}

void destroy_since(struct gpu *gpu, size_t count)
{
    size_t last = gpu->object_count - 1;
    for (size_t i = last; i-- > count;)
        destroy(gpu, gpu->objects[i].type, gpu->objects[i].handle);
    gpu->objects[count] = gpu->objects[last];
    gpu->object_count = count + 1;
}

void gpu_close(struct gpu *gpu)
{
    MUST(vkDeviceWaitIdle(gpu->device));
    printf("%u %u\n", gpu->data.words[0], gpu->data.words[1]);
    vkDestroyCommandPool(gpu->device, gpu->commands, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->sets, NULL);
    while (gpu->object_count-- > 0)
        destroy(gpu, gpu->objects[gpu->object_count].type, gpu->objects[gpu->object_count].handle);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

/* ---- Objects ---- */

static uint32_t first_coherent_type(const struct gpu *gpu, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);

    /* Vulkan promises that there is one. */
    uint32_t type = 0;
    while (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
        type++;
    return type;
}

struct buffer make_unowned_buffer(struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                  const void *chain)
{
    const VkBufferUsageFlags by_address = gpu->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .pNext = chain,
        .size = size,
        .usage = usage | by_address,
    };
    struct buffer buffer;
    MUST(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {
        TYPE(MEMORY_ALLOCATE_INFO),
        .pNext = gpu->has_addresses ? &flags : NULL,
        .allocationSize = needs.size,
        .memoryTypeIndex = first_coherent_type(gpu, needs.memoryTypeBits),
    };
    MUST(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
    MUST(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    MUST(vkMapMemory(gpu->device, buffer.memory, 0, size, 0, (void **)&buffer.words));
    memset(buffer.words, 0, size);
    return buffer;
}

struct buffer own_buffer(struct gpu *gpu, struct buffer buffer)
{
    own(gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, buffer.memory);
    own(gpu, VK_OBJECT_TYPE_BUFFER, buffer.handle);
    return buffer;
}

struct buffer make_buffer(struct gpu *gpu, VkDeviceSize size)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                     VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    return own_buffer(gpu, make_unowned_buffer(gpu, size, usage, NULL));
}

VkDeviceAddress address_of(const struct gpu *gpu, struct buffer buffer)
{
    require_feature(gpu->has_addresses, "buffer device addresses");
    VkBufferDeviceAddressInfo info = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer.handle};
    return vkGetBufferDeviceAddress(gpu->device, &info);
}

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags,
                                      VkDescriptorType type, uint32_t bindings)
{
    if (flags & PUSHED)
        find_command(gpu, "vkCmdPushDescriptorSetKHR");
    VkDescriptorSetLayoutBinding list[32];
    for (uint32_t i = 0; i < bindings; i++)
        list[i] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = type,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .flags = flags,
                                            .bindingCount = bindings, .pBindings = list};
    VkDescriptorSetLayout layout;
    MUST(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, &layout));
    return own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout);
}

VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorSetLayout layout)
{
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = gpu->sets,
                                        .descriptorSetCount = 1, .pSetLayouts = &layout};
    VkDescriptorSet set;
    MUST(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

/* Like VkFFT, it leaves garbage in the pointers that its type does not call for. */
VkWriteDescriptorSet buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                  const VkDescriptorBufferInfo *range)
{
    VkWriteDescriptorSet garbage;
    memset(&garbage, 0xA5, sizeof garbage);
    return (VkWriteDescriptorSet){
        TYPE(WRITE_DESCRIPTOR_SET),
        .dstSet = set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = range,
        .pImageInfo = garbage.pImageInfo,
        .pTexelBufferView = garbage.pTexelBufferView,
    };
}

void write_set(struct gpu *gpu, VkWriteDescriptorSet write)
{
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

VkDescriptorUpdateTemplate make_template(struct gpu *gpu, VkDescriptorUpdateTemplateType type,
                                         VkPipelineLayout layout)
{
    VkDescriptorUpdateTemplateEntry entry = {.descriptorCount = 1, .descriptorType = STORAGE};
    VkDescriptorUpdateTemplateCreateInfo info = {
        TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries = &entry,
        .templateType = type,
        .descriptorSetLayout = gpu->set_layout,
        .pipelineBindPoint = COMPUTE,
        .pipelineLayout = layout,
    };
    VkDescriptorUpdateTemplate made;
    MUST(vkCreateDescriptorUpdateTemplate(gpu->device, &info, NULL, &made));
    return own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, made);
}

const VkPushConstantRange push_range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 16};

VkPipelineLayout make_layout(struct gpu *gpu, const VkDescriptorSetLayout *sets, uint32_t count)
{
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = count,
                                       .pSetLayouts = sets, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push_range};
    VkPipelineLayout layout;
    MUST(vkCreatePipelineLayout(gpu->device, &info, NULL, &layout));
    return own(gpu, VK_OBJECT_TYPE_PIPELINE_LAYOUT, layout);
}

VkShaderModuleCreateInfo load_code(const char *path)
{
    static uint32_t all_code[1 << 21];
    static atomic_size_t words_taken;
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        must(path, VK_ERROR_INITIALIZATION_FAILED);
    size_t count = (size_t)ftell(file) / sizeof(uint32_t);
    size_t start = atomic_fetch_add(&words_taken, count);
    require(start + count <= COUNT_OF(all_code), "keep so much code");

    require(fseek(file, 0, SEEK_SET) == 0 && fread(all_code + start, sizeof(uint32_t), count, file) == count,
            "read a kernel");
    fclose(file);
    return (VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = count * sizeof(uint32_t),
                                      .pCode = all_code + start};
}

VkShaderModule make_module(struct gpu *gpu, const char *path)
{
    VkShaderModuleCreateInfo info = load_code(path);
    VkShaderModule module;
    MUST(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    return own(gpu, VK_OBJECT_TYPE_SHADER_MODULE, module);
}

const VkSpecializationInfo constants = {
    .mapEntryCount = 1,
    .pMapEntries = &(const VkSpecializationMapEntry){.constantID = 0, .size = sizeof(uint32_t)},
    .dataSize = sizeof(uint32_t),
    .pData = &(const uint32_t){7},
};

VkComputePipelineCreateInfo pipeline_info(VkShaderModule module, VkPipelineLayout layout)
{
    return (VkComputePipelineCreateInfo){
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main", .pSpecializationInfo = &constants},
        .layout = layout};
}

VkPipeline make_pipeline_from(struct gpu *gpu, const VkComputePipelineCreateInfo *info)
{
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    return own(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline);
}

VkPipeline make_pipeline(struct gpu *gpu, const char *path, VkPipelineLayout layout)
{
    VkComputePipelineCreateInfo info = pipeline_info(make_module(gpu, path), layout);
    return make_pipeline_from(gpu, &info);
}

VkSemaphore make_timeline(struct gpu *gpu)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type};
    VkSemaphore semaphore;
    MUST(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    return own(gpu, VK_OBJECT_TYPE_SEMAPHORE, semaphore);
}

void give_name(struct gpu *gpu, VkObjectType type, void *object, const char *text)
{
    VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), .objectType = type,
                                          .objectHandle = (uintptr_t)object, .pObjectName = text};
    MUST(EXTENSION(gpu, SetDebugUtilsObjectNameEXT)(gpu->device, &info));
}

/* ---- Commands ---- */

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = gpu->commands,
                                        .level = level, .commandBufferCount = 1};
    VkCommandBufferInheritanceInfo nothing = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO), .flags = usage,
                                      .pInheritanceInfo = &nothing};
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    MUST(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

VkCommandBuffer begin_primary(struct gpu *gpu)
{
    return begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
}

/* Makes what the earlier dispatches wrote visible to an access in a later stage. */
static void barrier(VkCommandBuffer commands, VkPipelineStageFlags stage, VkAccessFlags access)
{
    VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                              .dstAccessMask = access};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stage, 0, 1, &memory, 0, NULL, 0,
                         NULL);
}

VkCommandBuffer end_commands(VkCommandBuffer commands)
{
    barrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    MUST(vkEndCommandBuffer(commands));
    return commands;
}

void wait_for_dispatches(VkCommandBuffer commands)
{
    barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void bind_pipeline(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout, uint32_t push)
{
    wait_for_dispatches(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
}

void bind_set(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number, VkDescriptorSet set)
{
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, number, 1, &set, 0, NULL);
}

void record_dispatch(struct gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline, uint32_t push)
{
    bind_pipeline(commands, pipeline, gpu->layout, push);
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdDispatch(commands, arguments.groups, 1, 1);
}

void submit(struct gpu *gpu, VkCommandBuffer commands)
{
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
}

void submit_and_wait(struct gpu *gpu, VkCommandBuffer commands)
{
    submit(gpu, commands);
    MUST(vkQueueWaitIdle(gpu->queue));
}

/* ---- The command line ---- */

static const struct scenario *find_scenario(const char *name)
{
    const struct scenario *const tables[] = {submission_scenarios, binding_scenarios, resource_scenarios,
                                             weight_scenarios, hazard_scenarios};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct scenario *scenario = tables[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    return NULL;
}

static const struct extended_scenario *find_extended_scenario(const char *name)
{
    const struct extended_scenario *const tables[] = {command_scenarios, kernel_scenarios, address_scenarios};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct extended_scenario *scenario = tables[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    return NULL;
}

int main(int argc, char **argv)
{
    const struct scenario *scenario = argc > 1 ? find_scenario(argv[1]) : NULL;
    const struct extended_scenario *extended = argc > 1 ? find_extended_scenario(argv[1]) : NULL;
    if (extended)
        device_extensions = extended->extensions;
    if (!scenario && !extended) {
        fputs("usage: client SCENARIO [GROUPS [REPEATS]]\n", stderr);
        return STATUS_FAILED;
    }
    if (argc > 2)
        arguments.groups = (uint32_t)strtoul(argv[2], NULL, 10);
    if (argc > 3)
        arguments.repeats = (uint32_t)strtoul(argv[3], NULL, 10);

    static struct gpu gpu;
    gpu_open(&gpu);
    if (scenario)
        scenario->run(&gpu);
    else
        extended->run(&gpu);
    gpu_close(&gpu);
    return 0;
}
