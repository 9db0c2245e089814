#include "gpu/capture/layer/pipelines.h"

#include "trace/base/checksum.h"
#include "trace/query/only.h"

/* ---- Modules and names ---- */

static struct shadow_module *shadow_module(const VkShaderModuleCreateInfo *info)
{
    struct shadow_module *module = object_create(sizeof *module + info->codeSize, NULL);
    if (module) {
        module->count = info->codeSize / sizeof *module->words;
        module->hash = checksum(memcpy(module->words, info->pCode, info->codeSize), info->codeSize);
    }
    return module;
}

VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    VkResult result = device_of(handle)->next.CreateShaderModule(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_shadow(handle, shadow_module(info), VK_OBJECT_TYPE_SHADER_MODULE, HANDLE(*made));
    return result;
}

DESTROY_HOOK(ShaderModule, SHADER_MODULE)

/* Returns a reference. A stage may carry its code itself. */
static struct shadow_module *module_of_stage(struct layer_device *device,
                                             const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *code =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code && !stage->module)
        return shadow_module(code);
    return object_retain(object_find(device, VK_OBJECT_TYPE_SHADER_MODULE, HANDLE(stage->module)));
}

VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct layer_device *device = lock_device(handle);
    struct object *object = object_find(device, info->objectType, info->objectHandle);
    if (object) {
        free(object->name);
        object->name = info->pObjectName && *info->pObjectName ? strdup(info->pObjectName) : NULL;
    }
    unlock_device(device);
    return device->next.SetDebugUtilsObjectNameEXT ? device->next.SetDebugUtilsObjectNameEXT(handle, info)
                                                   : VK_SUCCESS;
}

struct brief pipeline_name(const struct shadow_pipeline *pipeline)
{
    const char *name = pipeline->object.name ? pipeline->object.name : pipeline->module->object.name;
    if (name || pipeline->symbols.files.count)
        return brief("%s", name ? name : pipeline->symbols.files.items[0].name);
    return brief("kernel-%08" PRIx64, pipeline->module->hash >> 32);
}

/* ---- Layouts ---- */

static void destroy_layout(struct layer_device *device, struct object *object)
{
    struct shadow_pipeline_layout *layout = (struct shadow_pipeline_layout *)object;
    device->next.DestroyPipelineLayout(device->handle, layout->extended, NULL);
    for (uint32_t i = 0; i < layout->set_count; i++)
        object_release(device, layout->sets[i]);
}

static const char *why_no_room(const struct layer_device *device, const struct shadow_pipeline_layout *layout)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    uint64_t storage_buffers = 0;
    for (uint32_t i = 0; i < layout->set_count; i++) {
        if (layout->sets[i] && layout->sets[i]->in_descriptor_buffer)
            return "it uses descriptor buffers";
        storage_buffers += layout->sets[i] ? layout->sets[i]->storage_buffers : 0;
    }
    if (layout->set_count >= MIN(limits->maxBoundDescriptorSets, MAX_SETS))
        return "its layout has no free descriptor set";
    return storage_buffers >= limits->maxPerStageDescriptorStorageBuffers
               ? "its layout has no room for another storage buffer"
               : NULL;
}

/* It is made now, since the program may destroy its set layouts before it makes a pipeline. */
static void extend_layout(struct layer_device *device, VkPipelineLayoutCreateInfo info,
                          struct shadow_pipeline_layout *layout)
{
    VkDescriptorSetLayout sets[MAX_SETS];
    for (; layout->set_count < MIN(info.setLayoutCount, MAX_SETS); layout->set_count++) {
        sets[layout->set_count] = info.pSetLayouts[layout->set_count];
        layout->sets[layout->set_count] = object_retain(
            object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, HANDLE(sets[layout->set_count])));
    }
    if ((layout->why_not = why_no_room(device, layout)))
        return;
    sets[info.setLayoutCount++] = device->log_layout;
    info.pSetLayouts = sets;
    if (!device->log_layout ||
        device->next.CreatePipelineLayout(device->handle, &info, NULL, &layout->extended) != VK_SUCCESS) {
        layout->extended = VK_NULL_HANDLE;
        layout->why_not = "the driver refused a larger layout";
    }
}

VkResult hook_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    VkResult result = device_of(handle)->next.CreatePipelineLayout(handle, info, allocator, made);
    struct shadow_pipeline_layout *layout =
        result == VK_SUCCESS ? object_create(sizeof *layout, destroy_layout) : NULL;
    if (layout) {
        struct layer_device *device = lock_device(handle);
        extend_layout(device, *info, layout);
        object_register(device, layout, VK_OBJECT_TYPE_PIPELINE_LAYOUT, HANDLE(*made), NULL);
        unlock_device(device);
    }
    return result;
}

DESTROY_HOOK(PipelineLayout, PIPELINE_LAYOUT)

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

static bool reflect(struct task *task, struct shadow_pipeline *pipeline,
                    const VkPipelineShaderStageCreateInfo *stage)
{
    const VkSpecializationInfo *given = stage->pSpecializationInfo;
    for (uint32_t i = 0; given && i < given->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
        struct specialisation constant = {.id = entry->constantID};
        memcpy(&constant.value.bits, (const char *)given->pData + entry->offset,
               MIN(entry->size, sizeof constant.value.bits));
        (void)LIST_PUSH(task, &pipeline->constants, constant);
    }
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *subgroups = find_in_chain(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    pipeline->subgroup_size = subgroups ? subgroups->requiredSubgroupSize : 0;
    pipeline->full_subgroups = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    const struct shadow_module *module = pipeline->module;
    return spirv_reflect(task, (const uint8_t *)module->words, module->count * sizeof *module->words,
                         stage->pName, &pipeline->constants, &pipeline->interface);
}

/* NULL if nothing stands in the way. */
static const char *why_left_alone(const struct shadow_pipeline *pipeline)
{
    const struct binding *own = find_debug_binding(&pipeline->interface);
    if (own && own->set < pipeline->layout->set_count &&
        find_binding(pipeline->layout->sets[own->set], own->number))
        return "the program binds its debug buffer itself";
    return pipeline->layout->why_not;
}

/* A kernel that lacks the tags that --only names logs nothing. */
static void apply_only(struct shadow_pipeline *pipeline)
{
    struct task task = {0};
    if (session_only() && !only_compile(&task, session_only(), &pipeline->symbols,
                                        pipeline->interface.group_size, pipeline->header, NULL))
        only_nothing(pipeline->header);
}

/* Points `info` at a new module and the larger layout, if the kernel has anything to log. */
static void instrument(struct task *task, struct layer_device *device, struct shadow_pipeline *pipeline,
                       VkComputePipelineCreateInfo *info)
{
    const struct shadow_module *module = pipeline->module;
    struct rewrite_options options = {.set = pipeline->layout->set_count,
                                      .watches = session_state()->watches,
                                      .constants = &pipeline->constants,
                                      .host_describes = !find_debug_binding(&pipeline->interface),
                                      .unfiltered = !session_only()};
    struct rewritten rewritten = {0};
    bool rewrote = (!find_debug_binding(&pipeline->interface) ||
                    session_symbols_for(task, module->words, module->count, &pipeline->symbols)) &&
                   spirv_rewrite(task, module->words, module->count, &pipeline->interface, &options,
                                 &pipeline->symbols, &rewritten) &&
                   rewritten.words.count;
    if (rewrote && device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        drop_runtime_fences(&rewritten);
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                     rewritten.words.count * sizeof(uint32_t), rewritten.words.items};
    VkShaderModule made;
    if (rewrote && why_left_alone(pipeline)) {
        task_fail(task, GPUTRACE_E_LIMIT, "%s", why_left_alone(pipeline));
    } else if (rewrote &&
               VK_TRY(task, &device->next, CreateShaderModule, device->handle, &code, NULL, &made)) {
        const VkBaseInStructure *first = info->stage.pNext;
        if (first && first->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)
            info->stage.pNext = first->pNext;
        info->stage.module = made;
        info->layout = pipeline->layout->extended;
        pipeline->logs = true;
        pipeline->uses_header = rewritten.uses_header;
        pipeline->slab_words = rewritten.slab_words;
        pipeline->slots_per_thread = rewritten.slots_per_thread;
        apply_only(pipeline);
    }
    free(rewritten.words.items);
}

static struct shadow_pipeline *prepare(struct layer_device *device, VkComputePipelineCreateInfo *info)
{
    struct shadow_pipeline *pipeline = object_create(sizeof *pipeline, destroy_pipeline);
    if (!pipeline)
        return NULL;
    pthread_mutex_lock(&device->lock);
    pipeline->symbols_in_trace = NOT_WRITTEN;
    pipeline->module = module_of_stage(device, &info->stage);
    pipeline->layout =
        object_retain(object_find(device, VK_OBJECT_TYPE_PIPELINE_LAYOUT, HANDLE(info->layout)));
    if (!pipeline->module || !pipeline->layout) {
        object_release(device, pipeline);
        unlock_device(device);
        session_note("a pipeline ran untouched: it was made without SPIR-V");
        return NULL;
    }
    unlock_device(device);
    struct task task = {0};
    if (reflect(&task, pipeline, &info->stage))
        instrument(&task, device, pipeline, info);
    pipeline->why_untouched = task.failed ? strdup(task.error.message) : NULL;
    session_state()->untouched_pipelines += task.failed;
    return pipeline;
}

VkResult hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *given,
                                     const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    VkComputePipelineCreateInfo *infos = layer_allocate(count, sizeof *infos);
    struct shadow_pipeline **shadows = infos ? layer_allocate(count, sizeof *shadows) : NULL;
    for (uint32_t i = 0; shadows && i < count; i++) {
        infos[i] = given[i];
        shadows[i] = prepare(device, &infos[i]);
    }
    VkResult result =
        device->next.CreateComputePipelines(handle, cache, count, shadows ? infos : given, allocator, made);
    pthread_mutex_lock(&device->lock);
    for (uint32_t i = 0; shadows && i < count; i++) {
        if (shadows[i] && shadows[i]->logs)
            device->next.DestroyShaderModule(handle, infos[i].stage.module, NULL);
        session_state()->logging_pipelines += made[i] && shadows[i] && shadows[i]->logs;
        if (made[i])
            object_register(device, shadows[i], VK_OBJECT_TYPE_PIPELINE, HANDLE(made[i]), NULL);
        else
            object_release(device, shadows[i]);
    }
    unlock_device(device);
    free(shadows);
    free(infos);
    return result;
}

DESTROY_HOOK(Pipeline, PIPELINE)

VkResult hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = lock_device(handle);
    struct brief logging = {""};
    for (const VkGraphicsPipelineCreateInfo *info = infos; info < infos + count; info++) {
        for (uint32_t i = 0; i < info->stageCount; i++) {
            struct shadow_module *module = module_of_stage(device, &info->pStages[i]);
            if (module && spirv_may_log(module->words, module->count))
                logging = module->object.name ? brief("%s", module->object.name)
                                              : brief("shader-%08" PRIx64, module->hash >> 32);
            object_release(device, module);
        }
    }
    unlock_device(device);
    if (*logging.text)
        session_note("%s ran untouched: it is a graphics stage", logging.text);
    else if (session_state()->watches)
        session_note("graphics stages ran untouched: only compute kernels are watched");
    return device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
}
