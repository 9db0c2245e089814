/* The values of steps and of their operands, one scalar at a time. */
#pragma once

#include "trace/steps/steps.h"

/* One scalar of a step's value. A value that has none to show, such as a cooperative matrix, is its scalar 0.
 */
struct value_ref {
    struct step step;
    uint32_t component;
    bool is_outcome; /* of an atomic: it is what that left in memory, and not what it returned */
};

/* How many scalars a step's value has. */
static inline uint32_t step_scalars(struct step step)
{
    return step_type(&step_program(step)->types, step_site(step)->type)->scalars;
}

static inline uint32_t id_scalars(const struct step_program *program, uint32_t id)
{
    return step_type(&program->types, program_id(program, id)->type)->scalars;
}

/* The step whose result an id is, as a step of the same thread sees it. None if the id is no result, or if
 * that step may have been left out. */
struct step defining_step(struct step user, uint32_t id);

/* These give TYPE_NONE for what is unknown. */
struct scalar id_scalar(struct step user, uint32_t id, uint32_t component);
struct scalar ref_scalar(struct value_ref ref);

static inline struct scalar operand_scalar(struct step user, uint32_t operand, uint32_t component)
{
    return id_scalar(user, site_operand(step_program(user), step_site(user), operand), component);
}

/* What a store or an atomic left in memory. */
static inline struct scalar stored_scalar(struct value_ref ref)
{
    ref.is_outcome = true;
    return ref_scalar(ref);
}

/* The scalars that go into one scalar of an operation that works on each alike. Returns how many operands it
 * has, or 0 if it is no such operation or one of them is unknown. */
uint32_t arithmetic_operands(struct value_ref ref, struct scalar operands[MAX_ARITHMETIC_OPERANDS]);

/* Why the specification gives that scalar no result, or NULL. */
const char *why_undefined(struct value_ref ref);

/* The id that a phi, a selection, a parameter or a call's result passes on, and the step that it is an
 * operand of. The id is 0 if that is unknown. */
struct passed_value {
    struct step user;
    uint32_t id;
};

struct passed_value passed_value(struct value_ref ref);

/* Whether two scalars are the same number. Any two NaNs are. */
static inline bool same_scalar(struct scalar a, struct scalar b)
{
    return a.bits == b.bits || (scalar_is_nan(a) && scalar_is_nan(b));
}

/* Finds a scalar of a step's value that is a NaN or, failing that, infinite. */
bool find_non_finite(struct step step, uint32_t *component);
