/* Logs the byte offset of each access within its binding or its shared variable, as dbg_global and dbg_shared
 * would. */
#include "gpu/spirv/passes/pointers.h"

/* "load a #1", "load a #2" and so on. */
static uint32_t tag_for(struct rewriter *rewriter, struct map *uses, const struct access *access)
{
    static const char *const verbs[] = {"load", "store", "atomic"};
    struct brief name = brief("%s %s", verbs[access->access], access_name(&rewriter->module, access).text);
    uint32_t earlier = map_get(uses, string_key(name.text)), number = earlier == MAP_ABSENT ? 1 : earlier + 1;
    map_put(rewriter->module.task, uses, string_key(name.text), number);
    return add_tag(rewriter, brief("%.100s #%" PRIu32, name.text, number).text, NULL);
}

/* No instruction moves more than 16 bytes, so a large structure is logged in pieces. */
static void log_access(struct rewriter *rewriter, struct map *uses, const struct access *access,
                       uint32_t location)
{
    enum { SLOTS = 3, WIDEST = 16, MOST_PIECES = 32 };
    struct module *module = &rewriter->module;
    struct offset offset = offset_of_access(rewriter, access, IN_BYTES);
    uint32_t size = size_of_type(rewriter, access->types[access->count], IN_BYTES),
             bytes = (uint32_t)common_divisor(size, WIDEST);
    bytes = size <= WIDEST || size > MOST_PIECES * bytes ? size : bytes;
    for (uint32_t done = 0; done < size; done += bytes, offset.constant += bytes) {
        uint32_t address = add_offset(module, access, &offset, 1);
        call_helper(rewriter, HELPER_LOG_ACCESS,
                    WORDS(uint_constant(module, tag_for(rewriter, uses, access)),
                          uint_constant(module, location),
                          uint_constant(module, access->is_shared ? KIND_SHARED : KIND_GLOBAL), address,
                          uint_constant(module, bytes)));
        rewriter->print_slots += SLOTS;
    }
}

/* Uniform buffers go through another cache, which the model does not cover. */
static bool is_uniform(const struct rewriter *rewriter, const struct access *access)
{
    const struct id_facts *variable = facts_of(&rewriter->module, access->variable);
    for (size_t i = 0; !access->is_shared && i < rewriter->kernel->bindings.count; i++) {
        const struct binding *binding = &rewriter->kernel->bindings.items[i];
        if (binding->set == variable->set && binding->number == variable->binding)
            return binding->kind == BINDING_UNIFORM;
    }
    return false;
}

void add_access_watch(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    word_list code = take_section(module, SECTION_CODE);
    struct place place = {0};
    struct map uses = {0};
    struct access access;
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_place(rewriter, at, &place);
        if (find_access(rewriter, at, &access) && !is_uniform(rewriter, &access))
            log_access(rewriter, &uses, &access, place.location);
        copy_instruction(module, SECTION_CODE, at);
    }
    free(code.items);
    map_free(&uses);
}
