/* A text to step through where a module has no lines: the GLSL that spirv-cross makes of it, or else the
 * listing of its instructions.
 *
 * spirv-cross is given a copy in which each site has an OpLine with its own number, and says in #line
 * directives where those ended up. It runs as a child process, since a module from a trace may be damaged in
 * any way. */
#include "gpu/spirv/steps/program_reader.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/emit.h"
#include "gpu/spirv/show/listing.h"
#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/tool.h"

static void set_line(struct step_program *program, size_t site, uint32_t line)
{
    program->sites.items[site].line = (struct source_line){.file = &program->made, .line = line};
}

static void keep_text(struct program_reader *reader, const char *name, struct text *text, uint32_t lines)
{
    text_add(text, "");
    if (text->failed)
        task_out_of_memory(reader->task);
    reader->program->made = (struct source_file){.name = (char *)name, .text = text->bytes, .lines = lines};
}

/* ---- The listing ---- */

static void make_listing(struct program_reader *reader)
{
    const struct module *module = &reader->module;
    struct step_program *program = reader->program;
    struct text text = {0};
    list_code(module, &text, NULL);

    uint32_t lines = 0;
    size_t site = 0;
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        lines += is_listed(module, at);
        for (; site < program->sites.count && site_instruction(reader, (uint32_t)site) == at; site++)
            set_line(program, site, lines);
    }
    keep_text(reader, "instructions", &text, lines);
}

/* ---- GLSL ---- */

/* A branch's line goes before its merge, since nothing may come between the two. */
static bool number_sites(struct program_reader *reader, word_list *numbered)
{
    struct module *module = &reader->module;
    uint32_t file = new_id(module);
    word_list debug = take_section(module, SECTION_DEBUG);
    add_instruction(module, SECTION_DEBUG, SpvOpString, WORDS(file, 's'));
    add_words(reader->task, &module->sections[SECTION_DEBUG], debug.items, debug.count);
    free(debug.items);

    word_list code = take_section(module, SECTION_CODE);
    uint32_t site = 0;
    bool follows_merge = false;
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        while (site < reader->program->sites.count && site_instruction(reader, site) < at)
            site++;
        bool is_site = site < reader->program->sites.count && site_instruction(reader, site) == at;
        bool is_merge = opcode(at) == SpvOpLoopMerge || opcode(at) == SpvOpSelectionMerge;
        if ((is_merge || (is_site && !follows_merge)) && !may_precede_code(module, at))
            add_instruction(module, SECTION_CODE, SpvOpLine, WORDS(file, site + 1, 0));
        copy_instruction(module, SECTION_CODE, at);
        follows_merge = is_merge;
    }
    bool is_written = module_write(module, numbered);
    free(module->sections[SECTION_CODE].items);
    module->sections[SECTION_CODE] = code;
    return is_written;
}

/* Returns NULL if spirv-cross is missing, or cannot read the module. */
static char *run_spirv_cross(struct task *task, const word_list *words)
{
    struct scratch scratch;
    if (!scratch_create(task, &scratch))
        return NULL;
    char *glsl = NULL;
    if (write_file(task, scratch.paths[SCRATCH_INPUT], words->items, words->count * sizeof *words->items)) {
        const char *const command[] = {"spirv-cross",        scratch.paths[SCRATCH_INPUT],
                                       "--vulkan-semantics", "--emit-line-directives",
                                       "--output",           scratch.paths[SCRATCH_OUTPUT]};
        argument_list arguments = {0};
        for (size_t i = 0; i < COUNT_OF(command); i++)
            add_argument(task, &arguments, "", command[i]);
        if (run_tool(task, &arguments, &scratch) == 0)
            glsl = read_text_file(task, scratch.paths[SCRATCH_OUTPUT]);
    }
    scratch_remove(&scratch);
    return glsl;
}

/* A site belongs to the first statement after its directive, since an expression is written where it is used.
 */
static void read_directives(struct program_reader *reader, const char *glsl)
{
    struct step_program *program = reader->program;
    struct text text = {0};
    uint32_t lines = 0;
    for (const char *line = glsl; *line;) {
        size_t length = strcspn(line, "\n");
        const char *start = line + strspn(line, " ");
        if (starts_with(start, "#line ")) {
            unsigned long site = strtoul(start + strlen("#line "), NULL, 10) - 1;
            if (site < program->sites.count)
                set_line(program, site, lines + 1);
        } else if (!starts_with(start, "#extension GL_GOOGLE_cpp_style_line_directive")) {
            text_append(&text, line, length);
            text_add(&text, "\n");
            lines++;
        }
        line += length + (line[length] == '\n');
    }
    keep_text(reader, "decompiled.glsl", &text, lines);
}

static bool decompile(struct program_reader *reader)
{
    word_list numbered = {0};
    struct task attempt = {0}; /* the listing does as well if there is nowhere to put a file */
    char *glsl = number_sites(reader, &numbered) ? run_spirv_cross(&attempt, &numbered) : NULL;
    bool has_lines = glsl && strstr(glsl, "#line ");
    if (has_lines)
        read_directives(reader, glsl);
    free(numbered.items);
    free(glsl);
    return has_lines;
}

void make_source(struct program_reader *reader, bool may_decompile)
{
    if (!may_decompile || !decompile(reader))
        make_listing(reader);
}
