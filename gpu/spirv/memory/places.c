/* Numbers the kernel's descriptors, and adds the code that looks them up and that carries the places of
 * computed pointers. */
#include "gpu/spirv/memory/places.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/instruction_key.h"

/* ---- Bindings ---- */

struct planned_binding *planned_binding_of(const struct rewriter *rewriter, uint32_t variable)
{
    const struct id_facts *facts = facts_of(&rewriter->module, variable);
    for (size_t i = 0; i < rewriter->plan->bindings.count; i++) {
        struct planned_binding *binding = &rewriter->plan->bindings.items[i];
        if (binding->set == facts->set && binding->number == facts->binding)
            return binding;
    }
    return NULL;
}

static bool is_descriptor_pointer(const struct rewriter *rewriter, uint32_t id)
{
    const struct module *module = &rewriter->module;
    bool is_pointer = is_defined_by(module, type_of(module, id), SpvOpTypePointer);
    return storage_of_pointer(rewriter, id) == STORAGE_BUFFER ||
           (is_pointer && storage_of(module, id) == SpvStorageClassUniformConstant);
}

/* Whether it is a type of image that is read through a sampler, or by levels. */
static bool is_sampled_image(const struct module *module, uint32_t type)
{
    enum { DIMENSIONS = 2, SAMPLED = 6 };
    if (is_defined_by(module, type, SpvOpTypeSampledImage))
        type = operand_of(definition_of(module, type), 1);
    const uint32_t *image = definition_of(module, type);
    return opcode(image) == SpvOpTypeImage && operand_of(image, SAMPLED) == 1 &&
           operand_of(image, DIMENSIONS) != SpvDimBuffer;
}

static void learn_from_variable(const struct rewriter *rewriter, uint32_t variable,
                                struct planned_binding *binding)
{
    const struct module *module = &rewriter->module;
    uint32_t type = pointee_of(module, variable);
    if (is_defined_by(module, type, SpvOpTypeArray) || is_defined_by(module, type, SpvOpTypeRuntimeArray)) {
        uint32_t length;
        if (!find_fixed_length(rewriter, type, &length))
            length = MAX_PLANNED_ELEMENTS;
        binding->is_array = true;
        binding->count = MAX(binding->count, MIN(length, MAX_PLANNED_ELEMENTS));
        type = operand_of(definition_of(module, type), 1);
    }
    binding->is_sampled |= is_sampled_image(module, type);
}

static void plan_bindings(struct places *places)
{
    struct rewriter *rewriter = places->rewriter;
    struct access_plan *plan = rewriter->plan;
    for (size_t i = 0; i < rewriter->kernel->bindings.count; i++) {
        const struct binding *used = &rewriter->kernel->bindings.items[i];
        struct planned_binding binding = {.set = used->set,
                                          .number = used->number,
                                          .count = 1,
                                          .reads = used->reads,
                                          .writes = used->writes};
        if (used->kind != BINDING_DEBUG)
            (void)LIST_PUSH(rewriter->task, &plan->bindings, binding);
    }
    for (uint32_t id = 1; id < rewriter->module.input_bound; id++)
        if (is_variable(&rewriter->module, id) && is_descriptor_pointer(rewriter, id) &&
            planned_binding_of(rewriter, id))
            learn_from_variable(rewriter, id, planned_binding_of(rewriter, id));

    places->descriptors = FIRST_BOUND_DESCRIPTOR;
    for (size_t i = 0; i < plan->bindings.count; i++) {
        plan->bindings.items[i].first = places->descriptors;
        places->descriptors += plan->bindings.items[i].count;
    }
}

/* ---- Descriptors ---- */

/* Adds code for the number of a variable's descriptor. `index` is the id of the index into it, or 0. */
static uint32_t add_descriptor(struct places *places, uint32_t variable, uint32_t index)
{
    struct module *module = &places->rewriter->module;
    const struct planned_binding *binding = planned_binding_of(places->rewriter, variable);
    if (!binding)
        return uint_constant(module, UNKNOWN_DESCRIPTOR);
    if (!index)
        return uint_constant(module, binding->first);
    uint32_t element = index_as_uint(module, index);
    uint32_t is_listed =
        add_comparison(module, SpvOpULessThan, element, uint_constant(module, binding->count));
    return add_uint_choice(module, is_listed, add_sum(module, element, binding->first),
                           uint_constant(module, UNKNOWN_DESCRIPTOR));
}

/* Each thread reads such a descriptor's words once, as it starts. */
static uint32_t add_known_words(struct places *places, uint32_t descriptor)
{
    struct module *module = &places->rewriter->module;
    uint32_t pair = uint_type(module, 2);
    uint32_t variable = map_get(&places->known, descriptor);
    if (variable == MAP_ABSENT) {
        variable = add_private_variable(places->rewriter, pair, null_constant(module, pair));
        map_put(module->task, &places->known, descriptor, variable);
    }
    return add_load(module, pair, variable);
}

void start_places(struct places *places)
{
    struct rewriter *rewriter = places->rewriter;
    struct module *module = &rewriter->module;
    if (rewriter->plan->descriptors == 0)
        return;
    call_helper(rewriter, HELPER_START_TABLE, NULL, 0);
    for (uint32_t descriptor = 0; descriptor < places->descriptors; descriptor++) {
        uint32_t variable = map_get(&places->known, descriptor);
        if (variable != MAP_ABSENT)
            add_store(
                module, variable,
                call_helper(rewriter, HELPER_LOOK_UP_DESCRIPTOR, WORDS(uint_constant(module, descriptor))));
    }
}

static uint32_t add_is_recorded(struct module *module, uint32_t words)
{
    return add_comparison(module, SpvOpINotEqual, add_uint_component(module, words, 1),
                          uint_constant(module, 0));
}

uint32_t add_addresses_are_recorded(struct places *places)
{
    places->rewriter->plan->descriptors = places->descriptors;
    return add_is_recorded(&places->rewriter->module, add_known_words(places, ADDRESS_DESCRIPTOR));
}

/* ---- Places ---- */

static const struct computed_pointer *find_computed(const struct places *places, uint32_t id)
{
    uint32_t index = map_get(&places->computed_by_id, id);
    return index == MAP_ABSENT ? NULL : &places->computed.items[index];
}

bool can_be_placed(const struct places *places, uint32_t root)
{
    return is_variable(&places->rewriter->module, root) || find_computed(places, root);
}

/* The two halves of a computed pointer's pair, as ids. */
struct halves {
    uint32_t target, offset;
};

/* `access` is of a pointer that can be placed. An array of images has its index as a step. */
static struct halves add_halves(struct places *places, const struct access *access)
{
    struct module *module = &places->rewriter->module;
    bool is_image = access->storage == STORAGE_OTHER;
    uint32_t offset = is_image ? uint_constant(module, 0) : add_offset(module, access, NULL);
    const struct computed_pointer *computed = find_computed(places, access->root);
    if (computed) {
        uint32_t start = add_uint_component(module, computed->pair, 1);
        return (struct halves){add_uint_component(module, computed->pair, 0),
                               add_uint_operation(module, SpvOpIAdd, start, offset)};
    }

    const struct shared_variable *variable = find_shared_variable(places->shadow, access->root);
    if (variable)
        return (struct halves){uint_constant(module, variable->end),
                               add_sum(module, offset, variable->start)};
    uint32_t index = is_image && access->depth > 0 ? access->steps[0].index : access->descriptor;
    return (struct halves){add_descriptor(places, access->root, index), offset};
}

struct place add_place(struct places *places, const struct access *access)
{
    struct rewriter *rewriter = places->rewriter;
    struct module *module = &rewriter->module;
    struct halves halves = add_halves(places, access);
    if (access->storage == STORAGE_SHARED) {
        const struct shared_variable *variable = find_shared_variable(places->shadow, access->root);
        return (struct place){uint_constant(module, variable ? variable->area : 0), halves.offset,
                              halves.target, bool_constant(module, true)};
    }

    const struct planned_binding *binding =
        find_computed(places, access->root) ? NULL : planned_binding_of(rewriter, access->root);
    uint32_t words = binding && !binding->is_array
                         ? add_known_words(places, binding->first)
                         : call_helper(rewriter, HELPER_LOOK_UP_DESCRIPTOR, WORDS(halves.target));
    rewriter->plan->descriptors = places->descriptors;
    uint32_t size = add_uint_component(module, words, 0);
    return (struct place){halves.target, halves.offset, size, add_is_recorded(module, words)};
}

struct place add_place_of_image(struct places *places, uint32_t pointer)
{
    struct access access;
    follow_pointer(places->rewriter, pointer, &access);
    return add_place(places, &access);
}

/* ---- Computed pointers ---- */

/* An array of images that is passed whole would need its length carried too. */
static bool can_be_carried(const struct places *places, uint32_t pointer, struct access *access)
{
    const struct module *module = &places->rewriter->module;
    if (!follow_pointer(places->rewriter, pointer, access) || !can_be_placed(places, access->root))
        return false;
    bool is_array = is_defined_by(module, access->type, SpvOpTypeArray) ||
                    is_defined_by(module, access->type, SpvOpTypeRuntimeArray);
    return access->storage != STORAGE_OTHER || !is_array;
}

/* Adds code for the pair of any pointer. It is zeros for one that cannot be placed. */
static uint32_t add_pair(struct places *places, uint32_t pointer)
{
    struct module *module = &places->rewriter->module;
    struct access access;
    if (!can_be_carried(places, pointer, &access))
        return null_constant(module, uint_type(module, 2));
    struct halves halves = add_halves(places, &access);
    return add_uint_vector(module, WORDS(halves.target, halves.offset));
}

static void list_computed_pointers(struct places *places)
{
    struct rewriter *rewriter = places->rewriter;
    struct module *module = &rewriter->module;
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        uint32_t id = operand_of(at, 1);
        bool may_compute =
            opcode(at) == SpvOpFunctionParameter || opcode(at) == SpvOpPhi || opcode(at) == SpvOpSelect;
        if (!may_compute ||
            (!is_descriptor_pointer(rewriter, id) && storage_of_pointer(rewriter, id) != STORAGE_SHARED))
            continue;
        uint32_t pair = uint_type(module, 2);
        struct computed_pointer computed = {
            id, add_private_variable(rewriter, pair, null_constant(module, pair)), new_id(module)};
        if (LIST_PUSH(rewriter->task, &places->computed, computed))
            map_put(rewriter->task, &places->computed_by_id, id, (uint32_t)places->computed.count - 1);
    }
}

/* Calls `visit` for each pointer that the instruction makes a computed one of. A phi takes only those that
 * come from `block`, unless that is 0. */
static void visit_sources(const struct places *places, const uint32_t *at, uint32_t block,
                          void (*visit)(void *context, uint32_t source, const struct computed_pointer *),
                          void *context)
{
    const struct module *module = &places->rewriter->module;
    const struct computed_pointer *own = find_computed(places, operand_of(at, 1));
    if (opcode(at) == SpvOpPhi && own) {
        for (uint32_t i = 2; i + 1 < operand_count(at); i += 2)
            if (!block || operand_of(at, i + 1) == block)
                visit(context, operand_of(at, i), own);
    } else if (opcode(at) == SpvOpFunctionCall) {
        const uint32_t *parameter = definition_of(module, operand_of(at, 2));
        for (uint32_t i = 3; i < operand_count(at) && (parameter = next_parameter(module, parameter)); i++)
            if (find_computed(places, operand_of(parameter, 1)))
                visit(context, operand_of(at, i), find_computed(places, operand_of(parameter, 1)));
    }
}

static void hand_over(void *context, uint32_t source, const struct computed_pointer *computed)
{
    struct places *places = context;
    add_store(&places->rewriter->module, computed->carrier, add_pair(places, source));
}

struct loss_search {
    const struct places *places;
    bool found;
};

static void look_for_loss(void *context, uint32_t source, const struct computed_pointer *computed)
{
    (void)computed;
    struct loss_search *search = context;
    struct access access;
    search->found |= !can_be_carried(search->places, source, &access);
}

bool loses_place(const struct places *places, const uint32_t *instruction)
{
    struct loss_search search = {places, false};
    visit_sources(places, instruction, 0, look_for_loss, &search);
    if (opcode(instruction) == SpvOpSelect && find_computed(places, operand_of(instruction, 1))) {
        look_for_loss(&search, operand_of(instruction, 3), NULL);
        look_for_loss(&search, operand_of(instruction, 4), NULL);
    }
    return search.found;
}

static void add_selection(struct places *places, const uint32_t *at, const struct computed_pointer *computed)
{
    struct module *module = &places->rewriter->module;
    uint32_t conditions = add_value(module, SpvOpCompositeConstruct,
                                    intern_type(module, SpvOpTypeVector, WORDS(bool_type(module), 2)),
                                    WORDS(operand_of(at, 2), operand_of(at, 2)));
    uint32_t if_true = add_pair(places, operand_of(at, 3));
    uint32_t if_false = add_pair(places, operand_of(at, 4));
    add_store(module, computed->carrier,
              add_value(module, SpvOpSelect, uint_type(module, 2), WORDS(conditions, if_true, if_false)));
}

/* A pair is loaded from its carrier before the first instruction that could use it or overwrite the carrier.
 */
void follow_places(struct places *places, const uint32_t *at)
{
    struct module *module = &places->rewriter->module;
    SpvOp op = opcode(at);
    if (places->computed.count == 0)
        return;
    if (op == SpvOpLabel) {
        places->block = operand_of(at, 0);
        places->has_left_block = false;
    }
    for (; !may_precede_code(module, at) && places->first_unloaded < places->next_to_define;
         places->first_unloaded++) {
        const struct computed_pointer *computed = &places->computed.items[places->first_unloaded];
        add_instruction(module, SECTION_CODE, SpvOpLoad,
                        WORDS(uint_type(module, 2), computed->pair, computed->carrier));
    }

    bool defines_next = places->next_to_define < places->computed.count &&
                        result_of(module, at) == places->computed.items[places->next_to_define].id;
    if (defines_next && op == SpvOpSelect)
        add_selection(places, at, &places->computed.items[places->next_to_define]);
    places->next_to_define += defines_next;

    if (op == SpvOpFunctionCall)
        visit_sources(places, at, 0, hand_over, places);
    if (ends_block(op) && !places->has_left_block) {
        for (size_t i = 0; i < places->computed.count; i++)
            visit_sources(places, definition_of(module, places->computed.items[i].id), places->block,
                          hand_over, places);
        places->has_left_block = true;
    }
}

void places_open(struct places *places, struct rewriter *rewriter, const struct shadow_plan *shadow)
{
    *places = (struct places){.rewriter = rewriter, .shadow = shadow};
    plan_bindings(places);
    list_computed_pointers(places);
}

void places_free(struct places *places)
{
    map_free(&places->known);
    map_free(&places->computed_by_id);
    free(places->computed.items);
}
