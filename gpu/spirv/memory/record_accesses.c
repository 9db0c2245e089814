/* The host orders two atomics by their records. So that it never takes a hand-over for a race, one that may
 * release has a record before it, and every one has its record after it. */
#include "gpu/spirv/memory/record_accesses.h"

#include "gpu/spirv/memory/access_names.h"

/* The bits of `unsynced` for the fences on some classes of memory, up to a reach. */
static uint32_t fence_bits(unsigned classes, enum reach reach)
{
    uint32_t bits = 0;
    for (unsigned class = 0; classes >> class; class ++)
        if (classes >> class & 1)
            bits |= ((1u << reach) - 1) << class * REACH_DEVICE;
    return bits * (UNSYNCED_CLOCK << 1);
}

/* Returns the id of its number. */
static uint32_t add_site(struct rewriter *rewriter, struct planned_site site)
{
    uint32_t number = (uint32_t)rewriter->plan->sites.count;
    if (number > RECORD_SITE_MASK)
        task_fail(rewriter->task, GPUTRACE_E_LIMIT, "the kernel has too many accesses to watch");
    (void)LIST_PUSH(rewriter->task, &rewriter->plan->sites, site);
    return uint_constant(&rewriter->module, number);
}

void flush_records(struct access_recorder *recorder)
{
    struct rewriter *rewriter = recorder->rewriter;
    struct module *module = &rewriter->module;
    if (recorder->pending_count == 0)
        return;

    const struct pending_record *end = recorder->pending + recorder->pending_count;
    uint32_t zero = uint_constant(module, 0), one = uint_constant(module, 1);
    uint32_t count = zero;
    for (const struct pending_record *record = recorder->pending; record < end; record++)
        count = add_uint_operation(module, SpvOpIAdd, count,
                                   add_uint_choice(module, record->is_wanted, one, zero));
    uint32_t slot = call_helper(rewriter, HELPER_CLAIM_RECORDS, WORDS(count));
    for (const struct pending_record *record = recorder->pending; record < end; record++)
        slot = call_helper(
            rewriter, HELPER_RECORD_ACCESS,
            WORDS(slot, record->is_wanted, record->site, record->element, record->offset, record->fences));
    recorder->pending_count = 0;
}

/* ---- Accesses ---- */

/* Fills in what a site has of its instruction. */
static struct planned_site describe_site(const struct rewriter *rewriter, const uint32_t *at,
                                         struct planned_site site, uint32_t word)
{
    site.tag = tag_of_site_word(rewriter, word);
    site.location = word & GPUTRACE_LOCATION_MASK;
    if (access_is_atomic(site.kind))
        site.ordering = ordering_of_atomic(rewriter, at, class_of_addressing(site.addressing));
    site.is_arithmetic = site.kind == ACCESS_ATOMIC && opcode(at) != SpvOpAtomicExchange &&
                         opcode(at) != SpvOpAtomicCompareExchange;
    return site;
}

static void add_record(struct access_recorder *recorder, const struct placed_access *placed,
                       struct planned_site site, uint32_t offset)
{
    struct rewriter *rewriter = recorder->rewriter;
    struct module *module = &rewriter->module;
    uint32_t number = add_site(rewriter, site);
    if (placed->has_exchanged) {
        site.kind = ACCESS_ATOMIC_READ;
        number = add_uint_choice(module, placed->has_exchanged, number, add_site(rewriter, site));
    }

    uint32_t fences = UNSYNCED_CLOCK | fence_bits(class_of_addressing(site.addressing), REACH_DEVICE);
    recorder->pending[recorder->pending_count++] = (struct pending_record){
        .is_wanted = add_both(module, placed->place.is_recorded, placed->is_inside),
        .site = number,
        .element = placed->place.element,
        .offset = offset,
        .fences = uint_constant(module, fences),
    };
    rewriter->plan->records_per_thread++;
    if (recorder->pending_count == MAX_PENDING_RECORDS)
        flush_records(recorder);
}

static bool may_hand_over(const struct access_recorder *recorder, enum access_kind kind)
{
    return recorder->syncs->may_hand_over && access_is_atomic(kind);
}

static void record_before(struct access_recorder *recorder, const struct placed_access *placed,
                          struct planned_site site)
{
    if (access_writes(site.kind)) {
        site.role = SITE_BEFORE_ATOMIC;
        add_record(recorder, placed, site, placed->place.offset);
    }
    flush_records(recorder);
    call_helper(recorder->rewriter, HELPER_DEVICE_FENCE, NULL, 0);
}

static void record_after(struct access_recorder *recorder, const struct placed_access *placed,
                         struct planned_site site, uint32_t offset)
{
    if (may_hand_over(recorder, site.kind))
        call_helper(recorder->rewriter, HELPER_DEVICE_FENCE, NULL, 0);
    add_record(recorder, placed, site, offset);
    if (may_hand_over(recorder, site.kind))
        flush_records(recorder);
}

/* An offset tells the subscripts only if the chains start at a variable. */
static uint32_t find_subscripts(struct access_recorder *recorder, const struct access *access,
                                struct subscript *subscripts)
{
    struct rewriter *rewriter = recorder->rewriter;
    const struct module *module = &rewriter->module;
    if (!is_variable(module, access->root)) {
        struct brief name = member_name_of(module, access, access->depth);
        const char *whole = access->storage == STORAGE_SHARED ? "shared memory" : "its buffer";
        subscripts[0].stride = 1;
        return site_word(rewriter, name.text,
                         brief("%.80s (byte %%u of %s)", escaped_for_format(name.text).text, whole).text,
                         TYPE_F32);
    }

    const struct shared_variable *variable = find_shared_variable(recorder->shadow, access->root);
    struct subscript next = {.skip = variable ? variable->start : 0};
    size_t count = 0;
    for (const struct step *step = access->steps;
         step < access->steps + access->depth && count < MAX_SUBSCRIPTS; step++) {
        next.skip += step->offset;
        next.stride = step->stride;
        if (step_is_subscript(module, step)) {
            subscripts[count++] = next;
            next.skip = 0;
        }
    }
    return element_site_word(rewriter, access);
}

static struct planned_site site_of_access(struct access_recorder *recorder,
                                          const struct placed_access *placed)
{
    const struct access *access = placed->access;
    struct planned_site site = {.kind = access->kind, .addressing = BY_DESCRIPTOR, .bytes = access->bytes};
    if (access->storage != STORAGE_BUFFER)
        site.addressing = access->storage == STORAGE_SHARED ? IN_SHARED_MEMORY : BY_RANGE;
    uint32_t word = find_subscripts(recorder, access, site.subscripts);
    return describe_site(recorder->rewriter, placed->instruction, site, word);
}

void record_before_access(struct access_recorder *recorder, const struct placed_access *placed)
{
    if (may_hand_over(recorder, placed->access->kind))
        record_before(recorder, placed, site_of_access(recorder, placed));
}

/* Each lane records its share of the components. */
static void record_matrix(struct access_recorder *recorder, const struct placed_access *placed,
                          struct planned_site site)
{
    struct rewriter *rewriter = recorder->rewriter;
    struct module *module = &rewriter->module;
    const struct access *access = placed->access;
    site.is_matrix = true;
    uint32_t per_line = access->line_bytes / access->bytes;
    uint32_t shape =
        add_uint_vector(module, WORDS(uint_constant(module, access->lines), uint_constant(module, per_line),
                                      add_line_distance(module, access)));
    uint32_t fences = UNSYNCED_CLOCK | fence_bits(class_of_addressing(site.addressing), REACH_DEVICE);
    uint32_t is_wanted = add_both(module, placed->place.is_recorded, placed->is_inside);
    call_helper(rewriter, HELPER_RECORD_BLOCK,
                WORDS(is_wanted, add_site(rewriter, site), placed->place.element, placed->place.offset,
                      uint_constant(module, fences), uint_constant(module, access->bytes), shape,
                      uint_constant(module, access->shared_by)));
    rewriter->plan->records_per_thread += access->lines * per_line;
    rewriter->needs_subgroups = true;
}

/* The id of a hash of a scalar or a vector of up to 32 bits each, which is 0 for zeros. 0 for any other
 * value. */
static uint32_t add_hash(struct module *module, uint32_t value)
{
    const uint32_t odd_multiplier = 0x9E3779B1;
    struct shape shape = shape_of_type(module, type_of(module, value));
    bool is_float = opcode(shape.scalar) == SpvOpTypeFloat;
    uint32_t width = operand_of(shape.scalar, 1), words = uint_type(module, shape.components);
    if ((!is_float && opcode(shape.scalar) != SpvOpTypeInt) || width > 32)
        return 0;

    uint32_t type = type_of(module, value);
    if (width < 32) {
        type = is_float ? float_type(module, shape.components) : words;
        value = add_value(module, is_float ? SpvOpFConvert : SpvOpUConvert, type, WORDS(value));
    }
    if (type != words)
        value = add_value(module, SpvOpBitcast, words, WORDS(value));
    uint32_t hash = shape.components == 1 ? value : add_uint_component(module, value, 0);
    for (uint32_t i = 1; i < shape.components; i++)
        hash = add_uint_operation(module, SpvOpIAdd, add_product(module, hash, odd_multiplier),
                                  add_uint_component(module, value, i));
    return hash;
}

/* The two records are claimed together, so that no other thread's comes between them. */
static void record_write(struct access_recorder *recorder, const struct placed_access *placed,
                         struct planned_site site, uint32_t value, uint32_t hash)
{
    if (recorder->pending_count + 2 > MAX_PENDING_RECORDS)
        flush_records(recorder);
    site.stores_constant = is_constant(&recorder->rewriter->module, value);
    add_record(recorder, placed, site, placed->place.offset);
    site.role = SITE_VALUE;
    add_record(recorder, placed, site, hash);
}

void record_after_access(struct access_recorder *recorder, const struct placed_access *placed)
{
    struct planned_site site = site_of_access(recorder, placed);
    if (placed->access->matrix_type) {
        record_matrix(recorder, placed, site);
        return;
    }

    uint32_t value = opcode(placed->instruction) == SpvOpStore ? operand_of(placed->instruction, 1) : 0;
    bool is_plain = site.kind == ACCESS_WRITE && site.addressing != IN_SHARED_MEMORY;
    uint32_t hash =
        value && is_plain && placed->pieces.count == 1 ? add_hash(&recorder->rewriter->module, value) : 0;
    if (hash) {
        record_write(recorder, placed, site, value, hash);
        return;
    }
    for (unsigned i = 0; i < placed->pieces.count; i++) {
        site.bytes = placed->pieces.of[i].bytes;
        record_after(recorder, placed, site,
                     add_sum(&recorder->rewriter->module, placed->place.offset, placed->pieces.of[i].offset));
    }
}

static struct planned_site site_of_texel(struct rewriter *rewriter, const uint32_t *at,
                                         const struct texel_access *texel)
{
    struct planned_site site = {
        .kind = texel->kind, .addressing = texel->is_in_buffer ? BY_TEXEL_INDEX : BY_TEXEL, .bytes = 1};
    return describe_site(rewriter, at, site, texel_site_word(rewriter, texel));
}

void record_before_texel(struct access_recorder *recorder, const struct placed_access *placed,
                         const struct texel_access *texel)
{
    if (may_hand_over(recorder, texel->kind))
        record_before(recorder, placed, site_of_texel(recorder->rewriter, placed->instruction, texel));
}

void record_after_texel(struct access_recorder *recorder, const struct placed_access *placed,
                        const struct texel_access *texel)
{
    struct planned_site site = site_of_texel(recorder->rewriter, placed->instruction, texel);
    uint32_t value = opcode(placed->instruction) == SpvOpImageWrite ? operand_of(placed->instruction, 2) : 0;
    uint32_t hash = value ? add_hash(&recorder->rewriter->module, value) : 0;
    if (hash)
        record_write(recorder, placed, site, value, hash);
    else
        record_after(recorder, placed, site, placed->place.offset);
}

/* ---- Barriers and fences ---- */

/* In a hand-over, a fence may matter for the accesses of other threads, or for those that follow it. */
void record_sync(struct access_recorder *recorder, const uint32_t *instruction, unsigned classes)
{
    static const uint32_t ticks[] = {
        [REACH_THREAD] = TICK_NONE, [REACH_SUBGROUP] = TICK_SUBGROUP, [REACH_GROUP] = TICK_GROUP};
    struct rewriter *rewriter = recorder->rewriter;
    struct module *module = &rewriter->module;
    struct ordering ordering = ordering_of_barrier(rewriter, instruction);
    enum reach waiting = waiting_reach(rewriter, instruction);
    bool is_fence = ordering.classes & classes;
    flush_records(recorder);
    if (!is_fence && waiting == REACH_THREAD)
        return;

    uint32_t fences = ordering.releases ? fence_bits(ordering.classes, ordering.reach) : 0;
    if (waiting != REACH_THREAD)
        fences |= UNSYNCED_CLOCK;
    uint32_t site = add_site(rewriter, (struct planned_site){.role = SITE_SYNC, .ordering = ordering});
    call_helper(rewriter, HELPER_RECORD_SYNC,
                WORDS(site, uint_constant(module, fences),
                      bool_constant(module, is_fence && recorder->syncs->may_hand_over),
                      uint_constant(module, ticks[waiting])));
    rewriter->plan->records_per_thread++;
    rewriter->plan->has_barriers |= waiting != REACH_THREAD;
}

/* ---- Before and after the kernel ---- */

void begin_access_log(struct access_recorder *recorder)
{
    struct rewriter *rewriter = recorder->rewriter;
    struct module *module = &rewriter->module;
    uint32_t leader = call_helper(rewriter, HELPER_OWN_LOCAL_INDEX, NULL, 0);
    if (recorder->syncs->has_subgroup_barriers)
        leader = add_subgroup_value(rewriter, SpvCapabilityGroupNonUniformBallot,
                                    SpvOpGroupNonUniformBroadcastFirst, uint_type(module, 1), WORDS(leader));
    call_helper(rewriter, HELPER_START_ACCESS_LOG,
                WORDS(leader, bool_constant(module, recorder->syncs->may_hand_over)));
}

void end_access_log(struct access_recorder *recorder)
{
    struct rewriter *rewriter = recorder->rewriter;
    if (rewriter->plan->has_barriers) {
        call_helper(rewriter, HELPER_FINISH_ACCESS_LOG,
                    WORDS(add_site(rewriter, (struct planned_site){.role = SITE_SYNC})));
        rewriter->plan->records_per_thread++;
    }
    call_helper(rewriter, HELPER_BLANK_FAILED_CLAIM, NULL, 0);
}
