/* Looks an access's address up by a binary search with no branches, and shifts its pointer. Addresses are
 * pairs of words, since a device may have them without having 64-bit integers. */
#include "gpu/spirv/passes/guard_addresses.h"

#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/passes/guard_layout.h"

/* The function returns a vector: the two words of the shift, and then 1 if the access is in a range. */
enum { RESULT_IS_IN_RANGE = 2, RESULT_COMPONENTS };

/* ---- Numbers of 64 bits ---- */

/* The ids of two uints. */
struct wide {
    uint32_t low, high;
};

static struct wide wide_from_vector(struct module *module, uint32_t vector)
{
    uint32_t low = extract_component(module, uint_type(module, 1), vector, 2, 0);
    return (struct wide){low, extract_component(module, uint_type(module, 1), vector, 2, 1)};
}

static uint32_t one_if_less(struct module *module, uint32_t a, uint32_t b)
{
    uint32_t is_less = add_comparison(module, SpvOpULessThan, a, b);
    uint32_t one = uint_constant(module, 1);
    return add_uint_choice(module, is_less, one, uint_constant(module, 0));
}

static struct wide wide_sum(struct module *module, struct wide a, struct wide b)
{
    uint32_t low = add_uint_operation(module, SpvOpIAdd, a.low, b.low);
    uint32_t high = add_uint_operation(module, SpvOpIAdd, a.high, b.high);
    return (struct wide){low, add_uint_operation(module, SpvOpIAdd, high, one_if_less(module, low, a.low))};
}

static struct wide wide_difference(struct module *module, struct wide a, struct wide b)
{
    uint32_t low = add_uint_operation(module, SpvOpISub, a.low, b.low);
    uint32_t high = add_uint_operation(module, SpvOpISub, a.high, b.high);
    return (struct wide){low, add_uint_operation(module, SpvOpISub, high, one_if_less(module, a.low, b.low))};
}

static uint32_t is_at_most(struct module *module, struct wide a, struct wide b)
{
    uint32_t same_high = add_comparison(module, SpvOpIEqual, a.high, b.high);
    uint32_t by_low = add_comparison(module, SpvOpULessThanEqual, a.low, b.low);
    uint32_t by_high = add_comparison(module, SpvOpULessThan, a.high, b.high);
    return add_value(module, SpvOpSelect, bool_type(module), WORDS(same_high, by_low, by_high));
}

/* Loads from word `base` + `offset` of the guard buffer. `base` is an id, and `offset` a plain number. */
static struct wide load_wide(struct guarder *guarder, uint32_t base, uint32_t offset)
{
    struct module *module = &guarder->module;
    uint32_t words[2];
    for (uint32_t i = 0; i < 2; i++)
        words[i] = load_guard_word(
            guarder, add_uint_operation(module, SpvOpIAdd, base, uint_constant(module, offset + i)));
    return (struct wide){words[0], words[1]};
}

/* ---- The function ---- */

/* Returns the first word of the last range that starts at or before the address, or else of the first range.
 */
static uint32_t find_range(struct guarder *guarder, struct wide address, uint32_t range_count)
{
    struct module *module = &guarder->module;
    uint32_t range = uint_constant(module, GUARD_AT_RANGES);
    for (uint32_t step = range_count / 2; step > 0; step /= 2) {
        uint32_t later =
            add_uint_operation(module, SpvOpIAdd, range, uint_constant(module, step * RANGE_WORDS));
        uint32_t has_started = is_at_most(module, load_wide(guarder, later, RANGE_AT_START), address);
        range = add_uint_choice(module, has_started, later, range);
    }
    return range;
}

static uint32_t range_holds(struct guarder *guarder, uint32_t range, struct wide address, uint32_t bytes)
{
    struct module *module = &guarder->module;
    struct wide start = load_wide(guarder, range, RANGE_AT_START);
    struct wide end = load_wide(guarder, range, RANGE_AT_END);
    struct wide room = wide_difference(module, end, address);

    uint32_t has_started = is_at_most(module, start, address);
    uint32_t has_not_ended = is_at_most(module, address, end);
    uint32_t has_room = is_at_most(module, (struct wide){bytes, uint_constant(module, 0)}, room);
    uint32_t is_inside = add_comparison(module, SpvOpLogicalAnd, has_started, has_not_ended);
    return add_comparison(module, SpvOpLogicalAnd, is_inside, has_room);
}

void add_translate_function(struct guarder *guarder, const struct guard_options *options)
{
    enum { ADDRESS, BYTES, WORD_TO_MARK };
    struct module *module = &guarder->module;
    uint32_t result_type = uint_type(module, RESULT_COMPONENTS);
    uint32_t parameters[] = {uint_type(module, 2), uint_type(module, 1), uint_type(module, 1)};
    begin_function(module, guarder->translate_function, result_type, parameters, COUNT_OF(parameters));

    struct wide address = wide_from_vector(module, parameters[ADDRESS]);
    uint32_t range = find_range(guarder, address, options->range_count);
    uint32_t is_in_range = range_holds(guarder, range, address, parameters[BYTES]);
    uint32_t is_stray = add_value(module, SpvOpLogicalNot, bool_type(module), WORDS(is_in_range));
    report_fault(guarder, GUARD_AT_STRAY_ADDRESS, is_stray, address.low, address.high);
    if (options->checks_indices)
        store_guard_word(guarder, add_uint_operation(module, SpvOpIAdd, range, parameters[WORD_TO_MARK]),
                         uint_constant(module, 1));

    uint32_t zero = uint_constant(module, 0);
    struct wide to_range = load_wide(guarder, range, RANGE_AT_SHIFT);
    struct wide sink_address = {uint_constant(module, (uint32_t)options->sink),
                                uint_constant(module, (uint32_t)(options->sink >> 32))};
    struct wide to_sink = wide_difference(module, sink_address, address);
    uint32_t low = add_uint_choice(module, is_in_range, to_range.low, to_sink.low);
    uint32_t high = add_uint_choice(module, is_in_range, to_range.high, to_sink.high);
    uint32_t flag = add_uint_choice(module, is_in_range, uint_constant(module, 1), zero);
    uint32_t result = add_value(module, SpvOpCompositeConstruct, result_type, WORDS(low, high, flag));
    end_function(module, result);
}

/* ---- Cooperative matrices, whose size in memory depends on their stride ---- */

/* Returns the number of the operand that is the stride of such a load or store, or 0. The layout comes before
 * it. */
static uint32_t stride_operand(const struct module *module, const uint32_t *at)
{
    uint32_t operand = 0;
    if ((uint32_t)opcode(at) == OP_COOPERATIVE_MATRIX_LOAD)
        operand = 4;
    else if ((uint32_t)opcode(at) == OP_COOPERATIVE_MATRIX_STORE)
        operand = 3;
    enum type type = scalar_type(definition_of(module, type_of(module, operand_of(at, operand))));
    return type_infos[type].bits == 32 ? operand : 0;
}

/* The stride counts what the pointer points to or, if it is untyped, the matrix's components. */
static uint32_t bytes_of_matrix(struct guarder *guarder, const uint32_t *at, uint64_t pointee_bytes)
{
    enum { COMPONENT = 1, ROWS = 3, COLUMNS = 4, ROW_MAJOR = 0 };
    struct module *module = &guarder->module;
    bool is_load = (uint32_t)opcode(at) == OP_COOPERATIVE_MATRIX_LOAD;
    const uint32_t *matrix =
        definition_of(module, is_load ? operand_of(at, 0) : type_of(module, operand_of(at, 1)));
    uint64_t component_bytes = layout_of(&guarder->layouts, operand_of(matrix, COMPONENT))->size;
    uint32_t stride = stride_operand(module, at);

    uint32_t zero = uint_constant(module, 0);
    uint32_t rows = add_uint_operation(module, SpvOpIAdd, operand_of(matrix, ROWS), zero); /* as unsigned */
    uint32_t columns = add_uint_operation(module, SpvOpIAdd, operand_of(matrix, COLUMNS), zero);
    uint32_t by_rows =
        add_comparison(module, SpvOpIEqual, operand_of(at, stride - 1), uint_constant(module, ROW_MAJOR));
    uint32_t lines = add_uint_choice(module, by_rows, rows, columns);
    uint32_t line_bytes =
        add_product(module, add_uint_choice(module, by_rows, columns, rows), (uint32_t)component_bytes);

    uint32_t stride_bytes = add_product(module, operand_of(at, stride),
                                        (uint32_t)(pointee_bytes ? pointee_bytes : component_bytes));
    uint32_t last_line = add_uint_operation(module, SpvOpISub, lines, uint_constant(module, 1));
    uint32_t last_start = add_uint_operation(module, SpvOpIMul, last_line, stride_bytes);
    return add_uint_operation(module, SpvOpIAdd, last_start, line_bytes);
}

/* ---- One access ---- */

/* Follows the same chains from another root. A pointer into a matrix has a layout that its address does not
 * tell, so it could not simply be made from the new address. */
static uint32_t repeat_chains(struct module *module, const struct chains *chains, uint32_t root)
{
    word_list *code = &module->sections[SECTION_CODE];
    uint32_t pointer = root;
    for (uint32_t i = chains->count; i-- > 0;) {
        size_t start = code->count;
        copy_instruction(module, SECTION_CODE, chains->links[i]);
        if (!task_running(module->task))
            break;
        uint32_t *link = code->items + start;
        set_operand(link, base_operand(link), pointer);
        pointer = new_id(module);
        set_operand(link, 1, pointer);
    }
    return pointer;
}

static uint32_t shift_pointer(struct module *module, uint32_t pointer, struct wide shift)
{
    struct chains chains = chains_to(module, pointer);
    uint32_t pair = uint_type(module, 2);
    struct wide old_root = wide_from_vector(module, add_address_of(module, chains.root));
    struct wide new_root = wide_sum(module, old_root, shift);
    uint32_t address = add_value(module, SpvOpCompositeConstruct, pair, WORDS(new_root.low, new_root.high));
    return repeat_chains(module, &chains, add_pointer_to(module, address, type_of(module, chains.root)));
}

void translate_address(struct guarder *guarder, uint32_t *instruction, struct dereference dereference)
{
    struct module *module = &guarder->module;
    uint32_t pointer = operand_of(instruction, dereference.operand);
    const struct type_layout *type = layout_of(&guarder->layouts, dereference.type);
    uint32_t stride = stride_operand(module, instruction);
    uint32_t bytes = stride ? bytes_of_matrix(guarder, instruction, type->size)
                            : uint_constant(module, (uint32_t)MAX(type->extent, 1));

    uint32_t address = add_address_of(module, pointer);
    uint32_t mark = uint_constant(module, dereference.use & USE_READ ? RANGE_AT_WAS_READ : RANGE_AT_SPARE);
    uint32_t result = add_value(module, SpvOpFunctionCall, uint_type(module, RESULT_COMPONENTS),
                                WORDS(guarder->translate_function, address, bytes, mark));
    set_operand(instruction, dereference.operand,
                shift_pointer(module, pointer, wide_from_vector(module, result)));

    if (stride) { /* a stray matrix gets a stride of 0, so that it fits in the sink */
        uint32_t flag =
            extract_component(module, uint_type(module, 1), result, RESULT_COMPONENTS, RESULT_IS_IN_RANGE);
        set_operand(instruction, stride,
                    add_uint_operation(module, SpvOpIMul, operand_of(instruction, stride), flag));
    }
}
