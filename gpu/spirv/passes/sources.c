/* Files and lines, from OpLine and OpSource or from the non-semantic debug information of glslang -gV and
 * DXC. */
#include "gpu/spirv/passes/passes.h"
#include "trace/model/layout.h"

enum { DEBUG_SOURCE = 35, DEBUG_LINE = 103, DEBUG_NO_LINE = 104, LINES_WITHOUT_TEXT = 1 << 15 };
#define IN_HEADER (MAP_ABSENT - 1)

static const char *string_with_id(const struct module *module, uint32_t id)
{
    return opcode(definition_of(module, id)) == SpvOpString ? string_operand(definition_of(module, id), 1)
                                                            : "";
}

static bool same_file(const char *path, const char *name)
{
    size_t lead = strlen(path) - MIN(strlen(name), strlen(path));
    return ends_with(path, name) && (lead == 0 || path[lead - 1] == '/');
}

/* glslang may put its options first, up to a "#line 1". After any other #line, the text no longer matches the
 * line numbers. */
static const char *usable_text(const char *text)
{
    const char *start = starts_with(text, "// OpModuleProcessed") ? strstr(text, "#line 1\n") : NULL;
    text = start ? start + strlen("#line 1\n") : text;
    return *text && !strstr(text, "\n#line ") ? text : NULL;
}

static void add_file(struct rewriter *rewriter, uint32_t name_id, const char *text)
{
    struct symbols *symbols = rewriter->symbols;
    const char *path = string_with_id(&rewriter->module, name_id);
    if (!*path || map_get(&rewriter->files, name_id) != MAP_ABSENT)
        return;
    uint32_t number = 0;
    uint64_t base = 0;
    for (; number < symbols->files.count && !same_file(path, symbols->files.items[number].name); number++)
        base = MAX(base, (uint64_t)symbols->files.items[number].base + symbols->files.items[number].lines);
    struct source_file file = {(char *)base_name(path), (char *)usable_text(text), (uint32_t)base,
                               LINES_WITHOUT_TEXT};
    if (file.text) {
        file.lines = 1;
        for (const char *c = file.text; *c; c++)
            file.lines += *c == '\n';
    }
    if (starts_with(file.name, "gputrace."))
        number = IN_HEADER;
    else if (number == symbols->files.count && (base + file.lines > GPUTRACE_LOCATION_MASK ||
                                                !symbols_add_file(rewriter->module.task, symbols, &file)))
        return;
    map_put(rewriter->module.task, &rewriter->files, name_id, number);
}

/* Long text goes on in the instructions that follow. */
static void add_source(struct rewriter *rewriter, const uint32_t *source, const uint32_t *end)
{
    struct text text = {0};
    text_add(&text, string_operand(source, 3));
    for (const uint32_t *at = source + word_count(source); at < end && opcode(at) == SpvOpSourceContinued;
         at += word_count(at))
        text_add(&text, string_operand(at, 0));
    if (text.failed)
        task_out_of_memory(rewriter->module.task);
    else if (!strstr(text.bytes, "GPUTRACE_FILE_BASE ") || rewriter->symbols->files.count == 0)
        add_file(rewriter, operand_of(source, 2), text.bytes);
    text_free(&text);
}

static bool is_debug_info(const struct rewriter *rewriter, const uint32_t *at, uint32_t instruction)
{
    return opcode(at) == SpvOpExtInst && rewriter->debug_info_set &&
           operand_of(at, 2) == rewriter->debug_info_set && operand_of(at, 3) == instruction;
}

/* The main file comes first and so gets base 0, where the locations of gputrace.glsl are plain line numbers.
 */
void gather_sources(struct rewriter *rewriter)
{
    const struct module *module = &rewriter->module;
    const word_list *debug = &module->sections[SECTION_DEBUG];
    rewriter->debug_info_set = find_import(module, "NonSemantic.Shader.DebugInfo.100");
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        if (is_debug_info(rewriter, at, DEBUG_SOURCE))
            add_file(rewriter, operand_of(at, 4), string_with_id(module, operand_of(at, 5)));
    FOR_EACH_INSTRUCTION (at, debug)
        if (opcode(at) == SpvOpSource)
            add_source(rewriter, at, debug->items + debug->count);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        if (opcode(at) == SpvOpLine)
            add_file(rewriter, operand_of(at, 0), "");
}

static void move_to(const struct rewriter *rewriter, uint32_t name_id, uint32_t line, struct place *place)
{
    uint32_t number = map_get(&rewriter->files, name_id);
    const struct source_file *file = number < IN_HEADER ? &rewriter->symbols->files.items[number] : NULL;
    place->location = file && line && line <= file->lines ? file->base + line : 0;
    place->in_header = number == IN_HEADER || place->in_header_function;
}

void follow_place(const struct rewriter *rewriter, const uint32_t *at, struct place *place)
{
    const struct module *module = &rewriter->module;
    if (opcode(at) == SpvOpFunction) {
        const char *name = facts_of(module, operand_of(at, 1))->name;
        place->in_header = place->in_header_function = name && starts_with(name, "gputrace_");
    } else if (opcode(at) == SpvOpLine) {
        move_to(rewriter, operand_of(at, 0), operand_of(at, 1), place);
    } else if (is_debug_info(rewriter, at, DEBUG_LINE)) {
        move_to(rewriter, operand_of(definition_of(module, operand_of(at, 4)), 4),
                operand_of(definition_of(module, operand_of(at, 5)), 2), place);
    } else if (opcode(at) == SpvOpNoLine || opcode(at) == SpvOpFunctionEnd ||
               is_debug_info(rewriter, at, DEBUG_NO_LINE)) {
        move_to(rewriter, 0, 0, place);
    }
}
