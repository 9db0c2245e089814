/* The race watch. It shows the runtime each access to shared memory, each barrier, and each index that could
 * be out of range. race_watch.glsl does the checking, and explains shadows, cells, stamps and sites. */
#include "gpu/spirv/passes/access_gaps.h"
#include "gpu/spirv/passes/shadow_plan.h"
#include "gpu/spirv/passes/wrapper.h"
#include "trace/base/bits.h"

enum {
    END_SITE = 0,       /* stands for the end of the thread */
    SLOTS_PER_ENTRY = 4 /* its first, its identity, its step and its operands */
};

struct race_watch {
    struct rewriter *rewriter;
    struct module *module;
    struct shadow_plan plan;
    struct source_position position;
    struct map tags;        /* by a hash of the name */
    struct map sites;       /* by variable and access word */
    word_list access_words; /* by site */
    uint32_t barrier_tag, unchecked_tag;
};

/* ---- Tags and sites ---- */

static uint32_t tag_named(struct race_watch *watch, const char *name)
{
    uint32_t tag = map_get(&watch->tags, string_key(name));
    if (tag == MAP_ABSENT) {
        /* A message with operands is what marks a tag as a watch's. */
        tag = add_tag(watch->rewriter, name, &(struct message){.format = "", .operands = TYPE_F32});
        map_put(watch->module->task, &watch->tags, string_key(name), tag);
    }
    return tag;
}

static uint32_t make_access_word(uint32_t location, enum access_kind kind)
{
    return location | (uint32_t)kind << ACCESS_WORD_SHIFT;
}

static uint32_t add_site(struct race_watch *watch, uint32_t access_word)
{
    uint32_t site = (uint32_t)watch->access_words.count;
    add_words(watch->module->task, &watch->access_words, WORDS(access_word));
    return site;
}

/* Accesses of one kind to one variable on one line share a site. */
static uint32_t site_of_access(struct race_watch *watch, uint32_t variable, uint32_t access_word)
{
    uint64_t key = (uint64_t)variable << 32 | access_word;
    uint32_t site = map_get(&watch->sites, key);
    if (site == MAP_ABSENT) {
        site = add_site(watch, access_word);
        map_put(watch->module->task, &watch->sites, key, site);
    }
    return site;
}

/* ---- Indices ---- */

/* Adds code that asks for the length of the array that ends a buffer's block. `level` is the number of the
 * index into it: 1, or 2 if the variable is an array of buffers. */
static uint32_t add_runtime_length(struct module *module, const struct access *access, unsigned level)
{
    uint32_t block = access->variable;
    if (level == 2) {
        uint32_t pointer_type = intern_type(module, SpvOpTypePointer,
                                            WORDS(storage_of(module, access->variable), access->types[1]));
        block =
            add_value(module, SpvOpAccessChain, pointer_type, WORDS(access->variable, access->indices[0]));
    }
    uint32_t member = literal_of(module, access->indices[level - 1]);
    return add_value(module, SpvOpArrayLength, uint_type(module, 1), WORDS(block, member));
}

/* False unless the type is a vector, a matrix, or an array whose length can be worked out. */
static bool find_fixed_length(const struct rewriter *rewriter, const uint32_t *type, uint32_t *length)
{
    switch (opcode(type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: *length = operand_of(type, 2); return true;
    case SpvOpTypeArray: return constant_value(rewriter, operand_of(type, 2), length);
    default: return false;
    }
}

/* Whether index number `level` goes into the array that ends a buffer's block. */
static bool has_runtime_length(const struct module *module, const struct access *access, unsigned level)
{
    return is_defined_by(module, access->types[level], SpvOpTypeRuntimeArray) && (level == 1 || level == 2);
}

/* Returns the id of the length of what an index goes into, or 0 if there is nothing to check. */
static uint32_t add_length(struct race_watch *watch, const struct access *access, unsigned level)
{
    const uint32_t *type = definition_of(watch->module, access->types[level]);
    if (has_runtime_length(watch->module, access, level))
        return add_runtime_length(watch->module, access, level);

    uint32_t length;
    if (!find_fixed_length(watch->rewriter, type, &length))
        return 0;
    uint32_t index;
    if (constant_value(watch->rewriter, access->indices[level], &index) && index < length)
        return 0;
    return uint_constant(watch->module, length);
}

/* Adds a check of each index, and returns the id of a uint that is 1 if all are in range, or else 0. A bad
 * index into shared memory could crash a CPU device, so the instruction is given a pointer that has 0
 * instead. */
static uint32_t check_indices(struct race_watch *watch, uint32_t *at, const struct access *access,
                              uint32_t tag)
{
    struct module *module = watch->module;
    uint32_t access_word = make_access_word(watch->position.location, access->kind);
    uint32_t all_in_range = uint_constant(module, 1);
    uint32_t safe_chain[1 + MAX_INDICES] = {access->variable};
    bool needs_safe_chain = false;
    for (unsigned level = 0; level < access->depth; level++) {
        safe_chain[1 + level] = access->indices[level];
        uint32_t length = add_length(watch, access, level);
        if (!length)
            continue;

        uint32_t index = index_as_uint(module, access->indices[level]);
        uint32_t in_range =
            call_helper(watch->rewriter, HELPER_WATCH_INDEX,
                        WORDS(uint_constant(module, tag), uint_constant(module, access_word), index, length));
        all_in_range = add_uint_operation(module, SpvOpBitwiseAnd, all_in_range, in_range);
        if (access->is_shared) {
            safe_chain[1 + level] = add_uint_operation(module, SpvOpIMul, index, in_range);
            needs_safe_chain = true;
        }
    }

    if (needs_safe_chain) {
        uint32_t pointer_type = type_of(module, operand_of(at, access->pointer_operand));
        uint32_t pointer = add_value(module, SpvOpAccessChain, pointer_type, safe_chain, 1 + access->depth);
        set_operand(at, access->pointer_operand, pointer);
    }
    return all_in_range;
}

/* Adds code that packs the leading array indices into a subscript, for a finding to show. */
static uint32_t add_subscript(struct module *module, const struct access *access)
{
    uint32_t rank = 0;
    while (rank < MIN(access->depth, SUBSCRIPT_MAX_RANK) &&
           is_defined_by(module, access->types[rank], SpvOpTypeArray))
        rank++;

    uint32_t subscript = uint_constant(module, rank << SUBSCRIPT_RANK_SHIFT);
    for (uint32_t i = 0; i < rank; i++) {
        uint32_t index = index_as_uint(module, access->indices[i]);
        uint32_t shift = uint_constant(module, i * SUBSCRIPT_INDEX_BITS);
        uint32_t shifted = add_uint_operation(module, SpvOpShiftLeftLogical, index, shift);
        subscript = add_uint_operation(module, SpvOpBitwiseOr, subscript, shifted);
    }
    return subscript;
}

/* ---- Accesses and barriers ---- */

/* Adds code for where a cell lies in the shadow: the cell `n` after the one whose number is the id `first`.
 */
static uint32_t add_cell_offset(struct module *module, const struct shared_variable *variable, uint32_t first,
                                uint32_t n)
{
    uint32_t number = add_uint_operation(module, SpvOpIAdd, first, uint_constant(module, n));
    uint32_t words =
        add_uint_operation(module, SpvOpIMul, number, uint_constant(module, words_per_cell(variable)));
    return add_uint_operation(module, SpvOpIAdd, words, uint_constant(module, variable->first_word));
}

static uint32_t cells_of_access(const struct rewriter *rewriter, const struct shared_variable *variable,
                                const struct access *access)
{
    return size_of_type(rewriter, accessed_type(access), IN_SCALARS) / variable->scalars_per_cell;
}

/* Checks the indices of any access, and adds a call to watch_shared() for each cell that it touches. */
static void watch_access(struct race_watch *watch, uint32_t *at, const struct access *access)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    uint32_t tag = tag_named(watch, access_name(module, access).text);
    uint32_t in_range = check_indices(watch, at, access, tag);
    const struct shared_variable *variable = find_shared_variable(&watch->plan, access->variable);
    if (!variable || !variable->first_word)
        return;

    uint32_t access_word = make_access_word(watch->position.location, access->kind);
    uint32_t site = site_of_access(watch, access->variable, access_word);
    uint32_t traits = variable->traits;
    if (access->overwrites)
        traits &= ~TRAIT_CHECK_UNINITIALISED;

    struct offset offset = offset_of_access(rewriter, access, IN_SCALARS);
    uint32_t first_cell = add_offset(module, access, &offset, variable->scalars_per_cell);
    uint32_t subscript = add_subscript(module, access);
    uint32_t cells = cells_of_access(rewriter, variable, access);
    uint64_t wanted =
        partly_used_components(module, &watch->plan, at, access); /* if any, a cell is a component */
    for (uint32_t i = 0; i < MIN(cells, MAX_CELLS_PER_ACCESS); i++) {
        if (wanted && !(wanted >> i & 1))
            continue;
        uint32_t cell = add_cell_offset(module, variable, first_cell, i);
        call_helper(rewriter, HELPER_WATCH_SHARED,
                    WORDS(uint_constant(module, tag), uint_constant(module, access_word),
                          uint_constant(module, site), uint_constant(module, traits), in_range, subscript,
                          cell));
    }
}

/* Each barrier is a site of its own, even on a line that has another. */
static void watch_barrier(struct race_watch *watch, const uint32_t *at)
{
    struct module *module = watch->module;
    uint32_t access_word = make_access_word(watch->position.location, ACCESS_BARRIER);
    uint32_t site = add_site(watch, access_word);
    call_helper(watch->rewriter, HELPER_BEFORE_BARRIER,
                WORDS(uint_constant(module, watch->barrier_tag), uint_constant(module, access_word),
                      uint_constant(module, site)));
    copy_instruction(module, SECTION_CODE, at);
    call_helper(watch->rewriter, HELPER_AFTER_BARRIER, NULL, 0);
}

/* Copies an instruction back into the code, with the calls that it needs. */
static void watch_instruction(struct race_watch *watch, uint32_t *at)
{
    struct rewriter *rewriter = watch->rewriter;
    if (is_barrier(rewriter, at, SpvScopeWorkgroup)) {
        watch_barrier(watch, at);
        return;
    }
    struct access access;
    if (find_access(rewriter, at, &access))
        watch_access(watch, at, &access);
    copy_instruction(watch->module, SECTION_CODE, at);
    if (watch->plan.words && is_barrier(rewriter, at, SpvScopeSubgroup))
        call_helper(rewriter, HELPER_AFTER_SUBGROUP_BARRIER, NULL, 0);
}

static bool can_find_anything(const struct race_watch *watch)
{
    return watch->plan.words || helper_is_called(watch->rewriter, HELPER_WATCH_INDEX);
}

static void add_race_watch(struct rewriter *rewriter, void *state)
{
    struct race_watch *watch = state;
    watch->rewriter = rewriter;
    watch->module = &rewriter->module;
    if (!plan_shadow(rewriter, &watch->plan))
        return;
    if (watch->plan.words) {
        watch->barrier_tag = tag_named(watch, "barrier");
        watch->unchecked_tag =
            add_tag(rewriter, "the race watch could follow this group", NULL); /* an assertion */
        assert(watch->access_words.count == END_SITE);
        add_site(watch, make_access_word(0, ACCESS_END));
    }

    word_list code = take_section(watch->module, SECTION_CODE);
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_source(&rewriter->sources, at, &watch->position);
        watch_instruction(watch, at);
    }
    free(code.items);

    rewriter->shadow_words += watch->plan.words;
    if (can_find_anything(watch))
        rewriter->final_slots += RACE_WATCH_ENTRIES * SLOTS_PER_ENTRY;
}

/* ---- What goes unchecked ---- */

static bool knows_every_length(const struct rewriter *rewriter, const struct access *access)
{
    for (unsigned level = 0; level < access->depth; level++) {
        const uint32_t *type = definition_of(&rewriter->module, access->types[level]);
        uint32_t length;
        if (opcode(type) != SpvOpTypeStruct && !has_runtime_length(&rewriter->module, access, level) &&
            !find_fixed_length(rewriter, type, &length))
            return false;
    }
    return true;
}

static enum unchecked_kind gap_in_shared_access(const struct rewriter *rewriter,
                                                const struct shadow_plan *plan, const struct access *access)
{
    const struct shared_variable *variable = find_shared_variable(plan, access->variable);
    if (!variable || !variable->first_word)
        return UNCHECKED_OTHER_ACCESSES;
    if (plan->may_overlap && plan->variables.count > 1)
        return UNCHECKED_ALIASED_BLOCKS;
    if (cells_of_access(rewriter, variable, access) > MAX_CELLS_PER_ACCESS)
        return UNCHECKED_LARGE_ACCESSES;
    bool is_covered = variable->is_initialised || (variable->traits & TRAIT_CHECK_UNINITIALISED);
    return access->kind == ACCESS_WRITE || is_covered ? UNCHECKED_NOTHING : UNCHECKED_UNINITIALISED_READS;
}

static enum unchecked_kind find_race_gap(const struct rewriter *rewriter, const void *state,
                                         const uint32_t *instruction)
{
    const struct race_watch *watch = state;
    if (indexes_local_array(rewriter, instruction))
        return UNCHECKED_LOCAL_INDICES;
    struct access access;
    if (!find_access(rewriter, instruction, &access))
        return why_access_is_missed(rewriter, instruction);
    if (!knows_every_length(rewriter, &access))
        return UNCHECKED_UNKNOWN_LENGTHS;
    return access.is_shared ? gap_in_shared_access(rewriter, &watch->plan, &access) : UNCHECKED_NOTHING;
}

/* ---- Before and after the kernel ---- */

/* A subgroup barrier needs no capability, but the size does. It came with SPIR-V 1.3, and every device has
 * it. */
static uint32_t load_subgroup_size(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    add_capability(module, SpvCapabilityGroupNonUniform);
    module->version = MAX(module->version, SPIRV_1_3);
    return load_built_in(rewriter, SpvBuiltInSubgroupSize, 1);
}

/* Divides the bits of a stamp between its fields, and starts the runtime's part. */
static void start_races(struct race_watch *watch)
{
    enum { SUBGROUP_BARRIER_BITS = 5, MIN_BARRIER_BITS = 4, STAMP_BITS = 32 };
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    const uint32_t *size = rewriter->kernel->group_size;
    uint32_t site_bits = bit_length(watch->access_words.count - 1);
    uint32_t thread_bits = bit_length((uint64_t)size[0] * size[1] * size[2] - 1);
    uint32_t subgroup_barrier_bits = watch->plan.has_subgroup_barriers ? SUBGROUP_BARRIER_BITS : 0;
    if (site_bits > MAX_SITE_BITS ||
        site_bits + thread_bits + subgroup_barrier_bits + MIN_BARRIER_BITS > STAMP_BITS) {
        task_fail(rewriter->task, GPUTRACE_E_LIMIT,
                  "the kernel touches shared memory on too many lines for the race watch");
        return;
    }

    uint32_t subgroup_size =
        watch->plan.has_subgroup_barriers ? load_subgroup_size(rewriter) : uint_constant(module, 1);
    call_helper(rewriter, HELPER_START_RACES,
                WORDS(uint_constant(module, watch->plan.words), uint_constant(module, site_bits),
                      uint_constant(module, thread_bits), uint_constant(module, subgroup_barrier_bits),
                      subgroup_size));
}

static void start_race_watch(struct rewriter *rewriter, void *state)
{
    struct race_watch *watch = state;
    if (can_find_anything(watch))
        call_helper(rewriter, HELPER_START_FINDINGS, NULL, 0);
    if (watch->plan.words)
        start_races(watch);
}

/* Adds code for the access word of the other thread in finding number `n`. The runtime knows only its site,
 * so the table of sites is built into the code, as a chain of selections. */
static uint32_t add_other_access_word(struct race_watch *watch, uint32_t n)
{
    struct module *module = watch->module;
    uint32_t other_site = call_helper(watch->rewriter, HELPER_OTHER_SITE, WORDS(uint_constant(module, n)));
    uint32_t found = uint_constant(module, 0);
    for (uint32_t site = 0; site < watch->access_words.count; site++) {
        uint32_t matches = add_comparison(module, SpvOpIEqual, other_site, uint_constant(module, site));
        uint32_t access_word = uint_constant(module, watch->access_words.items[site]);
        found = add_uint_choice(module, matches, access_word, found);
    }
    return found;
}

static void finish_races(struct race_watch *watch)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    uint32_t barrier_tag = uint_constant(module, watch->barrier_tag);
    call_helper(
        rewriter, HELPER_FINISH_RACES,
        WORDS(barrier_tag, uint_constant(module, watch->unchecked_tag), uint_constant(module, END_SITE)));
    for (uint32_t n = 0; n < RACES_KEPT; n++) {
        uint32_t other_in_race = add_other_access_word(watch, n);
        call_helper(rewriter, HELPER_LOG_RACE, WORDS(uint_constant(module, n), other_in_race));
    }
    uint32_t other_at_barrier = add_other_access_word(watch, RACES_KEPT);
    call_helper(rewriter, HELPER_FINISH_BARRIERS, WORDS(barrier_tag, other_at_barrier));
}

static void finish_race_watch(struct rewriter *rewriter, void *state)
{
    struct race_watch *watch = state;
    if (watch->plan.words)
        finish_races(watch);
    if (can_find_anything(watch))
        call_helper(rewriter, HELPER_FINISH_BOUNDS, NULL, 0);
}

static void release_race_watch(void *state)
{
    struct race_watch *watch = state;
    shadow_plan_free(&watch->plan);
    map_free(&watch->tags);
    map_free(&watch->sites);
    free(watch->access_words.items);
}

const struct pass race_watch_pass = {
    .state_size = sizeof(struct race_watch),
    .instrument = add_race_watch,
    .begin_thread = start_race_watch,
    .end_thread = finish_race_watch,
    .find_gap = find_race_gap,
    .release = release_race_watch,
};
