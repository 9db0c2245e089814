/* Puts the names of the debug information together. Where there are none, ids and numbers stand in. */
#include "gpu/spirv/memory/access_names.h"

/* The name of the member that a step chooses, or "". */
static const char *member_name(const struct module *module, const struct step *step)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_DEBUG])
        if (opcode(at) == SpvOpMemberName && operand_of(at, 0) == step->container &&
            operand_of(at, 1) == step->value)
            return string_operand(at, 2);
    return "";
}

static bool chooses_member(const struct module *module, const struct step *step)
{
    return is_defined_by(module, step->container, SpvOpTypeStruct);
}

/* Whether the first member stands for the variable, as it does in a block with no name of its own. */
static bool is_named_by_member(const struct module *module, const struct access *access)
{
    return !*name_of(module, access->root) && access->depth > 0 &&
           chooses_member(module, &access->steps[0]) && *member_name(module, &access->steps[0]);
}

struct brief variable_name_of(const struct module *module, const struct access *access)
{
    if (is_named_by_member(module, access))
        return brief("%.60s", member_name(module, &access->steps[0]));
    if (strcmp(name_of(module, access->root), "indexable") == 0) /* glslang's name for its copy of one */
        return brief("a constant array");
    if (*name_of(module, access->root))
        return brief("%.60s", name_of(module, access->root));
    if (!is_variable(module, access->root))
        return brief("pointer");
    if (access->storage == STORAGE_BUFFER)
        return brief("binding %" PRIu32, facts_of(module, access->root)->binding);
    return brief("%s %%%" PRIu32, access->storage == STORAGE_SHARED ? "shared" : "local", access->root);
}

struct brief escaped_for_format(const char *name)
{
    struct brief escaped = {""};
    for (size_t length = 0; *name && length + 2 < sizeof escaped.text; name++) {
        escaped.text[length++] = *name;
        if (*name == '%')
            escaped.text[length++] = '%';
    }
    return escaped;
}

/* Adds a part, if all of it fits. A name that ended within a conversion would spoil a format. */
static void append_part(struct brief *path, struct brief part)
{
    if (strlen(path->text) + strlen(part.text) < sizeof path->text)
        append_to(path->text, sizeof path->text, "%s", part.text);
}

static struct brief path_of(const struct module *module, const struct access *access, unsigned depth,
                            bool is_format)
{
    struct brief path = variable_name_of(module, access);
    if (is_format)
        path = escaped_for_format(path.text);

    unsigned subscripts = 0;
    for (unsigned level = is_named_by_member(module, access); level < depth; level++) {
        const struct step *step = &access->steps[level];
        if (chooses_member(module, step) && *member_name(module, step)) {
            struct brief member = brief(".%.40s", member_name(module, step));
            append_part(&path, is_format ? escaped_for_format(member.text) : member);
        } else if (is_format && step_is_subscript(module, step)) {
            append_part(&path, brief("%s", subscripts++ < MAX_SUBSCRIPTS ? "[%u]" : "[...]"));
        }
    }
    return path;
}

struct brief member_name_of(const struct module *module, const struct access *access, unsigned depth)
{
    return path_of(module, access, depth, false);
}

struct brief element_format_of(const struct module *module, const struct access *access, unsigned depth)
{
    return path_of(module, access, depth, true);
}

uint32_t element_site_word(struct rewriter *rewriter, const struct access *access)
{
    const struct module *module = &rewriter->module;
    return site_word(rewriter, member_name_of(module, access, access->depth).text,
                     element_format_of(module, access, access->depth).text, TYPE_F32);
}
