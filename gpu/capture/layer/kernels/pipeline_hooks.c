/* Hooks that shadow each compute pipeline. The driver gets the program's create info as it is, but for a
 * kernel that is its own twin. */
#include "gpu/capture/layer/kernels/pipeline_hooks.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/kernels/twins.h"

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
    if (made)
        object_register(device, request->shadow, VK_OBJECT_TYPE_PIPELINE, HANDLE(made), NULL);
    else
        object_release(device, request->shadow);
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

const struct hook pipeline_hooks[] = {
    HOOK(CreateComputePipelines),
    HOOK(DestroyPipeline),
    {0},
};
