/* Walks from a composite type down to one of its scalars, by its number or by its place in memory. */
#include "trace/steps/types.h"

static bool has_parts(const struct step_type *type)
{
    return type->form != FORM_OPAQUE && type->form != FORM_SCALAR && type->form != FORM_COOPERATIVE;
}

struct type_part part_of(const struct step_types *types, uint32_t type, uint64_t index)
{
    const struct step_type *whole = step_type(types, type);
    if (whole->form == FORM_STRUCT && index < whole->length) {
        const struct step_member *member = &types->members.items[whole->element + index];
        return (struct type_part){member->type, member->first_scalar, member->first_word, member->offset};
    }
    if (whole->form == FORM_STRUCT || whole->form == FORM_OPAQUE || whole->form == FORM_SCALAR)
        return (struct type_part){0};

    const struct step_type *element = step_type(types, whole->element);
    return (struct type_part){.type = whole->element,
                              .first_scalar = (uint32_t)(index * element->scalars),
                              .first_word = (uint32_t)(index * element->words),
                              .offset = index * whole->stride};
}

/* Which part of a composite has a scalar. The type must have that many. */
static uint32_t part_with_component(const struct step_types *types, const struct step_type *whole,
                                    uint32_t component)
{
    assert(component < whole->scalars);
    if (whole->form != FORM_STRUCT)
        return component / (whole->scalars / whole->length);
    uint32_t index = whole->length - 1;
    while (types->members.items[whole->element + index].first_scalar > component)
        index--;
    return index;
}

struct leaf leaf_of(const struct step_types *types, uint32_t type, uint32_t component)
{
    struct leaf leaf = {0};
    const struct step_type *at = step_type(types, type);
    if (component >= at->scalars)
        return leaf;
    while (at->form != FORM_SCALAR) {
        struct type_part part = part_of(types, type, part_with_component(types, at, component));
        component -= part.first_scalar;
        leaf.word += part.first_word;
        leaf.offset += part.offset;
        type = part.type;
        at = step_type(types, type);
    }
    leaf.type = at->scalar;
    return leaf;
}

/* Members need not lie in the order in which they are declared. Returns the length if none has the byte. */
static uint64_t part_with_offset(const struct step_types *types, const struct step_type *whole,
                                 uint64_t offset)
{
    if (whole->form != FORM_STRUCT)
        return whole->stride ? offset / whole->stride : whole->length;
    uint32_t index = 0;
    for (; index < whole->length; index++) {
        const struct step_member *member = &types->members.items[whole->element + index];
        if (offset - member->offset < step_type(types, member->type)->bytes)
            break;
    }
    return index;
}

bool component_at(const struct step_types *types, uint32_t type, uint64_t offset, uint32_t *component)
{
    *component = 0;
    while (has_parts(step_type(types, type))) {
        const struct step_type *whole = step_type(types, type);
        uint64_t index = part_with_offset(types, whole, offset);
        if (index >= whole->length)
            return false;
        struct type_part part = part_of(types, type, index);
        *component += part.first_scalar;
        offset -= part.offset;
        type = part.type;
    }
    return step_type(types, type)->form == FORM_COOPERATIVE || offset < step_type(types, type)->bytes;
}

/* A narrow float is recorded as an f32, since a module may be allowed to do nothing with it but convert it.
 */
struct scalar leaf_scalar(struct leaf leaf, const uint32_t *words)
{
    if (leaf.type == TYPE_NONE)
        return (struct scalar){0};
    uint64_t bits = words[leaf.word];
    if (leaf.type == TYPE_F16 || leaf.type == TYPE_BF16)
        return scalar_round(float_from_bits((uint32_t)bits), leaf.type);
    if (type_is_wide(leaf.type))
        bits |= (uint64_t)words[leaf.word + 1] << 32;
    return (struct scalar){bits & type_mask(leaf.type), leaf.type};
}

/* ---- Names ---- */

void add_part_name(const struct step_types *types, uint32_t type, uint64_t index, struct text *out)
{
    const struct step_type *whole = step_type(types, type);
    if (whole->form == FORM_VECTOR && index < MIN(whole->length, 4)) {
        text_format(out, ".%c", "xyzw"[index]);
    } else if (whole->form == FORM_STRUCT && index < whole->length) {
        const char *name = types->members.items[whole->element + index].name;
        bool only_wraps = whole->length == 1 && out->length > 0 &&
                          (!*name || *name == '_' || *name == '@'); /* as compilers do */
        if (*name && !only_wraps)
            text_format(out, "%s%s", out->length ? "." : "", name);
        else if (!only_wraps)
            text_format(out, "._m%" PRIu64, index);
    } else {
        text_format(out, "[%" PRId64 "]", (int64_t)index);
    }
}

void add_component_name(const struct step_types *types, uint32_t type, uint32_t component, struct text *out)
{
    while (component < step_type(types, type)->scalars && has_parts(step_type(types, type))) {
        uint32_t index = part_with_component(types, step_type(types, type), component);
        add_part_name(types, type, index, out);
        struct type_part part = part_of(types, type, index);
        component -= part.first_scalar;
        type = part.type;
    }
}

struct brief step_type_name(const struct step_types *types, uint32_t type)
{
    const struct step_type *whole = step_type(types, type);
    switch (whole->form) {
    case FORM_OPAQUE: return (struct brief){""};
    case FORM_SCALAR: return brief("%s", whole->is_address ? "address" : type_infos[whole->scalar].name);
    case FORM_STRUCT: return brief("%.60s", *whole->name ? whole->name : "struct");
    default: break;
    }

    struct brief element = step_type_name(types, whole->element);
    if (whole->form == FORM_VECTOR)
        return brief("%.60sx%" PRIu32, element.text, whole->length);
    if (whole->form == FORM_COOPERATIVE)
        return brief("coopmat<%.60s,%" PRIu32 ",%" PRIu32 ">", element.text, whole->length, whole->columns);

    /* The outer length comes first, as in C. */
    int inner = (int)strcspn(element.text, "[");
    return brief("%.*s[%" PRIu32 "]%.50s", MIN(inner, 60), element.text, whole->length, element.text + inner);
}
