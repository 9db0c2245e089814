/* Finds source text in OpSource, and in the non-semantic debug information that glslang -gV, Slang and DXC
 * write. An instruction holds at most 256 KiB, so a text may go on in those that follow it. */
#include "gpu/spirv/core/embedded_source.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

struct visitor {
    const struct module *module;
    void (*visit)(void *context, const struct embedded_source *source);
    void *context;

    bool has_file; /* one has begun, and may still go on */
    uint32_t name_id;
    struct text text;
};

uint32_t find_debug_info_set(const struct module *module)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_IMPORTS])
        if (opcode(at) == SpvOpExtInstImport &&
            starts_with(string_operand(at, 1), "NonSemantic.Shader.DebugInfo.1"))
            return operand_of(at, 0);
    return 0;
}

const char *string_with_id(const struct module *module, uint32_t id)
{
    return is_defined_by(module, id, SpvOpString) ? string_operand(definition_of(module, id), 1) : "";
}

/* glslang may put its options first, up to a "#line 1". */
static const char *without_compiler_options(const char *text)
{
    static const char options_end[] = "#line 1\n";
    const char *end = starts_with(text, "// OpModuleProcessed") ? strstr(text, options_end) : NULL;
    return end ? end + strlen(options_end) : text;
}

static void end_file(struct visitor *visitor)
{
    struct embedded_source source = {.name_id = visitor->name_id,
                                     .path = string_with_id(visitor->module, visitor->name_id),
                                     .text = without_compiler_options(text_string(&visitor->text))};
    if (visitor->text.failed)
        task_out_of_memory(visitor->module->task);
    else if (visitor->has_file)
        visitor->visit(visitor->context, &source);
    visitor->has_file = false;
    text_clear(&visitor->text);
}

static void begin_file(struct visitor *visitor, uint32_t name_id, const char *text)
{
    end_file(visitor);
    visitor->has_file = true;
    visitor->name_id = name_id;
    text_add(&visitor->text, text);
}

void visit_embedded_sources(const struct module *module,
                            void (*visit)(void *context, const struct embedded_source *source), void *context)
{
    struct visitor visitor = {.module = module, .visit = visit, .context = context};
    uint32_t debug_info_set = find_debug_info_set(module);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS]) {
        if (!is_from_set(at, debug_info_set))
            continue;
        if (operand_of(at, 3) == NonSemanticShaderDebugInfo100DebugSource)
            begin_file(&visitor, operand_of(at, 4), string_with_id(module, operand_of(at, 5)));
        else if (operand_of(at, 3) == NonSemanticShaderDebugInfo100DebugSourceContinued)
            text_add(&visitor.text, string_with_id(module, operand_of(at, 4)));
    }

    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_DEBUG]) {
        if (opcode(at) == SpvOpSource)
            begin_file(&visitor, operand_of(at, 2), string_operand(at, 3));
        else if (opcode(at) == SpvOpSourceContinued)
            text_add(&visitor.text, string_operand(at, 0));
    }
    end_file(&visitor);
    text_free(&visitor.text);
}
