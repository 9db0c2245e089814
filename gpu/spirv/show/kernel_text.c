/* Gets a kernel's text from the module's debug information, from spirv-dis, or from listing.c. */
#include "gpu/spirv/show/kernel_text.h"

#include "gpu/spirv/core/embedded_source.h"
#include "gpu/spirv/show/listing.h"
#include "trace/base/output.h"
#include "trace/base/tool.h"

static bool parse_bytes(struct task *task, const void *bytes, size_t size, struct module *module)
{
    return module_parse(task, bytes, size / sizeof(uint32_t), module);
}

/* ---- Source ---- */

struct source_reader {
    struct task *task;
    struct symbols *files;
    struct map seen; /* the texts, by their hashes */
};

/* A compiler may give one text in both of the ways that there are. */
static void keep_source(void *context, const struct embedded_source *source)
{
    struct source_reader *reader = context;
    uint64_t key = string_key(source->text);
    if (!*source->text || map_get(&reader->seen, key) != MAP_ABSENT)
        return;
    struct source_file file = {.name = (char *)source->path, .text = (char *)source->text};
    if (map_put(reader->task, &reader->seen, key, 0))
        symbols_add_file(reader->task, reader->files, &file);
}

bool read_kernel_sources(struct task *task, const void *bytes, size_t size, struct symbols *files)
{
    struct module module;
    struct source_reader reader = {.task = task, .files = files};
    if (parse_bytes(task, bytes, size, &module))
        visit_embedded_sources(&module, keep_source, &reader);
    map_free(&reader.seen);
    module_free(&module);
    return task_running(task);
}

/* ---- Disassembly ---- */

/* Returns the text for the caller to free. Otherwise it says why not, and returns NULL. */
static char *run_spirv_dis(struct task *task, const struct scratch *scratch, struct brief *why_not)
{
    argument_list arguments = {0};
    add_argument(task, &arguments, "", "spirv-dis");
    add_argument(task, &arguments, "", "--no-color");
    add_argument(task, &arguments, "", scratch->paths[SCRATCH_INPUT]);
    add_argument(task, &arguments, "", "-o");
    add_argument(task, &arguments, "", scratch->paths[SCRATCH_OUTPUT]);
    int result = run_tool(task, &arguments, scratch);
    if (result > 0) {
        *why_not = brief("cannot run spirv-dis (%s): install spirv-tools", strerror(result));
        return NULL;
    }

    if (result == 0)
        return read_text_file(task, scratch->paths[SCRATCH_OUTPUT]);

    char *error = read_text_file(task, scratch->paths[SCRATCH_LOG]);
    if (error)
        *why_not =
            brief("spirv-dis cannot read this module (%.*s)", (int)MIN(strcspn(error, "\n"), 80), error);
    free(error);
    return NULL;
}

bool disassemble_kernel(struct task *task, const void *bytes, size_t size, struct text *out,
                        struct brief *fallback)
{
    struct module module;
    struct scratch scratch;
    char *whole = NULL;
    *fallback = (struct brief){""};
    if (parse_bytes(task, bytes, size, &module) && scratch_create(task, &scratch)) {
        if (write_file(task, scratch.paths[SCRATCH_INPUT], bytes, size))
            whole = run_spirv_dis(task, &scratch, fallback);
        scratch_remove(&scratch);
    }

    if (whole)
        text_add(out, whole);
    else if (task_running(task))
        list_code(&module, out, NULL);
    if (out->failed)
        task_out_of_memory(task);
    free(whole);
    module_free(&module);
    return task_running(task);
}

/* ---- Listings in a trace ---- */

/* A module that cannot be parsed costs only the excerpts, so that is no error. */
static void add_listing(struct task *task, const struct kept_module *kept, struct symbols *symbols)
{
    struct task attempt = {0};
    struct module module;
    struct text text = {0};
    if (parse_bytes(&attempt, kept->bytes, kept->size, &module))
        list_code(&module, &text, &symbols->listing_line_by_key);
    module_free(&module);

    text_add(&text, "");
    if (text.failed || attempt.error.status == GPUTRACE_E_NOMEM)
        task_out_of_memory(task);
    symbols->listing.text = text.bytes;
}

bool add_kernel_listings(struct task *task, struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        bool has_logged = dispatch->slot_count > 0 || dispatch->losses.count > 0;
        if (!has_logged || !dispatch->symbols->instruction_base || dispatch->symbols->listing.text)
            continue;
        const struct kept_module *kept = modules_find(&trace->modules, dispatch->module);
        if (kept)
            add_listing(task, kept, trace->symbols.items[dispatch->symbols->number]);
    }
    return task_running(task);
}
