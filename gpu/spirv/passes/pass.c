/* The services that all passes share: calls into the runtime, and new tags. */
#include "gpu/spirv/passes/pass.h"

#include "gpu/compile/embedded.h"
#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/grammar.h"

#define HELPER_NAME(constant, name, parameters) [constant] = #name,
static const char *const helper_names[HELPER_COUNT] = {RUNTIME_HELPERS(HELPER_NAME)};

uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count)
{
    if (!runtime_is_called(rewriter)) {
        const struct embedded_file *runtime = find_embedded("runtime.spv");
        assert(runtime);
        linker_open(&rewriter->linker, &rewriter->module, runtime->bytes, runtime->size);
    }
    if (!task_running(rewriter->task))
        return 0;

    if (!helper_is_called(rewriter, helper))
        rewriter->helpers[helper] = linker_find_function(&rewriter->linker, helper_names[helper]);
    return linker_call(&rewriter->linker, rewriter->helpers[helper], arguments, count);
}

bool is_cooperative(SpvOp op)
{
    const char *name = opcode_info(op).name;
    return name && strstr(name, "Cooperative");
}

static bool has_tag_in(const struct symbols *symbols, uint32_t first, uint32_t count)
{
    for (size_t i = 0; i < symbols->tags.count; i++) {
        uint32_t number = symbols->tags.items[i].number;
        if (number >= first && number < first + count)
            return true;
    }
    return false;
}

/* New tags lie among the string tags, since each of those has a cell of its own in the table of drops. */
uint32_t first_free_tag(const struct symbols *symbols)
{
    enum { FIRST_CHOICE = 0xF00000, FREE_RUN = 0x1000, ROOM_AT_END = 0x20000 };
    uint32_t first = FIRST_CHOICE;
    while (first < GPUTRACE_TAG_MASK - ROOM_AT_END && has_tag_in(symbols, first, FREE_RUN))
        first += FREE_RUN;
    return first;
}

uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message)
{
    uint32_t tag = rewriter->next_tag++;
    if (tag >= GPUTRACE_TAG_MASK) {
        task_fail(rewriter->task, GPUTRACE_E_LIMIT, "the kernel has too many instructions to instrument");
        return tag;
    }
    if (symbols_name_tag(rewriter->task, rewriter->symbols, tag, name) && message)
        symbols_add_message(rewriter->task, rewriter->symbols, tag, message);
    return tag;
}

bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value)
{
    uint64_t bits;
    if (!evaluate_constant(&rewriter->module, rewriter->options->constants, id, &bits) || bits > UINT32_MAX)
        return false;
    *value = (uint32_t)bits;
    return true;
}
