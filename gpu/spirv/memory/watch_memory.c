/* The pass that watches memory. It takes each access through the parts that the chosen watches need: the
 * checks of its bounds, the shadow if it is to shared memory, and the access log if the host is to look at
 * it. */
#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/memory/access_gaps.h"
#include "gpu/spirv/memory/check_bounds.h"
#include "gpu/spirv/memory/record_accesses.h"
#include "gpu/spirv/memory/skip_access.h"
#include "gpu/spirv/passes/taints.h"

struct memory_watch {
    struct rewriter *rewriter;
    bool finds_races, finds_suspects, checks_locals;

    uint8_t *used_components;
    struct sync_survey syncs;
    struct shadow_plan shadow;
    unsigned recorded_classes; /* of the memory that some access in the log is to */

    struct places places;
    struct shared_watch shared;
    struct access_recorder recorder;
    struct barrier_cursor barriers;
};

/* ---- What is watched ---- */

static bool has_shadow(const struct memory_watch *watch)
{
    return watch->finds_races && watch->shadow.words > 0;
}

/* Whether the place and the size of an access to a buffer or to shared memory can be told. */
static bool is_followed(const struct memory_watch *watch, const struct access *access)
{
    if (access->bytes == 0)
        return false;
    if (access->storage == STORAGE_SHARED && !area_of(&watch->shadow, access->root))
        return false;
    return access->storage == STORAGE_ADDRESS || can_be_placed(&watch->places, access->root);
}

/* A record has few bits for an image's descriptor. */
static bool find_followed_texel(const struct memory_watch *watch, const uint32_t *at,
                                struct texel_access *texel)
{
    return find_texel_access(watch->rewriter, at, texel) &&
           watch->places.descriptors <= 1u << TEXEL_Z_SHIFT &&
           can_be_placed(&watch->places, root_of(&watch->rewriter->module, texel->image_pointer));
}

/* Whether accesses through the root of a pointer to a buffer or an image could meet a write. */
static bool may_be_written(const struct rewriter *rewriter, uint32_t root)
{
    if (!rewriter->options->inputs_are_constant)
        return true;
    if (is_device_address(&rewriter->module, root))
        return rewriter->kernel->addresses.writes;
    const struct planned_binding *binding = planned_binding_of(rewriter, root);
    return !is_variable(&rewriter->module, root) || (binding && binding->writes);
}

static bool is_recorded(const struct memory_watch *watch, enum access_kind kind, uint32_t pointer)
{
    const struct rewriter *rewriter = watch->rewriter;
    bool is_shared = storage_of_pointer(rewriter, pointer) == STORAGE_SHARED;
    bool has_stores = is_shared ? watch->syncs.has_shared_atomic_stores : watch->syncs.has_atomic_stores;
    if (watch->finds_suspects && access_is_atomic(kind) && has_stores)
        return true;
    if (is_shared)
        return watch->finds_races && watch->syncs.may_hand_over_shared_memory;
    return watch->finds_races && may_be_written(rewriter, root_of(&rewriter->module, pointer));
}

static unsigned find_recorded_classes(const struct memory_watch *watch)
{
    unsigned classes = 0;
    FOR_EACH_GIVEN_INSTRUCTION(at, &watch->rewriter->module)
    {
        struct texel_access texel;
        struct access accesses[MAX_ACCESSES];
        size_t count = find_accesses(watch->rewriter, at, accesses);
        for (const struct access *access = accesses; access < accesses + count; access++)
            if (is_followed(watch, access) && is_recorded(watch, access->kind, access->pointer))
                classes |= access->storage == STORAGE_SHARED ? CLASS_SHARED : CLASS_BUFFERS;
        if (find_followed_texel(watch, at, &texel) && is_recorded(watch, texel.kind, texel.image_pointer))
            classes |= CLASS_IMAGES;
    }
    return classes;
}

/* ---- Accesses ---- */

static uint32_t add_has_exchanged(struct module *module, const uint32_t *at)
{
    enum { COMPARATOR = 7 };
    if (opcode(at) != SpvOpAtomicCompareExchange)
        return 0;
    return add_comparison(module, SpvOpIEqual, operand_of(at, 1), operand_of(at, COMPARATOR));
}

/* Adds what goes before an access. Returns whether there is more to add after it. `may_go_ahead` gets the id
 * of whether a device address is safe to use. */
static bool begin_access(struct memory_watch *watch, struct placed_access *placed, uint32_t *may_go_ahead)
{
    struct rewriter *rewriter = watch->rewriter;
    const struct access *access = placed->access;
    if (access->storage == STORAGE_LOCAL) {
        if (watch->checks_locals && !rewriter->position.in_header)
            check_access_indices(rewriter, access);
        return false;
    }
    bool is_wanted = is_recorded(watch, access->kind, access->pointer);
    if (!is_followed(watch, access) || (!watch->finds_races && !is_wanted))
        return false;

    placed->pieces = pieces_of(rewriter, watch->used_components, placed->instruction, access);
    uint32_t extent = add_extent(&rewriter->module, access, &placed->pieces);
    placed->is_inside = check_access_indices(rewriter, access);
    if (access->storage == STORAGE_ADDRESS) {
        *may_go_ahead = check_address(&watch->places, placed->instruction, access, extent, &placed->place);
    } else {
        placed->place = add_place(&watch->places, access);
        placed->is_inside = check_place(rewriter, access, &placed->place, extent, placed->is_inside);
    }
    if (is_wanted)
        record_before_access(&watch->recorder, placed);
    return true;
}

/* Returns the taint of what was read, or 0. */
static uint32_t end_access(struct memory_watch *watch, struct placed_access *placed)
{
    const struct access *access = placed->access;
    placed->has_exchanged = add_has_exchanged(&watch->rewriter->module, placed->instruction);
    if (is_recorded(watch, access->kind, access->pointer))
        record_after_access(&watch->recorder, placed);
    return access->storage == STORAGE_SHARED && has_shadow(watch)
               ? watch_shared_access(&watch->shared, placed)
               : 0;
}

static uint32_t watch_accesses(struct memory_watch *watch, const uint32_t *at, const struct access *accesses,
                               size_t count)
{
    struct placed_access placed[MAX_ACCESSES];
    bool has_more[MAX_ACCESSES];
    uint32_t may_go_ahead = 0;
    for (size_t i = 0; i < count; i++) {
        placed[i] = (struct placed_access){.instruction = at, .access = &accesses[i]};
        has_more[i] = begin_access(watch, &placed[i], &may_go_ahead);
    }

    if (may_go_ahead)
        add_skippable_access(watch->rewriter, at, accesses, may_go_ahead);
    else
        copy_instruction(&watch->rewriter->module, SECTION_CODE, at);

    uint32_t taint = 0;
    for (size_t i = 0; i < count; i++)
        if (has_more[i])
            taint = end_access(watch, &placed[i]);
    return taint;
}

static void watch_texel(struct memory_watch *watch, const uint32_t *at, const struct texel_access *texel)
{
    struct module *module = &watch->rewriter->module;
    struct packed_texel packed = add_packed_texel(module, texel);
    struct placed_access placed = {.instruction = at,
                                   .place = add_place_of_image(&watch->places, texel->image_pointer),
                                   .is_inside = packed.fits};
    placed.place.element = add_uint_operation(module, SpvOpBitwiseOr, placed.place.element, packed.z);
    placed.place.offset = packed.offset;

    record_before_texel(&watch->recorder, &placed, texel);
    copy_instruction(module, SECTION_CODE, at);
    placed.has_exchanged = add_has_exchanged(module, at);
    record_after_texel(&watch->recorder, &placed, texel);
}

/* ---- The pass ---- */

static void watch_barrier(struct memory_watch *watch, const uint32_t *at)
{
    enum reach waiting = waiting_reach(watch->rewriter, at);
    enum reach ordered = follow_barriers(watch->rewriter, at, &watch->barriers);
    if (watch->recorded_classes)
        record_sync(&watch->recorder, at, watch->recorded_classes);
    if (has_shadow(watch))
        before_shared_barrier(&watch->shared, waiting);
    copy_instruction(&watch->rewriter->module, SECTION_CODE, at);
    if (has_shadow(watch))
        after_shared_barrier(&watch->shared, waiting, ordered);
}

/* The watch of undefined values has used an id for the taint of each read of shared memory. */
static void define_taint(struct rewriter *rewriter, const uint32_t *at, uint32_t taint)
{
    uint32_t promised = opcode_info(opcode(at)).has_result_type
                            ? map_get(&rewriter->taints_of_reads, operand_of(at, 1))
                            : MAP_ABSENT;
    if (promised == MAP_ABSENT)
        return;
    uint32_t type = operand_of(at, 0);
    add_instruction(
        &rewriter->module, SECTION_CODE, SpvOpCopyObject,
        WORDS(taint_type(rewriter, type), promised, taint ? taint : taint_constant(rewriter, type, 0)));
}

static void watch_instruction(void *context, uint32_t *at)
{
    struct memory_watch *watch = context;
    struct rewriter *rewriter = watch->rewriter;
    SpvOp op = opcode(at);
    follow_places(&watch->places, at);
    if (ends_block(op) || op == SpvOpFunctionCall)
        flush_records(&watch->recorder);
    if (watch->checks_locals && (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic))
        check_component(rewriter, at);

    struct texel_access texel;
    struct access accesses[MAX_ACCESSES];
    if (is_barrier_or_fence(at))
        watch_barrier(watch, at);
    else if (find_followed_texel(watch, at, &texel) && is_recorded(watch, texel.kind, texel.image_pointer))
        watch_texel(watch, at, &texel);
    else
        define_taint(rewriter, at,
                     watch_accesses(watch, at, accesses, find_accesses(rewriter, at, accesses)));
}

static void add_memory_watch(struct rewriter *rewriter, void *state)
{
    struct memory_watch *watch = state;
    *watch = (struct memory_watch){
        .rewriter = rewriter,
        .finds_races = watch_is_on(rewriter, WATCH_RACES),
        .finds_suspects = watch_is_on(rewriter, WATCH_SUSPECT),
        .checks_locals = watch_is_on(rewriter, WATCH_RACES) || watch_is_on(rewriter, WATCH_UNDEFINED),
        .used_components = find_used_components(&rewriter->module),
        .syncs = survey_syncs(rewriter),
        .shared = {rewriter, &watch->shadow, &watch->syncs},
        .recorder = {rewriter, &watch->shadow, &watch->syncs},
    };
    bool needs_layout =
        watch->finds_races || (watch->finds_suspects && watch->syncs.has_shared_atomic_stores);
    if (!watch->used_components ||
        (needs_layout && !plan_shadow(rewriter, &watch->syncs, watch->used_components, &watch->shadow)))
        return;
    places_open(&watch->places, rewriter, &watch->shadow);
    watch->recorded_classes = find_recorded_classes(watch);

    rewrite_code(rewriter, watch_instruction, watch);
    if (has_shadow(watch))
        finish_shared_sites(&watch->shared);
    if (watch->recorded_classes) {
        rewriter->plan->descriptors = watch->places.descriptors;
        rewriter->plan->finds_races = watch->finds_races;
        rewriter->plan->finds_suspects = watch->finds_suspects;
        rewriter->keeps |= KEEPS_INDICES; /* with no finding to keep, it would log no gap either */
    }
}

static void begin_memory_watch(struct rewriter *rewriter, void *state)
{
    (void)rewriter;
    struct memory_watch *watch = state;
    start_places(&watch->places);
    if (watch->recorded_classes)
        begin_access_log(&watch->recorder);
    if (has_shadow(watch))
        begin_shared_watch(&watch->shared);
}

static void end_memory_watch(struct rewriter *rewriter, void *state)
{
    (void)rewriter;
    struct memory_watch *watch = state;
    if (watch->recorded_classes)
        end_access_log(&watch->recorder);
    if (has_shadow(watch))
        end_shared_watch(&watch->shared);
}

static void leave_memory_watch(struct rewriter *rewriter, void *state)
{
    (void)rewriter;
    struct memory_watch *watch = state;
    if (has_shadow(watch))
        leave_shared_watch(&watch->shared);
}

static void release_memory_watch(void *state)
{
    struct memory_watch *watch = state;
    free(watch->used_components);
    shadow_plan_free(&watch->shadow);
    places_free(&watch->places);
    shared_watch_free(&watch->shared);
}

/* ---- What goes unchecked ---- */

static enum unchecked_kind gap_in_access(const struct memory_watch *watch, const uint32_t *at,
                                         const struct access *access)
{
    bool is_local = access->storage == STORAGE_LOCAL;
    if (is_local ? !watch->checks_locals : !watch->finds_races)
        return UNCHECKED_NOTHING;
    if (!is_local && !is_followed(watch, access))
        return why_access_is_missed(watch->rewriter, at);
    if (!knows_every_length(watch->rewriter, access))
        return UNCHECKED_UNKNOWN_LENGTHS;
    bool reads_shared = access->storage == STORAGE_SHARED && access->kind != ACCESS_WRITE;
    return reads_shared && !sees_unwritten_reads(&watch->shadow, at, access) ? UNCHECKED_UNINITIALISED_READS
                                                                             : UNCHECKED_NOTHING;
}

static enum unchecked_kind find_memory_gap(const struct rewriter *rewriter, const void *state,
                                           const uint32_t *at)
{
    const struct memory_watch *watch = state;
    struct access accesses[MAX_ACCESSES];
    size_t count = find_accesses(rewriter, at, accesses);
    size_t not_local = 0;
    for (size_t i = 0; i < count; i++) {
        enum unchecked_kind gap = gap_in_access(watch, at, &accesses[i]);
        if (gap != UNCHECKED_NOTHING)
            return gap;
        not_local += accesses[i].storage != STORAGE_LOCAL;
    }
    if (!watch->finds_races)
        return UNCHECKED_NOTHING;

    struct texel_access texel;
    if (touches_texel(rewriter, at))
        return find_followed_texel(watch, at, &texel) ? UNCHECKED_NOTHING : UNCHECKED_IMAGES;
    if (loses_place(&watch->places, at))
        return UNCHECKED_PASSED_POINTERS;
    return count_watched_pointers(rewriter, at) > not_local ? why_access_is_missed(rewriter, at)
                                                            : UNCHECKED_NOTHING;
}

const struct pass memory_watch_pass = {
    .state_size = sizeof(struct memory_watch),
    .instrument = add_memory_watch,
    .begin_thread = begin_memory_watch,
    .end_thread = end_memory_watch,
    .leave_thread = leave_memory_watch,
    .find_gap = find_memory_gap,
    .release = release_memory_watch,
};
