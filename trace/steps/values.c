/* A value is read from the record of the step that defines it, or from the module if it is a constant. Only a
 * product that the driver may have fused is worked out here. */
#include "trace/steps/values.h"

struct step defining_step(struct step user, uint32_t id)
{
    const struct step_program *program = step_program(user);
    const struct step_id *facts = program_id(program, id);
    if (facts->kind != ID_RESULT)
        return (struct step){0};

    /* A phi takes its value from before its block, even if that is the result of another phi there. */
    struct step from = step_site(user)->kind == SITE_PHI ? first_step_of(user.thread, user.record) : user;
    struct step found = latest_at_site(from, facts->index);
    bool may_be_stale =
        found.thread && gap_between(found, user) && !site_runs_once(program, step_site(found));
    return may_be_stale ? (struct step){0} : found;
}

/* Such a product's operands are never derived themselves, unless the file is damaged. */
static struct scalar derive_product(struct step step, uint32_t component)
{
    const struct step_program *program = step_program(step);
    double factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t id = site_operand(program, step_site(step), i);
        if (program_id(program, id)->kind == ID_RESULT &&
            program->sites.items[program_id(program, id)->index].is_derived)
            return (struct scalar){0};
        struct scalar factor = id_scalar(step, id, id_scalars(program, id) == 1 ? 0 : component);
        if (factor.type == TYPE_NONE)
            return factor;
        factors[i] = scalar_to_double(factor);
    }
    enum type type = leaf_of(&program->types, step_site(step)->type, component).type;
    return type_is_float(type) ? scalar_round(factors[0] * factors[1], type) : (struct scalar){0};
}

static struct scalar result_scalar(struct step step, uint32_t component)
{
    const struct step_site *site = step_site(step);
    if (site->word == 0)
        return site->is_derived ? derive_product(step, component) : (struct scalar){0};
    return leaf_scalar(leaf_of(&step_program(step)->types, site->type, component),
                       record_words(step.thread, step.record) + site->word);
}

struct scalar id_scalar(struct step user, uint32_t id, uint32_t component)
{
    const struct step_program *program = step_program(user);
    const struct step_id *facts = program_id(program, id);
    if (facts->kind == ID_CONSTANT && facts->index != NO_INDEX && component < id_scalars(program, id))
        return program->constants.items[facts->index + component];
    struct step step = defining_step(user, id);
    return step.thread ? result_scalar(step, component) : (struct scalar){0};
}

struct scalar ref_scalar(struct value_ref ref)
{
    const struct step_site *site = step_site(ref.step);
    if (!site->result)
        return id_scalar(ref.step, site_value_id(step_program(ref.step), site), ref.component);
    struct scalar result = result_scalar(ref.step, ref.component);
    if (site->kind != SITE_ATOMIC || !ref.is_outcome)
        return result;
    return atomic_outcome(site->op, result, operand_scalar(ref.step, ACCESS_VALUE, ref.component),
                          operand_scalar(ref.step, ACCESS_DETAIL, ref.component));
}

uint32_t arithmetic_operands(struct value_ref ref, struct scalar operands[MAX_ARITHMETIC_OPERANDS])
{
    const struct step_program *program = step_program(ref.step);
    const struct step_site *site = step_site(ref.step);
    memset(operands, 0, MAX_ARITHMETIC_OPERANDS * sizeof *operands);
    if (site->kind != SITE_OPERATION || site->arithmetic->dependence != ON_SAME ||
        site->operand_count > MAX_ARITHMETIC_OPERANDS)
        return 0;
    for (uint32_t i = 0; i < site->operand_count; i++) {
        uint32_t id = site_operand(program, site, i);
        operands[i] = id_scalar(ref.step, id, id_scalars(program, id) == 1 ? 0 : ref.component);
        if (operands[i].type == TYPE_NONE)
            return 0;
    }
    return site->operand_count;
}

const char *why_undefined(struct value_ref ref)
{
    const struct step_site *site = step_site(ref.step);
    struct scalar operands[MAX_ARITHMETIC_OPERANDS];
    if (!site->arithmetic->undefined || arithmetic_operands(ref, operands) == 0)
        return NULL;
    return site->arithmetic->undefined(
        operands, leaf_of(&step_program(ref.step)->types, site->type, ref.component).type);
}

static uint32_t incoming_id(struct step phi)
{
    const struct step_program *program = step_program(phi);
    if (phi.record == 0 || phi.record == phi.thread->gap)
        return 0;
    uint32_t block = program->segments.items[record_segment(phi.thread, phi.record - 1)].block;
    for (uint32_t i = 0; i + 1 < step_site(phi)->operand_count; i += 2) {
        const struct step_id *label = program_id(program, site_operand(program, step_site(phi), i + 1));
        if (label->kind == ID_BLOCK && label->index == block)
            return site_operand(program, step_site(phi), i);
    }
    return 0;
}

static uint32_t selected_id(struct value_ref ref)
{
    const struct step_program *program = step_program(ref.step);
    uint32_t id = site_operand(program, step_site(ref.step), 0);
    struct scalar condition = id_scalar(ref.step, id, id_scalars(program, id) == 1 ? 0 : ref.component);
    if (condition.type == TYPE_NONE)
        return 0;
    return site_operand(program, step_site(ref.step), condition.bits ? 1 : 2);
}

struct passed_value passed_value(struct value_ref ref)
{
    struct step step = ref.step;
    const struct step_program *program = step_program(step);
    struct step other = {0};
    switch (step_site(step)->kind) {
    case SITE_PHI: return (struct passed_value){step, incoming_id(step)};
    case SITE_SELECT: return (struct passed_value){step, selected_id(ref)};
    case SITE_PARAMETER:
        other = calling_step(step);
        if (other.thread)
            return (struct passed_value){other,
                                         site_operand(program, step_site(other), step_site(step)->number)};
        break;
    case SITE_RETURNED:
        other = step_before(step);
        if (other.thread && !gap_between(other, step) && step_site(other)->kind == SITE_RETURN)
            return (struct passed_value){other, site_operand(program, step_site(other), 0)};
        break;
    default: break;
    }
    return (struct passed_value){step, 0};
}

bool find_non_finite(struct step step, uint32_t *component)
{
    enum { MAX_LOOKED_AT = 256 };
    bool has_infinity = false;
    for (uint32_t i = 0; i < MIN(step_scalars(step), MAX_LOOKED_AT); i++) {
        struct scalar scalar = ref_scalar((struct value_ref){.step = step, .component = i});
        if (scalar_is_nan(scalar) || (scalar_is_inf(scalar) && !has_infinity))
            *component = i;
        if (scalar_is_nan(scalar))
            return true;
        has_infinity = has_infinity || scalar_is_inf(scalar);
    }
    return has_infinity;
}
