/* An operation is written twice where its operands have names: once with those, and once with their values.
 */
#include "trace/report/step_text.h"

#include "trace/report/describe.h"
#include "trace/report/json_fields.h"

#include <ctype.h>

enum { MAX_SCALARS_WRITTEN = 16, MAX_OPERANDS_WRITTEN = 6, MAX_SCALARS_IN_JSON = 256 };

struct brief step_thread_name(const struct thread_steps *thread)
{
    const struct geometry *geometry = &thread->steps->geometry;
    uint64_t number = thread->logged->number;
    if (geometry_rank(geometry) == 1)
        return thread_name(geometry, number);
    return brief("%.40s %.80s", thread_name(geometry, number).text,
                 point_text(geometry, number, COORD_X).text);
}

struct brief step_scalar_text(struct scalar scalar)
{
    return scalar.type == TYPE_NONE ? brief("?") : scalar_text(scalar);
}

/* ---- Values ---- */

/* Either the value of a step, or that of an id as the step sees it. */
struct shown_value {
    struct value_ref ref;
    uint32_t id; /* 0 for the step's own */
    uint32_t type;
};

static struct scalar shown_scalar(const struct shown_value *value, uint32_t component)
{
    struct value_ref ref = value->ref;
    ref.component = component;
    return value->id ? id_scalar(ref.step, value->id, component) : ref_scalar(ref);
}

static void add_scalars(const struct shown_value *value, uint32_t type, uint32_t first, struct text *out)
{
    const struct step_types *types = &step_program(value->ref.step)->types;
    const struct step_type *whole = step_type(types, type);
    if (whole->form == FORM_SCALAR) {
        struct scalar scalar = shown_scalar(value, first);
        text_add(out, (whole->is_address && scalar.type ? brief("0x%" PRIx64, scalar.bits)
                                                        : step_scalar_text(scalar))
                          .text);
        return;
    }
    text_add(out, "(");
    for (uint32_t i = 0; i < whole->length; i++) {
        struct type_part part = part_of(types, type, i);
        text_add(out, i ? ", " : "");
        if (first + part.first_scalar >= MAX_SCALARS_WRITTEN) {
            text_add(out, "...");
            break;
        }
        add_scalars(value, part.type, first + part.first_scalar, out);
    }
    text_add(out, ")");
}

/* What has no scalars is shown by its type. */
static void add_shown(const struct shown_value *value, struct text *out)
{
    const struct step_types *types = &step_program(value->ref.step)->types;
    if (step_type(types, value->type)->scalars == 0)
        text_add(out, value->type ? step_type_name(types, value->type).text : "_");
    else if (value->ref.component == WHOLE_VALUE || step_type(types, value->type)->scalars == 1)
        add_scalars(value, value->type, 0, out);
    else
        text_add(out, step_scalar_text(shown_scalar(value, value->ref.component)).text);
}

void add_step_value(struct value_ref ref, struct text *out)
{
    add_shown(&(struct shown_value){ref, 0, step_site(ref.step)->type}, out);
}

/* ---- Operations ---- */

/* An operation on each scalar alike is shown for one of them. */
static struct shown_value shown_operand(struct value_ref ref, uint32_t operand)
{
    const struct step_program *program = step_program(ref.step);
    const struct step_site *site = step_site(ref.step);
    uint32_t id = site_operand(program, site, operand);
    if (site->arithmetic->dependence != ON_SAME || id_scalars(program, id) != step_scalars(ref.step))
        ref.component = WHOLE_VALUE;
    return (struct shown_value){ref, id, program_id(program, id)->type};
}

/* Returns whether it went by a name. */
static bool add_operand_text(struct value_ref ref, uint32_t operand, bool by_name, struct text *out)
{
    struct shown_value value = shown_operand(ref, operand);
    struct step source = by_name ? defining_step(ref.step, value.id) : (struct step){0};
    if (source.thread &&
        add_value_name((struct value_ref){.step = source, .component = value.ref.component}, out))
        return true;
    add_shown(&value, out);
    return false;
}

static struct brief operation_name(struct step step)
{
    const struct step_site *site = step_site(step);
    const char *symbol = site->arithmetic->symbol;
    if (symbol && strcmp(symbol, "convert") == 0)
        return step_type_name(&step_program(step)->types, site->type);
    static const char *const lanes[] = {"", "Inclusive", "Exclusive", "Clustered"}; /* by GroupOperation */
    if (symbol && site->kind == SITE_SUBGROUP && starts_with(symbol, "subgroup") &&
        site->number < COUNT_OF(lanes))
        return brief("subgroup%s%s", lanes[site->number], symbol + strlen("subgroup"));
    if (symbol)
        return brief("%s", symbol);
    if (starts_with(site->op, "OpGroupNonUniform"))
        return brief("subgroup%s", site->op + strlen("OpGroupNonUniform"));
    return brief("%s", site->op);
}

static bool add_formula(struct value_ref ref, bool by_name, struct text *out)
{
    uint32_t count = step_site(ref.step)->operand_count;
    struct brief name = operation_name(ref.step);
    bool is_function = isalpha((unsigned char)*name.text) || count > 2;
    bool has_names = false;
    if (is_function || count == 1)
        text_format(out, "%s%s", name.text, is_function ? "(" : "");
    for (uint32_t i = 0; i < MIN(count, MAX_OPERANDS_WRITTEN); i++) {
        if (i > 0)
            text_format(out, is_function ? ", " : " %s ", name.text);
        has_names |= add_operand_text(ref, i, by_name, out);
    }
    text_add(out, is_function ? ")" : "");
    return has_names;
}

static void add_atomic_text(struct value_ref ref, struct text *out)
{
    ref.is_outcome = false;
    text_format(out, "atomic%s(", step_site(ref.step)->op + strlen("OpAtomic"));
    add_step_value(ref, out);
    if (site_operand(step_program(ref.step), step_site(ref.step), ACCESS_VALUE)) {
        text_add(out, ", ");
        add_operand_text(ref, ACCESS_VALUE, false, out);
    }
    text_add(out, ")");
}

void add_operation_text(struct value_ref ref, struct text *out)
{
    if (step_site(ref.step)->kind == SITE_ATOMIC) {
        add_atomic_text(ref, out);
        return;
    }
    struct text named = {0};
    if (add_formula(ref, true, &named))
        text_format(out, ref_scalar(ref).type == TYPE_BOOL ? "%s, that is " : "%s = ", text_string(&named));
    text_free(&named);
    add_formula(ref, false, out);
}

void add_test_text(struct value_ref ref, struct text *out)
{
    bool has_names = add_formula(ref, true, out);
    text_add(out, " is ");
    add_step_value(ref, out);
    if (has_names) {
        text_add(out, " (");
        add_formula(ref, false, out);
        text_add(out, ")");
    }
}

/* ---- Steps ---- */

static void describe_access(struct value_ref ref, struct text *out)
{
    const struct step_site *site = step_site(ref.step);
    text_add(out, site->kind == SITE_LOAD ? "load " : "");
    if (!add_value_name(ref, out))
        text_add(out, "a temporary");
    if (site->type == 0)
        return;
    text_add(out, site->kind == SITE_LOAD ? ": " : " = ");
    ref.is_outcome = true;
    add_step_value(ref, out);
    if (site->kind == SITE_ATOMIC) {
        text_add(out, ", by ");
        add_atomic_text(ref, out);
    }
    if (access_address(ref.step).is_out_of_range)
        text_add(out, " (out of range)");
}

static void describe_result(struct value_ref ref, struct text *out)
{
    const struct step_site *site = step_site(ref.step);
    bool is_operation = site->kind == SITE_OPERATION || site->kind == SITE_SUBGROUP;
    if (site->name)
        text_format(out, "%s = ", site->name);
    else if (is_operation)
        add_formula(ref, false, out);
    else
        text_add(out, site->kind == SITE_RETURNED ? "back from the call" : site->op);
    if (site->type == 0)
        return;
    text_add(out, site->name ? "" : " gives ");
    add_step_value(ref, out);
    text_add(out, site->is_derived ? " (derived)" : "");
}

void describe_step(struct step step, struct text *out)
{
    const struct step_program *program = step_program(step);
    const struct step_site *site = step_site(step);
    struct value_ref ref = {.step = step, .component = WHOLE_VALUE};
    switch (site->kind) {
    case SITE_CALL: text_format(out, "call %s", program->functions.items[site->number].name.text); break;
    case SITE_JUMP: text_add(out, "jump"); break;
    case SITE_BARRIER: text_format(out, "barrier %" PRIu32, step_barriers(step) + 1); break;
    case SITE_SUBGROUP_BARRIER: text_add(out, "subgroup barrier"); break;
    case SITE_POINTER:
        text_add(out, "point to ");
        if (!add_value_name(ref, out))
            text_add(out, "a temporary");
        break;
    case SITE_PARAMETER:
        if (!site->word) /* a pointer, which has no value to show */
            text_format(out, "enter %s", site_function(program, site)->name.text);
        else
            describe_result(ref, out);
        break;
    case SITE_RETURN:
    case SITE_BRANCH:
        if (site->kind == SITE_RETURN)
            text_add(out, "return");
        else
            text_add(out, strcmp(site->op, "OpSwitch") == 0 ? "switch on" : "branch on");
        if (site->type) {
            text_add(out, " ");
            add_step_value(ref, out);
        }
        break;
    default:
        if (site_accesses(site))
            describe_access(ref, out);
        else
            describe_result(ref, out);
    }
}

bool is_story_step(struct step step)
{
    switch (step_site(step)->kind) {
    case SITE_CALL:
    case SITE_RETURN:
    case SITE_BRANCH:
    case SITE_BARRIER:
    case SITE_SUBGROUP_BARRIER: return true;
    case SITE_OPERATION:
    case SITE_SUBGROUP: return step_site(step)->name || !step_program(step)->has_source;
    default: return is_assignment(step);
    }
}

/* ---- JSON ---- */

static void json_scalars(struct json *json, const char *key, const struct shown_value *value, uint32_t type,
                         uint32_t first)
{
    const struct step_types *types = &step_program(value->ref.step)->types;
    if (step_type(types, type)->form == FORM_SCALAR) {
        json_scalar(json, key, shown_scalar(value, first));
        return;
    }
    json_open(json, key, '[');
    for (uint32_t i = 0; i < step_type(types, type)->length; i++) {
        struct type_part part = part_of(types, type, i);
        json_scalars(json, NULL, value, part.type, first + part.first_scalar);
    }
    json_close(json, ']');
}

static void json_shown(struct json *json, const char *key, const struct shown_value *value)
{
    uint32_t scalars = step_type(&step_program(value->ref.step)->types, value->type)->scalars;
    if (value->ref.component != WHOLE_VALUE)
        json_scalar(json, key, shown_scalar(value, value->ref.component));
    else if (scalars == 0 || scalars > MAX_SCALARS_IN_JSON)
        json_null(json, key);
    else
        json_scalars(json, key, value, value->type, 0);
}

void json_step_place(struct json *json, struct step step)
{
    json_unsigned(json, "thread", step.thread->logged->number);
    json_unsigned(json, "step", step_number(step));
    json_source(json, "file", "line", step_site(step)->line);
}

void json_step_value(struct json *json, const char *key, struct value_ref ref)
{
    json_shown(json, key, &(struct shown_value){ref, 0, step_site(ref.step)->type});
}

void json_step_operands(struct json *json, const char *key, struct value_ref ref)
{
    const struct step_site *site = ref.step.thread ? step_site(ref.step) : NULL;
    json_open(json, key, '[');
    for (uint32_t i = 0; site && i < site->operand_count; i++) {
        struct shown_value value = shown_operand(ref, i);
        if (value.type != 0)
            json_shown(json, NULL, &value);
    }
    json_close(json, ']');
}
