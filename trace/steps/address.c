/* Follows a pointer back through its access chains, parameters and phis to a variable, and then down again.
 */
#include "trace/steps/address.h"

enum { MAX_LINKS = 64, TEXEL_BYTES = 16, TEXEL_AXES = 3, TEXEL_AXIS_BITS = 16 };

static struct address follow(struct step user, uint32_t pointer, int links);

static void add_index(struct address *address, int64_t index)
{
    if (address->depth < MAX_PATH_DEPTH)
        address->path[address->depth++] = index;
}

static struct address descend(struct step chain, struct address address)
{
    const struct step_program *program = step_program(chain);
    const struct step_site *site = step_site(chain);
    uint32_t type = site->pointee;
    for (uint32_t i = 1; i < site->operand_count && address.is_known; i++) {
        struct scalar scalar = operand_scalar(chain, i, 0);
        address.is_known = scalar.type != TYPE_NONE;
        int64_t index = address.is_known ? signed_bits(scalar) : 0;
        if (i == 1 && site->stride) {
            address.offset += (uint64_t)index * site->stride;
            if (address.depth > 0)
                address.path[address.depth - 1] =
                    (int64_t)((uint64_t)address.path[address.depth - 1] + (uint64_t)index);
            continue;
        }

        const struct step_type *whole = step_type(&program->types, type);
        struct type_part part = part_of(&program->types, type, (uint64_t)index);
        bool chooses_binding =
            address.depth == 0 && address_variable(program, &address)->is_array_of_bindings;
        address.offset += chooses_binding ? (uint64_t)index << BINDING_ELEMENT_SHIFT : part.offset;
        if (index < 0 || (whole->length > 0 && index >= whole->length && whole->form != FORM_COOPERATIVE))
            address.is_out_of_range = true;
        add_index(&address, index);
        type = part.type;
    }
    return address;
}

uint64_t texel_offset(const int64_t *coordinates, uint32_t count)
{
    uint64_t texel = 0;
    for (uint32_t axis = 0; axis < MIN(count, TEXEL_AXES); axis++)
        texel += (uint64_t)coordinates[axis] << (axis * TEXEL_AXIS_BITS);
    return texel * TEXEL_BYTES;
}

static struct address at_texel(struct step access, struct address image)
{
    uint32_t coordinates = site_operand(step_program(access), step_site(access), ACCESS_WHERE);
    image.is_texel = true;
    image.depth = 0;
    for (uint32_t axis = 0; axis < MIN(id_scalars(step_program(access), coordinates), TEXEL_AXES); axis++) {
        struct scalar coordinate = id_scalar(access, coordinates, axis);
        image.is_known = image.is_known && coordinate.type != TYPE_NONE;
        add_index(&image, image.is_known ? signed_bits(coordinate) : 0);
    }
    image.offset += texel_offset(image.path, image.depth);
    return image;
}

static struct address follow(struct step user, uint32_t pointer, int links)
{
    const struct step_program *program = step_program(user);
    const struct step_id *id = program_id(program, pointer);
    if (id->kind == ID_VARIABLE)
        return (struct address){.is_known = true, .variable = id->index};
    if (step_type(&program->types, id->type)->is_address) {
        struct scalar bits = id_scalar(user, pointer, 0);
        return (struct address){
            .is_known = bits.type != TYPE_NONE, .variable = ADDRESSED_MEMORY, .offset = bits.bits};
    }

    struct step step = defining_step(user, pointer);
    if (!step.thread || links == MAX_LINKS)
        return (struct address){0};
    uint32_t base = site_operand(program, step_site(step), 0);
    switch (step_site(step)->kind) {
    case SITE_POINTER: return descend(step, follow(step, base, links + 1));
    case SITE_TEXEL: return at_texel(step, follow(step, base, links + 1));
    case SITE_MOVE: return follow(step, base, links + 1);
    case SITE_LOAD: { /* of an image, which stands for its variable */
        struct address image = follow(step, base, links + 1);
        image.is_known = image.is_known && address_variable(program, &image)->kind == VARIABLE_BUFFER;
        return image;
    }
    default: {
        struct passed_value passed = passed_value((struct value_ref){.step = step});
        struct address address = follow(passed.user, passed.id, links + 1);
        if (step_site(step)->pointer_name && address_variable(program, &address)->is_temporary)
            address.alias = step_site(step)->pointer_name;
        return address;
    }
    }
}

struct address chain_address(struct step chain)
{
    if (step_type(&step_program(chain)->types, step_site(chain)->type)->is_address)
        return (struct address){.is_known = true,
                                .offset = ref_scalar((struct value_ref){.step = chain}).bits};
    return descend(chain, follow(chain, site_operand(step_program(chain), step_site(chain), 0), 0));
}

struct address pointer_address(struct step user, uint32_t pointer)
{
    return follow(user, pointer, 0);
}

static const struct step_type *accessed_type(struct step access)
{
    return step_type(&step_program(access)->types, step_site(access)->type);
}

static bool is_past_binding(struct step access, const struct address *address)
{
    const struct step_log *log = access.thread->steps->log;
    const struct step_variable *variable = address_variable(step_program(access), address);
    for (uint32_t i = 0; variable->kind == VARIABLE_BUFFER && i < log->header->binding_count; i++) {
        const struct logged_binding *binding = &log->bindings[i];
        if (binding->set != variable->set || binding->binding != variable->binding ||
            binding->element != address->offset >> BINDING_ELEMENT_SHIFT)
            continue;
        for (uint32_t axis = 0; address->is_texel && axis < MIN(address->depth, TEXEL_AXES); axis++)
            if (binding->extent[axis] && (uint64_t)address->path[axis] >= binding->extent[axis])
                return true;
        return binding->bytes && address->offset % (UINT64_C(1) << BINDING_ELEMENT_SHIFT) >= binding->bytes;
    }
    return false;
}

struct address access_address(struct step access)
{
    const struct step_program *program = step_program(access);
    const struct step_site *site = step_site(access);
    struct address address = follow(access, site_operand(program, site, ACCESS_POINTER), 0);
    bool has_coordinates =
        site_operand(program, site, ACCESS_WHERE) && accessed_type(access)->form != FORM_COOPERATIVE;
    if (has_coordinates)
        address = at_texel(access, address);
    address.is_out_of_range =
        address.is_known && (address.is_out_of_range || is_past_binding(access, &address));
    return address;
}

/* A cooperative matrix's stride counts what its pointer points to. */
struct extent access_extent(struct step access)
{
    enum { MAX_RUNS = 1024 };
    const struct step_program *program = step_program(access);
    const struct step_type *type = accessed_type(access);
    if (type->form != FORM_COOPERATIVE || !site_operand(program, step_site(access), ACCESS_WHERE))
        return (struct extent){.runs = 1, .length = type->bytes};

    bool lies_by_columns = operand_scalar(access, ACCESS_DETAIL, 0).bits != 0;
    uint32_t runs = lies_by_columns ? type->columns : type->length;
    uint32_t elements = lies_by_columns ? type->length : type->columns;
    uint64_t unit = step_type(&program->types, step_site(access)->pointee)->bytes;
    return (struct extent){.runs = MIN(runs, MAX_RUNS),
                           .length = elements * type->stride,
                           .stride =
                               operand_scalar(access, ACCESS_WHERE, 0).bits * (unit ? unit : type->stride)};
}

bool store_covers(struct step store, const struct address *stored, uint64_t offset, uint32_t *component)
{
    struct extent extent = access_extent(store);
    uint64_t within = offset - stored->offset;
    if (extent.stride > 0 && within / extent.stride < extent.runs)
        within %= extent.stride;
    return within < extent.length &&
           component_at(&step_program(store)->types, step_site(store)->type, within, component);
}

/* ---- Names ---- */

void add_address_name(const struct step_program *program, const struct address *address, struct text *out)
{
    const struct step_variable *variable = address_variable(program, address);
    if (!address->is_known) {
        text_add(out, "memory");
    } else if (address->variable == ADDRESSED_MEMORY) {
        text_format(out, "*0x%" PRIx64, address->offset);
    } else if (address->is_texel) {
        text_add(out, variable->name.text);
        for (uint32_t i = 0; i < address->depth; i++)
            text_format(out, "%s%" PRId64, i ? "," : "[", address->path[i]);
        text_add(out, address->depth ? "]" : "");
    } else {
        text_add(out, address->alias ? address->alias : variable->name.text);
        uint32_t type = variable->type;
        for (uint32_t i = 0; i < address->depth; i++) {
            add_part_name(&program->types, type, (uint64_t)address->path[i], out);
            type = part_of(&program->types, type, (uint64_t)address->path[i]).type;
        }
    }
}

struct brief address_variable_name(const struct step_program *program, const struct address *address)
{
    const struct step_variable *variable = address_variable(program, address);
    const struct step_type *type = step_type(&program->types, variable->type);
    if (!address->is_known || address->variable == ADDRESSED_MEMORY)
        return brief("memory");
    bool goes_by_member = !*variable->name.text && type->form == FORM_STRUCT && address->depth > 0 &&
                          (uint64_t)address->path[0] < type->length;
    if (goes_by_member)
        return brief("%s", program->types.members.items[type->element + address->path[0]].name);
    return address->alias ? brief("%s", address->alias) : variable->name;
}
