/* Each thread has a region of the buffer and a cursor of its own, so it needs no atomics. All the control
 * flow lies in the writers, so the kernel's blocks and phis stay as they are. A thread that is not chosen has
 * a region with no room. */
#include "gpu/spirv/steps/record_code.h"

#include "gpu/spirv/steps/step_buffer.h"
#include "trace/model/step_log.h"

/* The members of struct step_region and of struct step_counts, as components of a slot. */
enum { REGION_START, REGION_ROOM, REGION_GAP_START, REGION_GAP_END };
enum { COUNT_SLOTS = 0, COUNT_KEPT_SLOTS = 3 };

/* ---- Declarations ---- */

static uint32_t slot_type(struct module *module)
{
    return uint_type(module, STEP_SLOT_WORDS);
}

static uint32_t add_private(struct module *module, uint32_t type)
{
    return declare_private_variable(module, type, null_constant(module, type));
}

void declare_record_code(struct record_code *code, uint32_t set, uint32_t binding)
{
    struct module *module = code->module;
    code->buffer =
        declare_storage_buffer(module, slot_type(module), STEP_SLOT_WORDS * sizeof(uint32_t), set, binding);
    code->region = add_private(module, slot_type(module));
    code->counts = add_private(module, slot_type(module));
    code->resumed = add_private(module, slot_type(module));
    code->own_slots = add_private(module, uint_type(module, 1));
    code->finish = new_id(module);
}

static uint32_t slot_pointer(const struct record_code *code, uint32_t slot)
{
    struct module *module = code->module;
    uint32_t type = pointer_type(module, SpvStorageClassStorageBuffer, slot_type(module));
    return add_value(module, SpvOpAccessChain, type, WORDS(code->buffer, uint_constant(module, 0), slot));
}

static uint32_t load_slot(const struct record_code *code, uint32_t slot)
{
    return add_load(code->module, slot_type(code->module), slot_pointer(code, slot));
}

static uint32_t add(struct module *module, uint32_t a, uint32_t b)
{
    return add_uint_operation(module, SpvOpIAdd, a, b);
}

static uint32_t is_below(struct module *module, uint32_t a, uint32_t b)
{
    return add_comparison(module, SpvOpULessThan, a, b);
}

/* ---- Records ---- */

static uint32_t record_type(struct module *module, uint32_t slots)
{
    return intern_type(module, SpvOpTypeArray, WORDS(slot_type(module), uint_constant(module, slots)));
}

void add_record(struct record_code *code, const word_list *words, uint32_t steps, bool ends_at_barrier)
{
    struct module *module = code->module;
    word_list slots = {0};
    for (size_t first = 0; first < words->count; first += STEP_SLOT_WORDS) {
        uint32_t slot[STEP_SLOT_WORDS];
        for (size_t i = 0; i < STEP_SLOT_WORDS; i++)
            slot[i] = first + i < words->count ? words->items[first + i] : uint_constant(module, 0);
        add_words(module->task, &slots, WORDS(add_uint_vector(module, slot, STEP_SLOT_WORDS)));
    }

    uint32_t length = (uint32_t)slots.count;
    if (map_get(&code->writers, length) == MAP_ABSENT)
        map_put(module->task, &code->writers, length, new_id(module));
    uint32_t record =
        add_value(module, SpvOpCompositeConstruct, record_type(module, length), slots.items, length);
    add_value(module, SpvOpFunctionCall, void_type(module),
              WORDS(map_get(&code->writers, length), uint_constant(module, steps),
                    uint_constant(module, ends_at_barrier), record));
    free(slots.items);
}

/* Counts a record. Returns whether it is to be written, and sets the slot where it goes. */
static uint32_t add_claim(const struct record_code *code, uint32_t slots, uint32_t steps, uint32_t barriers,
                          uint32_t *first_slot)
{
    struct module *module = code->module;
    uint32_t type = slot_type(module);
    uint32_t region = add_load(module, type, code->region);
    uint32_t counts = add_load(module, type, code->counts);
    uint32_t position = add_uint_component(module, counts, COUNT_SLOTS);
    uint32_t before_gap = is_below(module, position, add_uint_component(module, region, REGION_GAP_START));
    uint32_t before_its_end = is_below(module, position, add_uint_component(module, region, REGION_GAP_END));
    uint32_t is_kept = add_either(module, before_gap, add_negation(module, before_its_end));

    uint32_t length = uint_constant(module, slots);
    uint32_t kept = add_uint_choice(module, is_kept, length, uint_constant(module, 0));
    uint32_t next = add_value(module, SpvOpIAdd, type,
                              WORDS(counts, add_uint_vector(module, WORDS(length, steps, barriers, kept))));
    add_store(module, code->counts, next);

    uint32_t conditions = intern_type(module, SpvOpTypeVector, WORDS(bool_type(module), STEP_SLOT_WORDS));
    uint32_t all_kept =
        add_value(module, SpvOpCompositeConstruct, conditions, WORDS(is_kept, is_kept, is_kept, is_kept));
    add_store(
        module, code->resumed,
        add_value(module, SpvOpSelect, type, WORDS(all_kept, add_load(module, type, code->resumed), next)));

    *first_slot = add(module, add_uint_component(module, region, REGION_START),
                      add_uint_component(module, counts, COUNT_KEPT_SLOTS));
    uint32_t fits =
        add_comparison(module, SpvOpULessThanEqual, add_uint_component(module, next, COUNT_KEPT_SLOTS),
                       add_uint_component(module, region, REGION_ROOM));
    return add_both(module, is_kept, fits);
}

static void add_writer(struct record_code *code, uint32_t function, uint32_t slots)
{
    struct module *module = code->module;
    enum { STEPS, BARRIERS, RECORD };
    uint32_t parameters[] = {uint_type(module, 1), uint_type(module, 1), record_type(module, slots)};
    begin_function(module, function, void_type(module), parameters, COUNT_OF(parameters));

    uint32_t first;
    uint32_t after =
        begin_if(module, add_claim(code, slots, parameters[STEPS], parameters[BARRIERS], &first));
    for (uint32_t i = 0; i < slots; i++)
        add_store(module, slot_pointer(code, add_sum(module, first, i)),
                  add_value(module, SpvOpCompositeExtract, slot_type(module), WORDS(parameters[RECORD], i)));
    end_if(module, after);
    if (code->saves_totals_always)
        add_thread_end(code);
    end_function(module, 0);
}

/* ---- A thread's start and end ---- */

/* Returns one more than the place of the group among the chosen ones, or 0. */
static uint32_t look_up_group(const struct record_code *code, uint32_t grid, uint32_t group)
{
    struct module *module = code->module;
    uint32_t index = add_uint_operation(module, SpvOpISub, group, add_uint_component(module, grid, 2));
    uint32_t is_listed = is_below(module, index, add_uint_component(module, grid, 3));
    index = add_uint_choice(module, is_listed, index, uint_constant(module, 0));

    uint32_t slot =
        load_slot(code, add_sum(module, add_quotient(module, index, STEP_SLOT_WORDS), STEP_AT_GROUPS));
    uint32_t word = add_uint_operation(module, SpvOpUMod, index, uint_constant(module, STEP_SLOT_WORDS));
    uint32_t place = add_value(module, SpvOpVectorExtractDynamic, uint_type(module, 1), WORDS(slot, word));
    return add_uint_choice(module, is_listed, place, uint_constant(module, 0));
}

uint32_t add_thread_start(struct record_code *code, uint32_t group_id, uint32_t local_index,
                          uint32_t group_threads)
{
    struct module *module = code->module;
    uint32_t grid = load_slot(code, uint_constant(module, STEP_AT_GRID));
    uint32_t limits = load_slot(code, uint_constant(module, STEP_AT_LIMITS));
    uint32_t group = add_uint_component(module, group_id, 2);
    for (uint32_t axis = 2; axis-- > 0;)
        group =
            add(module, add_uint_operation(module, SpvOpIMul, group, add_uint_component(module, grid, axis)),
                add_uint_component(module, group_id, axis));

    uint32_t place = look_up_group(code, grid, group);
    uint32_t after = begin_if(module, is_below(module, uint_constant(module, 0), place));
    place = add_uint_operation(module, SpvOpISub, place, uint_constant(module, 1));
    uint32_t thread = add(module, add_product(module, place, group_threads), local_index);
    uint32_t own =
        add(module, add_uint_component(module, limits, 0), add_product(module, thread, STEP_THREAD_SLOTS));
    add_store(module, code->own_slots, own);
    add_store(module, code->region, load_slot(code, add_sum(module, own, STEP_THREAD_REGION)));
    end_if(module, after);
    return is_below(module, group, add_uint_component(module, limits, 1));
}

void add_thread_end(struct record_code *code)
{
    add_value(code->module, SpvOpFunctionCall, void_type(code->module), WORDS(code->finish));
}

static void add_finisher(const struct record_code *code)
{
    struct module *module = code->module;
    begin_function(module, code->finish, void_type(module), (uint32_t[1]){0}, 0);
    uint32_t own = add_load(module, uint_type(module, 1), code->own_slots);
    uint32_t after = begin_if(module, is_below(module, uint_constant(module, 0), own));
    add_store(module, slot_pointer(code, add_sum(module, own, STEP_THREAD_TOTALS)),
              add_load(module, slot_type(module), code->counts));
    add_store(module, slot_pointer(code, add_sum(module, own, STEP_THREAD_RESUMED)),
              add_load(module, slot_type(module), code->resumed));
    end_if(module, after);
    end_function(module, 0);
}

void finish_record_code(struct record_code *code)
{
    add_finisher(code);
    for (size_t i = 0; code->writers.cells && i <= code->writers.mask; i++) {
        struct map_cell cell = code->writers.cells[i];
        if (cell.used)
            add_writer(code, cell.value, (uint32_t)cell.key);
    }
    map_free(&code->writers);
}
