/* Includes are inlined between #line directives, so compilers still report the user's own files and lines.
 * Each file also gets a GPUTRACE_FILE_BASE, which the header adds to __LINE__, as GLSL has no __FILE__.
 * Conditions are not evaluated: both sides of an #if are processed, and the compiler picks one. */
#include "gpu/compile/preprocess.h"

#include "gpu/compile/embedded.h"
#include "gpu/compile/tagger.h"
#include "trace/base/input.h"
#include "trace/model/layout.h"

#include <sys/stat.h>

enum { MAX_INCLUDE_DEPTH = 64, MAX_OUTPUT_BYTES = 256 << 20 };

struct known_file {
    uint64_t identity;
    uint32_t base;
    bool once;
};

struct expander {
    struct task *task;
    const string_list *include_dirs;
    struct preprocessed *result;
    struct tagger tagger;
    size_t root_folder; /* the length of the kernel's own folder, which names in a trace leave out */
    const char *root_path;
    bool names_files; /* the extension for file names in #line is on */
    uint32_t next_base;
    LIST(struct known_file) files;
    bool injects;             /* the header is included somewhere */
    struct entry_point entry; /* the latest */
};

struct file {
    const struct file *includer;
    const char *path;
    const char *at;
    size_t known; /* its place in the expander's list */
    uint32_t line;
    int depth;
    bool has_includes;
};

static bool expand(struct expander *expander, const struct file *includer, const char *path,
                   const char *text);

static uint32_t count_newlines(const char *start, const char *end)
{
    uint32_t count = 0;
    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

static void mark_line(struct expander *expander, const char *path, uint32_t line)
{
    struct text *code = &expander->result->code;
    text_format(code, "%s#line %" PRIu32, code->length && code->bytes[code->length - 1] != '\n' ? "\n" : "",
                line);
    text_add(code, expander->names_files ? " \"" : "");
    for (const char *c = path; expander->names_files && *c; c++)
        text_append(code, *c == '"' || *c == '\\' || (uint8_t)*c < ' ' ? "?" : c, 1);
    text_add(code, expander->names_files ? "\"\n" : "\n");
}

static void resume(struct expander *expander, const struct file *file)
{
    text_format(&expander->result->code,
                "\n#undef GPUTRACE_FILE_BASE\n#define GPUTRACE_FILE_BASE %" PRIu32 "\n",
                expander->files.items[file->known].base);
    mark_line(expander, file->path, file->line);
}

/* Returns whether what it added stands in place of the piece. */
static bool complete_entry_point(struct expander *expander, struct piece piece)
{
    struct preprocessed *result = expander->result;
    struct entry_point found =
        piece.kind == PIECE_WORD ? find_entry_point(result->language, piece) : (struct entry_point){0};
    if (found.name.start) {
        expander->entry = found;
        if (!*result->entry_point.text)
            result->entry_point = brief("%.*s", (int)(found.name.end - found.name.start), found.name.start);
    }
    for (size_t i = 0; expander->injects && i < COUNT_OF(found.insertions); i++) {
        struct insertion *insertion = &expander->entry.insertions[i];
        if (insertion->at != piece.start)
            continue;
        insertion->at = NULL;
        text_add(&result->code, insertion->text.text);
        if (result->language != LANGUAGE_HLSL)
            text_format(&result->notes, "%.*s got DBG_PARAM: pass it the debug buffer last\n",
                        (int)(expander->entry.name.end - expander->entry.name.start),
                        expander->entry.name.start);
        return insertion->replaces;
    }
    return false;
}

/* Copies the next piece to the output, and returns it. */
static struct piece copy_piece(struct expander *expander, struct file *file)
{
    struct text *code = &expander->result->code;
    struct piece piece = piece_at(file->at);
    uint32_t number, newlines = count_newlines(piece.start, piece.end);
    bool replaced = complete_entry_point(expander, piece);
    if (tagger_take(&expander->tagger, piece, &number)) {
        text_format(code, "%" PRIu32 "u", number);
        for (uint32_t i = 0; i < newlines; i++)
            text_add(code, "\\\n");
    } else if (task_running(expander->task)) {
        text_append(code, piece.start, replaced ? 0 : (size_t)(piece.end - piece.start));
    } else {
        task_blame(expander->task, brief("%.100s:%" PRIu32, file->path, file->line).text);
    }
    file->at = piece.end;
    file->line += newlines;
    return piece;
}

static void copy_line(struct expander *expander, struct file *file)
{
    enum piece_kind kind = PIECE_BLANK;
    while (kind != PIECE_END && kind != PIECE_NEWLINE && task_running(expander->task))
        kind = copy_piece(expander, file).kind;
}

static void skip_line(struct file *file)
{
    for (struct piece piece = {PIECE_BLANK, NULL, NULL};
         piece.kind != PIECE_END && piece.kind != PIECE_NEWLINE; file->at = piece.end) {
        piece = piece_at(file->at);
        file->line += count_newlines(piece.start, piece.end);
    }
}

static bool is_file(const struct text *path)
{
    struct stat status;
    return !path->failed && stat(path->bytes, &status) == 0 && S_ISREG(status.st_mode);
}

static bool find_include(const struct expander *expander, const struct file *file, struct span name,
                         struct text *path)
{
    int folder = name.start[0] == '/' ? 0 : (int)(base_name(file->path) - file->path);
    text_format(path, "%.*s%.*s", folder, file->path, (int)name.length, name.start);
    for (size_t i = 0; !is_file(path) && expander->include_dirs && i < expander->include_dirs->count; i++) {
        text_clear(path);
        text_format(path, "%s/%.*s", expander->include_dirs->items[i], (int)name.length, name.start);
    }
    return is_file(path);
}

static void inline_header(struct expander *expander, const char *path, const char *text)
{
    mark_line(expander, path, 1);
    text_add(&expander->result->code, text);
    expander->result->includes_header = true;
}

/* An include that cannot be found may be inside an #if 0, so it is left for the compiler to judge. */
static void include(struct expander *expander, struct file *file, struct piece operand)
{
    char closer = *operand.start == '<' ? '>' : '"';
    bool is_named = operand.kind == PIECE_STRING || piece_is(operand, "<");
    struct span name = {operand.start + is_named,
                        is_named ? strcspn(operand.start + 1, (char[]){closer, '\n', '\0'}) : 0};
    struct text path = {0};
    bool found = name.length > 0 && find_include(expander, file, name, &path);
    const char *header = header_names[expander->result->language];
    bool is_header = strcmp(base_name(text_string(&path)), header) == 0;
    char *text = found ? read_text_file(expander->task, path.bytes) : NULL;
    if (path.failed) {
        task_out_of_memory(expander->task);
    } else if (!found && !is_header) {
        copy_line(expander, file);
    } else if (task_running(expander->task)) {
        if (is_header)
            inline_header(expander, found ? path.bytes : header, found ? text : find_embedded(header)->bytes);
        else
            expand(expander, file, path.bytes, text);
        skip_line(file);
        resume(expander, file);
        file->has_includes = true;
    }
    free(text);
    text_free(&path);
}

static void copy_definition(struct expander *expander, struct file *file, struct piece name)
{
    struct tagger *tagger = &expander->tagger, outside = *tagger;
    tagger->macro = name;
    tagger->open_count = 0;
    copy_line(expander, file);
    outside.calls = tagger->calls;
    outside.reserved = tagger->reserved;
    outside.homes = tagger->homes;
    *tagger = outside;
}

static void handle_directive(struct expander *expander, struct file *file, struct piece hash)
{
    struct piece word = solid_piece_at(hash.end), operand = solid_piece_at(word.end);
    if (piece_is(word, "include")) {
        include(expander, file, operand);
    } else if (piece_is(word, "define")) {
        copy_definition(expander, file, operand);
    } else if (piece_is(word, "pragma") && piece_is(operand, "once")) {
        expander->files.items[file->known].once = true;
        skip_line(file);
        mark_line(expander, file->path, file->line);
    } else if (piece_is(word, "version") && !file->includer && !expander->names_files) {
        copy_line(expander, file);
        text_add(&expander->result->code, "\n#extension GL_GOOGLE_cpp_style_line_directive : require\n");
        expander->names_files = true;
        mark_line(expander, file->path, file->line);
    } else {
        copy_line(expander, file);
        /* If the branch just ended was skipped, so was the #line after an include in it. */
        if (file->has_includes &&
            (piece_is(word, "else") || piece_is(word, "elif") || piece_is(word, "endif")))
            mark_line(expander, file->path, file->line);
    }
}

static uint64_t identity_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_ino * 31 + (uint64_t)status.st_dev
                                    : string_key(path);
}

/* Finds or adds the file's place in the list. */
static bool register_file(struct expander *expander, struct file *file)
{
    uint64_t identity = identity_of(file->path);
    for (file->known = 0; file->known < expander->files.count; file->known++)
        if (expander->files.items[file->known].identity == identity)
            return true;

    bool in_root_folder = strncmp(file->path, expander->root_path, expander->root_folder) == 0;
    struct source_file source = {(char *)file->path + (in_root_folder ? expander->root_folder : 0),
                                 (char *)file->at, expander->next_base,
                                 count_newlines(file->at, file->at + strlen(file->at)) + 1};
    expander->next_base += source.lines;
    if (expander->next_base > GPUTRACE_LOCATION_MASK)
        return task_fail(expander->task, GPUTRACE_E_LIMIT,
                         "%s: a kernel and its includes can have at most %u lines", file->path,
                         GPUTRACE_LOCATION_MASK);
    return LIST_PUSH(expander->task, &expander->files, (struct known_file){identity, source.base, false}) &&
           symbols_add_file(expander->task, &expander->result->symbols, &source);
}

/* A file that is including itself must have a guard, or it would never end; so that copy is empty. */
static bool would_be_empty(const struct expander *expander, const struct file *file)
{
    for (const struct file *outer = file->includer; outer; outer = outer->includer)
        if (outer->known == file->known)
            return true;
    return file->known < expander->files.count && expander->files.items[file->known].once;
}

static bool expand(struct expander *expander, const struct file *includer, const char *path, const char *text)
{
    struct file file = {.includer = includer,
                        .path = path,
                        .at = text,
                        .line = 1,
                        .depth = includer ? includer->depth + 1 : 0};
    if (file.depth > MAX_INCLUDE_DEPTH || expander->result->code.length > MAX_OUTPUT_BYTES)
        return task_fail(expander->task, GPUTRACE_E_LIMIT,
                         "%s: the includes nest too deeply or expand to over 256 MiB", path);
    if (!register_file(expander, &file) || would_be_empty(expander, &file))
        return task_running(expander->task);
    if (includer)
        resume(expander, &file);
    else if (expander->names_files)
        mark_line(expander, path, 1);
    while (*file.at && task_running(expander->task)) {
        struct piece first = solid_piece_at(file.at);
        if (piece_is(first, "#"))
            handle_directive(expander, &file, first);
        else
            copy_line(expander, &file);
    }
    return task_running(expander->task);
}

bool preprocess(struct task *task, const char *path, const char *text, const string_list *include_dirs,
                struct preprocessed *result)
{
    *result = (struct preprocessed){0};
    struct tagger tagger = {.task = task, .symbols = &result->symbols, .notes = &result->notes};

    /* The first pass only learns which numbers are taken, which macros take tags, and whether the header is
     * there. */
    result->language = language_of(path, text);
    for (int pass = 0; pass < 2 && tagger_begin(&tagger); pass++) {
        bool injects = result->includes_header;
        preprocessed_free(result);
        struct expander expander = {task,
                                    include_dirs,
                                    result,
                                    tagger,
                                    (size_t)(base_name(path) - path),
                                    .root_path = path,
                                    .names_files = result->language != LANGUAGE_GLSL,
                                    .injects = injects};
        expand(&expander, NULL, path, text);
        tagger = expander.tagger;
        free(expander.files.items);
    }
    tagger_free(&tagger);
    return result->code.failed || result->notes.failed ? task_out_of_memory(task) : task_running(task);
}

void preprocessed_free(struct preprocessed *result)
{
    text_free(&result->code);
    text_free(&result->notes);
    symbols_free(&result->symbols);
    result->includes_header = false;
}
