/* Reads a pipeline's kernel, rewrites it, and has the driver compile the result. */
#include "gpu/capture/layer/kernels/twins.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/kernels/address_sources.h"
#include "gpu/vulkan/quirks.h"
#include "trace/query/only.h"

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

/* Returns NULL if the module does not name it. */
static const char *find_name(const struct shadow_module *module, uint32_t id)
{
    const uint32_t *words = module->words;
    for (size_t at = SPIRV_HEADER_WORDS; instruction_fits(words, module->count, at);
         at += word_count(words + at))
        if (opcode(words + at) == SpvOpName && operand_of(words + at, 0) == id)
            return string_operand(words + at, 1);
    return NULL;
}

static bool reflect_kernel(struct task *task, struct shadow_pipeline *pipeline)
{
    const struct shadow_module *module = pipeline->module;
    struct kernel_interface *kernel = &pipeline->interface;
    copy_constants(task, &pipeline->recipe.specialisation, &pipeline->constants);
    if (!spirv_reflect(task, (const uint8_t *)module->words, module->count * sizeof *module->words,
                       pipeline->recipe.entry_point, &pipeline->constants, kernel)) {
        kernel_interface_free(kernel);
        *kernel = (struct kernel_interface){0};
        return false;
    }

    pipeline->function_name = find_name(module, kernel->entry_id);
    if (session_records() && (kernel->addresses.reads || kernel->addresses.writes))
        pipeline->may_load_addresses = spirv_may_load_addresses(module->words, module->count);
    return true;
}

/* Rewrites the kernel to log into our set, and fills in the pipeline's symbols. */
static bool rewrite_kernel(struct task *task, const struct layer_device *device,
                           struct shadow_pipeline *pipeline, struct rewritten *rewritten)
{
    const struct shadow_module *module = pipeline->module;
    bool has_debug_binding = find_debug_binding(&pipeline->interface);
    if (has_debug_binding && !session_symbols_for(task, module->words, module->count, &pipeline->symbols))
        return false;

    struct rewrite_options options = {
        .set = pipeline->layout ? pipeline->layout->set_count : 0,
        .watches = session_state()->watches,
        .loop_limit = session_state()->loop_limit,
        .constants = &pipeline->constants,
        .host_describes = !has_debug_binding,
        .unfiltered = !session_only(),
    };
    if (!spirv_rewrite(task, module->words, module->count, &pipeline->interface, &options, &pipeline->symbols,
                       rewritten))
        return false;
    if (prefers_rolled_loops(&device->properties))
        keep_loops_rolled(rewritten);
    return true;
}

/* Returns why the layer may not bind a log for the kernel, or NULL if it may. */
static const char *why_no_log(const struct shadow_pipeline *pipeline)
{
    if (pipeline->obstacle)
        return pipeline->obstacle;
    const struct shadow_pipeline_layout *layout = pipeline->layout;
    const struct binding *debug = find_debug_binding(&pipeline->interface);
    if (debug && debug->set < layout->set_count && find_binding(layout->sets[debug->set], debug->number))
        return "the program binds its debug buffer itself";
    return layout->why_not_extended;
}

static void set_log_needs(struct shadow_pipeline *pipeline, const struct rewritten *rewritten)
{
    struct log_needs *needs = &pipeline->log_needs;
    needs->logs = true;
    needs->uses_header = rewritten->uses_header;
    needs->logs_inline = rewritten->logs_inline;
    needs->slots_per_thread = rewritten->slots_per_thread;
    if (!session_only())
        return;

    /* A kernel that lacks the tags that --only names logs nothing. */
    struct task task = {0};
    if (!only_compile(&task, session_only(), &pipeline->symbols, pipeline->interface.group_size,
                      needs->header, NULL))
        only_nothing(needs->header);
}

/* Keeps the code for a twin, if the kernel has anything to log. Fails if it has and cannot be given a log. */
static void instrument(struct task *task, const struct layer_device *device, struct shadow_pipeline *pipeline)
{
    struct rewritten rewritten = {0};
    bool has_new_code = rewrite_kernel(task, device, pipeline, &rewritten) && rewritten.words.count > 0;
    pipeline->unchecked = rewritten.unchecked;
    if (has_new_code && why_no_log(pipeline))
        task_fail(task, GPUTRACE_E_LIMIT, "%s", why_no_log(pipeline));
    if (!has_new_code || task->failed) {
        rewritten_free(&rewritten);
        return;
    }

    if (device_is_cpu(device))
        drop_runtime_fences(&rewritten);
    set_log_needs(pipeline, &rewritten);
    pipeline->twin_code = rewritten.words;
    pipeline->plan = rewritten.plan;
    pipeline->notes = rewritten.notes;
}

/* Returns a copy of the task's error. Without one the dispatch would pass for watched, so that is checked. */
static char *reason_of(const struct task *failed)
{
    struct task task = {0};
    char *reason = copy_string(&task, failed->error.message);
    session_check(&task);
    session_state()->untouched_pipelines++;
    return reason;
}

static void read_kernel(const struct layer_device *device, struct shadow_pipeline *pipeline)
{
    struct task task = {0};
    if (!pipeline->module)
        task_fail(&task, GPUTRACE_E_LIMIT, "%s", pipeline->obstacle);
    else if (reflect_kernel(&task, pipeline))
        instrument(&task, device, pipeline);

    if (task.failed)
        pipeline->why_untouched = reason_of(&task);
    if (pipeline_logs(pipeline))
        session_state()->logging_pipelines++;
}

/* ---- Adapting a create info ---- */

/* Returns a chain that asks for the pipeline's size of subgroup, which is empty if it asks for none. */
static void *chain_subgroup_size(const struct shadow_pipeline *pipeline, struct twin_parts *parts)
{
    parts->subgroups = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = pipeline->subgroup_size,
    };
    return pipeline->subgroup_size ? &parts->subgroups : NULL;
}

/* Gives it the twin's code and layout. Its stage gets a new chain, since the program's may hold code. */
static bool adapt_pipeline(struct task *task, const struct layer_device *device,
                           const struct shadow_pipeline *pipeline, struct twin_parts *parts,
                           VkComputePipelineCreateInfo *info)
{
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = pipeline->twin_code.count * sizeof(uint32_t),
        .pCode = pipeline->twin_code.items,
    };
    VkShaderModule module;
    if (!VK_TRY(task, &device->next, CreateShaderModule, device->handle, &code, NULL, &module))
        return false;

    const struct recipe *recipe = &pipeline->recipe;
    void *chain = chain_subgroup_size(pipeline, parts);
    parts->module = module;
    parts->robustness = recipe->robustness;
    parts->robustness.pNext = chain;
    info->layout = pipeline->layout->extended;
    info->stage = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .pNext = recipe->robustness.sType ? &parts->robustness : chain,
        .flags = recipe->stage_flags,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = module,
        .pName = recipe->entry_point,
        .pSpecializationInfo = &recipe->specialisation,
    };
    return true;
}

/* Gives it the twin's code and sets. */
static void adapt_shader(const struct layer_device *device, const struct shadow_pipeline *pipeline,
                         struct twin_parts *parts, VkShaderCreateInfoEXT *info)
{
    list_extended_sets(device, pipeline->layout, parts->sets);
    info->pNext = chain_subgroup_size(pipeline, parts);
    info->codeSize = pipeline->twin_code.count * sizeof(uint32_t);
    info->pCode = pipeline->twin_code.items;
    info->setLayoutCount = pipeline->layout->set_count + 1;
    info->pSetLayouts = parts->sets;
}

/* ---- Compiling a twin ---- */

static bool compile_pipeline(struct task *task, const struct layer_device *device,
                             struct shadow_pipeline *pipeline)
{
    /* Only a device that has the structure has flags that need it. */
    VkPipelineCreateFlags2CreateInfoKHR flags = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
        .flags = pipeline->recipe.flags,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = flags.flags > UINT32_MAX ? &flags : NULL,
        .flags = (VkPipelineCreateFlags)flags.flags,
    };
    struct twin_parts parts = {0};
    if (!adapt_pipeline(task, device, pipeline, &parts, &info))
        return false;

    bool is_made = VK_TRY(task, &device->next, CreateComputePipelines, device->handle, VK_NULL_HANDLE, 1,
                          &info, NULL, &pipeline->twin);
    device->next.DestroyShaderModule(device->handle, parts.module, NULL);
    return is_made;
}

static bool compile_shader_object(struct task *task, const struct layer_device *device,
                                  struct shadow_pipeline *pipeline)
{
    const struct recipe *recipe = &pipeline->recipe;
    VkShaderCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .flags = (uint32_t)recipe->flags,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .pName = recipe->entry_point,
        .pushConstantRangeCount = (uint32_t)recipe->push_ranges.count,
        .pPushConstantRanges = recipe->push_ranges.items,
        .pSpecializationInfo = &recipe->specialisation,
    };
    struct twin_parts parts = {0};
    adapt_shader(device, pipeline, &parts, &info);
    return VK_TRY(task, &device->next, CreateShadersEXT, device->handle, 1, &info, NULL,
                  &pipeline->twin_shader);
}

static void compile_twin(const struct layer_device *device, struct shadow_pipeline *pipeline)
{
    struct task task = {0};
    session_state()->compiling++;
    bool is_made = pipeline->is_shader_object ? compile_shader_object(&task, device, pipeline)
                                              : compile_pipeline(&task, device, pipeline);
    session_state()->compiling--;

    if (!is_made)
        pipeline->why_no_twin = reason_of(&task);
    free(pipeline->twin_code.items);
    pipeline->twin_code = (word_list){0};
}

/* ---- Doing each once ---- */

typedef void pipeline_step(const struct layer_device *device, struct shadow_pipeline *pipeline);

/* A second thread that needs the same step waits for the first. */
static void run_once(struct layer_device *device, struct shadow_pipeline *pipeline, pipeline_step *step,
                     bool *is_done)
{
    if (*is_done)
        return;
    unlock_device(device);
    pthread_mutex_lock(&pipeline->lock);
    if (!*is_done)
        step(device, pipeline);
    lock_device(device);
    *is_done = true;
    pthread_mutex_unlock(&pipeline->lock);
}

void pipeline_read(struct layer_device *device, struct shadow_pipeline *pipeline)
{
    run_once(device, pipeline, read_kernel, &pipeline->is_read);
}

const char *pipeline_make_twin(struct layer_device *device, struct shadow_pipeline *pipeline)
{
    assert(pipeline->is_read && pipeline_logs(pipeline));
    if (pipeline->is_own_twin)
        return NULL;
    run_once(device, pipeline, compile_twin, &pipeline->has_tried_twin);
    if (pipeline->twin || pipeline->twin_shader)
        return NULL;
    return pipeline->why_no_twin ? pipeline->why_no_twin : "memory ran out";
}

/* ---- Kernels that are their own twins ---- */

static bool must_be_own_twin(struct layer_device *device, struct shadow_pipeline *pipeline)
{
    if (!pipeline || pipeline->obstacle || !spirv_may_log(pipeline->module->words, pipeline->module->count))
        return false;
    lock_device(device);
    pipeline_read(device, pipeline);
    unlock_device(device);
    return pipeline_logs(pipeline) && find_debug_binding(&pipeline->interface);
}

bool make_own_twin(struct layer_device *device, struct shadow_pipeline *pipeline, struct twin_parts *parts,
                   VkComputePipelineCreateInfo *info)
{
    if (!must_be_own_twin(device, pipeline))
        return false;
    struct task task = {0};
    pipeline->is_own_twin = adapt_pipeline(&task, device, pipeline, parts, info);
    return session_check(&task);
}

bool make_own_twin_shader(struct layer_device *device, struct shadow_pipeline *pipeline,
                          struct twin_parts *parts, VkShaderCreateInfoEXT *info)
{
    if (!must_be_own_twin(device, pipeline))
        return false;
    adapt_shader(device, pipeline, parts, info);
    pipeline->is_own_twin = true;
    return true;
}

/* ---- Binding ---- */

static void bind_shader(const struct layer_device *device, VkCommandBuffer commands, VkShaderEXT shader)
{
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    device->next.CmdBindShadersEXT(commands, 1, &stage, &shader);
}

void bind_twin(const struct layer_device *device, VkCommandBuffer commands,
               const struct shadow_pipeline *pipeline)
{
    if (pipeline->twin_shader)
        bind_shader(device, commands, pipeline->twin_shader);
    else if (pipeline->twin)
        device->next.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->twin);
}

void bind_original(const struct layer_device *device, VkCommandBuffer commands,
                   const struct shadow_pipeline *pipeline)
{
    if (pipeline->is_shader_object)
        bind_shader(device, commands, HANDLE_OF(VkShaderEXT, pipeline));
    else
        device->next.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     HANDLE_OF(VkPipeline, pipeline));
}
