/* Tracing a kernel from your own Vulkan program. The lines for gputrace are marked 1 to 5; the rest is what
 * any compute program has.
 *
 *     glslc $(pkg-config --cflags gputrace) scale.comp -o scale.spv
 *     cc vulkan_host.c $(pkg-config --cflags --libs gputrace-vulkan vulkan) -o vulkan_host
 *     ./vulkan_host scale.spv trace.bin
 */
#include <gputrace_vulkan.h>

#include <stdlib.h>

static gputrace_error error;

/* Vulkan and gputrace both return 0 for success. */
#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        if ((call) != 0) {                                                                                   \
            fprintf(stderr, "%s failed. %s\n", #call, error.message);                                        \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkShaderModule module;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkCommandPool commands;
};

/* For brevity: the first device, and its first queue family. */
static void open_device(struct gpu *gpu)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &gpu->instance));

    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || count == 0);

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = (float[]){1}};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(gpu->physical, &device, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

static void load_module(struct gpu *gpu, const char *path)
{
    static uint32_t code[1 << 16];
    FILE *file = fopen(path, "rb");
    CHECK(!file);
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = fread(code, 1, sizeof code, file),
                                       .pCode = code};
    fclose(file);
    CHECK(vkCreateShaderModule(gpu->device, &module, NULL, &gpu->module));
}

static void create_pipeline(struct gpu *gpu)
{
    /* 1. Add the debug buffer to your descriptor set layout. */
    VkDescriptorSetLayoutBinding binding = {
        .binding = GPUTRACE_DEFAULT_BINDING,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1,
                                           .pBindings = &binding};
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->set_layout));

    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &gpu->set_layout};
    CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));

    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = gpu->module,
        .pName = "main",
    };
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage,
        .layout = gpu->layout,
    };
    CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &gpu->pipeline));
}

static void allocate_set(struct gpu *gpu)
{
    VkDescriptorPoolSize size = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .descriptorCount = 1};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->descriptors));

    VkDescriptorSetAllocateInfo sets = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = gpu->descriptors,
        .descriptorSetCount = 1,
        .pSetLayouts = &gpu->set_layout,
    };
    CHECK(vkAllocateDescriptorSets(gpu->device, &sets, &gpu->set));
}

static void submit_dispatch(struct gpu *gpu, uint32_t groups)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->commands));
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo allocate = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = gpu->commands,
                                            .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(gpu->device, &allocate, &commands));

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1, &gpu->set, 0, NULL);
    vkCmdDispatch(commands, groups, 1, 1);
    CHECK(vkEndCommandBuffer(commands));

    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
}

static void close_device(const struct gpu *gpu)
{
    vkDestroyCommandPool(gpu->device, gpu->commands, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptors, NULL);
    vkDestroyPipeline(gpu->device, gpu->pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    vkDestroyShaderModule(gpu->device, gpu->module, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: vulkan_host KERNEL.spv TRACE\n", stderr);
        return 2;
    }
    struct gpu gpu;
    open_device(&gpu);
    load_module(&gpu, argv[1]);
    create_pipeline(&gpu);
    allocate_set(&gpu);

    /* 2. Create the debug buffer on your device, and name the tags. */
    gputrace_vk *debug;
    gputrace_vk_info info = {
        .struct_size = sizeof info,
        .instance = gpu.instance,
        .physical_device = gpu.physical,
        .device = gpu.device,
        .queue = gpu.queue,
        .queue_family = 0,
    };
    CHECK(gputrace_vk_create(&info, &debug, &error));
    gputrace_trace *trace = gputrace_vk_trace(debug);
    const char *names[] = {"x", "scale", "pole"};
    for (uint32_t tag = 0; tag < 3; tag++)
        CHECK(gputrace_trace_name_tag(trace, tag, names[tag], &error));

    /* 3. Bind it. */
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu.set,
                                  .dstBinding = GPUTRACE_DEFAULT_BINDING,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = gputrace_vk_descriptor(debug)};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);

    /* 4. Collect after each dispatch. */
    submit_dispatch(&gpu, 4);
    CHECK(gputrace_vk_collect(debug, "scale", &error));

    /* 5. Look, or save for gputrace and gputrace-tui. */
    if (gputrace_vk_breakpoint_hit(debug))
        CHECK(gputrace_trace_print(trace, GPUTRACE_REPORT_SUMMARY, NULL, stdout, &error));
    CHECK(gputrace_trace_save(trace, argv[2], &error));

    gputrace_vk_destroy(debug);
    close_device(&gpu);
    return 0;
}
