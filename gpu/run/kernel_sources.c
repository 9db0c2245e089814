/* Replaces a module's first OpSource, and the path that it names, with one for each of the kernel's files. */
#include "gpu/run/kernel_sources.h"

#include "gpu/run/runner.h"
#include "gpu/spirv/core/module.h"

/* An instruction holds a little under 256 KiB. */
enum { MAX_PIECE_BYTES = 250 << 10 };

/* The operands of OpSource. */
enum { AT_LANGUAGE, AT_VERSION, AT_PATH };

static void add_with_string(struct module *module, SpvOp op, const uint32_t *operands, size_t count,
                            const char *string, size_t length)
{
    size_t total = count + length / sizeof(uint32_t) + 1;
    uint32_t *words = allocate(module->task, total, sizeof *words);
    if (!words)
        return;
    for (size_t i = 0; i < count; i++)
        words[i] = operands[i];
    memcpy(words + count, string, length);
    add_instruction(module, SECTION_DEBUG, op, words, total);
    free(words);
}

/* How much of the text goes into one instruction. A character is never split. */
static size_t piece_length(const char *text)
{
    enum { MAX_CONTINUATION_BYTES = 3 };
    size_t length = strnlen(text, MAX_PIECE_BYTES);
    for (int i = 0; i < MAX_CONTINUATION_BYTES && continues_character(text[length]); i++)
        length--;
    return length;
}

/* `original` is the compiler's OpSource, which says what the language is. */
static void add_file(struct module *module, const uint32_t *original, uint32_t path_id,
                     const struct source_file *file)
{
    add_with_string(module, SpvOpString, WORDS(path_id), file->name, strlen(file->name));

    const char *rest = file->text ? file->text : "";
    size_t length = piece_length(rest);
    add_with_string(module, SpvOpSource,
                    WORDS(operand_of(original, AT_LANGUAGE), operand_of(original, AT_VERSION), path_id), rest,
                    length);
    for (rest += length; *rest; rest += length) {
        length = piece_length(rest);
        add_with_string(module, SpvOpSourceContinued, NULL, 0, rest, length);
    }
}

static const uint32_t *first_source(const word_list *debug)
{
    FOR_EACH_INSTRUCTION (at, debug)
        if (opcode(at) == SpvOpSource && operand_of(at, AT_PATH) != 0)
            return at;
    return NULL;
}

/* The kernel's own file takes over the id of the temporary path, which other instructions may use. */
static void replace_source(struct module *module, const word_list *debug, const uint32_t *original,
                           const struct symbols *symbols)
{
    uint32_t path_id = operand_of(original, AT_PATH);
    for (size_t i = 0; i < symbols->files.count; i++)
        add_file(module, original, i == 0 ? path_id : new_id(module), &symbols->files.items[i]);

    bool in_original = false;
    FOR_EACH_INSTRUCTION (at, debug) {
        in_original = at == original || (in_original && opcode(at) == SpvOpSourceContinued);
        bool is_old_path = opcode(at) == SpvOpString && operand_of(at, 0) == path_id;
        if (!in_original && !is_old_path)
            copy_instruction(module, SECTION_DEBUG, at);
    }
}

/* `words` stays empty if the compiler kept no source. */
static void write_with_sources(struct module *module, const struct symbols *symbols, word_list *words)
{
    word_list debug = take_section(module, SECTION_DEBUG);
    const uint32_t *original = first_source(&debug);
    if (original) {
        replace_source(module, &debug, original, symbols);
        module_write(module, words);
    }
    free(debug.items);
}

bool embed_kernel_sources(struct task *task, struct kernel *kernel)
{
    if (!kernel->is_from_source)
        return true;
    struct module module;
    word_list words = {0};
    if (module_parse(task, (const void *)kernel->spirv.bytes, kernel->spirv.size / sizeof(uint32_t), &module))
        write_with_sources(&module, &kernel->symbols, &words);
    module_free(&module);

    if (!words.items)
        return task_running(task);
    return input_replace(task, &kernel->spirv, words_as_input(&words));
}
