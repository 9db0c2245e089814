/* The access watch. Before each access to a storage buffer or to shared memory, it logs the byte offset
 * within the binding or the variable, as dbg_global and dbg_shared would. */
#include "gpu/spirv/passes/access_gaps.h"
#include "gpu/spirv/passes/accesses.h"

/* An entry's first slot, its identity or its step, and its width. */
enum { SLOTS_PER_ENTRY = 3 };

/* Adds a tag named "load a #1", "load a #2" and so on. `counts` has how many there are of each name. */
static uint32_t add_access_tag(struct rewriter *rewriter, struct map *counts, const struct access *access)
{
    static const char *const verbs[] = {
        [ACCESS_READ] = "load", [ACCESS_WRITE] = "store", [ACCESS_ATOMIC] = "atomic"};
    struct brief name = brief("%s %s", verbs[access->kind], access_name(&rewriter->module, access).text);
    uint64_t key = string_key(name.text);
    uint32_t earlier = map_get(counts, key);
    uint32_t number = earlier == MAP_ABSENT ? 1 : earlier + 1;
    map_put(rewriter->task, counts, key, number);
    return add_tag(rewriter, brief("%.100s #%" PRIu32, name.text, number).text, NULL);
}

/* No machine instruction moves more than 16 bytes, so a larger value is logged in equal pieces, unless that
 * would take very many. Returns their size. */
static uint32_t piece_size(uint32_t size)
{
    enum { WIDEST_MOVE = 16, MAX_PIECES = 32 };
    uint32_t piece = (uint32_t)common_divisor(size, WIDEST_MOVE);
    return size > WIDEST_MOVE && size <= MAX_PIECES * piece ? piece : size;
}

static void log_access(struct rewriter *rewriter, struct map *counts, const struct access *access,
                       uint32_t location)
{
    struct module *module = &rewriter->module;
    struct offset offset = offset_of_access(rewriter, access, IN_BYTES);
    uint32_t size = size_of_type(rewriter, accessed_type(access), IN_BYTES);
    uint32_t piece = piece_size(size);
    enum kind kind = access->is_shared ? KIND_SHARED : KIND_GLOBAL;
    for (uint32_t done = 0; done < size; done += piece) {
        uint32_t address = add_offset(module, access, &offset, 1);
        uint32_t tag = add_access_tag(rewriter, counts, access);
        call_helper(rewriter, HELPER_LOG_ACCESS,
                    WORDS(uint_constant(module, tag), uint_constant(module, location),
                          uint_constant(module, kind), address, uint_constant(module, piece)));
        rewriter->inline_slots += SLOTS_PER_ENTRY;
        offset.constant += piece;
    }
}

/* Uniform buffers go through another cache, which the analysis of accesses does not model. */
static bool is_uniform(const struct rewriter *rewriter, const struct access *access)
{
    if (access->is_shared)
        return false;
    const struct id_facts *variable = facts_of(&rewriter->module, access->variable);
    for (size_t i = 0; i < rewriter->kernel->bindings.count; i++) {
        const struct binding *binding = &rewriter->kernel->bindings.items[i];
        if (binding->set == variable->set && binding->number == variable->binding)
            return binding->kind == BINDING_UNIFORM;
    }
    return false;
}

static void add_access_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    word_list code = take_section(&rewriter->module, SECTION_CODE);
    struct source_position position = {0};
    struct map counts = {0};
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_source(&rewriter->sources, at, &position);
        struct access access;
        if (find_access(rewriter, at, &access) && !is_uniform(rewriter, &access))
            log_access(rewriter, &counts, &access, position.location);
        copy_instruction(&rewriter->module, SECTION_CODE, at);
    }
    free(code.items);
    map_free(&counts);
}

static enum unchecked_kind find_access_gap(const struct rewriter *rewriter, const void *state,
                                           const uint32_t *instruction)
{
    (void)state;
    struct access access;
    if (!find_access(rewriter, instruction, &access))
        return why_access_is_missed(rewriter, instruction);
    bool has_size = size_of_type(rewriter, accessed_type(&access), IN_BYTES) > 0;
    return has_size || is_uniform(rewriter, &access) ? UNCHECKED_NOTHING : UNCHECKED_OTHER_ACCESSES;
}

const struct pass access_watch_pass = {.instrument = add_access_watch, .find_gap = find_access_gap};
