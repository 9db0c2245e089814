/* The size of a binding comes from the host, so a read past a short one is found whatever its type declares.
 */
#include "gpu/spirv/memory/check_bounds.h"

#include "gpu/spirv/memory/access_names.h"
#include "gpu/spirv/passes/taints.h"

/* One comparison of an index with a size. */
struct check {
    struct brief name;
    enum access_kind kind;
    uint32_t cause;
    bool is_signed;
    uint32_t index, size; /* the ids of uints */
};

static uint32_t packed_cause(enum access_kind kind, uint32_t cause)
{
    return (uint32_t)kind << GPUTRACE_OWN_ACCESS_SHIFT | cause << GPUTRACE_CAUSE_SHIFT;
}

static void settle(struct rewriter *rewriter)
{
    call_helper(rewriter, HELPER_SETTLE_INDICES, NULL, 0);
    rewriter->keeps |= KEEPS_INDICES;
}

/* Notes a finding unless `is_inside` holds, or an earlier check has failed. Returns whether all have passed.
 */
static uint32_t note_check(struct rewriter *rewriter, const struct check *check, uint32_t is_inside,
                           uint32_t so_far)
{
    struct module *module = &rewriter->module;
    uint32_t site =
        site_word(rewriter, check->name.text, "", TYPE_F32) | (check->is_signed ? SITE_IS_SIGNED : 0);
    uint32_t is_bad = add_both(module, add_negation(module, is_inside), so_far);
    uint32_t operands =
        add_uint_vector(module, WORDS(check->index, check->size,
                                      uint_constant(module, packed_cause(check->kind, check->cause))));
    call_helper(rewriter, HELPER_NOTE_INDEX, WORDS(is_bad, uint_constant(module, site), operands));
    settle(rewriter);
    return add_both(module, is_inside, so_far);
}

/* `index` is an id of the input, which the check is given as a uint. */
static uint32_t check_index(struct rewriter *rewriter, struct check check, uint32_t index, uint32_t so_far)
{
    struct module *module = &rewriter->module;
    check.is_signed = operand_of(definition_of(module, type_of(module, index)), 2) != 0;
    check.index = index_as_uint(module, index);
    return note_check(rewriter, &check, add_comparison(module, SpvOpULessThan, check.index, check.size),
                      so_far);
}

/* ---- Declared lengths ---- */

static bool needs_check(const struct rewriter *rewriter, uint32_t container, uint32_t index, uint32_t *length)
{
    uint32_t value;
    return find_fixed_length(rewriter, container, length) &&
           !(constant_value(rewriter, index, &value) && value < *length);
}

uint32_t check_access_indices(struct rewriter *rewriter, const struct access *access)
{
    struct module *module = &rewriter->module;
    uint32_t all_inside = 0;
    uint32_t length;
    if (access->descriptor &&
        needs_check(rewriter, pointee_of(module, access->root), access->descriptor, &length)) {
        struct check check = {member_name_of(module, access, 0), access->kind,
                              .size = uint_constant(module, length)};
        all_inside = check_index(rewriter, check, access->descriptor, all_inside);
    }
    for (unsigned level = 0; level < access->depth; level++) {
        const struct step *step = &access->steps[level];
        if (!needs_check(rewriter, step->container, step->index, &length))
            continue;
        struct check check = {member_name_of(module, access, level), access->kind,
                              .size = uint_constant(module, length)};
        all_inside = check_index(rewriter, check, step->index, all_inside);
    }
    return all_inside;
}

void check_component(struct rewriter *rewriter, const uint32_t *at)
{
    struct module *module = &rewriter->module;
    bool inserts = opcode(at) == SpvOpVectorInsertDynamic;
    uint32_t index = input_of(at, inserts ? 2 : 1);
    uint32_t length;
    if (!needs_check(rewriter, type_of(module, input_of(at, 0)), index, &length))
        return;
    struct check check = {
        {"vector"}, inserts ? ACCESS_WRITE : ACCESS_READ, .size = uint_constant(module, length)};
    check_index(rewriter, check, index, 0);
}

bool knows_every_length(const struct rewriter *rewriter, const struct access *access)
{
    const struct module *module = &rewriter->module;
    uint32_t length;
    if (access->descriptor && !find_fixed_length(rewriter, pointee_of(module, access->root), &length))
        return false;
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        if (is_defined_by(module, step->container, SpvOpTypeArray) &&
            !find_fixed_length(rewriter, step->container, &length))
            return false;
    return true;
}

/* ---- Bindings and shared variables ---- */

/* The subscript to blame for an access past a binding: the first that is no constant, or else the first. */
static const struct step *outer_subscript(const struct module *module, const struct access *access)
{
    const struct step *found = NULL;
    for (const struct step *step = access->steps + access->depth; step-- > access->steps;)
        if (step_is_subscript(module, step) && step->stride > 0 &&
            (!step->is_constant || !found || found->is_constant))
            found = step;
    return found;
}

/* The host does not know the size of a bindless buffer, but the device knows that of the array which ends it.
 */
static uint32_t size_or_array_end(struct module *module, const struct access *access, uint32_t size)
{
    if (access->depth < 2 || !is_defined_by(module, access->root, SpvOpVariable) ||
        !is_defined_by(module, access->steps[1].container, SpvOpTypeRuntimeArray))
        return size;

    uint32_t block = access->root;
    if (access->descriptor) {
        uint32_t type = pointer_type(module, storage_of(module, access->root), access->steps[0].container);
        block = add_value(module, SpvOpAccessChain, type, WORDS(access->root, access->descriptor));
    }
    uint32_t length =
        add_value(module, SpvOpArrayLength, uint_type(module, 1), WORDS(block, access->steps[0].value));
    uint32_t end =
        add_sum(module, add_product(module, length, access->steps[1].stride), access->steps[0].offset);
    return add_uint_choice(
        module, add_comparison(module, SpvOpIEqual, size, uint_constant(module, UINT32_MAX)), end, size);
}

/* It compares the index and not the offset, which a wild index would wrap round. */
static uint32_t check_subscript(struct rewriter *rewriter, const struct access *access,
                                const struct step *step, uint32_t size, uint32_t extent, uint32_t so_far)
{
    struct module *module = &rewriter->module;
    uint32_t end = add_uint_operation(module, SpvOpIAdd, add_offset(module, access, step), extent);
    bool has_own_length = is_defined_by(module, step->container, SpvOpTypeArray);
    struct check check = {
        .name = member_name_of(module, access, (unsigned)(step - access->steps)),
        .kind = access->kind,
        .cause = has_own_length ? GPUTRACE_CAUSE_SHORT_BINDING : GPUTRACE_CAUSE_PLAIN,
        .size = call_helper(rewriter, HELPER_ELEMENTS_WITHIN,
                            WORDS(size, end, uint_constant(module, step->stride))),
    };
    return check_index(rewriter, check, step->index, so_far);
}

/* The finding gives the last byte that is touched. A size of 0 is that of a pointer which could not be
 * followed. */
static uint32_t check_bytes(struct rewriter *rewriter, const struct access *access, const struct place *place,
                            uint32_t extent, uint32_t so_far)
{
    struct module *module = &rewriter->module;
    uint32_t last = add_sum(module, add_uint_operation(module, SpvOpIAdd, place->offset, extent), UINT32_MAX);
    struct check check = {member_name_of(module, access, access->depth), access->kind,
                          GPUTRACE_CAUSE_PAST_BYTES, .index = last, .size = place->size};
    uint32_t starts_inside = add_comparison(module, SpvOpULessThan, place->offset, place->size);
    uint32_t ends_inside = add_comparison(module, SpvOpULessThan, last, place->size);
    uint32_t is_known = add_comparison(module, SpvOpINotEqual, place->size, uint_constant(module, 0));
    return note_check(rewriter, &check, add_both(module, starts_inside, ends_inside),
                      add_both(module, so_far, is_known));
}

/* Whether its indices can be trusted to say where it ends. */
static bool follows_types(const struct module *module, const struct access *access)
{
    bool moves_pointer = false;
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        moves_pointer |= step->container == 0;
    return is_variable(module, access->root) && !access->matrix_type && !moves_pointer;
}

uint32_t check_place(struct rewriter *rewriter, const struct access *access, const struct place *place,
                     uint32_t extent, uint32_t so_far)
{
    struct module *module = &rewriter->module;
    if (access->storage == STORAGE_SHARED) {
        bool is_typed = is_defined_by(module, access->root, SpvOpVariable) &&
                        pointee_of(module, access->pointer) == access->type;
        return is_typed && follows_types(module, access)
                   ? so_far
                   : check_bytes(rewriter, access, place, extent, so_far);
    }

    struct place sized = *place;
    sized.size = size_or_array_end(module, access, place->size);
    const struct step *step = follows_types(module, access) ? outer_subscript(module, access) : NULL;
    if (step)
        return check_subscript(rewriter, access, step, sized.size, extent, so_far);
    return check_bytes(rewriter, access, &sized, extent, so_far);
}

/* ---- Device addresses ---- */

/* glslang repeats the alignment of a whole vector or matrix for a part that a variable chooses. The kernel's
 * author promised no more than the stride allows. */
static uint32_t alignment_of(const struct module *module, const struct access *access)
{
    uint32_t alignment = access->alignment;
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        if (is_defined_by(module, step->container, SpvOpTypeVector) ||
            is_defined_by(module, step->container, SpvOpTypeMatrix))
            alignment = (uint32_t)common_divisor(alignment, step->stride);
    return alignment;
}

static void check_alignment(struct rewriter *rewriter, const uint32_t *at, const struct access *access,
                            uint32_t address)
{
    struct module *module = &rewriter->module;
    struct brief name = member_name_of(module, access, access->depth);
    struct brief format =
        brief("the device address of %.60s is %%u past a multiple of %%u, its promised alignment",
              escaped_for_format(brief("%.30s", name.text).text).text);
    uint32_t alignment = uint_constant(module, alignment_of(module, access));
    uint32_t excess =
        add_uint_operation(module, SpvOpUMod, add_uint_component(module, address, 0), alignment);
    uint32_t is_misaligned = add_comparison(module, SpvOpINotEqual, excess, uint_constant(module, 0));
    uint32_t site = operation_site(rewriter, at, "alignment", format.text, TYPE_F32);
    const uint32_t operands[] = {excess, alignment, uint_constant(module, 0)};
    uint32_t taint = note_undefined(rewriter, is_misaligned, site, operands);
    call_helper(rewriter, HELPER_USE_VALUE, WORDS(taint));
}

uint32_t check_address(struct places *places, const uint32_t *instruction, const struct access *access,
                       uint32_t extent, struct place *place)
{
    enum { MAY_GO_AHEAD, RANGE, OFFSET };
    struct rewriter *rewriter = places->rewriter;
    struct module *module = &rewriter->module;
    uint32_t is_wanted = add_addresses_are_recorded(places);
    uint32_t address = add_address_of(module, access->pointer);
    if (access->alignment > 1)
        check_alignment(rewriter, instruction, access, address);

    uint32_t site = site_word(rewriter, member_name_of(module, access, access->depth).text, "", TYPE_F32);
    uint32_t found =
        call_helper(rewriter, HELPER_CHECK_ADDRESS,
                    WORDS(uint_constant(module, site), uint_constant(module, packed_cause(access->kind, 0)),
                          address, extent, uint_constant(module, ranges_at(rewriter->plan))));
    settle(rewriter);
    rewriter->plan->reads_addresses = true;
    rewriter->plan->writes_addresses |= access_writes(access->kind);

    place->element = add_uint_component(module, found, RANGE);
    place->offset = add_uint_component(module, found, OFFSET);
    uint32_t has_range =
        add_comparison(module, SpvOpINotEqual, place->element, uint_constant(module, NO_RANGE));
    place->is_recorded = add_both(module, is_wanted, has_range);
    return add_comparison(module, SpvOpINotEqual, add_uint_component(module, found, MAY_GO_AHEAD),
                          uint_constant(module, 0));
}
