/* Works out a kernel's interface in one walk over its parsed module. Declarations give each type a size and
 * each constant a value; the code marks the variables that it reads and writes. Then the variables that were
 * used are gathered into bindings. */
#include "gpu/spirv/core/reflect.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/recent.h"
#include "trace/model/layout.h"

/* What the code does with a variable. They are combined as bits. */
enum use { USE_ANY = 1, USE_READ = 2, USE_WRITE = 4, USE_READ_WRITE = USE_READ | USE_WRITE };

/* What reflection adds to the parser's facts about one id. */
struct id_info {
    /* Of a type. */
    uint64_t size;                     /* in bytes */
    enum type element;                 /* of all the scalars that it holds; TYPE_NONE if they are mixed */
    uint32_t stride;                   /* of an array */
    uint32_t last_member, last_offset; /* the member of a structure that has the greatest offset */
    bool is_buffer_block;              /* the old way to declare a storage buffer */

    /* Of a constant, once specialised. */
    uint64_t value;

    /* Of a pointer or an image: the variable that it comes from, or 0. */
    uint32_t root;

    /* Of a variable. */
    unsigned uses;
    bool length_taken;
};

struct reflector {
    struct task *task;
    const struct module *module;
    struct kernel_interface *kernel;
    specialisation_list *specialisations;
    const char *wanted_entry_point;
    struct id_info *ids; /* entry 0 takes whatever is said of numbers that are no id */
    word_list operands;  /* scratch */
    bool has_magic;      /* some constant is GPUTRACE_MAGIC */
};

static struct id_info *info_of(const struct reflector *r, uint32_t id)
{
    return &r->ids[id < r->module->input_bound ? id : 0];
}

static struct id_info *operand_info(const struct reflector *r, const uint32_t *instruction, uint32_t i)
{
    return info_of(r, operand_of(instruction, i));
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

static void read_decoration(const struct reflector *r, const uint32_t *at)
{
    struct id_info *type = operand_info(r, at, 0);
    if (operand_of(at, 1) == SpvDecorationArrayStride)
        type->stride = operand_of(at, 2);
    else if (operand_of(at, 1) == SpvDecorationBufferBlock)
        type->is_buffer_block = true;
}

static void read_member_decoration(const struct reflector *r, const uint32_t *at)
{
    struct id_info *structure = operand_info(r, at, 0);
    if (operand_of(at, 2) == SpvDecorationOffset && operand_of(at, 3) > structure->last_offset) {
        structure->last_member = operand_of(at, 1);
        structure->last_offset = operand_of(at, 3);
    }
}

/* A structure with offsets ends where its last member does. One without is taken to have no padding. */
static void read_structure(const struct reflector *r, const uint32_t *at, struct id_info *structure)
{
    uint64_t packed_size = 0;
    enum type element = operand_info(r, at, 1)->element;
    for (uint32_t i = 1; i < operand_count(at); i++) {
        const struct id_info *member = operand_info(r, at, i);
        packed_size += member->size;
        if (member->element != element)
            element = TYPE_NONE;
    }
    structure->element = element;

    if (structure->last_offset)
        structure->size = structure->last_offset + operand_info(r, at, 1 + structure->last_member)->size;
    else
        structure->size = packed_size;
}

static void read_type(const struct reflector *r, const uint32_t *at)
{
    enum { BOOL_SIZE = 4 };
    struct id_info *type = operand_info(r, at, 0);
    const struct id_info *part = operand_info(r, at, 1); /* for the types that are made of another */
    switch (opcode(at)) {
    case SpvOpTypeBool:
        type->element = TYPE_BOOL;
        type->size = BOOL_SIZE;
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->element = scalar_type(at);
        type->size = operand_of(at, 1) / 8;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        type->element = part->element;
        type->size = part->size * operand_of(at, 2);
        break;
    case SpvOpTypeArray:
        type->element = part->element;
        type->size = (type->stride ? type->stride : part->size) * operand_info(r, at, 2)->value;
        break;
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage: type->element = part->element; break;
    case SpvOpTypeStruct: read_structure(r, at, type); break;
    default: break;
    }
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
        if (!given->text)
            given->value = (struct scalar){given->value.bits & type_mask(type), type};
        else if (!scalar_parse(given->text, type, &given->value))
            task_fail(r->task, GPUTRACE_E_INVALID, "--spec %" PRIu32 "=%.40s: that constant has type %s",
                      given->id, given->text, type_infos[type].name);
        info_of(r, id)->value = given->value.bits;
    }
}

static void read_constant(struct reflector *r, const uint32_t *at)
{
    uint32_t id = operand_of(at, 1);
    switch (opcode(at)) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (is_built_in(r->module, id, SpvBuiltInWorkgroupSize))
            copy_three_operands(at, 2, r->kernel->group_size_ids);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        info_of(r, id)->value = (uint64_t)operand_of(at, 3) << 32 | operand_of(at, 2);
        if (operand_of(at, 2) == GPUTRACE_MAGIC)
            r->has_magic = true;
        specialise(r, id);
        break;
    default: break; /* expressions are not evaluated, so an array whose length is one counts as empty */
    }
}

/* ---- Code ---- */

/* Marks the variable behind the pointer or image in operand `i`. */
static void mark_use(const struct reflector *r, const uint32_t *at, uint32_t i, enum use use)
{
    info_of(r, operand_info(r, at, i)->root)->uses |= USE_ANY | use;
    if (storage_of(r->module, operand_of(at, i)) == SpvStorageClassPhysicalStorageBuffer) {
        r->kernel->addresses.reads |= (use & USE_READ) != 0;
        r->kernel->addresses.writes |= (use & USE_WRITE) != 0;
    }
}

/* For an instruction whose result leads to the same variable as its first input. */
static void pass_on_root(const struct reflector *r, const uint32_t *at)
{
    operand_info(r, at, 1)->root = operand_info(r, at, 2)->root;
    mark_use(r, at, 2, USE_ANY);
}

/* Loading an image or a sampler yields a handle, and reads nothing of what is bound. */
static void read_load(const struct reflector *r, const uint32_t *at)
{
    if (storage_of(r->module, operand_info(r, at, 2)->root) == SpvStorageClassUniformConstant)
        pass_on_root(r, at);
    else
        mark_use(r, at, 2, USE_READ);
}

/* modf and frexp store through a second argument. A variable that is named there directly is a local one, or
 * the subject of debug information. */
static void read_extended_instruction(const struct reflector *r, const uint32_t *at)
{
    enum { SECOND_ARGUMENT = 5 };
    if (operand_count(at) == SECOND_ARGUMENT + 1 &&
        !is_defined_by(r->module, operand_of(at, SECOND_ARGUMENT), SpvOpVariable))
        mark_use(r, at, SECOND_ARGUMENT, USE_WRITE);
}

/* Whether it may both read and write through a pointer among its operands, or hand one on out of our sight.
 */
static bool may_do_anything(SpvOp op)
{
    switch (op) {
    case SpvOpFunctionCall:
    case SpvOpSelect:
    case SpvOpPhi:
    case SpvOpImageTexelPointer: return true;
    default: return is_from_extension(op) || opcode_info(op).class == CLASS_ATOMIC;
    }
}

static void mark_all_operands(struct reflector *r, const uint32_t *at)
{
    list_id_operands(r->module, at, &r->operands);
    for (size_t i = 0; i < r->operands.count; i++)
        mark_use(r, at, r->operands.items[i], USE_READ_WRITE);
}

/* Marks the variables that an instruction of a function reaches. */
static void read_code(struct reflector *r, const uint32_t *at)
{
    switch ((uint32_t)opcode(at)) {
    case SpvOpVariable: operand_info(r, at, 1)->root = operand_of(at, 1); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject: pass_on_root(r, at); break;
    case SpvOpArrayLength:
        operand_info(r, at, 2)->length_taken = true;
        mark_use(r, at, 2, USE_ANY);
        break;
    case SpvOpLoad: read_load(r, at); break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
    case OP_COOPERATIVE_MATRIX_LOAD:
    case SpvOpCooperativeMatrixLoadNV: mark_use(r, at, 2, USE_READ); break;
    case SpvOpImageWrite:
    case OP_COOPERATIVE_MATRIX_STORE:
    case SpvOpCooperativeMatrixStoreNV: mark_use(r, at, 0, USE_WRITE); break;
    case SpvOpCopyMemory:
        mark_use(r, at, 0, USE_WRITE);
        mark_use(r, at, 1, USE_READ);
        break;
    case SpvOpStore:
        mark_use(r, at, 0, USE_WRITE);
        mark_use(r, at, 1, USE_READ_WRITE); /* a pointer that is stored goes out of our sight */
        break;
    case SpvOpExtInst: read_extended_instruction(r, at); break;
    default:
        if (may_do_anything(opcode(at)))
            mark_all_operands(r, at);
        break;
    }
}

/* ---- The walk ---- */

static void read_declaration(struct reflector *r, const uint32_t *at)
{
    switch (opcode(at)) {
    case SpvOpCapability: (void)LIST_PUSH(r->task, &r->kernel->capabilities, operand_of(at, 0)); return;
    case SpvOpEntryPoint: read_entry_point(r, at); return;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: read_execution_mode(r, at); return;
    case SpvOpDecorate: read_decoration(r, at); return;
    case SpvOpMemberDecorate: read_member_decoration(r, at); return;
    case SpvOpVariable: operand_info(r, at, 1)->root = operand_of(at, 1); return;
    default: break;
    }
    enum opcode_class class = opcode_info(opcode(at)).class;
    if (class == CLASS_TYPE)
        read_type(r, at);
    else if (class == CLASS_CONSTANT)
        read_constant(r, at);
}

/* It walks the input and not the module's copy, so that the entry point's name outlives the module. */
static bool read_instructions(struct reflector *r)
{
    bool in_code = false;
    bool last_function_ends = false;
    for (const uint32_t *at = r->module->input; at < r->module->input_end; at += word_count(at)) {
        if (opcode(at) == SpvOpFunction) {
            in_code = true;
            last_function_ends = false;
        } else if (opcode(at) == SpvOpFunctionEnd) {
            last_function_ends = true;
        } else if (in_code) {
            read_code(r, at);
        } else {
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
    return info_of(r, id)->uses != 0 && is_defined_by(r->module, id, SpvOpVariable);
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
    return r->has_magic && info_of(r, variable)->length_taken && has_alias(r, variable);
}

static enum binding_kind kind_of_binding(const struct reflector *r, uint32_t variable)
{
    uint32_t type = pointee_of(r->module, variable);
    SpvStorageClass storage = storage_of(r->module, variable);
    if (!is_defined_by(r->module, type, SpvOpTypeStruct) || storage == SpvStorageClassUniformConstant)
        return BINDING_OTHER;
    if (storage == SpvStorageClassUniform && !info_of(r, type)->is_buffer_block)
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
}

static void add_binding(const struct reflector *r, uint32_t variable)
{
    const struct id_info *type = info_of(r, pointee_of(r->module, variable));
    struct binding binding = {
        .set = facts_of(r->module, variable)->set,
        .number = facts_of(r->module, variable)->binding,
        .kind = kind_of_binding(r, variable),
        .name = variable_name(r->module, variable),
        .least_size = type->size,
        .element = type->element,
        .reads = info_of(r, variable)->uses & USE_READ,
        .writes = info_of(r, variable)->uses & USE_WRITE,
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

static void gather_variables(const struct reflector *r)
{
    struct kernel_interface *kernel = r->kernel;
    for (uint32_t id = 1; id < r->module->input_bound && task_running(r->task); id++) {
        if (!is_used_variable(r, id))
            continue;
        uint64_t size = info_of(r, pointee_of(r->module, id))->size;
        switch (storage_of(r->module, id)) {
        case SpvStorageClassPushConstant: kernel->push_size = size; break;
        case SpvStorageClassWorkgroup: kernel->shared_size += size; break;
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
    r->ids = allocate(r->task, r->module->input_bound, sizeof *r->ids);
    if (!r->ids || !read_instructions(r))
        return;

    gather_variables(r);
    if (kernel->group_size_ids[0])
        for (size_t axis = 0; axis < 3; axis++)
            kernel->group_size[axis] = (uint32_t)info_of(r, kernel->group_size_ids[axis])->value;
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

    free(reflector.ids);
    free(reflector.operands.items);
    module_free(&module);
    return task_running(task);
}

void kernel_interface_free(struct kernel_interface *kernel)
{
    free(kernel->bindings.items);
    free(kernel->capabilities.items);
}

const struct binding *find_debug_binding(const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->bindings.count; i++)
        if (kernel->bindings.items[i].kind == BINDING_DEBUG)
            return &kernel->bindings.items[i];
    return NULL;
}
