/* The client's scenarios that reach memory through device addresses: by pointers, descriptor buffers and
 * heaps. Their pointer.spv is like k.spv, but finds its buffer through the address in its push constants. */
#include "tests/client/client.h"

struct pointer_push {
    uint32_t add, unused;
    VkDeviceAddress address;
};

static void dispatch_at(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout,
                        struct pointer_push push)
{
    wait_for_dispatches(commands);
    vkCmdBindPipeline(commands, COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
    vkCmdDispatch(commands, 1, 1, 1);
}

/* Dispatches pointer.spv twice. Meanwhile there is an unrelated buffer of GROUPS MiB that has an address. It
 * is destroyed once the commands are recorded, and before they run. */
static void run_beside_another(struct gpu *gpu, VkDeviceAddress address)
{
    struct buffer other = make_unowned_buffer(gpu, (VkDeviceSize)arguments.groups << 20, 0, NULL);
    address_of(gpu, other);
    VkPipelineLayout layout = make_layout(gpu, NULL, 0);
    VkPipeline pipeline = make_pipeline(gpu, "pointer.spv", layout);
    VkCommandBuffer commands = begin_primary(gpu);
    dispatch_at(commands, pipeline, layout, (struct pointer_push){.add = 1, .address = address});
    dispatch_at(commands, pipeline, layout, (struct pointer_push){.add = 2, .address = address});
    end_commands(commands);

    vkDestroyBuffer(gpu->device, other.handle, NULL);
    vkFreeMemory(gpu->device, other.memory, NULL);
    submit_and_wait(gpu, commands);
}

static void pushed_address(struct gpu *gpu)
{
    run_beside_another(gpu, address_of(gpu, gpu->data));
}

/* The address in the push constants leads to a buffer that holds the address of the data. */
static void stored_address(struct gpu *gpu)
{
    struct buffer table = make_buffer(gpu, 16);
    *(VkDeviceAddress *)table.words = address_of(gpu, gpu->data);
    run_beside_another(gpu, address_of(gpu, table));
}

/* ---- Descriptor buffers and heaps ---- */

static VkPipeline pipeline_with_flags(struct gpu *gpu, const char *path, VkPipelineLayout layout,
                                      uint64_t flags)
{
    VkPipelineCreateFlags2CreateInfoKHR chained = {TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR),
                                                   .flags = flags};
    VkComputePipelineCreateInfo info = pipeline_info(make_module(gpu, path), layout);
    info.pNext = &chained;
    return make_pipeline_from(gpu, &info);
}

/* Binds a descriptor buffer whose set 0 has the data. */
static void bind_descriptor_buffer(struct gpu *gpu, VkCommandBuffer commands, VkPipelineLayout layout)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)};
    vkGetPhysicalDeviceProperties2(
        gpu->physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &sizes});

    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    struct buffer descriptors = own_buffer(gpu, make_unowned_buffer(gpu, DATA_BYTES, usage, NULL));
    VkDescriptorAddressInfoEXT range = {TYPE(DESCRIPTOR_ADDRESS_INFO_EXT),
                                        .address = address_of(gpu, gpu->data), .range = DATA_BYTES};
    VkDescriptorGetInfoEXT descriptor = {TYPE(DESCRIPTOR_GET_INFO_EXT), .type = STORAGE,
                                         .data.pStorageBuffer = &range};
    EXTENSION(gpu, GetDescriptorEXT)
    (gpu->device, &descriptor, sizes.robustStorageBufferDescriptorSize, descriptors.words);

    VkDescriptorBufferBindingInfoEXT binding = {TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                .address = address_of(gpu, descriptors), .usage = usage};
    EXTENSION(gpu, CmdBindDescriptorBuffersEXT)(commands, 1, &binding);
    EXTENSION(gpu, CmdSetDescriptorBufferOffsetsEXT)
    (commands, COMPUTE, layout, 0, 1, &(uint32_t){0}, &(VkDeviceSize){0});
}

/* Four dispatches, which push 1, 2, 4 and 8. The first is plain. Then a descriptor buffer is bound for the
 * last, and before that come two kernels with no sets: one made for descriptor buffers, and one not. */
static void descriptor_buffer(struct gpu *gpu)
{
    const VkPipelineCreateFlags flag = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    VkDescriptorSetLayout set =
        make_set_layout(gpu, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, STORAGE, 1);
    VkPipelineLayout with_set = make_layout(gpu, &set, 1);
    VkPipelineLayout empty = make_layout(gpu, NULL, 0);
    VkComputePipelineCreateInfo last = pipeline_info(make_module(gpu, "k.spv"), with_set);
    last.flags = flag;
    VkDeviceAddress data = address_of(gpu, gpu->data);
    VkCommandBuffer commands = begin_primary(gpu);

    record_dispatch(gpu, commands, make_pipeline(gpu, "k.spv", gpu->layout), 1);
    bind_descriptor_buffer(gpu, commands, with_set);
    dispatch_at(commands, pipeline_with_flags(gpu, "pointer.spv", empty, flag), empty,
                (struct pointer_push){.add = 2, .address = data});
    dispatch_at(commands, make_pipeline(gpu, "pointer.spv", empty), empty,
                (struct pointer_push){.add = 4, .address = data});
    dispatch_at(commands, make_pipeline_from(gpu, &last), with_set, (struct pointer_push){.add = 8});
    submit_and_wait(gpu, end_commands(commands));
}

/* A pipeline for heaps has no layout. It pushes 2, between two plain dispatches that push 1 and 4. */
static void descriptor_heap(struct gpu *gpu)
{
    struct pointer_push push = {.add = 2, .address = address_of(gpu, gpu->data)};
    VkPushDataInfoEXT data = {TYPE(PUSH_DATA_INFO_EXT), .data = {&push, sizeof push}};
    VkPipeline plain = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = begin_primary(gpu);

    record_dispatch(gpu, commands, plain, 1);
    wait_for_dispatches(commands);
    vkCmdBindPipeline(commands, COMPUTE,
                      pipeline_with_flags(gpu, "pointer.spv", VK_NULL_HANDLE,
                                          VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT));
    EXTENSION(gpu, CmdPushDataEXT)(commands, &data);
    vkCmdDispatch(commands, 1, 1, 1);
    record_dispatch(gpu, commands, plain, 4);
    submit_and_wait(gpu, end_commands(commands));
}

const struct extended_scenario address_scenarios[] = {
    {"pushed-address", pushed_address, {NULL}},
    {"stored-address", stored_address, {NULL}},
    {"descriptor-buffer", descriptor_buffer, {"VK_EXT_descriptor_buffer", "VK_KHR_maintenance5"}},
    {"descriptor-heap", descriptor_heap, {"VK_EXT_descriptor_heap", "VK_KHR_maintenance5"}},
    {0},
};
