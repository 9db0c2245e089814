/* Reads files and lines from OpSource and OpLine, or from the non-semantic debug information that glslang -gV
 * and DXC write. Each file gets a range of locations, one for each of its lines. The upper half of
 * the locations is for instructions that have no line. */
#include "gpu/spirv/passes/sources.h"

#include "gpu/spirv/core/embedded_source.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

/* The range for a file whose text we do not have. */
enum { LINES_WITHOUT_TEXT = 1 << 15 };

enum { INSTRUCTION_BASE = (GPUTRACE_LOCATION_MASK + 1) / 2 };

/* In `files`, the index of a kernel header, which gets no locations. */
#define HEADER_FILE (MAP_ABSENT - 1)

/* In `paths_by_name`, in place of the hash of one path. */
#define SEVERAL_PATHS (MAP_ABSENT - 1)

static bool is_debug_info(const struct source_map *map, const uint32_t *at, uint32_t instruction)
{
    return is_from_set(at, map->debug_info_set) && operand_of(at, 3) == instruction;
}

/* ---- Files ---- */

/* Whether the last components of the path are `name`. */
static bool is_same_file(const char *path, const char *name)
{
    if (!ends_with(path, name))
        return false;
    size_t folder_length = strlen(path) - strlen(name);
    return folder_length == 0 || path[folder_length - 1] == '/';
}

static bool has_line_directive(const char *text)
{
    for (const char *line = text; *line; line += strspn(line, "\r\n")) {
        const char *first = skip_blanks(line);
        if (*first == '#' && starts_with(skip_blanks(first + 1), "line"))
            return true;
        line += strcspn(line, "\r\n");
    }
    return false;
}

/* The text that matches the line numbers, or NULL. After a #line, the text no longer matches. */
static const char *usable_text(const char *text)
{
    return *text && !has_line_directive(text) ? text : NULL;
}

static uint32_t count_lines(const char *text)
{
    uint32_t lines = 1;
    for (; *text; text++)
        if (*text == '\n')
            lines++;
    return lines;
}

/* Files go by the last components of their paths, unless two have the same. */
static const char *name_for(const struct source_map *map, const char *path)
{
    bool is_shared = map_get(&map->paths_by_name, string_key(base_name(path))) == SEVERAL_PATHS;
    return is_shared ? path : base_name(path);
}

static void note_path(void *context, const struct embedded_source *source)
{
    struct source_map *map = context;
    uint64_t name = string_key(base_name(source->path));
    uint32_t path = (uint32_t)(string_key(source->path) % SEVERAL_PATHS);
    uint32_t earlier = map_get(&map->paths_by_name, name);
    bool is_only = earlier == MAP_ABSENT || earlier == path;
    map_put(map->module->task, &map->paths_by_name, name, is_only ? path : SEVERAL_PATHS);
}

/* The file whose name matches most of the path, or MAP_ABSENT. */
static uint32_t find_file(const struct symbols *symbols, const char *path)
{
    uint32_t best = MAP_ABSENT;
    size_t best_length = 0;
    for (uint32_t i = 0; i < symbols->files.count; i++) {
        const char *name = symbols->files.items[i].name;
        if (is_same_file(path, name) && strlen(name) > best_length) {
            best = i;
            best_length = strlen(name);
        }
    }
    return best;
}

/* Returns the file's index among the symbols' files, or MAP_ABSENT if there are no locations left for it. */
static uint32_t find_or_add_file(const struct source_map *map, const char *path, const char *text)
{
    struct symbols *symbols = map->symbols;
    const char *name = name_for(map, path);
    uint32_t found = find_file(symbols, path);
    if (found != MAP_ABSENT) {
        /* "util.glsl" matches the end of "lib/util.glsl", but a module may have both. */
        bool is_namesake = *text && strlen(symbols->files.items[found].name) < strlen(name);
        if (!is_namesake)
            return found;
    }

    uint64_t base = 0;
    for (uint32_t i = 0; i < symbols->files.count; i++)
        base = MAX(base, (uint64_t)symbols->files.items[i].base + symbols->files.items[i].lines);

    struct source_file file = {
        .name = (char *)name, .text = (char *)usable_text(text), .base = (uint32_t)base};
    file.lines = file.text ? count_lines(file.text) : LINES_WITHOUT_TEXT;
    if (base + file.lines > GPUTRACE_LOCATION_MASK || !symbols_add_file(map->module->task, symbols, &file))
        return MAP_ABSENT;
    return (uint32_t)symbols->files.count - 1;
}

static void add_file(struct source_map *map, uint32_t name_id, const char *text)
{
    const char *path = string_with_id(map->module, name_id);
    if (!*path || map_get(&map->files, name_id) != MAP_ABSENT)
        return;
    bool is_header = starts_with(base_name(path), "gputrace.");
    uint32_t index = is_header ? HEADER_FILE : find_or_add_file(map, path, text);
    if (index != MAP_ABSENT)
        map_put(map->module->task, &map->files, name_id, index);
}

static void add_source(void *context, const struct embedded_source *source)
{
    /* The symbols of a preprocessed kernel have the files as they were written, which are better. */
    struct source_map *map = context;
    bool is_superseded = strstr(source->text, "GPUTRACE_FILE_BASE ") && map->symbols->files.count > 0;
    if (!is_superseded)
        add_file(map, source->name_id, source->text);
}

static bool files_end_before(const struct symbols *symbols, uint32_t location)
{
    for (size_t i = 0; i < symbols->files.count; i++)
        if ((uint64_t)symbols->files.items[i].base + symbols->files.items[i].lines >= location)
            return false;
    return true;
}

/* The main file comes first and so gets base 0, where the plain line numbers that gputrace.glsl logs belong.
 */
void source_map_build(struct source_map *map, const struct module *module, struct symbols *symbols)
{
    *map = (struct source_map){
        .module = module, .symbols = symbols, .debug_info_set = find_debug_info_set(module)};
    visit_embedded_sources(module, note_path, map);
    visit_embedded_sources(module, add_source, map);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        if (opcode(at) == SpvOpLine)
            add_file(map, operand_of(at, 0), "");

    symbols->instruction_base = files_end_before(symbols, INSTRUCTION_BASE) ? INSTRUCTION_BASE : 0;
}

void source_map_free(struct source_map *map)
{
    map_free(&map->files);
    map_free(&map->paths_by_name);
}

/* ---- Lines ---- */

static void move_to(const struct source_map *map, uint32_t name_id, uint32_t line,
                    struct source_position *position)
{
    uint32_t index = map_get(&map->files, name_id);
    position->in_header = index == HEADER_FILE || position->in_header_function;
    position->line_location = 0;
    if (index == MAP_ABSENT || index == HEADER_FILE)
        return;

    const struct source_file *file = &map->symbols->files.items[index];
    if (line >= 1 && line <= file->lines)
        position->line_location = file->base + line;
}

static void follow_lines(const struct source_map *map, const uint32_t *at, struct source_position *position)
{
    const struct module *module = map->module;
    SpvOp op = opcode(at);
    if (op == SpvOpFunction) {
        position->in_header_function = is_of_header(module, operand_of(at, 1));
        position->in_header = position->in_header_function;
    } else if (op == SpvOpLine) {
        move_to(map, operand_of(at, 0), operand_of(at, 1), position);
    } else if (is_debug_info(map, at, NonSemanticShaderDebugInfo100DebugLine)) {
        const uint32_t *source = definition_of(module, operand_of(at, 4));
        move_to(map, operand_of(source, 4), literal_of(module, operand_of(at, 5)), position);
    } else if (op == SpvOpNoLine || op == SpvOpFunctionEnd ||
               is_debug_info(map, at, NonSemanticShaderDebugInfo100DebugNoLine)) {
        move_to(map, 0, 0, position);
    }
}

void follow_source(const struct source_map *map, const uint32_t *at, struct source_position *position)
{
    follow_lines(map, at, position);
    uint32_t base = map->symbols->instruction_base;
    uint32_t key = next_instruction_key(map->module, at, &position->keys);
    bool key_fits = base != 0 && key != 0 && key <= GPUTRACE_LOCATION_MASK - base;

    position->location = position->line_location;
    if (position->location == 0 && key_fits)
        position->location = base + key;
}
