#include "gpu/spirv/core/reflect.h"

#include "trace/model/layout.h"

#include <spirv/unified1/spirv.h>

enum { OP_MATRIX_LOAD = 4457, OP_MATRIX_STORE }; /* KHR cooperative matrices, newer than some headers */
enum { HEADER_WORDS = 5, MAX_IDS = 1 << 22, MAX_OPERANDS = 8 };

/* What is known about one result id. */
struct id {
    const char *name;
    uint64_t value;                    /* a constant's bits, or a type's size in bytes */
    uint32_t inner;                    /* a pointer's or a variable's type */
    uint32_t stride;                   /* of an array */
    uint32_t last_member, last_offset; /* a structure's member with the greatest offset */
    uint32_t set, binding, spec_id;
    uint32_t root; /* the variable that a pointer or an image comes from */
    SpvOp op;
    SpvStorageClass storage;
    enum type type;
    enum type element; /* of all that a type holds; TYPE_NONE if that is mixed */
    bool has_spec_id, is_buffer_block, is_group_size, used, length_taken, is_read, is_written;
};

struct reflector {
    struct task *task;
    struct kernel_interface *kernel;
    specialisation_list *specialisations;
    struct id *ids;
    uint32_t bound;
    const char *wanted_entry;
    bool has_magic, in_code, ends_well;
};

/* Operands past the end read as 0, and 0 is no id, so a malformed module can only describe nonsense. */
struct instruction {
    SpvOp op;
    const uint32_t *words;
    uint32_t count;
    uint32_t at[MAX_OPERANDS];
};

static struct id *id_at(const struct reflector *r, uint32_t id)
{
    return &r->ids[id < r->bound ? id : 0];
}

static const char *string_at(const struct instruction *in, uint32_t operand)
{
    bool ends =
        operand < in->count && memchr(in->words + operand, 0, sizeof(uint32_t) * (in->count - operand));
    return ends ? (const char *)(in->words + operand) : "";
}

static void read_decoration(const struct reflector *r, const struct instruction *in)
{
    struct id *id = id_at(r, in->at[0]);
    switch (in->at[1]) {
    case SpvDecorationDescriptorSet: id->set = in->at[2]; break;
    case SpvDecorationBinding: id->binding = in->at[2]; break;
    case SpvDecorationArrayStride: id->stride = in->at[2]; break;
    case SpvDecorationBufferBlock: id->is_buffer_block = true; break;
    case SpvDecorationBuiltIn: id->is_group_size = in->at[2] == SpvBuiltInWorkgroupSize; break;
    case SpvDecorationSpecId:
        id->has_spec_id = true;
        id->spec_id = in->at[2];
        break;
    default: break;
    }
}

static uint64_t structure_size(const struct reflector *r, const struct instruction *in, const struct id *id)
{
    if (id->last_offset && id->last_member < in->count - 1)
        return id->last_offset + id_at(r, in->words[1 + id->last_member])->value;
    uint64_t size = 0;
    for (uint32_t i = 1; i < in->count; i++)
        size += id_at(r, in->words[i])->value;
    return size;
}

static void read_type(const struct reflector *r, const struct instruction *in)
{
    struct id *id = id_at(r, in->at[0]);
    uint64_t element = id_at(r, in->at[1])->value;
    id->op = in->op;
    switch (in->op) {
    case SpvOpTypeBool: *id = (struct id){.op = in->op, .type = TYPE_BOOL, .value = 4}; break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        id->type = number_type(in->op == SpvOpTypeFloat, in->at[1], in->op == SpvOpTypeFloat || in->at[2]);
        id->value = in->at[1] / 8;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: id->value = element * in->at[2]; break;
    case SpvOpTypeArray: id->value = (id->stride ? id->stride : element) * id_at(r, in->at[2])->value; break;
    case SpvOpTypeStruct: id->value = structure_size(r, in, id); break;
    case SpvOpTypePointer: id->inner = in->at[2]; break;
    default: break;
    }
    id->element = id->type ? id->type : id_at(r, in->at[1])->element;
    for (uint32_t i = 2; in->op == SpvOpTypeStruct && i < in->count; i++)
        id->element = id_at(r, in->words[i])->element == id->element ? id->element : TYPE_NONE;
}

static void specialise(const struct reflector *r, struct id *id, enum type type)
{
    for (size_t i = 0; id->has_spec_id && i < r->specialisations->count; i++) {
        struct specialisation *given = &r->specialisations->items[i];
        if (given->id != id->spec_id)
            continue;
        if (!given->text)
            given->value = (struct scalar){given->value.bits & type_mask(type), type};
        else if (!scalar_parse(given->text, type, &given->value))
            task_fail(r->task, GPUTRACE_E_INVALID, "--spec %" PRIu32 "=%.40s: that constant has type %s",
                      given->id, given->text, type_infos[type].name);
        id->value = given->value.bits;
    }
}

static void read_constant(struct reflector *r, const struct instruction *in)
{
    struct id *id = id_at(r, in->at[1]);
    if (in->op == SpvOpConstantComposite || in->op == SpvOpSpecConstantComposite) {
        if (id->is_group_size)
            memcpy(r->kernel->group_size_ids, in->at + 2, sizeof r->kernel->group_size_ids);
        return;
    }
    id->value = (uint64_t)in->at[3] << 32 | in->at[2];
    r->has_magic |= in->at[2] == GPUTRACE_MAGIC;
    specialise(r, id, id_at(r, in->at[0])->type);
}

static void mark_use(const struct reflector *r, uint32_t pointer, bool reads, bool writes)
{
    struct id *variable = id_at(r, id_at(r, pointer)->root);
    variable->used = true;
    variable->is_read |= reads;
    variable->is_written |= writes;
}

/* Whether it could do anything to a pointer among its operands. */
static bool is_unpredictable(SpvOp op)
{
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op >= SpvOpTerminateInvocation ||
           op == SpvOpFunctionCall || op == SpvOpSelect || op == SpvOpPhi || op == SpvOpImageTexelPointer;
}

/* Marks the variables that an instruction reaches through. */
static void read_use(const struct reflector *r, const struct instruction *in)
{
    bool loads_data =
        in->op == SpvOpLoad && id_at(r, id_at(r, in->at[2])->root)->storage != SpvStorageClassUniformConstant;
    switch ((uint32_t)in->op) {
    case SpvOpArrayLength:
        id_at(r, in->at[2])->length_taken = true;
        mark_use(r, in->at[2], false, false);
        break;
    case SpvOpLoad:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject:
        id_at(r, in->at[1])->root = loads_data ? 0 : id_at(r, in->at[2])->root;
        mark_use(r, in->at[2], loads_data, false);
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
    case OP_MATRIX_LOAD:
    case SpvOpCooperativeMatrixLoadNV: mark_use(r, in->at[2], true, false); break;
    case SpvOpCopyMemory: mark_use(r, in->at[1], true, false); /* fall through */
    case SpvOpImageWrite:
    case OP_MATRIX_STORE:
    case SpvOpCooperativeMatrixStoreNV: mark_use(r, in->at[0], false, true); break;
    case SpvOpStore:
        mark_use(r, in->at[0], false, true);
        mark_use(r, in->at[1], true, true);
        break;
    case SpvOpExtInst: /* modf and frexp store through their last operand */
        if (in->count == 6 && id_at(r, in->at[5])->op != SpvOpVariable)
            mark_use(r, in->at[5], false, true);
        break;
    default:
        for (uint32_t i = 0; r->in_code && is_unpredictable(in->op) && i < in->count; i++)
            mark_use(r, in->words[i], true, true);
    }
}

static void read_preamble(struct reflector *r, const struct instruction *in)
{
    struct id *id = id_at(r, in->at[0]);
    bool is_ours = in->at[0] == r->kernel->entry_id;
    if (in->op == SpvOpCapability) {
        (void)LIST_PUSH(r->task, &r->kernel->capabilities, in->at[0]);
    } else if (in->op == SpvOpName) {
        id->name = string_at(in, 1);
    } else if (in->op == SpvOpEntryPoint && in->at[0] == SpvExecutionModelGLCompute && !r->kernel->entry_id &&
               (!r->wanted_entry || strcmp(r->wanted_entry, string_at(in, 2)) == 0)) {
        r->kernel->entry_id = in->at[1];
        r->kernel->entry_point = string_at(in, 2);
    } else if (in->op == SpvOpExecutionMode && is_ours && in->at[1] == SpvExecutionModeLocalSize) {
        memcpy(r->kernel->group_size, in->at + 2, sizeof r->kernel->group_size);
    } else if (in->op == SpvOpExecutionModeId && is_ours && in->at[1] == SpvExecutionModeLocalSizeId) {
        memcpy(r->kernel->group_size_ids, in->at + 2, sizeof r->kernel->group_size_ids);
    } else if (in->op == SpvOpMemberDecorate && in->at[2] == SpvDecorationOffset &&
               in->at[3] > id->last_offset) {
        id->last_member = in->at[1];
        id->last_offset = in->at[3];
    }
}

static void read_instruction(struct reflector *r, const struct instruction *in)
{
    if (in->op == SpvOpDecorate) {
        read_decoration(r, in);
    } else if (in->op >= SpvOpTypeVoid && in->op <= SpvOpTypePointer) {
        read_type(r, in);
    } else if (in->op >= SpvOpConstantTrue && in->op <= SpvOpSpecConstantComposite) {
        read_constant(r, in);
    } else if (in->op == SpvOpVariable) {
        struct id *variable = id_at(r, in->at[1]);
        variable->op = in->op;
        variable->root = in->at[1];
        variable->inner = id_at(r, in->at[0])->inner;
        variable->storage = (SpvStorageClass)in->at[2];
    } else {
        read_preamble(r, in);
        read_use(r, in);
    }
    r->in_code |= in->op == SpvOpFunction;
    r->ends_well = in->op == SpvOpFunctionEnd || (r->ends_well && in->op != SpvOpFunction);
}

static bool read_instructions(struct reflector *r, const uint32_t *words, size_t count)
{
    for (size_t at = HEADER_WORDS, length; at < count && task_running(r->task); at += length) {
        length = words[at] >> SpvWordCountShift;
        if (length == 0 || length > count - at)
            return task_fail(r->task, GPUTRACE_E_CORRUPT, "the SPIR-V is cut short or damaged at byte %zu",
                             4 * at);
        struct instruction in = {
            (SpvOp)(words[at] & SpvOpCodeMask), words + at + 1, (uint32_t)length - 1, {0}};
        memcpy(in.at, in.words, sizeof(uint32_t) * MIN(in.count, MAX_OPERANDS));
        read_instruction(r, &in);
    }
    if (!r->ends_well)
        return task_fail(r->task, GPUTRACE_E_CORRUPT, "the SPIR-V is cut short");
    return r->kernel->entry_id ||
           task_fail(r->task, GPUTRACE_E_INVALID, "the SPIR-V has no compute entry point");
}

/* Names may have been stripped, so the debug buffer is known by how gputrace.glsl treats it: two views of one
 * binding, of which one is asked for its length, in a module that holds our magic number. */
static bool is_debug_buffer(const struct reflector *r, const struct id *variable)
{
    /* In HLSL, buffers of one type share their block. */
    const char *block = variable->name && *variable->name ? variable->name : id_at(r, variable->inner)->name;
    if (block && *block)
        return starts_with(block, "gputrace_");
    for (uint32_t i = 1; r->has_magic && variable->length_taken && i < r->bound; i++) {
        const struct id *other = &r->ids[i];
        if (other != variable && other->op == SpvOpVariable && other->used &&
            other->storage == variable->storage && other->set == variable->set &&
            other->binding == variable->binding)
            return true;
    }
    return false;
}

static bool add_binding(const struct reflector *r, const struct id *variable)
{
    const struct id *type = id_at(r, variable->inner);
    const char *name = variable->name && *variable->name ? variable->name : type->name;
    struct binding binding = {variable->set, variable->binding, BINDING_OTHER,     name ? name : "",
                              type->value,   type->element,     variable->is_read, variable->is_written};
    if (type->op == SpvOpTypeStruct && variable->storage != SpvStorageClassUniformConstant)
        binding.kind = variable->storage == SpvStorageClassUniform && !type->is_buffer_block
                           ? BINDING_UNIFORM
                           : BINDING_STORAGE;
    if (binding.kind == BINDING_STORAGE && is_debug_buffer(r, variable))
        binding.kind = BINDING_DEBUG;

    for (size_t i = 0; i < r->kernel->bindings.count; i++) {
        struct binding *alias = &r->kernel->bindings.items[i];
        if (alias->set != binding.set || alias->number != binding.number)
            continue;
        if ((alias->kind == BINDING_DEBUG) != (binding.kind == BINDING_DEBUG) && *alias->name &&
            *binding.name)
            return task_fail(r->task, GPUTRACE_E_INVALID,
                             "the kernel and the debug buffer both use binding %" PRIu32
                             ": define GPUTRACE_BINDING as a free one",
                             binding.number);
        alias->kind = MAX(alias->kind, binding.kind);
        alias->reads |= binding.reads;
        alias->writes |= binding.writes;
        alias->element = alias->element == binding.element ? alias->element : TYPE_NONE;
        alias->least_size = MAX(alias->least_size, binding.least_size);
        return true;
    }
    return LIST_PUSH(r->task, &r->kernel->bindings, binding);
}

static int compare_bindings(const void *a, const void *b)
{
    const struct binding *x = a, *y = b;
    return x->set != y->set ? compare_u64(x->set, y->set) : compare_u64(x->number, y->number);
}

static bool gather(const struct reflector *r)
{
    struct kernel_interface *kernel = r->kernel;
    for (uint32_t i = 1; i < r->bound && task_running(r->task); i++) {
        const struct id *id = &r->ids[i];
        if (id->op != SpvOpVariable || !id->used)
            continue;
        if (id->storage == SpvStorageClassPushConstant)
            kernel->push_size = id_at(r, id->inner)->value;
        else if (id->storage == SpvStorageClassWorkgroup)
            kernel->shared_size += id_at(r, id->inner)->value;
        else if (id->storage == SpvStorageClassUniform || id->storage == SpvStorageClassUniformConstant ||
                 id->storage == SpvStorageClassStorageBuffer)
            add_binding(r, id);
    }
    if (kernel->bindings.count)
        qsort(kernel->bindings.items, kernel->bindings.count, sizeof *kernel->bindings.items,
              compare_bindings);
    for (size_t axis = 0; r->kernel->group_size_ids[0] && axis < 3; axis++)
        kernel->group_size[axis] = (uint32_t)id_at(r, r->kernel->group_size_ids[axis])->value;
    for (size_t i = 0; i < r->specialisations->count; i++)
        if (r->specialisations->items[i].text && r->specialisations->items[i].value.type == TYPE_NONE)
            return task_fail(r->task, GPUTRACE_E_INVALID,
                             "--spec: the kernel has no constant with id %" PRIu32,
                             r->specialisations->items[i].id);
    return task_running(r->task);
}

bool spirv_reflect(struct task *task, const uint8_t *bytes, size_t size, const char *entry_point,
                   specialisation_list *specialisations, struct kernel_interface *kernel)
{
    const uint32_t *words = (const uint32_t *)(const void *)bytes;
    *kernel = (struct kernel_interface){0};
    if (size < sizeof *words * HEADER_WORDS || size % sizeof *words || words[0] != SpvMagicNumber ||
        words[3] == 0 || words[3] > MAX_IDS)
        return task_fail(task, GPUTRACE_E_CORRUPT, "not a whole SPIR-V module");
    kernel->version = words[1];
    struct reflector r = {task,
                          kernel,
                          specialisations,
                          allocate(task, words[3], sizeof *r.ids),
                          .bound = words[3],
                          .wanted_entry = entry_point};
    bool ok = r.ids && read_instructions(&r, words, size / sizeof *words) && gather(&r);
    free(r.ids);
    return ok;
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
