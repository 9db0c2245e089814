/* Turns each debugPrintfEXT, or printf of HLSL, into an entry for each argument. */
#include "gpu/spirv/passes/passes.h"
#include "trace/model/message.h"

enum { FORMAT_AT = 4, ARGUMENTS_AT };

/* A value as gputrace.glsl packs it. */
struct packed {
    enum type type;
    uint32_t components;
    uint32_t words[8], word_count; /* ids */
};

static enum type type_for(const struct module *module, const uint32_t *scalar)
{
    bool is_float = opcode(scalar) == SpvOpTypeFloat;
    if (opcode(scalar) == SpvOpTypeBool)
        return TYPE_BOOL;
    if (opcode(scalar) != SpvOpTypeInt && !(is_float && word_count(scalar) == 3))
        return TYPE_NONE;
    enum type type = number_type(is_float, operand_of(scalar, 1), is_float || operand_of(scalar, 2));
    /* Without this, all that can be done with a half is to widen it. */
    return type == TYPE_F16 && !has_capability(module, SpvCapabilityFloat16) ? TYPE_F32 : type;
}

static void pack_component(struct module *module, uint32_t scalar_type, uint32_t value, struct packed *packed)
{
    uint32_t uint = uint_type(module, 1), *words = packed->words + packed->word_count++;
    if (packed->type == TYPE_BOOL) {
        *words = add_value(module, SpvOpSelect, uint,
                           WORDS(value, uint_constant(module, 1), uint_constant(module, 0)));
    } else if (packed->type == TYPE_F16) {
        uint32_t pair = intern(module, SpvOpTypeVector, 0, WORDS(scalar_type, 2));
        *words = add_value(module, SpvOpBitcast, uint,
                           WORDS(add_value(module, SpvOpCompositeConstruct, pair, WORDS(value, value))));
    } else if (packed->type >= TYPE_I64) {
        uint32_t halves = add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value));
        for (uint32_t i = 0; i < 2; i++)
            words[i] = extract_component(module, uint, halves, 2, i);
        packed->word_count++;
    } else {
        *words = scalar_type == uint ? value : add_value(module, SpvOpBitcast, uint, WORDS(value));
    }
}

static struct packed pack(struct module *module, uint32_t value)
{
    struct shape shape = shape_of_type(module, facts_of(module, value)->type);
    struct packed packed = {.type = type_for(module, shape.scalar), .components = shape.components};
    uint32_t scalar_type = operand_of(shape.scalar, 0);
    bool is_float = type_is_float(packed.type);
    if (packed.type > TYPE_BOOL && packed.type != TYPE_F16 && operand_of(shape.scalar, 1) < 32) {
        uint32_t (*wide_type)(struct module *, uint32_t) = is_float ? float_type : uint_type;
        value = add_value(module, is_float ? SpvOpFConvert : SpvOpUConvert,
                          wide_type(module, shape.components), WORDS(value));
        scalar_type = wide_type(module, 1);
    }
    packed.components = packed.type == TYPE_NONE ? 1 : packed.components;
    for (uint32_t i = 0; packed.type != TYPE_NONE && i < shape.components; i++)
        pack_component(module, scalar_type,
                       extract_component(module, scalar_type, value, shape.components, i), &packed);
    for (size_t i = packed.word_count; i < COUNT_OF(packed.words); i++)
        packed.words[i] = uint_constant(module, 0);
    return packed;
}

static uint32_t value_slots(const struct module *module, uint32_t value)
{
    struct shape shape = shape_of_type(module, facts_of(module, value)->type);
    enum type type = type_for(module, shape.scalar);
    return type == TYPE_NONE ? 0 : (shape.components * (type >= TYPE_I64 ? 2 : 1) + 1) / 3;
}

/* Returns the first. */
static uint32_t add_argument_tags(struct rewriter *rewriter, const char *format, uint32_t arguments)
{
    uint32_t first = rewriter->next_tag;
    struct brief *names = name_printf_tags(rewriter->module.task, format, arguments);
    struct message message = {.format = (char *)format, .count = MAX(arguments, 1)};
    for (; names && message.index < message.count; message.index++)
        add_tag(rewriter, names[message.index].text, &message);
    free(names);
    return first;
}

/* ---- Calls ---- */

static void replace_call(struct rewriter *rewriter, const uint32_t *call, uint32_t location)
{
    struct module *module = &rewriter->module;
    uint32_t arguments = word_count(call) - MIN(word_count(call), 1 + ARGUMENTS_AT),
             entries = MAX(arguments, 1), slots = 0;
    char *format =
        copy_string(module->task, string_operand(definition_of(module, operand_of(call, FORMAT_AT)), 1));
    if (!format)
        return;
    for (size_t length = strlen(format); length > 0 && format[length - 1] == '\n';)
        format[--length] = '\0';
    uint32_t tag = add_argument_tags(rewriter, format, arguments);
    free(format);

    for (uint32_t i = 0; i < arguments; i++)
        slots += value_slots(module, operand_of(call, ARGUMENTS_AT + i));
    rewriter->print_slots += 2 * entries + slots;
    location = uint_constant(module, location);
    uint32_t at = call_helper(rewriter, HELPER_BEGIN_PRINT,
                              WORDS(uint_constant(module, tag), location, uint_constant(module, entries),
                                    uint_constant(module, slots)));
    for (uint32_t i = 0; i < entries; i++) {
        struct packed value = pack(module, operand_of(call, ARGUMENTS_AT + i));
        uint32_t low = add_value(module, SpvOpCompositeConstruct, uint_type(module, 4), value.words, 4);
        uint32_t high = add_value(module, SpvOpCompositeConstruct, uint_type(module, 4), value.words + 4, 4);
        at =
            call_helper(rewriter, HELPER_PRINT_ARGUMENT,
                        WORDS(at, uint_constant(module, tag + i), location, uint_constant(module, value.type),
                              uint_constant(module, value.components), low, high));
    }
}

/* With the last non-semantic set goes the extension, which the device may not have. */
static void remove_import(struct module *module, uint32_t set)
{
    word_list imports = take_section(module, SECTION_IMPORTS);
    bool others = false;
    FOR_EACH_INSTRUCTION (at, &imports)
        others |= opcode(at) == SpvOpExtInstImport && operand_of(at, 0) != set &&
                  starts_with(string_operand(at, 1), "NonSemantic.");
    FOR_EACH_INSTRUCTION (at, &imports)
        if (opcode(at) == SpvOpExtInstImport
                ? operand_of(at, 0) != set
                : others || strcmp(string_operand(at, 0), "SPV_KHR_non_semantic_info") != 0)
            copy_instruction(module, SECTION_IMPORTS, at);
    free(imports.items);
}

void replace_printf(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t set = find_import(module, PRINTF_SET);
    if (!set)
        return;
    word_list code = take_section(module, SECTION_CODE);
    struct place place = {0};
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_place(rewriter, at, &place);
        if (opcode(at) == SpvOpExtInst && operand_of(at, 2) == set) {
            replace_call(rewriter, at, place.location);
            /* A name or a decoration may still refer to its result. */
            add_instruction(module, SECTION_CODE, SpvOpUndef, WORDS(uint_type(module, 1), operand_of(at, 1)));
        } else {
            copy_instruction(module, SECTION_CODE, at);
        }
    }
    free(code.items);
    remove_import(module, set);
}
