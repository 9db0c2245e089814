/* Works out a kernel's interface. Its declarations give each constant a value and each type a layout, and
 * variable_uses.c finds what its code reads and writes. Then the variables that were used are gathered into
 * bindings. */
#include "gpu/spirv/core/reflect.h"

#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/core/variable_uses.h"
#include "trace/model/layout.h"

struct reflector {
    struct task *task;
    const struct module *module;
    struct kernel_interface *kernel;
    specialisation_list *specialisations;
    const char *wanted_entry_point;
    uint64_t *values; /* of constants, by id, once specialised */
    struct type_layouts layouts;
    struct variable_uses uses;
    bool has_magic; /* some constant is GPUTRACE_MAGIC */
};

/* Entry 0 takes whatever is said of numbers that are no id. */
static uint64_t *value_of(const struct reflector *r, uint32_t id)
{
    return &r->values[id < r->module->input_bound ? id : 0];
}

/* ---- Declarations ---- */

static void copy_three_operands(const uint32_t *instruction, uint32_t first, uint32_t out[3])
{
    for (uint32_t axis = 0; axis < 3; axis++)
        out[axis] = operand_of(instruction, first + axis);
}

static void read_entry_point(const struct reflector *r, const uint32_t *at)
{
    const char *name = string_operand(at, 2);
    bool is_wanted = !r->wanted_entry_point || strcmp(r->wanted_entry_point, name) == 0;
    if (operand_of(at, 0) != SpvExecutionModelGLCompute || !is_wanted || r->kernel->entry_id)
        return;
    r->kernel->entry_id = operand_of(at, 1);
    r->kernel->entry_point = name;
}

static void read_execution_mode(const struct reflector *r, const uint32_t *at)
{
    if (operand_of(at, 0) != r->kernel->entry_id)
        return;
    if (operand_of(at, 1) == SpvExecutionModeLocalSize)
        copy_three_operands(at, 2, r->kernel->group_size);
    else if (operand_of(at, 1) == SpvExecutionModeLocalSizeId)
        copy_three_operands(at, 2, r->kernel->group_size_ids);
}

/* Gives a constant the value that was asked for, and gives that value the constant's type. */
static void specialise(const struct reflector *r, uint32_t id)
{
    const struct id_facts *facts = facts_of(r->module, id);
    if (!facts->has_spec_id)
        return;

    enum type type = scalar_type(definition_of(r->module, facts->type));
    for (size_t i = 0; i < r->specialisations->count; i++) {
        struct specialisation *given = &r->specialisations->items[i];
        if (given->id != facts->spec_id)
            continue;
        if (!given->text && type == TYPE_BOOL) /* drivers take any other value than 0 for true */
            given->value = (struct scalar){given->value.bits != 0, type};
        else if (!given->text)
            given->value = (struct scalar){given->value.bits & type_mask(type), type};
        else if (!scalar_parse(given->text, type, &given->value))
            task_fail(r->task, GPUTRACE_E_INVALID, "--spec %" PRIu32 "=%.40s: that constant has type %s",
                      given->id, given->text, type_infos[type].name);
        *value_of(r, id) = given->value.bits;
    }
}

static void read_constant(struct reflector *r, const uint32_t *at)
{
    uint32_t id = operand_of(at, 1);
    switch ((uint32_t)opcode(at)) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (is_built_in(r->module, id, SpvBuiltInWorkgroupSize))
            copy_three_operands(at, 2, r->kernel->group_size_ids);
        break;
    case OP_CONSTANT_REPLICATE:
    case OP_SPEC_CONSTANT_REPLICATE:
        for (size_t axis = 0; axis < 3 && is_built_in(r->module, id, SpvBuiltInWorkgroupSize); axis++)
            r->kernel->group_size_ids[axis] = operand_of(at, 2);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        *value_of(r, id) = (uint64_t)operand_of(at, 3) << 32 | operand_of(at, 2);
        if (operand_of(at, 2) == GPUTRACE_MAGIC)
            r->has_magic = true;
        specialise(r, id);
        break;
    case SpvOpSpecConstantOp: /* if it cannot be worked out, an array of that length counts as empty */
        evaluate_constant(r->module, r->specialisations, id, value_of(r, id));
        break;
    default: break;
    }
}

uint64_t key_of_import(const uint32_t *instruction)
{
    return string_key(string_operand(instruction, opcode(instruction) == SpvOpExtension ? 0 : 1));
}

static void read_declaration(struct reflector *r, const uint32_t *at)
{
    switch (opcode(at)) {
    case SpvOpCapability: (void)LIST_PUSH(r->task, &r->kernel->capabilities, operand_of(at, 0)); return;
    case SpvOpExtension:
    case SpvOpExtInstImport: (void)LIST_PUSH(r->task, &r->kernel->extensions, key_of_import(at)); return;
    case SpvOpEntryPoint: read_entry_point(r, at); return;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: read_execution_mode(r, at); return;
    default: break;
    }
    if (opcode_info(opcode(at)).class == CLASS_CONSTANT)
        read_constant(r, at);
}

/* It walks the input and not the module's copy, so that the entry point's name outlives the module. */
static bool read_declarations(struct reflector *r)
{
    bool in_code = false;
    bool last_function_ends = false;
    for (const uint32_t *at = r->module->input; at < r->module->input_end; at += word_count(at)) {
        if (opcode(at) == SpvOpFunction) {
            in_code = true;
            last_function_ends = false;
        } else if (opcode(at) == SpvOpFunctionEnd) {
            last_function_ends = true;
        } else if (!in_code) {
            read_declaration(r, at);
        }
    }

    if (!last_function_ends)
        return task_fail(r->task, GPUTRACE_E_CORRUPT, "the SPIR-V is cut short");
    if (!r->kernel->entry_id)
        return task_fail(r->task, GPUTRACE_E_INVALID, "the SPIR-V has no compute entry point");
    return task_running(r->task);
}

/* ---- Bindings ---- */

static bool is_used_variable(const struct reflector *r, uint32_t id)
{
    return use_of(&r->uses, id)->how != 0 && is_variable(r->module, id);
}

/* Whether another variable that the code uses is a view of the same descriptor. */
static bool has_alias(const struct reflector *r, uint32_t variable)
{
    const struct id_facts *facts = facts_of(r->module, variable);
    for (uint32_t id = 1; id < r->module->input_bound; id++) {
        const struct id_facts *other = facts_of(r->module, id);
        if (id == variable || !is_used_variable(r, id))
            continue;
        if (storage_of(r->module, id) == storage_of(r->module, variable) && other->set == facts->set &&
            other->binding == facts->binding)
            return true;
    }
    return false;
}

/* If names were stripped, the debug buffer is known by how gputrace.glsl treats it: two views of one binding,
 * of which one is asked for its length, in a module that holds our magic number. */
static bool is_debug_buffer(const struct reflector *r, uint32_t variable)
{
    const char *name = variable_name(r->module, variable);
    if (*name)
        return starts_with(name, "gputrace_");
    return r->has_magic && use_of(&r->uses, variable)->length_taken && has_alias(r, variable);
}

static enum binding_kind kind_of_binding(const struct reflector *r, uint32_t variable)
{
    uint32_t type = pointee_of(r->module, variable);
    SpvStorageClass storage = storage_of(r->module, variable);
    if (!is_defined_by(r->module, type, SpvOpTypeStruct) || storage == SpvStorageClassUniformConstant)
        return BINDING_OTHER;
    if (storage == SpvStorageClassUniform && !layout_of(&r->layouts, type)->is_buffer_block)
        return BINDING_UNIFORM;
    return is_debug_buffer(r, variable) ? BINDING_DEBUG : BINDING_STORAGE;
}

/* The kind of a descriptor that two variables disagree on. */
static enum binding_kind prevailing_kind(enum binding_kind a, enum binding_kind b)
{
    static const enum binding_kind by_precedence[] = {BINDING_DEBUG, BINDING_OTHER, BINDING_UNIFORM};
    for (size_t i = 0; i < COUNT_OF(by_precedence); i++)
        if (a == by_precedence[i] || b == by_precedence[i])
            return by_precedence[i];
    return BINDING_STORAGE;
}

/* Without names, only one view of the debug buffer is recognised, so a clash cannot be told from an alias. */
static void merge_alias(struct task *task, struct binding *binding, const struct binding *alias)
{
    bool one_is_debug = (binding->kind == BINDING_DEBUG) != (alias->kind == BINDING_DEBUG);
    if (one_is_debug && *binding->name && *alias->name) {
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel and the debug buffer both use binding %" PRIu32
                  ": define GPUTRACE_BINDING as a free one",
                  binding->number);
        return;
    }
    binding->kind = prevailing_kind(binding->kind, alias->kind);
    binding->reads |= alias->reads;
    binding->writes |= alias->writes;
    binding->least_size = MAX(binding->least_size, alias->least_size);
    if (binding->element != alias->element)
        binding->element = TYPE_NONE;
    if (binding->fp8 != alias->fp8)
        binding->fp8 = NOT_FP8;
}

static void add_binding(const struct reflector *r, uint32_t variable)
{
    const struct type_layout *type = layout_of(&r->layouts, pointee_of(r->module, variable));
    const struct variable_use *use = use_of(&r->uses, variable);
    struct element element = use->views.is_known ? use->views : type->element;
    struct binding binding = {
        .set = facts_of(r->module, variable)->set,
        .number = facts_of(r->module, variable)->binding,
        .kind = kind_of_binding(r, variable),
        .name = variable_name(r->module, variable),
        .least_size = type->size,
        .element = element.type,
        .fp8 = element.fp8,
        .reads = use->how & USE_READ,
        .writes = use->how & USE_WRITE,
    };

    for (size_t i = 0; i < r->kernel->bindings.count; i++) {
        struct binding *earlier = &r->kernel->bindings.items[i];
        if (earlier->set == binding.set && earlier->number == binding.number) {
            merge_alias(r->task, earlier, &binding);
            return;
        }
    }
    (void)LIST_PUSH(r->task, &r->kernel->bindings, binding);
}

static int compare_bindings(const void *left, const void *right)
{
    const struct binding *a = left;
    const struct binding *b = right;
    return a->set != b->set ? compare_u64(a->set, b->set) : compare_u64(a->number, b->number);
}

/* Blocks of shared memory all start at the same place, and other variables lie side by side. */
static uint64_t measure_shared_memory(const struct reflector *r)
{
    uint64_t largest_block = 0;
    uint64_t others = 0;
    for (uint32_t id = 1; id < r->module->input_bound; id++) {
        if (!is_used_variable(r, id) || storage_of(r->module, id) != SpvStorageClassWorkgroup)
            continue;
        const struct type_layout *type = layout_of(&r->layouts, pointee_of(r->module, id));
        if (type->is_block)
            largest_block = MAX(largest_block, type->size);
        else
            others += type->size;
    }
    return largest_block + others;
}

static void gather_variables(const struct reflector *r)
{
    struct kernel_interface *kernel = r->kernel;
    for (uint32_t id = 1; id < r->module->input_bound && task_running(r->task); id++) {
        if (!is_used_variable(r, id))
            continue;
        uint64_t size = layout_of(&r->layouts, pointee_of(r->module, id))->size;
        switch (storage_of(r->module, id)) {
        case SpvStorageClassPushConstant: kernel->push_size = MAX(kernel->push_size, size); break;
        case SpvStorageClassUniform:
        case SpvStorageClassUniformConstant:
        case SpvStorageClassStorageBuffer: add_binding(r, id); break;
        default: break;
        }
    }
    LIST_SORT(&kernel->bindings, compare_bindings);
}

/* A specialisation whose text was never parsed has met no constant. */
static void check_specialisations(const struct reflector *r)
{
    for (size_t i = 0; i < r->specialisations->count; i++) {
        const struct specialisation *given = &r->specialisations->items[i];
        if (given->text && given->value.type == TYPE_NONE)
            task_fail(r->task, GPUTRACE_E_INVALID, "--spec: the kernel has no constant with id %" PRIu32,
                      given->id);
    }
}

static void reflect_module(struct reflector *r)
{
    struct kernel_interface *kernel = r->kernel;
    kernel->version = r->module->version;
    r->values = allocate(r->task, r->module->input_bound, sizeof *r->values);
    if (!r->values || !read_declarations(r) || !lay_out_types(r->module, r->values, &r->layouts))
        return;
    if (!find_variable_uses(r->module, &r->layouts, kernel->entry_id, &r->uses))
        return;

    gather_variables(r);
    kernel->shared_size = measure_shared_memory(r);
    kernel->addresses = (struct address_use){
        .reads = r->uses.addresses.how & USE_READ,
        .writes = r->uses.addresses.how & USE_WRITE,
        .element = r->uses.addresses.views.type,
    };
    for (uint32_t id = 1; id < r->module->input_bound; id++)
        if (use_of(&r->uses, id)->is_called)
            (void)LIST_PUSH(r->task, &kernel->functions, id);
    if (kernel->group_size_ids[0])
        for (size_t axis = 0; axis < 3; axis++)
            kernel->group_size[axis] = (uint32_t)*value_of(r, kernel->group_size_ids[axis]);
    check_specialisations(r);
}

bool spirv_reflect(struct task *task, const uint8_t *bytes, size_t size, const char *entry_point,
                   specialisation_list *specialisations, struct kernel_interface *kernel)
{
    *kernel = (struct kernel_interface){0};
    if (size % sizeof(uint32_t) != 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "not a whole SPIR-V module");

    struct module module;
    struct reflector reflector = {.task = task,
                                  .module = &module,
                                  .kernel = kernel,
                                  .specialisations = specialisations,
                                  .wanted_entry_point = entry_point};
    if (module_parse(task, (const uint32_t *)(const void *)bytes, size / sizeof(uint32_t), &module))
        reflect_module(&reflector);

    free(reflector.values);
    free(reflector.layouts.by_id);
    free(reflector.uses.by_id);
    module_free(&module);
    return task_running(task);
}

void kernel_interface_free(struct kernel_interface *kernel)
{
    free(kernel->bindings.items);
    free(kernel->capabilities.items);
    free(kernel->extensions.items);
    free(kernel->functions.items);
}

static int compare_ids(const void *a, const void *b)
{
    return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool kernel_reaches(const struct kernel_interface *kernel, uint32_t function)
{
    return kernel->functions.count > 0 &&
           bsearch(&function, kernel->functions.items, kernel->functions.count, sizeof function, compare_ids);
}

const struct binding *find_debug_binding(const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->bindings.count; i++)
        if (kernel->bindings.items[i].kind == BINDING_DEBUG)
            return &kernel->bindings.items[i];
    return NULL;
}
