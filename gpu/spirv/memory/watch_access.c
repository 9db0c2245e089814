/* The access watch. Before each access to a storage buffer or to shared memory, it logs the byte offset
 * within the binding or the variable, as dbg_global and dbg_shared would. */
#include "gpu/spirv/memory/access_gaps.h"
#include "gpu/spirv/memory/access_names.h"

/* An entry's first slot, its identity or its step, and its width. */
enum { SLOTS_PER_ENTRY = 3 };

/* Adds a tag named "load a #1", "load a #2" and so on. `counts` has how many there are of each name. */
static uint32_t add_access_tag(struct rewriter *rewriter, struct map *counts, const struct access *access)
{
    const char *verb = access->kind == ACCESS_READ ? "load" : "store";
    if (access_is_atomic(access->kind))
        verb = "atomic";
    struct brief name = brief("%s %s", verb, variable_name_of(&rewriter->module, access).text);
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

static void log_access(struct rewriter *rewriter, struct map *counts, const struct access *access)
{
    struct module *module = &rewriter->module;
    uint32_t size = access->component_stride ? size_of_type(rewriter, access->type) : access->bytes;
    uint32_t piece = piece_size(size);
    enum kind kind = access->storage == STORAGE_SHARED ? KIND_SHARED : KIND_GLOBAL;
    uint32_t start = add_offset(module, access, NULL);
    for (uint32_t done = 0; done < size; done += piece) {
        uint32_t address = add_sum(module, start, done);
        uint32_t tag = add_access_tag(rewriter, counts, access);
        call_helper(rewriter, HELPER_LOG_ACCESS,
                    WORDS(uint_constant(module, tag), uint_constant(module, rewriter->position.location),
                          uint_constant(module, kind), address, uint_constant(module, piece)));
        rewriter->inline_slots += SLOTS_PER_ENTRY;
    }
}

/* Uniform buffers go through another cache, which the analysis of accesses does not model. */
static bool is_uniform(const struct rewriter *rewriter, const struct access *access)
{
    if (access->storage == STORAGE_SHARED)
        return false;
    const struct id_facts *variable = facts_of(&rewriter->module, access->root);
    for (size_t i = 0; i < rewriter->kernel->bindings.count; i++) {
        const struct binding *binding = &rewriter->kernel->bindings.items[i];
        if (binding->set == variable->set && binding->number == variable->binding)
            return binding->kind == BINDING_UNIFORM;
    }
    return false;
}

/* Finds an access whose offset within a binding or a variable is known. */
static bool find_logged_access(const struct rewriter *rewriter, const uint32_t *at,
                               struct access accesses[MAX_ACCESSES])
{
    return find_accesses(rewriter, at, accesses) == 1 && is_direct_access(rewriter, at, accesses) &&
           (accesses->storage == STORAGE_SHARED || accesses->storage == STORAGE_BUFFER);
}

struct access_watch {
    struct rewriter *rewriter;
    struct map counts;
};

static void watch_instruction(void *context, uint32_t *at)
{
    struct access_watch *watch = context;
    struct access accesses[MAX_ACCESSES];
    if (find_logged_access(watch->rewriter, at, accesses) && !is_uniform(watch->rewriter, accesses))
        log_access(watch->rewriter, &watch->counts, accesses);
    copy_instruction(&watch->rewriter->module, SECTION_CODE, at);
}

static void add_access_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct access_watch watch = {.rewriter = rewriter};
    rewrite_code(rewriter, watch_instruction, &watch);
    map_free(&watch.counts);
}

static enum unchecked_kind find_access_gap(const struct rewriter *rewriter, const void *state,
                                           const uint32_t *instruction)
{
    (void)state;
    struct access accesses[MAX_ACCESSES];
    return find_logged_access(rewriter, instruction, accesses) ? UNCHECKED_NOTHING
                                                               : why_access_is_missed(rewriter, instruction);
}

const struct pass access_watch_pass = {.instrument = add_access_watch, .find_gap = find_access_gap};
