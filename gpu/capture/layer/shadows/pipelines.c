/* Reads the create info of a compute pipeline into a shadow. Every flag and every chained structure is either
 * kept for the twin, or known not to matter to it. Any other is an obstacle. */
#include "gpu/capture/layer/shadows/pipelines.h"

#include "gpu/capture/layer/base/kernel_names.h"
#include "gpu/capture/layer/base/session.h"

/* The flags that a twin shares. */
#define KEPT_FLAGS                                                                                           \
    (VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_DISPATCH_BASE_BIT |                    \
     VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT | VK_PIPELINE_CREATE_NO_PROTECTED_ACCESS_BIT_EXT |  \
     VK_PIPELINE_CREATE_PROTECTED_ACCESS_ONLY_BIT_EXT |                                                      \
     VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_EXT |                                               \
     VK_PIPELINE_CREATE_2_DISALLOW_OPACITY_MICROMAP_BIT_ARM | VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT)

/* Those that say only how the program's own pipeline is to be compiled, inspected, kept or bound. */
#define DROPPED_FLAGS                                                                                        \
    (VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT |                          \
     VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |                                              \
     VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |        \
     VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR |                                           \
     VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR | VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV |               \
     VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT)

/* The structures that may be chained to a pipeline, to its stage or to the stage's code. */
static const VkStructureType known_structures[] = {
    /* These are read here. */
    VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
    VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR,
    VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
    VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
    VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
    /* These change nothing in what the code does. */
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
    VK_STRUCTURE_TYPE_PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD,
    VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_INDIRECT_BUFFER_INFO_NV,
    VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
    /* This means nothing without the flag for descriptor heaps. */
    VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT,
};

static bool is_known_structure(VkStructureType type)
{
    for (size_t i = 0; i < COUNT_OF(known_structures); i++)
        if (known_structures[i] == type)
            return true;
    return false;
}

static bool is_known_chain(const void *chain)
{
    for (const VkBaseInStructure *structure = chain; structure; structure = structure->pNext)
        if (!is_known_structure(structure->sType))
            return false;
    return true;
}

/* ---- What pipelines and shader objects share ---- */

static void destroy_pipeline(struct layer_device *device, struct object *object)
{
    struct shadow_pipeline *pipeline = (struct shadow_pipeline *)object;
    if (pipeline->twin)
        device->next.DestroyPipeline(device->handle, pipeline->twin, NULL);
    if (pipeline->twin_shader)
        device->next.DestroyShaderEXT(device->handle, pipeline->twin_shader, NULL);
    object_release(device, pipeline->module);
    object_release(device, pipeline->layout);

    free(pipeline->recipe.entry_point);
    free((void *)pipeline->recipe.specialisation.pMapEntries);
    free((void *)pipeline->recipe.specialisation.pData);
    free(pipeline->recipe.push_ranges.items);
    kernel_interface_free(&pipeline->interface);
    symbols_free(&pipeline->symbols);
    access_plan_free(&pipeline->plan);
    text_free(&pipeline->notes);
    free(pipeline->constants.items);
    free(pipeline->twin_code.items);
    free(pipeline->why_untouched);
    free(pipeline->why_no_twin);
    pthread_mutex_destroy(&pipeline->lock);
}

static void *copy_bytes(struct task *task, const void *bytes, size_t size)
{
    void *copy = allocate(task, size, 1);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

struct shadow_pipeline *pipeline_create(const char *entry_point, const VkSpecializationInfo *constants,
                                        const void *chain)
{
    struct shadow_pipeline *pipeline = object_create(sizeof *pipeline, destroy_pipeline);
    if (!pipeline)
        return NULL;
    pthread_mutex_init(&pipeline->lock, NULL);
    pipeline->symbols_in_trace = SYMBOLS_NOT_WRITTEN;

    struct task task = {0};
    pipeline->recipe.entry_point = copy_string(&task, entry_point ? entry_point : "main");
    if (constants) {
        size_t map_size = constants->mapEntryCount * sizeof *constants->pMapEntries;
        pipeline->recipe.specialisation = (VkSpecializationInfo){
            .mapEntryCount = constants->mapEntryCount,
            .pMapEntries = copy_bytes(&task, constants->pMapEntries, map_size),
            .dataSize = constants->dataSize,
            .pData = copy_bytes(&task, constants->pData, constants->dataSize),
        };
    }

    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *subgroups =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    pipeline->subgroup_size = subgroups ? subgroups->requiredSubgroupSize : 0;
    if (!is_known_chain(chain))
        pipeline->obstacle = HAS_UNKNOWN_OPTION;
    if (session_check(&task))
        return pipeline;

    object_release(NULL, pipeline); /* it has nothing of the device's yet */
    return NULL;
}

/* Slang calls each pipeline 'Unnamed compute pipeline (program="file:function")'. */
static bool is_placeholder(const char *name)
{
    return strncmp(name, "Unnamed ", strlen("Unnamed ")) == 0;
}

/* Returns "" if there is none. */
static struct brief quoted_part(const char *name)
{
    const char *quote = strchr(name, '"');
    return quote ? brief("%.*s", (int)strcspn(quote + 1, "\""), quote + 1) : brief("%s", "");
}

struct brief pipeline_name(const struct shadow_pipeline *pipeline)
{
    if (!pipeline)
        return brief(UNKNOWN_KERNEL);
    const struct shadow_module *module = pipeline->module;
    const char *entry_point = pipeline->recipe.entry_point;
    uint64_t code = (module ? module->hash : 0) + string_key(entry_point);

    const char *given = pipeline->object.name;
    if (given && !is_placeholder(given))
        return distinct_name(given, code);
    if (strcmp(entry_point, "main") != 0)
        return distinct_name(entry_point, code);
    const char *function =
        pipeline->function_name; /* Slang calls every entry point main, but not its function */
    if (function && *function && strcmp(function, "main") != 0)
        return distinct_name(function, code);
    if (given && *quoted_part(given).text)
        return distinct_name(quoted_part(given).text, code);
    if (!module)
        return brief(UNKNOWN_KERNEL);
    if (module->object.name)
        return distinct_name(module->object.name, code);
    if (pipeline->symbols.files.count > 0)
        return distinct_name(pipeline->symbols.files.items[0].name, code);
    return brief("kernel-%08" PRIx32, short_hash(module));
}

/* ---- Robustness ---- */

static unsigned buffer_robustness(VkPipelineRobustnessBufferBehaviorEXT asked, unsigned of_device)
{
    switch (asked) {
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT: return 0;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT: return ROBUST_BUFFERS;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT:
        return ROBUST_BUFFERS | ROBUST_BUFFERS_2;
    default: return of_device & (ROBUST_BUFFERS | ROBUST_BUFFERS_2);
    }
}

static unsigned image_robustness(VkPipelineRobustnessImageBehaviorEXT asked, unsigned of_device)
{
    switch (asked) {
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT: return 0;
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_EXT: return ROBUST_IMAGES;
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT:
        return ROBUST_IMAGES | ROBUST_IMAGES_2;
    default: return of_device & (ROBUST_IMAGES | ROBUST_IMAGES_2);
    }
}

/* A job has one setting for both kinds of buffer, so it gets the stronger. */
unsigned pipeline_robustness(const struct layer_device *device, const struct shadow_pipeline *pipeline)
{
    const VkPipelineRobustnessCreateInfoEXT *asked = &pipeline->recipe.robustness;
    unsigned of_device = device->setup.robustness;
    return buffer_robustness(asked->storageBuffers, of_device) |
           buffer_robustness(asked->uniformBuffers, of_device) | image_robustness(asked->images, of_device);
}

/* The stage's structure overrules the pipeline's. */
static void read_robustness(struct recipe *recipe, const VkComputePipelineCreateInfo *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    const VkPipelineRobustnessCreateInfoEXT *asked = find_in_chain(info->stage.pNext, type);
    if (!asked)
        asked = find_in_chain(info->pNext, type);
    if (asked)
        recipe->robustness = *asked;
}

/* ---- Pipelines ---- */

/* Flags in the chain overrule those in the structure. */
static uint64_t flags_of(const VkComputePipelineCreateInfo *info)
{
    const VkPipelineCreateFlags2CreateInfoKHR *chained =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return chained ? chained->flags : info->flags;
}

/* The driver then ignores the stage's code, which may be anything. */
static bool is_from_binaries(const VkComputePipelineCreateInfo *info)
{
    const VkPipelineBinaryInfoKHR *binaries =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries && binaries->binaryCount > 0;
}

static const char *find_obstacle(const struct shadow_pipeline *pipeline,
                                 const VkComputePipelineCreateInfo *info)
{
    uint64_t flags = flags_of(info);
    if (flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)
        return USES_DESCRIPTOR_BUFFERS;
    if (flags & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT)
        return USES_DESCRIPTOR_HEAPS;
    if (is_from_binaries(info))
        return "it was made from pipeline binaries, without SPIR-V";
    if (!pipeline->module)
        return "it was made from a module's identifier, without SPIR-V";
    if (!pipeline->layout)
        return HAS_NO_SHADOW;
    if ((flags & ~(KEPT_FLAGS | DROPPED_FLAGS)) || !is_known_chain(info->pNext))
        return HAS_UNKNOWN_OPTION;
    return pipeline->obstacle;
}

struct shadow_pipeline *shadow_of_pipeline(struct layer_device *device,
                                           const VkComputePipelineCreateInfo *info)
{
    const VkPipelineShaderStageCreateInfo *stage = &info->stage;
    struct shadow_pipeline *pipeline =
        pipeline_create(stage->pName, stage->pSpecializationInfo, stage->pNext);
    if (!pipeline)
        return NULL;

    lock_device(device);
    pipeline->module = is_from_binaries(info) ? NULL : module_of_stage(device, stage);
    pipeline->layout = object_retain(find_pipeline_layout(device, info->layout));
    unlock_device(device);

    uint64_t flags = flags_of(info);
    pipeline->recipe.flags = flags & KEPT_FLAGS;
    pipeline->recipe.stage_flags = stage->flags;
    read_robustness(&pipeline->recipe, info);
    pipeline->full_subgroups = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    pipeline->uses_no_sets =
        flags & (VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT | VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT);
    pipeline->obstacle = find_obstacle(pipeline, info);
    return pipeline;
}
