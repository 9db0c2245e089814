/* The client's scenarios with memory that overlaps, and with images, samplers and texel buffers. */
#include "tests/client/client.h"

enum { IMAGE_LEVELS = 3 };

static VkDescriptorSetLayoutBinding binding_of(uint32_t number, VkDescriptorType type, uint32_t count)
{
    return (VkDescriptorSetLayoutBinding){
        .binding = number,
        .descriptorType = type,
        .descriptorCount = count,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
}

static VkDescriptorSetLayout layout_of(struct gpu *gpu, const VkDescriptorSetLayoutBinding *bindings,
                                       uint32_t count)
{
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                            .pBindings = bindings};
    VkDescriptorSetLayout layout;
    MUST(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, &layout));
    return own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout);
}

/* Dispatches k.spv REPEATS times, pushing 0, 1 and so on. */
static void run_repeatedly(struct gpu *gpu, VkCommandBuffer commands, VkDescriptorSetLayout set_layout,
                           VkDescriptorSet set)
{
    VkPipelineLayout layout = make_layout(gpu, &set_layout, 1);
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", layout);
    bind_set(commands, layout, 0, set);
    for (uint32_t i = 0; i < arguments.repeats; i++) {
        bind_pipeline(commands, pipeline, layout, i);
        vkCmdDispatch(commands, arguments.groups, 1, 1);
    }
    submit_and_wait(gpu, end_commands(commands));
}

/* ---- Buffers ---- */

/* Makes another buffer in the memory of `data`, from `offset` to its end. */
static VkBuffer make_alias(struct gpu *gpu, VkDeviceSize offset)
{
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .size = DATA_BYTES - offset,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
    };
    VkBuffer alias;
    MUST(vkCreateBuffer(gpu->device, &info, NULL, &alias));

    VkMemoryRequirements needs; /* validation wants them asked for */
    vkGetBufferMemoryRequirements(gpu->device, alias, &needs);
    VkBindBufferMemoryInfo memory = {
        TYPE(BIND_BUFFER_MEMORY_INFO),
        .buffer = alias,
        .memory = gpu->data.memory,
        .memoryOffset = offset,
    };
    MUST(vkBindBufferMemory2(gpu->device, 1, &memory));
    return own(gpu, VK_OBJECT_TYPE_BUFFER, alias);
}

/* Word i of the data is i. Binding 0 has its first 512 bytes; binding 1, through another buffer, 512 from
 * byte 256 on; and the uniform binding 2 has 16 from byte 1024 on. */
static void aliased(struct gpu *gpu)
{
    VkBuffer alias = make_alias(gpu, 256);
    for (uint32_t i = 0; i < DATA_BYTES / sizeof(uint32_t); i++)
        gpu->data.words[i] = i;

    const VkDescriptorBufferInfo ranges[] = {
        {.buffer = gpu->data.handle, .range = 512},
        {.buffer = alias, .range = 512},
        {.buffer = alias, .offset = 768, .range = 16},
    };
    const VkDescriptorSetLayoutBinding bindings[] = {
        binding_of(0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1),
        binding_of(1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1),
        binding_of(2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1),
    };
    VkDescriptorSetLayout layout = layout_of(gpu, bindings, COUNT_OF(bindings));
    VkDescriptorSet set = make_set(gpu, layout);
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        write_set(gpu, buffer_write(set, i, bindings[i].descriptorType, &ranges[i]));
    run_repeatedly(gpu, begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0), layout, set);
}

/* Makes a view of the first four words of the data. */
static VkBufferView make_texel_view(struct gpu *gpu)
{
    VkBufferViewCreateInfo info = {
        TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = gpu->data.handle,
        .format = VK_FORMAT_R32_UINT,
        .range = 4 * sizeof(uint32_t),
    };
    VkBufferView view;
    MUST(vkCreateBufferView(gpu->device, &info, NULL, &view));
    return own(gpu, VK_OBJECT_TYPE_BUFFER_VIEW, view);
}

/* ---- Images ---- */

static VkImageSubresourceRange levels_of(uint32_t first, uint32_t count)
{
    return (VkImageSubresourceRange){
        .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
        .baseMipLevel = first,
        .levelCount = count,
        .layerCount = 1,
    };
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        TYPE(IMAGE_MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = levels_of(0, IMAGE_LEVELS),
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1, &barrier);
}

static VkImage make_image(struct gpu *gpu, VkFormat format, VkImageUsageFlags usage)
{
    VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {16, 8, 1},
        .mipLevels = IMAGE_LEVELS,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkImage image;
    MUST(vkCreateImage(gpu->device, &info, NULL, &image));

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    VkMemoryAllocateInfo allocation = {
        TYPE(MEMORY_ALLOCATE_INFO),
        .allocationSize = needs.size,
        .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(gpu->device, &allocation, NULL, &memory));
    own(gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
    MUST(vkBindImageMemory(gpu->device, image, memory, 0));
    return own(gpu, VK_OBJECT_TYPE_IMAGE, image);
}

/* Gives each level its number in red and 9 in green, and leaves the image in `layout`. */
static void fill_image(VkCommandBuffer commands, VkImage image, VkImageLayout layout)
{
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    for (uint32_t level = 0; level < IMAGE_LEVELS; level++) {
        VkClearColorValue colour = {.float32 = {(float)level, 9}};
        VkImageSubresourceRange range = levels_of(level, 1);
        vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &colour, 1, &range);
    }
    change_layout(commands, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, layout);
}

/* Makes and fills an image, and a view of it from level 1 on. That of a storage image has only that level. */
static VkDescriptorImageInfo make_image_view(struct gpu *gpu, VkCommandBuffer commands,
                                             VkImageUsageFlags usage, VkImageLayout layout)
{
    uint32_t levels = usage & VK_IMAGE_USAGE_STORAGE_BIT ? 1 : VK_REMAINING_MIP_LEVELS;
    VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO),
        .image = make_image(gpu, VK_FORMAT_R16G16B16A16_SFLOAT, usage),
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = VK_FORMAT_R16G16B16A16_SFLOAT,
        .subresourceRange = levels_of(1, levels),
    };
    VkDescriptorImageInfo descriptor = {.imageLayout = layout};
    MUST(vkCreateImageView(gpu->device, &info, NULL, &descriptor.imageView));
    own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, descriptor.imageView);
    fill_image(commands, info.image, layout);
    return descriptor;
}

static VkSampler make_sampler(struct gpu *gpu, const void *extension)
{
    VkSamplerCreateInfo info = {
        TYPE(SAMPLER_CREATE_INFO),
        .pNext = extension,
        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
        .maxLod = 2,
    };
    VkSampler sampler;
    MUST(vkCreateSampler(gpu->device, &info, NULL, &sampler));
    return own(gpu, VK_OBJECT_TYPE_SAMPLER, sampler);
}

/* Binding 0 is an array of two sampled images with an immutable sampler, 1 a storage image, and 2 four texels
 * of the data. */
static void run_on_images(struct gpu *gpu, const void *sampler_extension)
{
    VkSampler sampler = make_sampler(gpu, sampler_extension);
    const VkSampler samplers[] = {sampler, sampler};
    VkDescriptorSetLayoutBinding bindings[] = {
        binding_of(0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, COUNT_OF(samplers)),
        binding_of(1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1),
        binding_of(2, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1),
    };
    bindings[0].pImmutableSamplers = samplers;
    VkDescriptorSetLayout layout = layout_of(gpu, bindings, COUNT_OF(bindings));
    VkDescriptorSet set = make_set(gpu, layout);

    VkCommandBuffer commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    VkDescriptorImageInfo sampled[2];
    sampled[0] =
        make_image_view(gpu, commands, VK_IMAGE_USAGE_SAMPLED_BIT, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    sampled[1] = sampled[0];
    VkDescriptorImageInfo storage =
        make_image_view(gpu, commands, VK_IMAGE_USAGE_STORAGE_BIT, VK_IMAGE_LAYOUT_GENERAL);
    VkBufferView texels = make_texel_view(gpu);

    for (uint32_t i = 0; i < COUNT_OF(bindings); i++) {
        VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET),
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = bindings[i].descriptorCount,
            .descriptorType = bindings[i].descriptorType,
            .pImageInfo = i == 0 ? sampled : &storage,
            .pTexelBufferView = &texels,
        };
        write_set(gpu, write);
    }
    run_repeatedly(gpu, commands, layout, set);
}

static void images(struct gpu *gpu)
{
    run_on_images(gpu, NULL);
}

/* Its sampler has a structure in its chain, which a recording cannot keep. */
static void reducing_sampler(struct gpu *gpu)
{
    VkSamplerReductionModeCreateInfo reduction = {
        TYPE(SAMPLER_REDUCTION_MODE_CREATE_INFO),
        .reductionMode = VK_SAMPLER_REDUCTION_MODE_MAX,
    };
    run_on_images(gpu, &reduction);
}

/* ---- Depth ---- */

#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define DEPTH_USAGE  (VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)

static VkImageView make_depth_view(struct gpu *gpu, VkImage image, VkImageAspectFlags aspects)
{
    VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO),
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = DEPTH_FORMAT,
        .subresourceRange = {.aspectMask = aspects, .levelCount = 1, .layerCount = 1},
    };
    VkImageView view;
    MUST(vkCreateImageView(gpu->device, &info, NULL, &view));
    return own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, view);
}

/* It clears its one attachment, and leaves that for kernels to read. */
static VkRenderPass make_clearing_pass(struct gpu *gpu)
{
    VkAttachmentDescription attachment = {
        .format = DEPTH_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    };
    VkSubpassDescription subpass = {
        .pDepthStencilAttachment =
            &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL},
    };
    VkSubpassDependency before_kernels = {
        .dstSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
        .srcAccessMask = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT,
    };
    VkRenderPassCreateInfo info = {TYPE(RENDER_PASS_CREATE_INFO),   .attachmentCount = 1,
                                   .pAttachments = &attachment,     .subpassCount = 1,
                                   .pSubpasses = &subpass,          .dependencyCount = 1,
                                   .pDependencies = &before_kernels};
    VkRenderPass pass;
    MUST(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
    return own(gpu, VK_OBJECT_TYPE_RENDER_PASS, pass);
}

static VkFramebuffer make_imageless_framebuffer(struct gpu *gpu, VkRenderPass pass)
{
    VkFramebufferAttachmentImageInfo image = {
        TYPE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
        .usage = DEPTH_USAGE | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .width = 16,
        .height = 8,
        .layerCount = 1,
        .viewFormatCount = 1,
        .pViewFormats = &(VkFormat){DEPTH_FORMAT},
    };
    VkFramebufferAttachmentsCreateInfo images = {TYPE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO),
                                                 .attachmentImageInfoCount = 1,
                                                 .pAttachmentImageInfos = &image};
    VkFramebufferCreateInfo info = {
        TYPE(FRAMEBUFFER_CREATE_INFO),
        .pNext = &images,
        .flags = VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
        .renderPass = pass,
        .attachmentCount = 1,
        .width = image.width,
        .height = image.height,
        .layers = 1,
    };
    VkFramebuffer framebuffer;
    MUST(vkCreateFramebuffer(gpu->device, &info, NULL, &framebuffer));
    return own(gpu, VK_OBJECT_TYPE_FRAMEBUFFER, framebuffer);
}

static void clear_depth(struct gpu *gpu, VkCommandBuffer commands, VkImage image)
{
    VkImageView whole = make_depth_view(gpu, image, VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT);
    VkRenderPassAttachmentBeginInfo views = {TYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO), .attachmentCount = 1,
                                             .pAttachments = &whole};
    VkRenderPassBeginInfo info = {
        TYPE(RENDER_PASS_BEGIN_INFO),
        .pNext = &views,
        .renderPass = make_clearing_pass(gpu),
        .renderArea.extent = {16, 8},
        .clearValueCount = 1,
        .pClearValues = &(VkClearValue){.depthStencil = {0.25F, 3}},
    };
    info.framebuffer = make_imageless_framebuffer(gpu, info.renderPass);
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
}

/* Binding 0 is the data. Bindings 1 and 2 are the depth, 0.25, and the stencil, 3, of an image that was
 * cleared through an imageless framebuffer. */
static void depth(struct gpu *gpu)
{
    const VkDescriptorSetLayoutBinding bindings[] = {
        binding_of(0, STORAGE, 1),
        binding_of(1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1),
        binding_of(2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1),
    };
    VkDescriptorSetLayout layout = layout_of(gpu, bindings, COUNT_OF(bindings));
    VkDescriptorSet set = make_set(gpu, layout);
    write_set(gpu, buffer_write(set, 0, STORAGE, RANGE(gpu, 0, 128)));

    VkSampler sampler;
    MUST(vkCreateSampler(gpu->device, &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO)}, NULL, &sampler));
    own(gpu, VK_OBJECT_TYPE_SAMPLER, sampler);
    VkImage image = make_image(gpu, DEPTH_FORMAT, DEPTH_USAGE);
    const VkImageLayout readable = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    const VkDescriptorImageInfo aspects[] = {
        {sampler, make_depth_view(gpu, image, VK_IMAGE_ASPECT_DEPTH_BIT), readable},
        {sampler, make_depth_view(gpu, image, VK_IMAGE_ASPECT_STENCIL_BIT), readable},
    };
    write_set(gpu, (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set, .dstBinding = 1,
                                          .descriptorCount = 2, .descriptorType = bindings[1].descriptorType,
                                          .pImageInfo = aspects});

    VkCommandBuffer commands = begin_primary(gpu);
    clear_depth(gpu, commands, image);
    run_repeatedly(gpu, commands, layout, set);
}

const struct scenario resource_scenarios[] = {
    {"aliased", aliased}, {"images", images}, {"depth", depth}, {"reducing-sampler", reducing_sampler}, {0},
};
