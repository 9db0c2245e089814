/* Hooks that shadow each compute pipeline. The driver gets the program's create info as it is, but for a
 * kernel that is its own twin.
 *
 * A program that asks for a pipeline's statistics or machine code is told of the code that will run. That is
 * how to measure what a watch costs, and for that the twin is made at once. */
#include "gpu/capture/layer/pipeline_hooks.h"

#include "gpu/capture/layer/session.h"
#include "gpu/capture/layer/twins.h"

/* Needs the device's lock. */
static void make_twin_if_inspected(struct layer_device *device, struct shadow_pipeline *pipeline)
{
    const uint64_t inspected = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                               VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    if (!pipeline || !(pipeline->recipe.flags & inspected))
        return;

    pipeline_read(device, pipeline);
    if (pipeline_logs(pipeline) && session_reads_logs() &&
        session_chooses_kernel(pipeline_name(pipeline).text))
        pipeline_make_twin(device, pipeline);
}

/* One of the pipelines that a call makes. */
struct request {
    struct shadow_pipeline *shadow;
    struct twin_parts parts;
};

/* `made` is null if the driver did not make this one. It may make some even in a call that fails. */
static void finish_request(struct layer_device *device, struct request *request, VkPipeline made)
{
    if (request->parts.module)
        device->next.DestroyShaderModule(device->handle, request->parts.module, NULL);

    lock_device(device);
    if (made) {
        make_twin_if_inspected(device, request->shadow);
        object_register(device, request->shadow, VK_OBJECT_TYPE_PIPELINE, HANDLE(made), NULL);
    } else {
        object_release(device, request->shadow);
    }
    unlock_device(device);
}

static VkResult hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                            const VkComputePipelineCreateInfo *given,
                                            const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    VkComputePipelineCreateInfo *infos = layer_allocate(count, sizeof *infos);
    struct request *requests = infos ? layer_allocate(count, sizeof *requests) : NULL;
    int own_twins = 0;
    for (uint32_t i = 0; requests && i < count; i++) {
        infos[i] = given[i];
        requests[i].shadow = shadow_of_pipeline(device, &given[i]);
        if (make_own_twin(device, requests[i].shadow, &requests[i].parts, &infos[i]))
            own_twins++;
    }

    session_state()->compiling += own_twins;
    VkResult result =
        device->next.CreateComputePipelines(handle, cache, count, own_twins ? infos : given, allocator, made);
    session_state()->compiling -= own_twins;

    for (uint32_t i = 0; requests && i < count; i++)
        finish_request(device, &requests[i], made[i]);
    free(requests);
    free(infos);
    return result;
}

DEFINE_DESTROY_HOOK(Pipeline, VK_OBJECT_TYPE_PIPELINE)

/* ---- Statistics and machine code ---- */

static VkPipeline twin_or_original(struct layer_device *device, VkPipeline handle)
{
    lock_device(device);
    const struct shadow_pipeline *pipeline = object_find(device, VK_OBJECT_TYPE_PIPELINE, HANDLE(handle));
    bool has_twin = pipeline && pipeline->has_tried_twin && pipeline->twin;
    unlock_device(device);
    return has_twin ? pipeline->twin : handle;
}

/* Defines hook_Name for a command that lists the items of type Item that an Info asks for. */
#define DEFINE_INSPECTION_HOOK(Name, Info, Item)                                                             \
    static VkResult hook_##Name(VkDevice handle, const Vk##Info *given, uint32_t *count, Vk##Item *items)    \
    {                                                                                                        \
        struct layer_device *device = device_of(handle);                                                     \
        Vk##Info info = *given;                                                                              \
        info.pipeline = twin_or_original(device, given->pipeline);                                           \
        return device->next.Name(handle, &info, count, items);                                               \
    }

DEFINE_INSPECTION_HOOK(GetPipelineExecutablePropertiesKHR, PipelineInfoKHR, PipelineExecutablePropertiesKHR)
DEFINE_INSPECTION_HOOK(GetPipelineExecutableStatisticsKHR, PipelineExecutableInfoKHR,
                       PipelineExecutableStatisticKHR)
DEFINE_INSPECTION_HOOK(GetPipelineExecutableInternalRepresentationsKHR, PipelineExecutableInfoKHR,
                       PipelineExecutableInternalRepresentationKHR)

const struct hook pipeline_hooks[] = {
    HOOK(CreateComputePipelines),
    HOOK(DestroyPipeline),
    HOOK(GetPipelineExecutablePropertiesKHR),
    HOOK(GetPipelineExecutableStatisticsKHR),
    HOOK(GetPipelineExecutableInternalRepresentationsKHR),
    {0},
};
