/* The `./program` of the manual's commands: a Vulkan program that knows nothing of gputrace. It dispatches
 * softmax.comp once, on 16 rows of 64 scores, and prints how many of the results are NaN. */
#include <vulkan/vulkan.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef KERNEL_PATH
#define KERNEL_PATH "softmax.spv"
#endif

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call) require((call) >= VK_SUCCESS, #call)

enum { ROWS = 16, KEYS = 64, ELEMENTS = ROWS * KEYS };
enum { SCORES, PROBABILITIES, BINDINGS };

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    float *values;
};

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static struct buffer buffers[BINDINGS];
static VkDescriptorSetLayout set_layout;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkDescriptorPool descriptors;
static VkDescriptorSet set;

static void require(int succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "program: %s failed\n", what);
        exit(2);
    }
}

/* The first device, and its first queue family. The kernel's printf needs Vulkan 1.3. */
static void open_device(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    MUST(vkCreateInstance(&instance_info, NULL, &instance));

    uint32_t count = 1;
    MUST(vkEnumeratePhysicalDevices(instance, &count, &physical));
    require(count == 1, "finding a device");

    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = (float[]){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    MUST(vkCreateDevice(physical, &info, NULL, &device));
}

static uint32_t mappable_memory_type(uint32_t allowed)
{
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++)
        if ((allowed & (1u << type)) && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    require(0, "finding memory that can be mapped");
    return 0;
}

static void create_buffer(struct buffer *buffer)
{
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = ELEMENTS * sizeof(float),
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    MUST(vkCreateBuffer(device, &info, NULL, &buffer->handle));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                   .memoryTypeIndex = mappable_memory_type(needs.memoryTypeBits)};
    MUST(vkAllocateMemory(device, &memory, NULL, &buffer->memory));
    MUST(vkBindBufferMemory(device, buffer->handle, buffer->memory, 0));
    MUST(vkMapMemory(device, buffer->memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer->values));
}

static VkShaderModule load_module(void)
{
    static uint32_t code[1 << 14];
    FILE *file = fopen(KERNEL_PATH, "rb");
    require(file != NULL, "opening " KERNEL_PATH);
    size_t size = fread(code, 1, sizeof code, file);
    fclose(file);

    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = code};
    VkShaderModule module;
    MUST(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static void create_pipeline(void)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS] = {
        {SCORES, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {PROBABILITIES, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = BINDINGS, .pBindings = bindings};
    MUST(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                              .pSetLayouts = &set_layout};
    MUST(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));

    VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = load_module(),
                                             .pName = "main"};
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stage, .layout = layout};
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, stage.module, NULL);
}

static void bind_buffers(void)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BINDINGS};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &descriptors));
    VkDescriptorSetAllocateInfo sets = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = descriptors,
                                        .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    MUST(vkAllocateDescriptorSets(device, &sets, &set));

    for (uint32_t binding = 0; binding < BINDINGS; binding++) {
        VkDescriptorBufferInfo range = {buffers[binding].handle, 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = set,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &range};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

static void dispatch_and_wait(void)
{
    VkCommandPoolCreateInfo pool_info = {TYPE(COMMAND_POOL_CREATE_INFO)};
    VkCommandPool pool;
    MUST(vkCreateCommandPool(device, &pool_info, NULL, &pool));
    VkCommandBufferAllocateInfo allocate = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                            .commandBufferCount = 1};
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(device, &allocate, &commands));

    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    MUST(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, ROWS, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(device, pool, NULL);
}

static void close_device(void)
{
    vkDestroyDescriptorPool(device, descriptors, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    for (int binding = 0; binding < BINDINGS; binding++) {
        vkDestroyBuffer(device, buffers[binding].handle, NULL);
        vkFreeMemory(device, buffers[binding].memory, NULL);
    }
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
}

int main(void)
{
    open_device();
    for (int binding = 0; binding < BINDINGS; binding++)
        create_buffer(&buffers[binding]);
    for (int row = 0; row < ROWS; row++) {
        for (int key = 0; key < KEYS; key++) {
            buffers[SCORES].values[row * KEYS + key] = 0.1f * (float)(row * key);
            buffers[PROBABILITIES].values[row * KEYS + key] = 0;
        }
    }

    create_pipeline();
    bind_buffers();
    dispatch_and_wait();

    int nans = 0;
    for (int i = 0; i < ELEMENTS; i++)
        nans += isnan(buffers[PROBABILITIES].values[i]) != 0;
    printf("%d of %d probabilities are NaN\n", nans, ELEMENTS);
    close_device();
    return 0;
}
