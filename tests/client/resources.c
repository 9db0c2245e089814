/* Memory that overlaps, images, samplers and texel buffers. */
#include "tests/client/client.h"

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

static VkDescriptorSetLayout layout_of(struct gpu *gpu, const VkDescriptorSetLayoutBinding *bindings,
                                       uint32_t count)
{
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                            .pBindings = bindings};
    VkDescriptorSetLayout layout;
    MUST(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, &layout));
    return own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout);
}

static void run_repeatedly(struct gpu *gpu, VkCommandBuffer commands, VkDescriptorSetLayout set_layout,
                           VkDescriptorSet set)
{
    VkPipelineLayout layout = make_layout(gpu, &set_layout, 1);
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", layout);
    bind_set(commands, layout, 0, set);
    for (uint32_t i = 0; i < arguments.repeats; i++) {
        prepare(commands, pipeline, layout, i);
        vkCmdDispatch(commands, arguments.groups, 1, 1);
    }
    submit_and_wait(gpu, end_commands(commands));
}

/* Word i of the data is i. Binding 0 has its first 512 bytes; binding 1, through another buffer, 512 from
 * byte 256 on; and the uniform binding 2 has 16 from byte 1024 on. */
static void aliased(struct gpu *gpu)
{
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = DATA_BYTES - 256,
                               .usage =
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkBindBufferMemoryInfo place = {TYPE(BIND_BUFFER_MEMORY_INFO), .memory = gpu->data.memory,
                                    .memoryOffset = 256};
    MUST(vkCreateBuffer(gpu->device, &info, NULL, &place.buffer));
    vkGetBufferMemoryRequirements(gpu->device, own(gpu, VK_OBJECT_TYPE_BUFFER, place.buffer),
                                  &(VkMemoryRequirements){0});
    MUST(vkBindBufferMemory2(gpu->device, 1, &place));
    for (uint32_t i = 0; i < DATA_BYTES / 4; i++)
        gpu->data.words[i] = i;

    const VkDescriptorBufferInfo ranges[] = {
        {gpu->data.handle, 0, 512}, {place.buffer, 0, 512}, {place.buffer, 768, 16}};
    VkDescriptorSetLayoutBinding bindings[3];
    for (uint32_t i = 0; i < 3; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, i < 2 ? STORAGE : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                                     1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout layout = layout_of(gpu, bindings, 3);
    VkDescriptorSet set = make_set(gpu, layout);
    for (uint32_t i = 0; i < 3; i++)
        write_set(gpu, buffer_write(set, i, bindings[i].descriptorType, &ranges[i]));
    run_repeatedly(gpu, begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0), layout, set);
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER),
                                    NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    image,
                                    {VK_IMAGE_ASPECT_COLOR_BIT, 0, 3, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1, &barrier);
}

/* It is 16x8 with three levels, each of which holds its number in red and 9 in green. The view starts at
 * level 1. */
static VkDescriptorImageInfo make_image(struct gpu *gpu, VkCommandBuffer commands, VkImageUsageFlags usage,
                                        VkImageLayout layout)
{
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                              .extent = {16, 8, 1},
                              .mipLevels = 3,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageViewCreateInfo view = {
        TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 1,
                             layout == VK_IMAGE_LAYOUT_GENERAL ? 1 : VK_REMAINING_MIP_LEVELS, 0, 1}};
    VkDescriptorImageInfo descriptor = {.imageLayout = layout};
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    MUST(vkCreateImage(gpu->device, &info, NULL, &view.image));
    vkGetImageMemoryRequirements(gpu->device, view.image, &needs);
    MUST(vkAllocateMemory(gpu->device,
                          &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), NULL, needs.size,
                                                  (uint32_t)__builtin_ctz(needs.memoryTypeBits)},
                          NULL, &memory));
    MUST(vkBindImageMemory(gpu->device, view.image, own(gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, memory), 0));
    own(gpu, VK_OBJECT_TYPE_IMAGE, view.image);
    MUST(vkCreateImageView(gpu->device, &view, NULL, &descriptor.imageView));
    own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, descriptor.imageView);
    change_layout(commands, view.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    for (uint32_t level = 0; level < 3; level++)
        vkCmdClearColorImage(commands, view.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                             &(VkClearColorValue){{(float)level, 9}}, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, 1});
    change_layout(commands, view.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, layout);
    return descriptor;
}

/* Binding 0 is an array of two sampled images with an immutable sampler, 1 a storage image, and 2 four texels
 * of the data. */
static void run_on_images(struct gpu *gpu, const void *sampler_extension)
{
    VkSampler samplers[2];
    VkBufferView texels;
    MUST(vkCreateSampler(gpu->device,
                         &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), sampler_extension,
                                                .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .maxLod = 2},
                         NULL, samplers));
    samplers[1] = own(gpu, VK_OBJECT_TYPE_SAMPLER, samplers[0]);
    MUST(vkCreateBufferView(gpu->device,
                            &(VkBufferViewCreateInfo){TYPE(BUFFER_VIEW_CREATE_INFO), NULL, 0,
                                                      gpu->data.handle, VK_FORMAT_R32_UINT, 0, 16},
                            NULL, &texels));
    own(gpu, VK_OBJECT_TYPE_BUFFER_VIEW, texels);
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2, VK_SHADER_STAGE_COMPUTE_BIT, samplers},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {2, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    VkDescriptorSetLayout layout = layout_of(gpu, bindings, 3);
    VkDescriptorSet set = make_set(gpu, layout);
    VkCommandBuffer commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    VkDescriptorImageInfo views[3] = {
        make_image(gpu, commands, VK_IMAGE_USAGE_SAMPLED_BIT, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL)};
    views[1] = views[0];
    views[2] = make_image(gpu, commands, VK_IMAGE_USAGE_STORAGE_BIT, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t i = 0; i < 3; i++)
        write_set(gpu, (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET), NULL, set, i, 0,
                                              bindings[i].descriptorCount, bindings[i].descriptorType,
                                              &views[i ? 2 : 0], NULL, &texels});
    run_repeatedly(gpu, commands, layout, set);
}

static void images(struct gpu *gpu)
{
    run_on_images(gpu, NULL);
}

static void reducing_sampler(struct gpu *gpu)
{
    run_on_images(gpu, &(VkSamplerReductionModeCreateInfo){TYPE(SAMPLER_REDUCTION_MODE_CREATE_INFO), NULL,
                                                           VK_SAMPLER_REDUCTION_MODE_MAX});
}

const struct scenario resource_scenarios[] = {
    {"aliased", aliased}, {"images", images}, {"reducing-sampler", reducing_sampler}, {0}};
