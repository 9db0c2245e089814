/* Walks back along the greatest difference, so that a last bit which differs harmlessly does not come first.
 * At each instruction it also checks both results against their own operands, since those may differ a little
 * too. */
#include "trace/causes/disagreement.h"

#include "trace/causes/hazards.h"
#include "trace/steps/moments.h"

#include <float.h>
#include <math.h>

const char *const disagreement_names[] = {
    [DISAGREEMENT_UNKNOWN] = NULL,          [DISAGREEMENT_ROUNDING] = "rounding",
    [DISAGREEMENT_UNDEFINED] = "undefined", [DISAGREEMENT_RACE] = "race",
    [DISAGREEMENT_DIFFERS] = "differs",
};

enum { MAX_STEPS_WALKED = 1 << 22 };

struct inquiry {
    struct value_pair stores; /* where the walk began */
    struct pair_walker walker;
    struct disagreement *found;
};

/* Always returns true, for "the walk has ended". */
static bool conclude(struct inquiry *inquiry, enum disagreement_verdict verdict, const char *reason)
{
    inquiry->found->verdict = verdict;
    snprintf(inquiry->found->reason, sizeof inquiry->found->reason, "%s", reason);
    return true;
}

/* ---- Rounding ---- */

static double least_normal(enum type type)
{
    return scalar_to_double((struct scalar){UINT64_C(1) << type_infos[type].fraction_bits, type});
}

/* The error that rounding may give. It is generous, since a compiler may fuse and reorder. */
static double allowed_error(const struct step_site *site, enum type type, double scale)
{
    enum { LAST_PLACES = 32, LAST_PLACES_OF_NARROW = 4 };
    const double approximation = 0x1p-10;
    double last_place = ldexp(1, -type_infos[type].fraction_bits);
    double error = scale * last_place * (type_infos[type].bits < 32 ? LAST_PLACES_OF_NARROW : LAST_PLACES);
    if (site->arithmetic->is_approximate)
        error = MAX(error, approximation * MAX(scale, 1));
    return error + least_normal(type);
}

/* A sum's error goes by its terms, which may cancel. */
static double scale_of_terms(struct value_ref ref, const struct step_causes *causes)
{
    const struct arithmetic *arithmetic = step_site(ref.step)->arithmetic;
    double largest = 0;
    for (size_t i = 0; i < causes->list.count; i++)
        if (type_is_float(causes->list.items[i].value.type))
            largest = MAX(largest, fabs(scalar_to_double(causes->list.items[i].value)));
    bool multiplies = arithmetic->dependence != ON_SAME || step_site(ref.step)->operand_count > 2;
    if (multiplies)
        return MAX(largest, largest * largest);
    bool adds = arithmetic->family == FAMILY_SUM || strcmp(step_site(ref.step)->op, "OpFSub") == 0;
    return adds || !arithmetic->exact ? largest : 0;
}

static bool are_close(const struct step_site *site, struct scalar a, struct scalar b, double scale)
{
    if (same_scalar(a, b))
        return true;
    if (!type_is_float(a.type) || !scalar_is_finite(a) || !scalar_is_finite(b))
        return false;
    double x = scalar_to_double(a), y = scalar_to_double(b);
    return fabs(x - y) <= allowed_error(site, a.type, MAX(scale, MAX(fabs(x), fabs(y))));
}

static bool has_subnormal(const struct step_causes *causes)
{
    for (size_t i = 0; i < causes->list.count; i++) {
        struct scalar value = causes->list.items[i].value;
        double size = type_is_float(value.type) ? fabs(scalar_to_double(value)) : 0;
        if (size > 0 && size < least_normal(value.type))
            return true;
    }
    return false;
}

/* Vulkan bounds the error of a sine only from -pi to pi. */
static bool has_no_bound(struct value_ref ref)
{
    const char *op = step_site(ref.step)->op;
    bool is_periodic = strcmp(op, "sin") == 0 || strcmp(op, "cos") == 0 || strcmp(op, "tan") == 0;
    return is_periodic && fabs(scalar_to_double(operand_scalar(ref.step, 0, ref.component))) > M_PI;
}

/* The result that the host gets from a step's own operands, if they and it are finite. Otherwise TYPE_NONE.
 */
static struct scalar expected_result(struct value_ref ref)
{
    const struct arithmetic *arithmetic = step_site(ref.step)->arithmetic;
    struct scalar operands[MAX_ARITHMETIC_OPERANDS], result = ref_scalar(ref);
    double x[MAX_ARITHMETIC_OPERANDS] = {0};
    uint32_t count = arithmetic->exact && type_is_float(result.type) ? arithmetic_operands(ref, operands) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!scalar_is_finite(operands[i]))
            return (struct scalar){0};
        x[i] = scalar_to_double(operands[i]);
    }
    struct scalar expected =
        count && !why_undefined(ref) ? scalar_round(arithmetic->exact(x), result.type) : (struct scalar){0};
    return scalar_is_finite(expected) ? expected : (struct scalar){0};
}

/* ---- One instruction ---- */

/* As close as an approximate function, or a long sum, may leave them. */
static bool are_roughly_equal(struct scalar a, struct scalar b)
{
    const double tolerance = 0x1p-10;
    double x = scalar_to_double(a), y = scalar_to_double(b);
    return same_scalar(a, b) ||
           (type_is_float(a.type) && isfinite(x - y) && fabs(x - y) <= tolerance * MAX(fabs(x), fabs(y)));
}

static bool operands_are_close(const struct inquiry *inquiry)
{
    const struct step_causes *causes = inquiry->walker.causes;
    for (size_t i = 0; i < MIN(causes[0].list.count, causes[1].list.count); i++)
        if (!are_roughly_equal(causes[0].list.items[i].value, causes[1].list.items[i].value))
            return false;
    return true;
}

static bool check_origins(struct inquiry *inquiry)
{
    static const char *const reasons[] = {
        [ORIGIN_UNWRITTEN] = "it reads what nothing had written",
        [ORIGIN_OUT_OF_RANGE] = "it reads past the end of an array or a binding",
        [ORIGIN_OVERWRITTEN] = "an earlier store past the end of an array has changed it",
        [ORIGIN_ABSENT_LANE] = "it reads a lane that does not take part",
        [ORIGIN_RACE] = "no barrier orders this load and another thread's store",
    };
    for (size_t side = 0; side < 2; side++) {
        enum origin origin = inquiry->walker.causes[side].writer.origin;
        if (origin == ORIGIN_OUT_OF_RANGE && inquiry->walker.causes[!side].writer.origin != origin)
            continue; /* so its index differs, and that is the cause */
        if (is_faulty_origin(origin))
            return conclude(inquiry, origin == ORIGIN_RACE ? DISAGREEMENT_RACE : DISAGREEMENT_UNDEFINED,
                            reasons[origin]);
    }
    return false;
}

/* Says why a step's result is wrong for its own operands; or returns "". */
static struct brief miscalculation(struct value_ref ref, const struct step_causes *causes, char side)
{
    struct scalar expected = expected_result(ref);
    if (expected.type == TYPE_NONE || has_subnormal(causes) || has_no_bound(ref) ||
        are_close(step_site(ref.step), ref_scalar(ref), expected, scale_of_terms(ref, causes)))
        return (struct brief){""};
    return brief("%c is off by more than rounding: the result should be %.40s", side,
                 scalar_text(expected).text);
}

/* Whether the instruction is at fault itself, whatever its operands' history. It lists their causes. */
static bool check_instruction(struct inquiry *inquiry, const struct value_pair *pair)
{
    for (size_t side = 0; side < 2; side++)
        list_causes(inquiry->walker.task, pair->of[side], &inquiry->walker.causes[side]);
    if (check_origins(inquiry))
        return true;
    const char *undefined[] = {why_undefined(pair->of[0]), why_undefined(pair->of[1])};
    if ((undefined[0] && undefined[1]) || ((undefined[0] || undefined[1]) && operands_are_close(inquiry)))
        return conclude(inquiry, DISAGREEMENT_UNDEFINED, undefined[0] ? undefined[0] : undefined[1]);

    for (size_t side = 0; side < 2; side++) {
        struct brief fault = miscalculation(pair->of[side], &inquiry->walker.causes[side], "AB"[side]);
        if (*fault.text)
            return conclude(inquiry, DISAGREEMENT_DIFFERS, fault.text);
    }
    return false;
}

/* ---- Subgroups of different sizes ---- */

/* A shuffle that reads the same lane on both does not. */
static bool depends_on_size(const struct inquiry *inquiry, const struct value_pair *pair)
{
    struct step a = pair->of[0].step, b = pair->of[1].step;
    const struct step_causes *causes = inquiry->walker.causes;
    if (a.thread->steps->geometry.subgroup_size == b.thread->steps->geometry.subgroup_size)
        return false;
    if (step_site(a)->kind == SITE_LOAD) {
        struct address address = access_address(a);
        return address_variable(step_program(a), &address)->tells_subgroups;
    }
    if (step_site(a)->kind != SITE_SUBGROUP)
        return false;
    if (causes[0].list.count != causes[1].list.count || causes[0].list.count == 0)
        return true;
    struct thread_steps *sources[] = {causes[0].list.items[0].ref.step.thread,
                                      causes[1].list.items[0].ref.step.thread};
    return sources[0] && sources[1] && sources[0]->logged->number != sources[1]->logged->number;
}

/* Looks through all the operations of a thread, up to a barrier, for one that is at fault itself. */
static bool search_thread(struct inquiry *inquiry, struct thread_steps *const threads[2], uint32_t barriers,
                          struct value_pair *pair)
{
    for (struct step a = first_step_of(threads[0], 0); a.thread; a = step_after(a)) {
        const struct arithmetic *arithmetic = step_site(a)->arithmetic;
        if (step_site(a)->kind == SITE_BARRIER && step_barriers(a) >= barriers)
            break;
        bool may_be_at_fault =
            step_site(a)->kind == SITE_OPERATION && (arithmetic->undefined || arithmetic->exact);
        struct step b = may_be_at_fault ? aligned_step(a, threads[1]) : (struct step){0};
        for (uint32_t i = 0; b.thread && i < MIN(step_scalars(a), MAX_COMPONENTS); i++) {
            struct value_pair found = {.of = {{.step = a, .component = i}, {.step = b, .component = i}}};
            if (!same_scalar(ref_scalar(found.of[0]), ref_scalar(found.of[1])) &&
                check_instruction(inquiry, &found)) {
                *pair = found;
                return true;
            }
        }
    }
    return false;
}

/* From here back, a correct kernel's values differ too, so they cannot be followed. What is left is to search
 * the group for another fault, and to see how far apart the results were. */
static bool judge_subgroups(struct inquiry *inquiry, struct value_pair *pair)
{
    struct step a = pair->of[0].step, b = pair->of[1].step;
    const struct value_ref *stores = inquiry->stores.of;
    struct brief sizes =
        brief("the size of a subgroup, which is %" PRIu32 " on A and %" PRIu32 " on B",
              a.thread->steps->geometry.subgroup_size, b.thread->steps->geometry.subgroup_size);
    if (stores[0].step.thread && stores[1].step.thread &&
        are_roughly_equal(ref_scalar(stores[0]), ref_scalar(stores[1])))
        return conclude(inquiry, DISAGREEMENT_ROUNDING,
                        brief("the order of its arithmetic depends on %.80s", sizes.text).text);

    for (uint32_t i = 0; i < MIN(a.thread->steps->group_threads, b.thread->steps->group_threads); i++) {
        struct thread_steps *threads[] = {steps_thread(a.thread->steps, group_start(a.thread) + i),
                                          steps_thread(b.thread->steps, group_start(b.thread) + i)};
        if (search_thread(inquiry, threads, step_barriers(a), pair))
            return true;
    }
    return conclude(inquiry, DISAGREEMENT_UNDEFINED,
                    brief("no other fault was found, and it depends on %.80s", sizes.text).text);
}

/* ---- Where a difference starts ---- */

/* A load of one place, with no recorded store behind it. */
static bool judge_input(struct inquiry *inquiry, const struct value_pair *pair)
{
    struct step load = pair->of[0].step;
    const struct step_program *program = step_program(load);
    struct address address = access_address(load);
    const struct step_variable *variable = address_variable(program, &address);
    if (address.is_texel && are_close(step_site(load), ref_scalar(pair->of[0]), ref_scalar(pair->of[1]), 1))
        return conclude(inquiry, DISAGREEMENT_ROUNDING,
                        "the devices convert the texel's format a little differently");
    if (program->variables.items[variable->memory].writer_count > 0)
        return conclude(inquiry, DISAGREEMENT_RACE,
                        "it reads memory that the kernel also writes, and no thread of its own group had");
    return conclude(inquiry, DISAGREEMENT_DIFFERS, "the same input was read as two values");
}

/* Whether each field of two packed words differs by no more than its last place. */
static bool are_packed_alike(const struct step_site *site, struct scalar a, struct scalar b)
{
    unsigned width = ends_with(site->op, "4x8") ? 8 : 16;
    uint64_t mask = (UINT64_C(1) << width) - 1;
    for (unsigned shift = 0; shift < 32; shift += width)
        if ((((a.bits >> shift) - (b.bits >> shift) + 1) & mask) > 2)
            return false;
    return starts_with(site->op, "pack");
}

static bool has_non_finite(const struct step_causes *causes)
{
    for (size_t i = 0; i < causes->list.count; i++)
        if (!scalar_is_finite(causes->list.items[i].value))
            return true;
    return false;
}

/* Its causes agree, and check_instruction() found nothing. */
static bool judge_origin(struct inquiry *inquiry, const struct value_pair *pair)
{
    struct value_ref ref = pair->of[0];
    const struct step_causes *causes = &inquiry->walker.causes[0];
    const struct step_site *site = step_site(ref.step);
    struct scalar a = ref_scalar(ref), b = ref_scalar(pair->of[1]);
    if (causes->writer.origin == ORIGIN_INPUT)
        return judge_input(inquiry, pair);
    if (passes_value_on(ref.step))
        return conclude(inquiry, DISAGREEMENT_UNKNOWN, "the recorded steps do not account for this value");
    if (has_subnormal(causes))
        return conclude(inquiry, DISAGREEMENT_ROUNDING,
                        "an operand is subnormal, which a device may take as 0");
    if (has_no_bound(ref))
        return conclude(inquiry, DISAGREEMENT_ROUNDING, "Vulkan does not bound its error outside -pi to pi");

    bool is_sampled = starts_with(site->op, "OpImageSample");
    double scale = is_sampled ? ldexp(1, FLT_MANT_DIG / 2) : scale_of_terms(ref, causes);
    if (expected_result(ref).type != TYPE_NONE || are_close(site, a, b, scale) ||
        are_packed_alike(site, a, b))
        return conclude(inquiry, DISAGREEMENT_ROUNDING, "both results are as accurate as Vulkan asks");
    if (has_non_finite(causes) || (site->arithmetic->exact && !(scalar_is_finite(a) && scalar_is_finite(b))))
        return conclude(inquiry, DISAGREEMENT_UNDEFINED,
                        "an operand or the result is not finite, and a device need not keep such values");
    return conclude(inquiry, DISAGREEMENT_DIFFERS,
                    "the operands are the same, and the results are further apart than rounding");
}

/* ---- Atomics ---- */

/* Each thread's turn differs from run to run, so what counts is whether any of them brings another operand.
 */
static bool find_other_operand(struct value_pair *pair)
{
    struct steps *steps[] = {pair->of[0].step.thread->steps, pair->of[1].step.thread->steps};
    uint32_t site = pair->of[0].step.site;
    for (uint32_t i = 0; i < MIN(steps[0]->thread_count, steps[1]->thread_count); i++) {
        struct record_list records = site_records(steps_thread(steps[0], i), site);
        for (uint32_t n = 0; n < records.count; n++) {
            struct step a = {&steps[0]->threads[i], records.items[n], site};
            struct step b = aligned_step(a, steps_thread(steps[1], i));
            if (!b.thread)
                return find_parting((struct step[]){a, b},
                                    (struct thread_steps *[]){a.thread, &steps[1]->threads[i]}, pair);
            if (same_scalar(operand_scalar(a, ACCESS_VALUE, 0), operand_scalar(b, ACCESS_VALUE, 0)))
                continue;
            uint32_t id = site_operand(step_program(a), step_site(a), ACCESS_VALUE);
            pair->of[0] = (struct value_ref){.step = defining_step(a, id)};
            pair->of[1] = (struct value_ref){.step = defining_step(b, id)};
            return true;
        }
    }
    return false;
}

static bool judge_atomic(struct inquiry *inquiry, struct value_pair *pair)
{
    const char *op = step_site(pair->of[0].step)->op;
    if (find_other_operand(pair))
        return false;
    if (!pair->of[0].is_outcome || strstr(op, "Exchange") || strstr(op, "FAdd"))
        return conclude(inquiry, DISAGREEMENT_RACE,
                        "its value depends on the order in which threads ran their atomics");
    return conclude(
        inquiry, DISAGREEMENT_UNKNOWN,
        "this group's atomics agree, so the cause lies in another group that updates the element");
}

/* ---- The walk ---- */

/* Moves one step back, or returns true at the end. */
static bool step_back(struct inquiry *inquiry, struct value_pair *pair)
{
    if (!pair->of[0].step.thread || !pair->of[1].step.thread)
        return conclude(inquiry, DISAGREEMENT_UNKNOWN,
                        "the two runs got this value by ways that cannot be lined up");
    const struct step_site *site = step_site(pair->of[0].step);
    if (site->kind == SITE_ATOMIC)
        return judge_atomic(inquiry, pair);
    bool is_at_fault = check_instruction(inquiry, pair);
    if (depends_on_size(inquiry, pair))
        return judge_subgroups(inquiry, pair);
    if (is_at_fault)
        return true;
    bool amplifies = site->kind == SITE_OPERATION && operands_are_close(inquiry) &&
                     !are_close(site, ref_scalar(pair->of[0]), ref_scalar(pair->of[1]), 0);

    struct value_pair from = *pair;
    enum pair_outcome outcome = follow_difference(&inquiry->walker, pair);
    if (outcome == CAUSES_AGREE)
        return judge_origin(inquiry, pair);
    if (outcome == CAUSES_UNKNOWN)
        return conclude(inquiry, DISAGREEMENT_UNKNOWN,
                        "what it came from is not known in both runs, as with a cooperative matrix or steps "
                        "that did not fit");
    if (amplifies && !inquiry->found->amplified.of[0].step.thread)
        inquiry->found->amplified = from;
    return false;
}

/* Sets the pair to one store in both runs, or to what kept the other run from making it. True at the end. */
static bool pair_stores(struct inquiry *inquiry, struct steps *const steps[2], struct value_pair *pair)
{
    struct value_pair stores = *pair;
    for (size_t side = 0; side < 2; side++) {
        struct step own = stores.of[side].step;
        struct thread_steps *threads[2];
        threads[side] = own.thread;
        threads[!side] = own.thread ? find_thread_steps(steps[!side], own.thread->logged->number) : NULL;
        if (!threads[!side])
            continue;
        struct step twins[2];
        twins[side] = own;
        twins[!side] = aligned_step(own, threads[!side]);
        for (size_t i = 0; i < 2; i++)
            pair->of[i] = (struct value_ref){twins[i], stores.of[side].component, true};

        if (!twins[!side].thread && find_parting(twins, threads, pair))
            return false;
        if (twins[!side].thread && follow_address(&inquiry->walker, pair) == FOLLOWED_DIFFERENCE)
            return false;
        if (twins[!side].thread &&
            (!same_scalar(ref_scalar(pair->of[0]), ref_scalar(pair->of[1])) ||
             ref_scalar(pair->of[0]).type == TYPE_NONE || step_site(own)->kind == SITE_ATOMIC))
            return false;
    }
    return conclude(inquiry, DISAGREEMENT_UNKNOWN, "the recorded runs stored the same value here");
}

bool find_disagreement(struct task *task, struct steps *const steps[2], struct value_pair stores,
                       struct disagreement *found)
{
    struct inquiry inquiry = {.stores = stores, .walker.task = task, .found = found};
    *found = (struct disagreement){.at = stores};
    bool has_ended = pair_stores(&inquiry, steps, &found->at);
    for (uint32_t i = 0; !has_ended && task_running(task); i++)
        has_ended = i < MAX_STEPS_WALKED ? step_back(&inquiry, &found->at)
                                         : conclude(&inquiry, DISAGREEMENT_UNKNOWN,
                                                    "the difference goes back too far to follow");
    pair_walker_free(&inquiry.walker);
    return steps_ok(task, steps[0]) && steps_ok(task, steps[1]);
}
