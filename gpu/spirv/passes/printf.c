/* The pass that turns each debugPrintfEXT of GLSL, or printf of HLSL, into one entry for each argument. The
 * format goes into the symbols, so the device never sees it. */
#include "gpu/spirv/passes/pass.h"
#include "trace/model/message.h"

/* The operands of a call, after those that every OpExtInst has. */
enum { FORMAT_OPERAND = 4, FIRST_ARGUMENT_OPERAND };

/* ---- Packing a value ---- */

/* A value as gputrace.glsl packs it: a word for each component, or two if it has 64 bits. */
struct packed_value {
    enum type type;
    uint32_t components;
    uint32_t words[2 * MAX_VECTOR_SIZE]; /* the ids of uints */
    uint32_t word_count;
};

static bool is_pointer_to_physical_storage(const uint32_t *type)
{
    return opcode(type) == SpvOpTypePointer && operand_of(type, 1) == SpvStorageClassPhysicalStorageBuffer;
}

/* The type that an entry gives a scalar, or TYPE_NONE if it cannot be logged. */
static enum type logged_type(const struct module *module, const uint32_t *scalar)
{
    if (opcode(scalar) == SpvOpTypeFloat && !declares_ieee_float(scalar))
        return TYPE_NONE;
    if (is_pointer_to_physical_storage(scalar))
        return TYPE_U64;
    enum type type = scalar_type(scalar);
    /* Without this capability, all that can be done with a half is to widen it. */
    if (type == TYPE_F16 && !has_capability(module, SpvCapabilityFloat16))
        return TYPE_F32;
    return type;
}

static bool takes_two_words(enum type type)
{
    return type_infos[type].bits == 64;
}

static void append_word(struct packed_value *packed, uint32_t id)
{
    assert(packed->word_count < COUNT_OF(packed->words));
    packed->words[packed->word_count++] = id;
}

static void pack_component(struct module *module, uint32_t type, uint32_t value, struct packed_value *packed)
{
    uint32_t uint = uint_type(module, 1);
    if (packed->type == TYPE_BOOL) {
        uint32_t one = uint_constant(module, 1);
        uint32_t zero = uint_constant(module, 0);
        append_word(packed, add_uint_choice(module, value, one, zero));
    } else if (packed->type == TYPE_F16) {
        /* A bitcast keeps the width, so it takes two halves. */
        uint32_t pair_type = intern_type(module, SpvOpTypeVector, WORDS(type, 2));
        uint32_t pair = add_value(module, SpvOpCompositeConstruct, pair_type, WORDS(value, value));
        append_word(packed, add_value(module, SpvOpBitcast, uint, WORDS(pair)));
    } else if (takes_two_words(packed->type)) {
        uint32_t pair = add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value));
        append_word(packed, extract_component(module, uint, pair, 2, 0));
        append_word(packed, extract_component(module, uint, pair, 2, 1));
    } else if (type == uint) {
        append_word(packed, value);
    } else {
        append_word(packed, add_value(module, SpvOpBitcast, uint, WORDS(value)));
    }
}

static void pack_components(struct module *module, struct shape shape, uint32_t value,
                            struct packed_value *packed)
{
    uint32_t component_type = operand_of(shape.scalar, 0);
    bool needs_widening =
        packed->type != TYPE_BOOL && packed->type != TYPE_F16 && operand_of(shape.scalar, 1) < 32;
    if (needs_widening && type_is_float(packed->type)) {
        value = add_value(module, SpvOpFConvert, float_type(module, shape.components), WORDS(value));
        component_type = float_type(module, 1);
    } else if (needs_widening) {
        value = add_value(module, SpvOpUConvert, uint_type(module, shape.components), WORDS(value));
        component_type = uint_type(module, 1);
    }

    for (uint32_t i = 0; i < shape.components; i++) {
        uint32_t component = extract_component(module, component_type, value, shape.components, i);
        pack_component(module, component_type, component, packed);
    }
}

/* Adds the code that packs a value. The words that it does not need are 0. */
static struct packed_value pack(struct module *module, uint32_t value)
{
    struct shape shape = shape_of_type(module, type_of(module, value));
    struct packed_value packed = {.type = logged_type(module, shape.scalar), .components = 1};
    if (is_pointer_to_physical_storage(shape.scalar)) {
        uint32_t address = add_address_of(module, value);
        append_word(&packed, add_uint_component(module, address, 0));
        append_word(&packed, add_uint_component(module, address, 1));
    } else if (packed.type != TYPE_NONE) {
        packed.components = shape.components;
        pack_components(module, shape, value, &packed);
    }
    for (size_t i = packed.word_count; i < COUNT_OF(packed.words); i++)
        packed.words[i] = uint_constant(module, 0);
    return packed;
}

/* The slots that a value needs after its entry's first. That holds one word, and each further slot three. */
static uint32_t extra_slots_for(const struct module *module, uint32_t value)
{
    struct shape shape = shape_of_type(module, type_of(module, value));
    enum type type = logged_type(module, shape.scalar);
    if (type == TYPE_NONE)
        return 0;
    uint32_t words = takes_two_words(type) ? 2 * shape.components : shape.components;
    return (uint32_t)divide_up(words - 1, 3);
}

/* ---- Formats that do not fit ---- */

/* Returns what a conversion asks for, if the argument is something else, and otherwise NULL. The entry has
 * the argument's own type either way, but the validation layer would print nonsense. */
static const char *misfit_of(const struct module *module, const struct conversion *conversion,
                             uint32_t argument)
{
    struct shape shape = shape_of_type(module, type_of(module, argument));
    enum type type = logged_type(module, shape.scalar);
    bool wants_float = strchr("aAeEfFgG", conversion->letter);
    if (!wants_float && !strchr("diuoxXp", conversion->letter))
        return "a conversion that kernels do not have";
    if (type == TYPE_NONE)
        return "a type that can be logged";
    if (wants_float != type_is_float(type))
        return wants_float ? "a float" : "an integer";
    if (conversion->components != shape.components)
        return conversion->components == 1 ? "a scalar" : "a vector of another size";
    bool wants_long = conversion->is_long || conversion->letter == 'p';
    if (!wants_float && wants_long != takes_two_words(type))
        return wants_long ? "64 bits" : "at most 32 bits";
    return NULL;
}

static void check_format(struct rewriter *rewriter, const uint32_t *call, const char *format,
                         uint32_t arguments)
{
    struct brief line = source_line_text(symbols_locate(rewriter->symbols, rewriter->position.line_location));
    struct brief call_name =
        *line.text ? brief("the printf at %s", line.text)
                   : brief("the printf of \"%.*s\"", (int)MIN(strcspn(format, "\n"), 40), format);
    uint32_t conversions = count_conversions(format);
    if (conversions != arguments) {
        text_format(rewriter->notes, "%s has %s for %s\n", call_name.text,
                    brief_plural(conversions, "conversion", "conversions").text,
                    brief_plural(arguments, "argument", "arguments").text);
        return;
    }

    for (uint32_t i = 0; i < arguments;) {
        struct conversion conversion = next_conversion(&format);
        if (conversion.letter == '%')
            continue;
        const char *wanted =
            misfit_of(&rewriter->module, &conversion, operand_of(call, FIRST_ARGUMENT_OPERAND + i++));
        if (wanted)
            text_format(rewriter->notes,
                        "the format of %s does not fit argument %" PRIu32 ": it asks for %s\n",
                        call_name.text, i, wanted);
    }
}

/* ---- Calls ---- */

/* Adds a tag for each argument, or one for a message with none. Returns the first; the others follow it. */
static uint32_t add_argument_tags(struct rewriter *rewriter, const char *format, uint32_t arguments)
{
    uint32_t first = rewriter->next_tag;
    size_t length = strlen(format);
    while (length > 0 && format[length - 1] == '\n')
        length--;

    struct message message = {.format = copy_span(rewriter->task, (struct span){format, length}),
                              .count = MAX(arguments, 1)};
    struct brief *names = message.format ? name_printf_tags(rewriter->task, message.format, arguments) : NULL;
    for (; names && message.index < message.count; message.index++)
        add_tag(rewriter, names[message.index].text, &message);
    free(names);
    free(message.format);
    return first;
}

/* Adds the code that stores one entry at `slot`, and returns the id of the next slot. */
static uint32_t print_argument(struct rewriter *rewriter, uint32_t slot, uint32_t tag, uint32_t location,
                               uint32_t argument)
{
    struct module *module = &rewriter->module;
    struct packed_value value = pack(module, argument);
    uint32_t low = add_value(module, SpvOpCompositeConstruct, uint_type(module, 4), value.words, 4);
    uint32_t high = add_value(module, SpvOpCompositeConstruct, uint_type(module, 4), value.words + 4, 4);
    return call_helper(rewriter, HELPER_PRINT_ARGUMENT,
                       WORDS(slot, uint_constant(module, tag), uint_constant(module, location),
                             uint_constant(module, value.type), uint_constant(module, value.components), low,
                             high));
}

static void replace_call(struct rewriter *rewriter, const uint32_t *call, uint32_t location)
{
    enum { MAX_SLOTS_BESIDE_VALUE = 2 }; /* an entry's first, and perhaps its identity */
    struct module *module = &rewriter->module;
    uint32_t arguments = MAX(operand_count(call), FIRST_ARGUMENT_OPERAND) - FIRST_ARGUMENT_OPERAND;
    uint32_t entries = MAX(arguments, 1);
    const char *format = string_operand(definition_of(module, operand_of(call, FORMAT_OPERAND)), 1);
    uint32_t first_tag = add_argument_tags(rewriter, format, arguments);
    check_format(rewriter, call, format, arguments);

    uint32_t value_slots = 0;
    for (uint32_t i = 0; i < arguments; i++)
        value_slots += extra_slots_for(module, operand_of(call, FIRST_ARGUMENT_OPERAND + i));
    rewriter->inline_slots += MAX_SLOTS_BESIDE_VALUE * entries + value_slots;

    uint32_t slot = call_helper(rewriter, HELPER_BEGIN_PRINT,
                                WORDS(uint_constant(module, first_tag), uint_constant(module, location),
                                      uint_constant(module, entries), uint_constant(module, value_slots)));
    for (uint32_t i = 0; i < entries; i++)
        slot = print_argument(rewriter, slot, first_tag + i, location,
                              operand_of(call, FIRST_ARGUMENT_OPERAND + i));

    /* A name or a decoration may still refer to the call's result. */
    add_instruction(module, SECTION_CODE, SpvOpUndef, WORDS(uint_type(module, 1), operand_of(call, 1)));
}

/* The extension goes with the last non-semantic set, since the device may not have it. */
static void remove_import(struct module *module, uint32_t set)
{
    word_list imports = take_section(module, SECTION_IMPORTS);
    bool needs_extension = false;
    FOR_EACH_INSTRUCTION (at, &imports)
        if (opcode(at) == SpvOpExtInstImport && operand_of(at, 0) != set &&
            starts_with(string_operand(at, 1), "NonSemantic."))
            needs_extension = true;

    FOR_EACH_INSTRUCTION (at, &imports) {
        bool is_set = opcode(at) == SpvOpExtInstImport && operand_of(at, 0) == set;
        bool is_extension =
            opcode(at) == SpvOpExtension && strcmp(string_operand(at, 0), "SPV_KHR_non_semantic_info") == 0;
        if (!is_set && (!is_extension || needs_extension))
            copy_instruction(module, SECTION_IMPORTS, at);
    }
    free(imports.items);
}

struct replacer {
    struct rewriter *rewriter;
    uint32_t set;
};

static void replace_if_printf(void *context, uint32_t *at)
{
    const struct replacer *replacer = context;
    struct rewriter *rewriter = replacer->rewriter;
    if (is_from_set(at, replacer->set))
        replace_call(rewriter, at, rewriter->position.location);
    else
        copy_instruction(&rewriter->module, SECTION_CODE, at);
}

static void replace_printf(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct replacer replacer = {rewriter, find_import(&rewriter->module, PRINTF_SET)};
    if (!replacer.set)
        return;
    rewrite_code(rewriter, replace_if_printf, &replacer);
    remove_import(&rewriter->module, replacer.set);
}

const struct pass printf_pass = {.instrument = replace_printf};
