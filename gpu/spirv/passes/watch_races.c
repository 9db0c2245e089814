/* Shows the runtime each access to shared memory, each barrier and each index: see runtime_races.glsl. */
#include "gpu/spirv/passes/pointers.h"

enum {
    SLAB_HEADER_WORDS = 1 + 16 + 8,
    MAX_SLAB_WORDS = 1 << 21,
    MAX_CELLS_AT_ONCE = 64,
    SUB_BARRIER_BITS = 5,
    LEAST_BARRIER_BITS = 4
};
enum { CHECKS_UNWRITTEN = 1, HAS_ATOMICS = 2 };
enum { END_SITE = 0, RACES_KEPT = 3 /* a divergence comes after them */ };

struct shared_variable {
    uint32_t id;
    uint32_t unit; /* scalars to a cell: as many as are always accessed together */
    uint32_t traits;
    uint32_t first_word; /* in a slab; 0 if it is not watched */
};

struct watcher {
    struct rewriter *rewriter;
    struct module *module;
    struct place place;
    LIST(struct shared_variable) variables;
    struct map tags, sites;
    bool has_barriers;
    uint8_t *components_used; /* a mask, by id */
};

/* ---- Planning ---- */

static struct shared_variable *find_variable(const struct watcher *w, uint32_t id)
{
    for (size_t i = 0; i < w->variables.count; i++)
        if (w->variables.items[i].id == id)
            return &w->variables.items[i];
    return NULL;
}

/* 0 if it is no barrier. */
static uint32_t barrier_scope(const struct watcher *w, const uint32_t *at)
{
    uint32_t scope = 0;
    return opcode(at) == SpvOpControlBarrier && constant_value(w->rewriter, operand_of(at, 0), &scope) ? scope
                                                                                                       : 0;
}

/* A swizzle loads its whole vector, and then picks from it. Any other use is taken to need every component.
 */
static void note_uses(const struct watcher *w, const uint32_t *at)
{
    const struct module *module = w->module;
    SpvOp op = opcode(at);
    uint32_t ids[2] = {operand_of(at, 2), operand_of(at, 3)}, bound = module->input_bound;
    if (op == SpvOpCompositeExtract && ids[0] < bound) {
        w->components_used[ids[0]] |= 1 << operand_of(at, 3) % 8;
    } else if (op == SpvOpVectorShuffle && ids[0] < bound && ids[1] < bound) {
        uint32_t width = shape_of_type(module, facts_of(module, ids[0])->type).components;
        for (uint32_t i = 5; i < word_count(at); i++)
            w->components_used[ids[at[i] >= width]] |=
                at[i] == UINT32_MAX ? 0 : 1 << (at[i] < width ? at[i] : at[i] - width) % 8;
    } else if (op != SpvOpLoad && op != SpvOpLine) {
        for (uint32_t i = 1; i < word_count(at); i++)
            w->components_used[at[i] < bound ? at[i] : 0] = UINT8_MAX;
    }
}

/* Of a vector that is loaded but not all used; otherwise 0. */
static unsigned partial_use(const struct watcher *w, const uint32_t *at, const struct access *access)
{
    const uint32_t *type = definition_of(w->module, access->types[access->count]);
    if (opcode(at) != SpvOpLoad || opcode(type) != SpvOpTypeVector ||
        operand_of(at, 1) >= w->module->input_bound)
        return 0;
    unsigned all = (1u << MIN(operand_of(type, 2), 8)) - 1,
             used = w->components_used[operand_of(at, 1)] & all;
    return used == all ? 0 : used;
}

static void survey_access(const struct watcher *w, const uint32_t *at, const struct access *access,
                          struct shared_variable *variable)
{
    struct offset offset = offset_of_access(w->rewriter, access, IN_SCALARS);
    uint64_t unit = common_divisor(common_divisor(variable->unit, offset.constant),
                                   size_of_type(w->rewriter, access->types[access->count], IN_SCALARS));
    for (unsigned i = 0; i < access->count; i++)
        unit = common_divisor(unit, offset.strides[i]);
    variable->unit = partial_use(w, at, access) ? 1 : (uint32_t)unit;
    variable->traits |= access->access == ACCESS_ATOMIC ? HAS_ATOMICS : 0;
}

/* A call, a copy or a cooperative matrix may write a variable unseen. */
static bool hides_pointers(SpvOp op)
{
    return op == SpvOpFunctionCall || op == SpvOpCopyMemory || op == SpvOpPhi || op == SpvOpSelect ||
           op == SpvOpPtrAccessChain || op >= SpvOpTerminateInvocation;
}

static void survey_instruction(struct watcher *w, const uint32_t *at)
{
    struct access access;
    struct shared_variable *variable;
    w->has_barriers |= barrier_scope(w, at) == SpvScopeWorkgroup;
    w->rewriter->races.has_subgroup_barriers |= barrier_scope(w, at) == SpvScopeSubgroup;
    if (find_access(w->rewriter, at, &access)) {
        if ((variable = find_variable(w, access.variable)))
            survey_access(w, at, &access, variable);
        return;
    }
    for (uint32_t i = 0; hides_pointers(opcode(at)) && i + 1 < word_count(at); i++)
        if ((variable = find_variable(w, root_of(w->module, operand_of(at, i)))))
            variable->traits &= ~(uint32_t)CHECKS_UNWRITTEN;
}

static uint32_t cell_words(const struct shared_variable *variable)
{
    return variable->traits & HAS_ATOMICS ? 5 : 3;
}

static void plan_slab(struct watcher *w)
{
    const struct module *module = w->module;
    bool may_alias = has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        if (opcode(at) == SpvOpVariable && operand_of(at, 2) == SpvStorageClassWorkgroup)
            (void)LIST_PUSH(
                module->task, &w->variables,
                (struct shared_variable){operand_of(at, 1),
                                         .traits = operand_of(at, 3) || may_alias ? 0 : CHECKS_UNWRITTEN});
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        note_uses(w, at);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        survey_instruction(w, at);
    struct access access;
    struct shared_variable *variable;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        if (find_access(w->rewriter, at, &access) && (variable = find_variable(w, access.variable)) &&
            size_of_type(w->rewriter, access.types[access.count], IN_SCALARS) >
                (uint64_t)variable->unit * MAX_CELLS_AT_ONCE)
            variable->traits &= ~(uint32_t)CHECKS_UNWRITTEN;

    uint64_t words = SLAB_HEADER_WORDS;
    for (size_t i = 0; i < w->variables.count; i++) {
        variable = &w->variables.items[i];
        uint32_t scalars = size_of_type(
            w->rewriter, operand_of(definition_of(module, facts_of(module, variable->id)->type), 2),
            IN_SCALARS);
        uint64_t needed = variable->unit ? divide_up(scalars, variable->unit) * cell_words(variable) : 0;
        if (variable->unit && (!needed || words + needed > MAX_SLAB_WORDS))
            task_fail(module->task, GPUTRACE_E_LIMIT,
                      "the race watch cannot work out the size of the kernel's shared memory");
        variable->first_word = needed ? (uint32_t)words : 0;
        words += needed;
    }
    w->rewriter->races.slab_words =
        task_running(module->task) && (w->has_barriers || words > SLAB_HEADER_WORDS) ? (uint32_t)words : 0;
}

/* ---- Sites ---- */

static uint32_t tag_named(struct watcher *w, const char *name)
{
    uint32_t tag = map_get(&w->tags, string_key(name));
    if (tag == MAP_ABSENT)
        map_put(w->module->task, &w->tags, string_key(name),
                tag = add_tag(w->rewriter, name, &(struct message){.format = "", .operands = TYPE_F32}));
    return tag;
}

static uint32_t place_of(const struct watcher *w, enum access_kind access)
{
    return w->place.location | access << OTHER_ACCESS_SHIFT;
}

/* Sites share a number if they share a key. */
static uint32_t site_for(struct watcher *w, uint64_t key, uint32_t place)
{
    word_list *places = &w->rewriter->races.places;
    uint32_t site = map_get(&w->sites, key);
    if (site == MAP_ABSENT && map_put(w->module->task, &w->sites, key, site = (uint32_t)places->count))
        add_words(w->module, places, WORDS(place));
    return uint_constant(w->module, site);
}

/* ---- Instrumenting ---- */

/* The id of the length of what an index goes into; 0 if there is nothing to check. */
static uint32_t add_length(struct watcher *w, const struct access *access, unsigned level)
{
    struct module *module = w->module;
    const uint32_t *type = definition_of(module, access->types[level]);
    uint32_t index, length = operand_of(type, 2);
    if (opcode(type) == SpvOpTypeRuntimeArray && (level == 1 || level == 2)) {
        uint32_t block = access->variable;
        if (level == 2)
            block = add_value(
                module, SpvOpAccessChain,
                intern(module, SpvOpTypePointer, 0, WORDS(storage_of(module, block), access->types[1])),
                WORDS(block, access->indices[0]));
        return add_value(module, SpvOpArrayLength, uint_type(module, 1),
                         WORDS(block, operand_of(definition_of(module, access->indices[level - 1]), 2)));
    }
    bool is_known = opcode(type) == SpvOpTypeArray
                        ? constant_value(w->rewriter, length, &length)
                        : opcode(type) == SpvOpTypeVector || opcode(type) == SpvOpTypeMatrix;
    return is_known && !(constant_value(w->rewriter, access->indices[level], &index) && index < length)
               ? uint_constant(module, length)
               : 0;
}

/* Returns the id of 1 if all are in range, or of 0. A stray index into shared memory could crash a CPU
 * device, so the instruction is given a pointer with 0 in its place. */
static uint32_t check_indices(struct watcher *w, uint32_t *at, const struct access *access, uint32_t tag)
{
    struct module *module = w->module;
    uint32_t all = uint_constant(module, 1), uint = uint_type(module, 1),
             chain[1 + MAX_INDICES] = {access->variable};
    memcpy(chain + 1, access->indices, sizeof access->indices);
    for (unsigned level = 0; level < access->count; level++) {
        uint32_t length = add_length(w, access, level);
        if (!length)
            continue;
        uint32_t index = index_as_uint(module, access->indices[level]);
        uint32_t in_range =
            call_helper(w->rewriter, HELPER_WATCH_INDEX,
                        WORDS(tag, uint_constant(module, place_of(w, access->access)), index, length));
        all = add_value(module, SpvOpBitwiseAnd, uint, WORDS(all, in_range));
        if (access->is_shared)
            chain[1 + level] = add_value(module, SpvOpIMul, uint, WORDS(index, in_range));
    }
    uint32_t *pointer = &at[1 + access->pointer_operand];
    if (memcmp(chain + 1, access->indices, sizeof access->indices) != 0)
        *pointer =
            add_value(module, SpvOpAccessChain, facts_of(module, *pointer)->type, chain, 1 + access->count);
    return all;
}

/* The leading array indices in one word: their number in the top two bits, and one of 30 bits or two of 15.
 */
static uint32_t add_subscript(struct module *module, const struct access *access)
{
    uint32_t rank = 0, uint = uint_type(module, 1);
    while (rank < MIN(access->count, 2) &&
           opcode(definition_of(module, access->types[rank])) == SpvOpTypeArray)
        rank++;
    uint32_t subscript = uint_constant(module, rank << 30);
    for (uint32_t i = 0; i < rank; i++) {
        uint32_t shifted =
            add_value(module, SpvOpShiftLeftLogical, uint,
                      WORDS(index_as_uint(module, access->indices[i]), uint_constant(module, 15 * i)));
        subscript = add_value(module, SpvOpBitwiseOr, uint, WORDS(subscript, shifted));
    }
    return subscript;
}

static void watch_access(struct watcher *w, uint32_t *at, const struct access *access)
{
    struct module *module = w->module;
    uint32_t tag = uint_constant(module, tag_named(w, access_name(module, access).text)),
             uint = uint_type(module, 1);
    uint32_t in_range = check_indices(w, at, access, tag);
    const struct shared_variable *variable = find_variable(w, access->variable);
    if (!variable || !variable->first_word)
        return;
    struct offset offset = offset_of_access(w->rewriter, access, IN_SCALARS);
    uint32_t place = place_of(w, access->access),
             site = site_for(w, (uint64_t)access->variable << 32 | place, place);
    uint32_t first = add_offset(module, access, &offset, variable->unit),
             traits = variable->traits & (access->overwrites ? HAS_ATOMICS : ~0u);
    uint32_t cells = MIN(size_of_type(w->rewriter, access->types[access->count], IN_SCALARS) / variable->unit,
                         MAX_CELLS_AT_ONCE);
    uint32_t subscript = add_subscript(module, access), used = partial_use(w, at, access);
    for (uint32_t i = 0; i < cells; i++) {
        if (used && !(used >> i % 32 & 1))
            continue;
        uint32_t index = add_value(module, SpvOpIAdd, uint, WORDS(first, uint_constant(module, i)));
        uint32_t words =
            add_value(module, SpvOpIMul, uint, WORDS(index, uint_constant(module, cell_words(variable))));
        uint32_t cell =
            add_value(module, SpvOpIAdd, uint, WORDS(words, uint_constant(module, variable->first_word)));
        call_helper(w->rewriter, HELPER_WATCH_SHARED,
                    WORDS(tag, uint_constant(module, place), site, uint_constant(module, traits), in_range,
                          subscript, cell));
    }
}

static void watch_instruction(struct watcher *w, uint32_t *at)
{
    struct rewriter *rewriter = w->rewriter;
    struct module *module = w->module;
    struct access access;
    uint32_t scope = rewriter->races.slab_words ? barrier_scope(w, at) : 0,
             place = place_of(w, ACCESS_BARRIER);
    if (find_access(rewriter, at, &access))
        watch_access(w, at, &access);
    else if (scope == SpvScopeWorkgroup)
        call_helper(rewriter, HELPER_BEFORE_BARRIER,
                    WORDS(uint_constant(module, rewriter->races.barrier_tag), uint_constant(module, place),
                          site_for(w, rewriter->races.places.count, place)));
    copy_instruction(module, SECTION_CODE, at);
    if (scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup)
        call_helper(rewriter,
                    scope == SpvScopeWorkgroup ? HELPER_AFTER_BARRIER : HELPER_AFTER_SUBGROUP_BARRIER, NULL,
                    0);
}

void add_race_watch(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    struct watcher watcher = {.rewriter = rewriter,
                              .module = module,
                              .components_used = allocate(module->task, module->input_bound + 1, 1)};
    if (!watcher.components_used)
        return;
    plan_slab(&watcher);
    if (rewriter->races.slab_words) {
        rewriter->races.barrier_tag = tag_named(&watcher, "barrier");
        rewriter->races.unchecked_tag = add_tag(rewriter, "the race watch could follow this group", NULL);
        site_for(&watcher, END_SITE, (uint32_t)ACCESS_END << OTHER_ACCESS_SHIFT);
    }
    word_list code = take_section(module, SECTION_CODE);
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_place(rewriter, at, &watcher.place);
        watch_instruction(&watcher, at);
    }
    free(code.items);
    free(watcher.variables.items);
    free(watcher.components_used);
    map_free(&watcher.tags);
    map_free(&watcher.sites);
}

/* ---- Round the kernel ---- */

static bool watches_faults(const struct rewriter *rewriter)
{
    return rewriter->races.slab_words || helper_is_called(rewriter, HELPER_WATCH_INDEX);
}

/* A subgroup barrier needs no capability, but the size does. It came with SPIR-V 1.3, and every device has
 * it. */
static uint32_t load_subgroup_size(struct rewriter *rewriter)
{
    enum { SPIRV_1_3 = 0x10300 };
    struct module *module = &rewriter->module;
    if (!has_capability(module, SpvCapabilityGroupNonUniform))
        add_instruction(module, SECTION_CAPABILITIES, SpvOpCapability, WORDS(SpvCapabilityGroupNonUniform));
    module->header[1] = MAX(module->header[1], SPIRV_1_3);
    return load_built_in(rewriter, SpvBuiltInSubgroupSize, 1);
}

void start_race_watch(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    const struct race_plan *plan = &rewriter->races;
    const uint32_t *size = rewriter->kernel->group_size;
    if (watches_faults(rewriter))
        call_helper(rewriter, HELPER_START_FAULTS, NULL, 0);
    if (!plan->slab_words)
        return;
    uint32_t site_bits = bit_length(plan->places.count - 1),
             thread_bits = bit_length((uint64_t)size[0] * size[1] * size[2] - 1);
    uint32_t sub_barrier_bits = plan->has_subgroup_barriers ? SUB_BARRIER_BITS : 0;
    if (site_bits > 16 || site_bits + thread_bits + sub_barrier_bits + LEAST_BARRIER_BITS > 32)
        task_fail(module->task, GPUTRACE_E_LIMIT,
                  "the kernel touches shared memory in too many places for the race watch");
    uint32_t subgroup_size =
        plan->has_subgroup_barriers ? load_subgroup_size(rewriter) : uint_constant(module, 1);
    call_helper(rewriter, HELPER_START_RACES,
                WORDS(uint_constant(module, plan->slab_words), uint_constant(module, site_bits),
                      uint_constant(module, thread_bits), uint_constant(module, sub_barrier_bits),
                      subgroup_size));
}

static uint32_t look_up_place(struct module *module, const word_list *places, uint32_t site)
{
    uint32_t place = uint_constant(module, 0), truth = intern(module, SpvOpTypeBool, 0, NULL, 0);
    for (uint32_t i = 0; i < places->count; i++) {
        uint32_t is_it = add_value(module, SpvOpIEqual, truth, WORDS(site, uint_constant(module, i)));
        place = add_value(module, SpvOpSelect, uint_type(module, 1),
                          WORDS(is_it, uint_constant(module, places->items[i]), place));
    }
    return place;
}

void finish_race_watch(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    const struct race_plan *plan = &rewriter->races;
    if (plan->slab_words)
        call_helper(rewriter, HELPER_FINISH_RACES,
                    WORDS(uint_constant(module, plan->barrier_tag),
                          uint_constant(module, plan->unchecked_tag), uint_constant(module, END_SITE)));
    for (uint32_t n = 0; plan->slab_words && n <= RACES_KEPT; n++) {
        uint32_t site = call_helper(rewriter, HELPER_RIVAL_SITE, WORDS(uint_constant(module, n)));
        uint32_t place = look_up_place(module, &plan->places, site);
        call_helper(rewriter, n < RACES_KEPT ? HELPER_LOG_RACE : HELPER_FINISH_BARRIERS,
                    WORDS(uint_constant(module, n < RACES_KEPT ? n : plan->barrier_tag), place));
    }
    if (watches_faults(rewriter))
        call_helper(rewriter, HELPER_FINISH_FAULTS, NULL, 0);
}
