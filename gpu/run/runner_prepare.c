/* The part of a runner that needs no device: matches a kernel with a job, and edits it to log and to ask the
 * device for no more than it uses. */
#include "gpu/run/runner.h"

#include "gpu/spirv/passes/drop_capabilities.h"
#include "gpu/spirv/passes/isolate.h"
#include "gputrace_vulkan.h"

/* ---- Matching the job ---- */

/* Reflection tells only plain buffers apart, so any other binding is taken on trust. */
static bool is_same_kind(const struct binding *binding, const struct resource *resource)
{
    switch (binding->kind) {
    case BINDING_UNIFORM: return resource->type == RESOURCE_UNIFORM;
    case BINDING_STORAGE: return resource->type == RESOURCE_STORAGE;
    case BINDING_DEBUG: return false;
    default: return true;
    }
}

/* Checks that the job has what the kernel takes a binding for, and marks the regions that may be written. */
static bool match_binding(struct runner *runner, const struct binding *binding)
{
    bool is_debug = binding->kind == BINDING_DEBUG;
    bool found = false;
    FOR_EACH_RESOURCE (resource, runner->job) {
        if (resource->set != binding->set || resource->binding != binding->number)
            continue;
        if (!is_same_kind(binding, resource))
            return task_fail(runner->task, GPUTRACE_E_INVALID,
                             "%s was recorded as a %s, but the kernel takes it for %s",
                             resource_text(resource).text, resource_type_names[resource->type],
                             is_debug ? "its log: define GPUTRACE_BINDING as a free one" : "something else");
        if (resource->region != NO_REGION && (binding->writes || resource->writes))
            runner->written[resource->region] = true;
        found = true;
    }

    if (!found && !is_debug)
        return task_fail(runner->task, GPUTRACE_E_INVALID,
                         "the kernel uses binding %" PRIu32 " of set %" PRIu32
                         ", which the recorded kernel did not, so it was not recorded",
                         binding->number, binding->set);
    return true;
}

/* ---- Editing the kernel ---- */

/* Returns the kernel's own binding for the debug buffer. If it has none, that is the usual one, or else one
 * after all of the job's in the usual set. */
static struct binding choose_debug_binding(const struct runner *runner)
{
    const struct binding *own = find_debug_binding(&runner->interface);
    if (own)
        return *own;

    struct binding chosen = {
        .set = GPUTRACE_DEFAULT_SET,
        .number = GPUTRACE_DEFAULT_BINDING,
        .kind = BINDING_DEBUG,
        .name = "",
    };
    FOR_EACH_RESOURCE (resource, runner->job)
        if (resource->set == chosen.set)
            chosen.number = MAX(chosen.number, resource->binding + 1);
    return chosen;
}

/* Parses the SPIR-V that is to run. Free the module even on failure. */
static bool parse_spirv(const struct runner *runner, struct module *module)
{
    return module_parse(runner->task, (const void *)runner->spirv.bytes,
                        runner->spirv.size / sizeof(uint32_t), module);
}

static bool isolate(struct runner *runner)
{
    struct module module;
    if (parse_spirv(runner, &module) && isolate_entry_point(&module, &runner->interface) &&
        module_write(&module, &runner->isolated))
        runner->spirv = words_as_input(&runner->isolated);
    module_free(&module);
    return task_running(runner->task);
}

/* That the log is sure to have, on any device. */
static uint32_t slots_for_each_thread(const struct runner *runner)
{
    enum { SLOTS_THAT_ANY_DEVICE_BINDS = 1 << 22 };
    double slots = (double)MIN(runner->logging.max_entries, SLOTS_THAT_ANY_DEVICE_BINDS);
    return (uint32_t)(slots / MAX(runner_threads(runner), 1));
}

/* Puts rewritten SPIR-V in place of the kernel's, if that has anything to log. */
static bool instrument(struct runner *runner)
{
    const uint32_t *given = (const void *)runner->spirv.bytes;
    size_t given_count = runner->spirv.size / sizeof *given;
    /* Their tags and buffers are not known here, and new watches would take their code for the kernel's. */
    if (spirv_has_watches(given, given_count))
        return task_fail(runner->task, GPUTRACE_E_INVALID,
                         "the kernel already has gputrace's watches in it: record a run that has none");

    struct binding debug = choose_debug_binding(runner);
    struct rewrite_options options = {
        .set = debug.set,
        .binding = debug.number,
        .watches = runner->logging.watches,
        .loop_limit = runner->logging.loop_limit,
        .constants = &runner->job->constants,
        .slots_for_each_thread = slots_for_each_thread(runner),
        .unfiltered = !runner->logging.only,
        .inputs_are_constant =
            (runner->logging.watches & WATCH_RACES) && job_has_constant_inputs(runner->job),
    };
    if (!spirv_rewrite(runner->task, given, given_count, &runner->interface, &options, runner->symbols,
                       &runner->rewritten))
        return false;
    const word_list *words = &runner->rewritten.words;
    if (words->count == 0)
        return true;

    runner->spirv = words_as_input(words);
    if (runner->rewritten.uses_header)
        return true; /* its interface has the debug binding already */
    return LIST_PUSH(runner->task, &runner->interface.bindings, debug);
}

static void list_requirements(const struct module *module, struct kernel_interface *interface)
{
    interface->capabilities.count = 0;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CAPABILITIES])
        (void)LIST_PUSH(module->task, &interface->capabilities, operand_of(at, 0));
    interface->extensions.count = 0;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_IMPORTS])
        (void)LIST_PUSH(module->task, &interface->extensions, key_of_import(at));
}

/* It comes after the rewriter, whose watches may need capabilities, and whose code stays where it is. */
static bool drop_capabilities(struct runner *runner)
{
    struct task *task = runner->task;
    struct module module;
    word_list words = {0};
    if (parse_spirv(runner, &module)) {
        bool had_new_language = drop_new_language(&module);
        if (drop_unused_capabilities(&module) || had_new_language)
            module_write(&module, &words);
        list_requirements(&module, &runner->interface);
    }
    module_free(&module);

    if (words.items) {
        free(runner->rewritten.words.items);
        runner->rewritten.words = words;
        runner->spirv = words_as_input(&words);
    }
    return task_running(task);
}

/* ---- Both ---- */

bool runner_prepare(struct task *task, struct job *job, struct input spirv, const struct logging *logging,
                    struct symbols *symbols, struct runner *runner)
{
    *runner = (struct runner){.task = task,
                              .job = job,
                              .logging = *logging,
                              .symbols = symbols,
                              .own_spirv = spirv,
                              .spirv = spirv};
    runner->written = allocate(task, job->regions.count, sizeof *runner->written);
    if (!runner->written)
        return false;
    if (!spirv_reflect(task, spirv.bytes, spirv.size, job->entry_point, &job->constants, &runner->interface))
        return false;

    for (size_t i = 0; i < runner->interface.bindings.count; i++)
        if (!match_binding(runner, &runner->interface.bindings.items[i]))
            return false;
    FOR_EACH_RESOURCE (resource, job)
        if (resource->type == RESOURCE_ADDRESSED && (resource->writes || runner->interface.addresses.writes))
            runner->written[resource->region] = true;
    if (runner->interface.push_size > push_size(job))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the kernel has %" PRIu64 " bytes of push constants, but %" PRIu32 " were recorded",
                         runner->interface.push_size, push_size(job));

    if (!isolate(runner))
        return false;
    if (!logging->off && !instrument(runner))
        return false;
    return drop_capabilities(runner);
}
