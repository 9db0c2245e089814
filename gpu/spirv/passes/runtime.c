/* Links runtime.spv into a module. Only the runtime's ids are renumbered, and we know all of its opcodes. */
#include "gpu/compile/embedded.h"
#include "gpu/spirv/passes/passes.h"

enum { MAX_WORDS = 64, SPIRV_1_3 = 0x10300 };

static const struct {
    const char *name; /* as glslang mangles it, up to the bracket */
    bool returns_uint;
} helpers[HELPER_COUNT] = {
    {"start(", false},           {"begin_print(", true},
    {"print_argument(", true},   {"larger(", true},
    {"watch_operation(", false}, {"watch_load(", false},
    {"watch_store(", false},     {"finish_watch(", false},
    {"log_access(", false},      {"start_faults(", false},
    {"start_races(", false},     {"watch_shared(", false},
    {"watch_index(", true},      {"before_barrier(", false},
    {"after_barrier(", false},   {"after_subgroup_barrier(", false},
    {"rival_site(", true},       {"log_race(", false},
    {"finish_races(", false},    {"finish_barriers(", false},
    {"finish_faults(", false},
};

uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count)
{
    struct module *module = &rewriter->module;
    if (!rewriter->helpers[helper])
        rewriter->helpers[helper] = module->bound++;
    uint32_t operands[MAX_WORDS] = {rewriter->helpers[helper]};
    if (count)
        memcpy(operands + 1, arguments, count * sizeof *arguments);
    uint32_t type =
        helpers[helper].returns_uint ? uint_type(module, 1) : intern(module, SpvOpTypeVoid, 0, NULL, 0);
    return add_value(module, SpvOpFunctionCall, type, operands, count + 1);
}

struct linker {
    struct rewriter *rewriter;
    struct module *module, runtime;
    uint32_t *new_ids;
    bool *needed; /* of functions */
};

static uint32_t renumber(struct linker *linker, uint32_t id)
{
    if (!linker->new_ids[id])
        linker->new_ids[id] = linker->module->bound++;
    return linker->new_ids[id];
}

static bool is_literal(SpvOp op, uint32_t operand)
{
    switch (op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpSelectionMerge: return operand >= 1;
    case SpvOpLoopMerge: return operand >= 2;
    case SpvOpTypePointer: return operand == 1;
    case SpvOpTypeVector:
    case SpvOpConstant:
    case SpvOpVariable:
    case SpvOpFunction: return operand == 2;
    case SpvOpCompositeExtract:
    case SpvOpArrayLength: return operand >= 3;
    case SpvOpExtInst: return operand == 3;
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle: return operand >= 4;
    default: return false;
    }
}

/* The runtime is SPIR-V 1.0, whose way to declare a storage buffer was withdrawn after 1.3. */
static void adapt(const struct linker *linker, SpvOp op, uint32_t *operands)
{
    struct module *module = linker->module;
    bool modern = module->header[1] >= SPIRV_1_3;
    uint32_t *storage = op == SpvOpTypePointer ? &operands[1] : op == SpvOpVariable ? &operands[2] : NULL;
    if (modern && storage && *storage == SpvStorageClassUniform)
        *storage = SpvStorageClassStorageBuffer;
    if (modern && op == SpvOpDecorate && operands[1] == SpvDecorationBufferBlock)
        operands[1] = SpvDecorationBlock;
    if (op == SpvOpDecorate && operands[1] == SpvDecorationDescriptorSet)
        operands[2] = linker->rewriter->options->set;
    if (op == SpvOpDecorate && operands[1] == SpvDecorationBinding)
        operands[2] = linker->rewriter->options->binding;
    /* Under the Vulkan memory model, device scope is an optional feature. */
    if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor &&
        has_capability(module, SpvCapabilityVulkanMemoryModel))
        operands[3] = uint_constant(module, SpvScopeQueueFamily);
    if (op == SpvOpMemoryBarrier && has_capability(module, SpvCapabilityVulkanMemoryModel))
        operands[0] = uint_constant(module, SpvScopeQueueFamily);
}

static void link_instruction(struct linker *linker, enum section section, const uint32_t *at)
{
    SpvOp op = opcode(at);
    bool is_unique = (op >= SpvOpTypeVoid && op <= SpvOpTypeVector) || op == SpvOpTypeFunction;
    uint32_t operands[MAX_WORDS] = {0}, count = MIN(word_count(at) - 1, MAX_WORDS);
    for (uint32_t i = is_unique; i < count; i++)
        operands[i] = is_literal(op, i) ? at[i + 1] : renumber(linker, at[i + 1]);
    adapt(linker, op, operands);
    if (is_unique)
        linker->new_ids[at[1]] = intern(linker->module, op, 0, operands + 1, count - 1);
    else
        add_instruction(linker->module, section, op, operands, count);
    if (op == SpvOpVariable && section == SECTION_GLOBALS)
        add_words(linker->module, &linker->rewriter->new_globals, WORDS(operands[1]));
}

static void mark_needed(struct linker *linker, uint32_t function)
{
    linker->needed[function] = true;
    for (const uint32_t *at = definition_of(&linker->runtime, function); opcode(at) != SpvOpFunctionEnd;
         at += word_count(at))
        if (opcode(at) == SpvOpFunctionCall && !linker->needed[operand_of(at, 2)])
            mark_needed(linker, operand_of(at, 2));
}

static void bind_helpers(struct linker *linker)
{
    for (uint32_t id = 1; id < linker->runtime.bound; id++) {
        const char *name = facts_of(&linker->runtime, id)->name;
        for (size_t i = 0; name && i < HELPER_COUNT; i++) {
            if (linker->rewriter->helpers[i] && starts_with(name, helpers[i].name)) {
                linker->new_ids[id] = linker->rewriter->helpers[i];
                mark_needed(linker, id);
            }
        }
    }
}

static void link_import(struct linker *linker)
{
    static const char name[16] = "GLSL.std.450";
    uint32_t set = find_import(&linker->runtime, name),
             operands[1 + sizeof name / 4] = {find_import(linker->module, name)};
    linker->new_ids[set] = operands[0];
    if (operands[0])
        return;
    operands[0] = renumber(linker, set);
    memcpy(operands + 1, name, sizeof name);
    add_instruction(linker->module, SECTION_IMPORTS, SpvOpExtInstImport, operands, COUNT_OF(operands));
}

static void link_sections(struct linker *linker)
{
    bind_helpers(linker);
    link_import(linker);
    FOR_EACH_INSTRUCTION (at, &linker->runtime.sections[SECTION_GLOBALS])
        link_instruction(linker, SECTION_GLOBALS, at);
    bool needed = false;
    FOR_EACH_INSTRUCTION (at, &linker->runtime.sections[SECTION_CODE]) {
        needed = opcode(at) == SpvOpFunction ? linker->needed[operand_of(at, 1)] : needed;
        if (needed)
            link_instruction(linker, SECTION_CODE, at);
    }
    FOR_EACH_INSTRUCTION (at, &linker->runtime.sections[SECTION_ANNOTATIONS])
        if (linker->new_ids[at[1]] && !facts_of(&linker->runtime, at[1])->built_in)
            link_instruction(linker, SECTION_ANNOTATIONS, at);
}

void link_runtime(struct rewriter *rewriter)
{
    struct task *task = rewriter->module.task;
    const struct embedded_file *file = find_embedded("runtime.spv");
    struct linker linker = {.rewriter = rewriter, .module = &rewriter->module};
    uint32_t *words = allocate(task, file->size, 1); /* the embedded bytes may not be aligned */
    if (words &&
        module_parse(task, memcpy(words, file->bytes, file->size), file->size / sizeof *words,
                     &linker.runtime) &&
        (linker.new_ids = allocate(task, linker.runtime.bound, sizeof *linker.new_ids)) &&
        (linker.needed = allocate(task, linker.runtime.bound, sizeof *linker.needed)))
        link_sections(&linker);
    free(linker.new_ids);
    free(linker.needed);
    module_free(&linker.runtime);
    free(words);
}
