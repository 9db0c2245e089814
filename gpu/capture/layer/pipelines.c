/* Hooks that instrument compute pipelines: each kernel is reflected and rewritten, and the driver is given
 * the new code in place of the program's. That takes long, so it is done outside the device's lock. Graphics
 * pipelines only get a note. */
#include "gpu/capture/layer/pipelines.h"

#include "gpu/capture/layer/session.h"
#include "gpu/spirv/passes/rewrite.h"
#include "trace/query/only.h"

/* The first half of a module's hash, which names one that has no name. */
static uint32_t short_hash(const struct shadow_module *module)
{
    return (uint32_t)(module->hash >> 32);
}

struct brief pipeline_name(const struct shadow_pipeline *pipeline)
{
    if (pipeline->object.name)
        return brief("%s", pipeline->object.name);
    if (pipeline->module->object.name)
        return brief("%s", pipeline->module->object.name);
    if (pipeline->symbols.files.count > 0)
        return brief("%s", pipeline->symbols.files.items[0].name);
    return brief("kernel-%08" PRIx32, short_hash(pipeline->module));
}

/* ---- Reading a kernel ---- */

static void copy_constants(struct task *task, const VkSpecializationInfo *given,
                           specialisation_list *constants)
{
    for (uint32_t i = 0; i < given->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
        struct specialisation constant = {.id = entry->constantID};
        memcpy(&constant.value.bits, (const char *)given->pData + entry->offset,
               MIN(entry->size, sizeof constant.value.bits));
        (void)LIST_PUSH(task, constants, constant);
    }
}

static bool reflect_stage(struct task *task, struct shadow_pipeline *pipeline,
                          const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->pSpecializationInfo)
        copy_constants(task, stage->pSpecializationInfo, &pipeline->constants);

    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *subgroups = find_in_chain(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    pipeline->subgroup_size = subgroups ? subgroups->requiredSubgroupSize : 0;
    pipeline->full_subgroups = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

    const struct shadow_module *module = pipeline->module;
    return spirv_reflect(task, (const uint8_t *)module->words, module->count * sizeof *module->words,
                         stage->pName, &pipeline->constants, &pipeline->interface);
}

/* ---- Instrumenting it ---- */

/* Rewrites the kernel to log into our set, and fills in the pipeline's symbols. */
static bool rewrite_kernel(struct task *task, struct shadow_pipeline *pipeline, struct rewritten *rewritten)
{
    const struct shadow_module *module = pipeline->module;
    bool has_debug_binding = find_debug_binding(&pipeline->interface);
    if (has_debug_binding && !session_symbols_for(task, module->words, module->count, &pipeline->symbols))
        return false;

    struct rewrite_options options = {
        .set = pipeline->layout->set_count,
        .watches = session_state()->watches,
        .constants = &pipeline->constants,
        .host_describes = !has_debug_binding,
        .unfiltered = !session_only(),
    };
    return spirv_rewrite(task, module->words, module->count, &pipeline->interface, &options,
                         &pipeline->symbols, rewritten);
}

/* Returns why the layer may not bind a log for the kernel, or NULL if it may. */
static const char *why_no_log(const struct shadow_pipeline *pipeline)
{
    const struct shadow_pipeline_layout *layout = pipeline->layout;
    const struct binding *debug = find_debug_binding(&pipeline->interface);
    if (debug && debug->set < layout->set_count && find_binding(layout->sets[debug->set], debug->number))
        return "the program binds its debug buffer itself";
    return layout->why_not_extended;
}

/* Points `info` at a new module of the rewritten code, and at the extended layout. */
static bool substitute_code(struct task *task, const struct layer_device *device,
                            const struct shadow_pipeline *pipeline, struct rewritten *rewritten,
                            VkComputePipelineCreateInfo *info)
{
    const char *obstacle = why_no_log(pipeline);
    if (obstacle)
        return task_fail(task, GPUTRACE_E_LIMIT, "%s", obstacle);
    if (device_is_cpu(device))
        drop_runtime_fences(rewritten);

    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = rewritten->words.count * sizeof(uint32_t),
        .pCode = rewritten->words.items,
    };
    VkShaderModule module;
    if (!VK_TRY(task, &device->next, CreateShaderModule, device->handle, &code, NULL, &module))
        return false;

    /* Code that the stage carried itself gives way to the module. */
    const VkBaseInStructure *first = info->stage.pNext;
    if (first && first->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)
        info->stage.pNext = first->pNext;
    info->stage.module = module;
    info->layout = pipeline->layout->extended;
    return true;
}

static void set_log_needs(struct shadow_pipeline *pipeline, const struct rewritten *rewritten)
{
    struct log_needs *needs = &pipeline->log_needs;
    needs->logs = true;
    needs->uses_header = rewritten->uses_header;
    needs->slots_per_thread = rewritten->slots_per_thread;
    needs->shadow_words_per_group = rewritten->group_shadow_words;
    if (!session_only())
        return;

    /* A kernel that lacks the tags that --only names logs nothing. */
    struct task task = {0};
    if (!only_compile(&task, session_only(), &pipeline->symbols, pipeline->interface.group_size,
                      needs->header, NULL))
        only_nothing(needs->header);
}

/* Changes `info` if the kernel has anything to log. A failure leaves it as it was. */
static void instrument(struct task *task, const struct layer_device *device, struct shadow_pipeline *pipeline,
                       VkComputePipelineCreateInfo *info)
{
    struct rewritten rewritten = {0};
    bool has_new_code = rewrite_kernel(task, pipeline, &rewritten) && rewritten.words.count > 0;
    if (has_new_code && substitute_code(task, device, pipeline, &rewritten, info))
        set_log_needs(pipeline, &rewritten);
    free(rewritten.words.items);
}

/* ---- Compute pipelines ---- */

static void destroy_pipeline(struct layer_device *device, struct object *object)
{
    struct shadow_pipeline *pipeline = (struct shadow_pipeline *)object;
    object_release(device, pipeline->module);
    object_release(device, pipeline->layout);
    kernel_interface_free(&pipeline->interface);
    symbols_free(&pipeline->symbols);
    free(pipeline->constants.items);
    free(pipeline->why_untouched);
}

/* Returns a reference to a shadow that has its module and its layout, or NULL. */
static struct shadow_pipeline *create_shadow(struct layer_device *device,
                                             const VkComputePipelineCreateInfo *info)
{
    struct shadow_pipeline *pipeline = object_create(sizeof *pipeline, destroy_pipeline);
    if (!pipeline)
        return NULL;
    pipeline->symbols_in_trace = SYMBOLS_NOT_WRITTEN;

    lock_device(device);
    pipeline->module = module_of_stage(device, &info->stage);
    pipeline->layout = object_retain(find_pipeline_layout(device, info->layout));
    if (!pipeline->module || !pipeline->layout) {
        object_release(device, pipeline);
        pipeline = NULL;
    }
    unlock_device(device);

    if (!pipeline)
        session_note("a pipeline ran untouched: it was made without SPIR-V");
    return pipeline;
}

/* Returns a reference to the shadow of a pipeline that is about to be made from `info`, which it may change.
 */
static struct shadow_pipeline *prepare_pipeline(struct layer_device *device,
                                                VkComputePipelineCreateInfo *info)
{
    struct shadow_pipeline *pipeline = create_shadow(device, info);
    if (!pipeline)
        return NULL;

    struct task task = {0};
    if (reflect_stage(&task, pipeline, &info->stage))
        instrument(&task, device, pipeline, info);
    if (task.failed) {
        pipeline->why_untouched = strdup(task.error.message);
        session_state()->untouched_pipelines++;
    }
    return pipeline;
}

/* Takes over the reference that prepare_pipeline() gave. `made` is null if the driver did not make this one.
 */
static void finish_pipeline(struct layer_device *device, struct shadow_pipeline *pipeline,
                            const VkComputePipelineCreateInfo *info, VkPipeline made)
{
    if (pipeline_logs(pipeline)) {
        device->next.DestroyShaderModule(device->handle, info->stage.module, NULL);
        if (made)
            session_state()->logging_pipelines++;
    }

    lock_device(device);
    if (made)
        object_register(device, pipeline, VK_OBJECT_TYPE_PIPELINE, HANDLE(made), NULL);
    else
        object_release(device, pipeline);
    unlock_device(device);
}

static VkResult hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                            const VkComputePipelineCreateInfo *given,
                                            const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    VkComputePipelineCreateInfo *infos = layer_allocate(count, sizeof *infos);
    struct shadow_pipeline **shadows = layer_allocate(count, sizeof *shadows);

    VkResult result;
    if (infos && shadows) {
        for (uint32_t i = 0; i < count; i++) {
            infos[i] = given[i];
            shadows[i] = prepare_pipeline(device, &infos[i]);
        }
        result = device->next.CreateComputePipelines(handle, cache, count, infos, allocator, made);
        for (uint32_t i = 0; i < count; i++)
            finish_pipeline(device, shadows[i], &infos[i], made[i]);
    } else {
        result = device->next.CreateComputePipelines(handle, cache, count, given, allocator, made);
    }
    free(shadows);
    free(infos);
    return result;
}

DEFINE_DESTROY_HOOK(Pipeline, VK_OBJECT_TYPE_PIPELINE)

/* ---- Graphics pipelines ---- */

/* Returns the name of the last stage that seems to have logging calls, or "" if none does. */
static struct brief find_logging_stage(struct layer_device *device, const VkGraphicsPipelineCreateInfo *infos,
                                       uint32_t count)
{
    struct brief name = {""};
    lock_device(device);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t stage = 0; stage < infos[i].stageCount; stage++) {
            struct shadow_module *module = module_of_stage(device, &infos[i].pStages[stage]);
            if (module && spirv_may_log(module->words, module->count))
                name = module->object.name ? brief("%s", module->object.name)
                                           : brief("shader-%08" PRIx32, short_hash(module));
            object_release(device, module);
        }
    }
    unlock_device(device);
    return name;
}

static VkResult hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                             const VkGraphicsPipelineCreateInfo *infos,
                                             const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    struct brief logging_stage = find_logging_stage(device, infos, count);
    if (*logging_stage.text)
        session_note("%s ran untouched: it is a graphics stage", logging_stage.text);
    else if (session_state()->watches)
        session_note("graphics stages ran untouched: only compute kernels are watched");
    return device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
}

const struct hook pipeline_hooks[] = {
    HOOK(CreateComputePipelines),
    HOOK(CreateGraphicsPipelines),
    HOOK(DestroyPipeline),
    {0},
};
