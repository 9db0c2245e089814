/* A small access gets a call for each cell that it touches, and a large one a call that loops over them. */
#include "gpu/spirv/memory/watch_shared.h"

#include "gpu/spirv/memory/access_names.h"
#include "gpu/spirv/passes/taints.h"
#include "trace/base/bits.h"

enum { MAX_SEPARATE_CELLS = 64 };

/* ---- Sites ---- */

static uint32_t add_site(struct shared_watch *watch, struct shared_site site)
{
    struct task *task = watch->rewriter->task;
    if (watch->sites.count == END_SITE)
        (void)LIST_PUSH(task, &watch->sites, (struct shared_site){.kind_and_cause = ACCESS_END});
    (void)LIST_PUSH(task, &watch->sites, site);
    return (uint32_t)watch->sites.count - 1;
}

/* Accesses of one kind to one member on one line share a site. */
static uint32_t site_of_access(struct shared_watch *watch, const struct access *access, enum access_kind kind)
{
    uint32_t cause = watch->syncs->has_other_barriers ? GPUTRACE_CAUSE_WRONG_BARRIER : GPUTRACE_CAUSE_PLAIN;
    struct shared_site site = {element_site_word(watch->rewriter, access),
                               kind | cause << GPUTRACE_CAUSE_SHIFT};
    uint64_t key = (uint64_t)site.word << 32 | site.kind_and_cause;
    uint32_t number = map_get(&watch->site_numbers, key);
    if (number == MAP_ABSENT) {
        number = add_site(watch, site);
        map_put(watch->rewriter->task, &watch->site_numbers, key, number);
    }
    return number;
}

/* The runtime knows another thread's site only by its number, so the table is built into a function. The end
 * of a thread has the tag of a barrier. */
static void add_site_table(struct shared_watch *watch)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = &rewriter->module;
    uint32_t function = new_id(module);
    uint32_t number = uint_type(module, 1);
    word_list suspended = suspend_code(rewriter);
    begin_function(module, function, uint_type(module, 2), &number, 1);

    uint32_t word = uint_constant(module, site_word(rewriter, "barrier", "", TYPE_F32));
    uint32_t kind_and_cause = uint_constant(module, ACCESS_END);
    for (uint32_t i = END_SITE + 1; i < watch->sites.count; i++) {
        const struct shared_site *site = &watch->sites.items[i];
        uint32_t matches = add_comparison(module, SpvOpIEqual, number, uint_constant(module, i));
        word = add_uint_choice(module, matches, uint_constant(module, site->word), word);
        kind_and_cause =
            add_uint_choice(module, matches, uint_constant(module, site->kind_and_cause), kind_and_cause);
    }
    add_return(module, add_uint_vector(module, WORDS(word, kind_and_cause)));
    finish_new_function(rewriter, suspended);
    replace_helper(rewriter, HELPER_SITE_DETAILS, function);
}

/* ---- Accesses ---- */

/* One access, as one kind. A compare-and-swap is two, of which one happens. */
struct visit {
    struct shared_watch *watch;
    const struct placed_access *placed;
    const struct shared_area *area;
    uint32_t site, kind, traits, is_wanted; /* the first arguments of the runtime's helpers */
    uint32_t indices[MAX_SUBSCRIPTS];
    uint32_t first_cell;                    /* the id of its word in the shadow */
    uint32_t unwritten[MAX_SEPARATE_CELLS]; /* the ids of booleans; 0 for a cell that is not touched */
};

static bool is_block(const struct shared_area *area, const struct access *access)
{
    return access->matrix_type || access->bytes > MAX_SEPARATE_CELLS * area->cell_bytes;
}

bool sees_unwritten_reads(const struct shadow_plan *plan, const uint32_t *instruction,
                          const struct access *access)
{
    const struct shared_area *area = area_of(plan, access->root);
    bool is_copy = opcode(instruction) == SpvOpCopyMemory || opcode(instruction) == SpvOpCopyMemorySized;
    if (!area || area->is_initialised)
        return area != NULL;
    return (area->traits & TRAIT_CHECK_UNINITIALISED) && !is_copy &&
           (access->matrix_type || !is_block(area, access));
}

static void visit_cells(struct visit *visit)
{
    struct rewriter *rewriter = visit->watch->rewriter;
    struct module *module = &rewriter->module;
    uint32_t cell_bytes = visit->area->cell_bytes;
    uint32_t indices = add_uint_vector(module, visit->indices, MAX_SUBSCRIPTS);
    for (unsigned i = 0; i < visit->placed->pieces.count; i++) {
        const struct piece *piece = &visit->placed->pieces.of[i];
        uint32_t end = MIN((piece->offset + piece->bytes) / cell_bytes, MAX_SEPARATE_CELLS);
        for (uint32_t cell = piece->offset / cell_bytes; cell < end; cell++) {
            uint32_t word = add_sum(module, visit->first_cell, cell * words_per_cell(visit->area));
            visit->unwritten[cell] =
                call_helper(rewriter, HELPER_WATCH_SHARED,
                            WORDS(visit->site, visit->kind, visit->traits, visit->is_wanted, indices, word));
            call_helper(rewriter, HELPER_SETTLE_RACES, NULL, 0);
        }
    }
}

/* The last subscript of a matrix's pointer goes on through its elements. Returns whether any cell was
 * unwritten. */
static uint32_t visit_block(struct visit *visit)
{
    struct rewriter *rewriter = visit->watch->rewriter;
    struct module *module = &rewriter->module;
    const struct access *access = visit->placed->access;
    uint32_t cell_bytes = visit->area->cell_bytes;
    uint32_t zero = uint_constant(module, 0);
    uint32_t indices[] = {visit->indices[0], visit->indices[1], zero, zero};
    uint32_t shape[] = {uint_constant(module, 1), uint_constant(module, access->bytes / cell_bytes), zero};
    if (access->matrix_type) {
        unsigned subscripts = count_subscripts(module, access);
        if (subscripts >= 1 && subscripts <= MAX_SUBSCRIPTS)
            indices[MAX_SUBSCRIPTS + subscripts - 1] =
                uint_constant(module, access->stride_unit / cell_bytes);
        shape[0] = uint_constant(module, access->lines);
        shape[1] = uint_constant(module, access->line_bytes / cell_bytes);
        shape[2] = add_quotient(module, add_line_distance(module, access), cell_bytes);
        rewriter->needs_subgroups = true;
        visit->watch->matrix_bits = 1;
    }

    uint32_t all_indices = add_uint_vector(module, indices, COUNT_OF(indices));
    uint32_t cells =
        add_uint_vector(module, WORDS(visit->first_cell, uint_constant(module, words_per_cell(visit->area))));
    return call_helper(rewriter, HELPER_WATCH_SHARED_BLOCK,
                       WORDS(visit->site, visit->kind, visit->traits, visit->is_wanted, all_indices, cells,
                             add_uint_vector(module, shape, COUNT_OF(shape)),
                             uint_constant(module, access->shared_by)));
}

static uint32_t note_part(struct visit *visit, const struct access *part, uint32_t is_unwritten)
{
    struct rewriter *rewriter = visit->watch->rewriter;
    uint32_t indices[MAX_SUBSCRIPTS];
    add_subscripts(&rewriter->module, part, indices);
    return note_unwritten(rewriter, is_unwritten, element_site_word(rewriter, part), indices);
}

/* Builds the taint of a part of what was loaded, from the cells that it lies in. */
static uint32_t taint_of_part(struct visit *visit, const struct access *part)
{
    struct rewriter *rewriter = visit->watch->rewriter;
    struct module *module = &rewriter->module;
    uint32_t start = constant_offset(part) - constant_offset(visit->placed->access);
    uint32_t cell = start / visit->area->cell_bytes;
    uint32_t count = taint_parts(rewriter, part->type);
    bool is_in_one_cell =
        start % visit->area->cell_bytes + size_of_type(rewriter, part->type) <= visit->area->cell_bytes;
    if (count == 0 || is_in_one_cell || part->depth == MAX_STEPS) {
        uint32_t is_unwritten = cell < MAX_SEPARATE_CELLS ? visit->unwritten[cell] : 0;
        return is_unwritten ? spread_taint(rewriter, part->type, note_part(visit, part, is_unwritten))
                            : taint_constant(rewriter, part->type, 0);
    }

    word_list taints = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct access smaller = *part;
        extend_access(rewriter, i, &smaller);
        add_words(rewriter->task, &taints, WORDS(taint_of_part(visit, &smaller)));
    }
    uint32_t whole = add_value(module, SpvOpCompositeConstruct, taint_type(rewriter, part->type),
                               taints.items, taints.count);
    free(taints.items);
    return whole;
}

/* Returns the taint of what it read, or 0. */
static uint32_t visit_as(struct shared_watch *watch, const struct placed_access *placed,
                         enum access_kind kind, uint32_t happens)
{
    struct module *module = &watch->rewriter->module;
    const struct access *access = placed->access;
    const struct shared_area *area = area_of(watch->plan, access->root);
    bool reads = kind != ACCESS_WRITE && kind != ACCESS_ATOMIC_STORE;
    bool is_checked =
        reads && !area->is_initialised && sees_unwritten_reads(watch->plan, placed->instruction, access);
    uint32_t is_wanted = add_both(module, placed->is_inside, happens);
    uint32_t cell = add_quotient(module, placed->place.offset, area->cell_bytes);
    uint32_t traits = is_checked ? area->traits : area->traits & ~TRAIT_CHECK_UNINITIALISED;
    struct visit visit = {
        .watch = watch,
        .placed = placed,
        .area = area,
        .site = uint_constant(module, site_of_access(watch, access, kind)),
        .kind = uint_constant(module, kind),
        .traits = uint_constant(module, traits),
        .is_wanted = is_wanted ? is_wanted : bool_constant(module, true),
        .first_cell = add_sum(module, add_product(module, cell, words_per_cell(area)), area->first_word),
    };
    add_subscripts(module, access, visit.indices);

    if (is_block(area, access)) {
        uint32_t any_unwritten = visit_block(&visit);
        return is_checked ? note_part(&visit, access, any_unwritten) : 0;
    }
    visit_cells(&visit);
    return is_checked ? taint_of_part(&visit, access) : 0;
}

/* An atomic that works on what it finds has used that, whatever becomes of its result. */
uint32_t watch_shared_access(struct shared_watch *watch, const struct placed_access *placed)
{
    struct module *module = &watch->rewriter->module;
    const struct shared_area *area = area_of(watch->plan, placed->access->root);
    if (!area || !area->first_word)
        return 0;

    uint32_t taint = visit_as(watch, placed, placed->access->kind, placed->has_exchanged);
    if (placed->has_exchanged)
        taint = join_taints(
            module, taint,
            visit_as(watch, placed, ACCESS_ATOMIC_READ, add_negation(module, placed->has_exchanged)));
    if (!taint || placed->access->kind != ACCESS_ATOMIC || opcode(placed->instruction) == SpvOpAtomicExchange)
        return taint;
    uint32_t any = any_taint(watch->rewriter, placed->access->type, taint);
    call_helper(watch->rewriter, HELPER_USE_VALUE, WORDS(any));
    return 0;
}

/* ---- Barriers ---- */

/* Each barrier is a site of its own, even on a line that has another. */
void before_shared_barrier(struct shared_watch *watch, enum reach waiting)
{
    struct rewriter *rewriter = watch->rewriter;
    if (waiting != REACH_GROUP)
        return;
    uint32_t site =
        add_site(watch, (struct shared_site){site_word(rewriter, "barrier", "", TYPE_F32), ACCESS_BARRIER});
    call_helper(rewriter, HELPER_BEFORE_BARRIER, WORDS(uint_constant(&rewriter->module, site)));
}

void after_shared_barrier(struct shared_watch *watch, enum reach waiting, enum reach ordered)
{
    struct rewriter *rewriter = watch->rewriter;
    if (waiting == REACH_GROUP)
        call_helper(rewriter, HELPER_AFTER_BARRIER,
                    WORDS(bool_constant(&rewriter->module, ordered == REACH_GROUP)));
    if (ordered == REACH_SUBGROUP)
        call_helper(rewriter, HELPER_AFTER_SUBGROUP_BARRIER, NULL, 0);
}

/* ---- Before and after the kernel ---- */

static uint32_t site_bits(const struct shared_watch *watch)
{
    return bit_length(MAX(watch->sites.count, 1) - 1);
}

void finish_shared_sites(struct shared_watch *watch)
{
    enum { STAMP_BITS = 32 };
    struct rewriter *rewriter = watch->rewriter;
    const uint32_t *size = rewriter->kernel->group_size;
    uint32_t thread_bits = bit_length((uint64_t)size[0] * size[1] * size[2] - 1);
    uint32_t other_bits = thread_bits + watch->matrix_bits + MIN_BARRIER_BITS +
                          (watch->syncs->has_subgroup_barriers ? SUBGROUP_BARRIER_BITS : 0);
    if (site_bits(watch) > MAX_SITE_BITS || site_bits(watch) + other_bits > STAMP_BITS)
        task_fail(rewriter->task, GPUTRACE_E_LIMIT,
                  "the kernel touches shared memory on too many lines for the race watch");

    add_site_table(watch);
    rewriter->plan->group_shadow_words = watch->plan->words;
    rewriter->needs_subgroups |= watch->syncs->has_subgroup_barriers;
    rewriter->keeps |= KEEPS_RACES;
}

void begin_shared_watch(struct shared_watch *watch)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = &rewriter->module;
    bool has_subgroups = watch->syncs->has_subgroup_barriers;
    call_helper(rewriter, HELPER_TAKE_SHADOW, WORDS(uint_constant(module, watch->plan->words)));

    uint32_t number = uint_constant(module, 0);
    if (has_subgroups) {
        uint32_t is_first = add_subgroup_value(rewriter, SpvCapabilityGroupNonUniform,
                                               SpvOpGroupNonUniformElect, bool_type(module), NULL, 0);
        number = call_helper(rewriter, HELPER_NUMBER_SUBGROUP, WORDS(is_first));
        number = add_subgroup_value(rewriter, SpvCapabilityGroupNonUniformBallot,
                                    SpvOpGroupNonUniformBroadcastFirst, uint_type(module, 1), WORDS(number));
    }
    call_helper(rewriter, HELPER_START_STAMPS,
                WORDS(uint_constant(module, site_bits(watch)), uint_constant(module, watch->matrix_bits),
                      bool_constant(module, has_subgroups), number));
}

void end_shared_watch(struct shared_watch *watch)
{
    struct rewriter *rewriter = watch->rewriter;
    uint32_t assertion = site_word(rewriter, "the race watch could follow this group", NULL, TYPE_NONE);
    call_helper(rewriter, HELPER_FINISH_BARRIERS, WORDS(uint_constant(&rewriter->module, assertion)));
}

void leave_shared_watch(struct shared_watch *watch)
{
    call_helper(watch->rewriter, HELPER_RELEASE_SHADOW, NULL, 0);
}

void shared_watch_free(struct shared_watch *watch)
{
    free(watch->sites.items);
    map_free(&watch->site_numbers);
}
