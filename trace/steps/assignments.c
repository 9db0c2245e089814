/* A compiler keeps a variable in memory, or else in results that it names. Both count. */
#include "trace/steps/assignments.h"

static bool is_named_memory(struct step access, const struct address *address)
{
    return !address->is_known || address->alias ||
           !address_variable(step_program(access), address)->is_temporary;
}

bool is_assignment(struct step step)
{
    const struct step_site *site = step_site(step);
    if (!site_writes(site))
        return site->name != NULL;
    struct address address = access_address(step);
    return is_named_memory(step, &address);
}

struct brief assigned_variable(struct step step)
{
    const struct step_site *site = step_site(step);
    if (!site_writes(site))
        return brief("%s", site->name ? site->name : "");
    struct address address = access_address(step);
    return is_named_memory(step, &address) ? address_variable_name(step_program(step), &address)
                                           : (struct brief){""};
}

bool add_value_name(struct value_ref ref, struct text *out)
{
    const struct step_program *program = step_program(ref.step);
    const struct step_site *site = step_site(ref.step);
    struct text name = {0};
    if (site->name && !site_writes(site)) {
        text_add(&name, site->name);
    } else if (site_accesses(site) || site->kind == SITE_POINTER) {
        struct address address =
            site->kind == SITE_POINTER ? chain_address(ref.step) : access_address(ref.step);
        if (is_named_memory(ref.step, &address))
            add_address_name(program, &address, &name);
    }

    bool has_name = name.length > 0;
    if (has_name) {
        add_component_name(&program->types, site->type, ref.component, &name);
        text_add(out, text_string(&name));
    }
    text_free(&name);
    return has_name;
}
