/* Copies a kernel token by token, numbering its tags, completing its entry points and inlining its includes.
 *
 * An include goes between #line directives, so that compilers still report the user's own files and lines.
 * Each file also gets a GPUTRACE_FILE_BASE, which the header adds to __LINE__, since GLSL has no __FILE__.
 * A source's own #line is dropped, because a trace shows the text that we read and must count its lines.
 * Conditions are not evaluated: both sides of an #if are processed, and the compiler picks one. */
#include "gpu/compile/preprocess.h"

#include "gpu/compile/embedded.h"
#include "gpu/compile/entry_point.h"
#include "gpu/compile/tagger.h"
#include "trace/base/input.h"
#include "trace/model/layout.h"

#include <ctype.h>
#include <sys/stat.h>

enum { MAX_INCLUDE_DEPTH = 64, MAX_INCLUSIONS = 10000, MAX_OUTPUT_BYTES = 256 << 20 };

/* A file that has been read, however often it is included. */
struct known_file {
    uint64_t identity;
    uint32_t base; /* of its locations */
    bool once;     /* it has said #pragma once */
};

/* One pass over a kernel and its includes. */
struct expander {
    struct task *task;
    const char *root_path; /* the kernel's own */
    const string_list *include_dirs;
    struct preprocessed *result;
    struct tagger *tagger;
    bool completes_entry_points; /* the header is included somewhere */
    bool names_files;            /* a #line may have a file's name */

    LIST(struct known_file) files;
    uint32_t next_base;
    uint32_t inclusions;      /* of files that were copied, each as often as it was */
    struct entry_point entry; /* the latest */
    struct map completed;     /* the names of those that got a parameter */
};

/* A file that is being copied. */
struct open_file {
    const struct open_file *includer; /* NULL for the kernel's own */
    int depth;
    const char *path;
    size_t index;      /* among the expander's files */
    const char *at;    /* the text that is still to be copied */
    uint32_t line;     /* that `at` is on */
    bool has_switched; /* the output has come back to it, so a skipped branch may hide a #line */
};

static void expand_file(struct expander *expander, const struct open_file *includer, const char *path,
                        const char *text);

static uint32_t count_newlines(const char *start, const char *end)
{
    uint32_t count = 0;
    for (const char *at = start; at < end; at++)
        if (*at == '\n')
            count++;
    return count;
}

/* ---- Telling the compiler where it is ---- */

/* Not every compiler takes escapes there, so what would need one becomes a question mark. */
static void add_quoted_path(struct text *code, const char *path)
{
    text_add(code, " \"");
    for (const char *c = path; *c; c++) {
        bool needs_escape = *c == '"' || *c == '\\' || (uint8_t)*c < ' ';
        text_append(code, needs_escape ? "?" : c, 1);
    }
    text_add(code, "\"");
}

static void add_line_directive(struct expander *expander, const char *path, uint32_t line)
{
    struct text *code = &expander->result->code;
    if (code->length > 0 && code->bytes[code->length - 1] != '\n')
        text_add(code, "\n");
    text_format(code, "#line %" PRIu32, line);
    if (expander->names_files)
        add_quoted_path(code, path);
    text_add(code, "\n");
}

/* For when the output enters a file, or comes back to it. */
static void switch_to_file(struct expander *expander, const struct open_file *file)
{
    text_format(&expander->result->code,
                "\n#undef GPUTRACE_FILE_BASE\n#define GPUTRACE_FILE_BASE %" PRIu32 "\n",
                expander->files.items[file->index].base);
    add_line_directive(expander, file->path, file->line);
}

/* ---- Copying ---- */

static void look_for_entry_point(struct expander *expander, struct token token)
{
    struct preprocessed *result = expander->result;
    if (token.kind != TOKEN_WORD || !find_entry_point(result->language, token, &expander->entry))
        return;
    struct entry_point *entry = &expander->entry;
    uint64_t name = token_key(entry->name);
    if (entry->follows_definition && map_get(&expander->completed, name) == MAP_ABSENT)
        entry->parameters.at = NULL;
    else if (entry->parameters.at)
        map_put(expander->task, &expander->completed, name, 0);

    if (result->entry_point.text[0] == '\0')
        result->entry_point =
            brief("%.*s", (int)token_length(expander->entry.name), expander->entry.name.start);
}

/* Adds what the entry point lacks, if that is due before this token. Returns whether it replaces the token.
 */
static bool complete_entry_point(struct expander *expander, struct token token)
{
    struct preprocessed *result = expander->result;
    struct entry_point *entry = &expander->entry;
    struct insertion *due = entry->parameters.at == token.start ? &entry->parameters : &entry->prologue;
    if (!expander->completes_entry_points || due->at != token.start)
        return false;

    text_add(&result->code, due->text.text);
    due->at = NULL; /* a later file may be read into the same memory */
    const char *advice = result->language == LANGUAGE_METAL
                             ? "bind the debug buffer at index 30, or at GPUTRACE_BINDING"
                             : "pass it the debug buffer last";
    if (result->language != LANGUAGE_HLSL)
        text_format(&result->notes, "%.*s got DBG_PARAM: %s\n", (int)token_length(entry->name),
                    entry->name.start, advice);
    return due->replaces;
}

static void move_past(struct open_file *file, struct token token)
{
    file->at = token.end;
    file->line += count_newlines(token.start, token.end);
}

static void copy_token(struct expander *expander, const struct open_file *file, struct token token)
{
    struct text *code = &expander->result->code;
    look_for_entry_point(expander, token);
    bool is_replaced = complete_entry_point(expander, token);

    uint32_t tag;
    if (tagger_take(expander->tagger, token, &tag)) {
        /* A string may have gone on over several lines, and the lines after it must keep their numbers. */
        text_format(code, "%" PRIu32 "u", tag);
        for (uint32_t lines = count_newlines(token.start, token.end); lines > 0; lines--)
            text_add(code, "\\\n");
    } else if (!task_running(expander->task)) {
        task_blame(expander->task, brief("%.100s:%" PRIu32, file->path, file->line).text);
    } else if (!is_replaced) {
        text_append(code, token.start, token_length(token));
    }
}

static bool ends_line(struct token token)
{
    return token.kind == TOKEN_NEWLINE || token.kind == TOKEN_END;
}

static void copy_line(struct expander *expander, struct open_file *file)
{
    while (task_running(expander->task)) {
        struct token token = scan_token(file->at);
        copy_token(expander, file, token);
        move_past(file, token);
        if (ends_line(token))
            break;
    }
}

static void skip_line(struct open_file *file)
{
    struct token token;
    do {
        token = scan_token(file->at);
        move_past(file, token);
    } while (!ends_line(token));
}

/* Leaves a directive out, and tells the compiler the number of the next line. */
static void drop_directive(struct expander *expander, struct open_file *file)
{
    skip_line(file);
    add_line_directive(expander, file->path, file->line);
}

/* As drop_directive(), but also sets the file's base again. */
static void resume_after_directive(struct expander *expander, struct open_file *file)
{
    skip_line(file);
    switch_to_file(expander, file);
    file->has_switched = true;
}

/* ---- Includes ---- */

/* What stands between the quotes or the angle brackets. It is empty if a macro gives the name. */
static struct span included_name(struct token operand)
{
    if (operand.kind == TOKEN_STRING)
        return (struct span){operand.start + 1, strcspn(operand.start + 1, "\"\n")};
    if (token_is(operand, "<"))
        return (struct span){operand.end, strcspn(operand.end, ">\n")};
    return (struct span){operand.start, 0};
}

static bool is_regular_file(const struct text *path)
{
    struct stat status;
    return !path->failed && stat(path->bytes, &status) == 0 && S_ISREG(status.st_mode);
}

/* If it finds nothing, `path` is the last that it tried. */
static bool find_include(const struct expander *expander, const struct open_file *file, struct span name,
                         struct text *path)
{
    int folder_length = name.start[0] == '/' ? 0 : (int)(base_name(file->path) - file->path);
    text_format(path, "%.*s%.*s", folder_length, file->path, (int)name.length, name.start);
    const string_list *folders = expander->include_dirs;
    for (size_t i = 0; folders && i < folders->count && !is_regular_file(path); i++) {
        text_clear(path);
        text_format(path, "%s/%.*s", folders->items[i], (int)name.length, name.start);
    }
    return is_regular_file(path);
}

/* Our header has no tags to number, and its lines need no locations. */
static void inline_header(struct expander *expander, const char *path, const char *text)
{
    add_line_directive(expander, path, 1);
    text_add(&expander->result->code, text);
    expander->result->includes_header = true;
}

static void inline_file(struct expander *expander, const struct open_file *includer, const char *path,
                        bool is_header)
{
    char *text = read_text_file(expander->task, path);
    if (text && is_header)
        inline_header(expander, path, text);
    else if (text)
        expand_file(expander, includer, path, text);
    free(text);
}

/* An include that cannot be found may be inside an #if 0, so it is left for the compiler to judge. */
static void handle_include(struct expander *expander, struct open_file *file, struct token operand)
{
    struct span name = included_name(operand);
    struct text path = {0};
    bool found = name.length > 0 && find_include(expander, file, name, &path);
    const char *header = language_infos[expander->result->language].header;
    bool is_header = strcmp(base_name(text_string(&path)), header) == 0;

    if (path.failed) {
        task_out_of_memory(expander->task);
    } else if (!found && !is_header) {
        copy_line(expander, file);
    } else {
        if (found)
            inline_file(expander, file, path.bytes, is_header);
        else
            inline_header(expander, header, find_embedded(header)->bytes);
        resume_after_directive(expander, file);
    }
    text_free(&path);
}

/* ---- Other directives ---- */

static void handle_define(struct expander *expander, struct open_file *file, struct token name)
{
    struct tagger_position outside = tagger_enter_macro(expander->tagger, name);
    copy_line(expander, file);
    expander->tagger->position = outside;
}

/* GLSL takes a file's name in #line only under an extension, and nothing may come before #version. */
static void handle_version(struct expander *expander, struct open_file *file)
{
    copy_line(expander, file);
    text_add(&expander->result->code, "\n#extension GL_GOOGLE_cpp_style_line_directive : require\n");
    expander->names_files = true;
    add_line_directive(expander, file->path, file->line);
}

/* `#line 12`, or `# 12 "k.cu"` as a C preprocessor writes it. */
static bool renumbers_lines(struct token word)
{
    return token_is(word, "line") || (word.kind == TOKEN_WORD && isdigit((unsigned char)*word.start));
}

static void handle_directive(struct expander *expander, struct open_file *file, struct token hash)
{
    struct token word = scan_nonblank_token(hash.end);
    struct token operand = scan_nonblank_token(word.end);
    if (token_is(word, "include")) {
        handle_include(expander, file, operand);
    } else if (token_is(word, "define") && token_is(operand, "GPUTRACE_FILE_BASE")) {
        /* The source is our own output, and this base belongs to the files that it was made from. */
        resume_after_directive(expander, file);
    } else if (renumbers_lines(word)) {
        drop_directive(expander, file);
    } else if (token_is(word, "define")) {
        handle_define(expander, file, operand);
    } else if (token_is(word, "pragma") && token_is(operand, "once")) {
        expander->files.items[file->index].once = true;
        drop_directive(expander, file);
    } else if (token_is(word, "version") && !file->includer && !expander->names_files) {
        handle_version(expander, file);
    } else {
        copy_line(expander, file);
        /* If the compiler skips the branch that ends here, it also skips the #line after an include in it. */
        bool ends_branch = token_is(word, "else") || token_is(word, "elif") || token_is(word, "endif");
        if (ends_branch && file->has_switched)
            add_line_directive(expander, file->path, file->line);
    }
}

/* ---- Files ---- */

/* It is the same for all the paths to one file. */
static uint64_t identity_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return string_key(path);
    const uint64_t parts[] = {status.st_dev, status.st_ino};
    return bytes_key(parts, sizeof parts);
}

/* A trace names files from the kernel's own folder, where they lie in that. */
static const char *name_in_trace(const struct expander *expander, const char *path)
{
    size_t folder_length = (size_t)(base_name(expander->root_path) - expander->root_path);
    return strncmp(path, expander->root_path, folder_length) == 0 ? path + folder_length : path;
}

/* Sets the index of a file that has just been opened. A new one gets a range of locations, and joins the
 * symbols. */
static bool register_file(struct expander *expander, struct open_file *file)
{
    uint64_t identity = identity_of(file->path);
    for (file->index = 0; file->index < expander->files.count; file->index++)
        if (expander->files.items[file->index].identity == identity)
            return true;

    struct source_file source = {.name = (char *)name_in_trace(expander, file->path),
                                 .text = (char *)file->at,
                                 .base = expander->next_base,
                                 .lines = count_newlines(file->at, file->at + strlen(file->at)) + 1};
    expander->next_base += source.lines;
    if (expander->next_base > GPUTRACE_LOCATION_MASK)
        return task_fail(expander->task, GPUTRACE_E_LIMIT,
                         "%s: a kernel and its includes can have at most %u lines", file->path,
                         GPUTRACE_LOCATION_MASK);
    if (!LIST_PUSH(expander->task, &expander->files,
                   (struct known_file){.identity = identity, .base = source.base}))
        return false;
    return symbols_add_file(expander->task, &expander->result->symbols, &source);
}

/* A file that includes itself must have a guard, or it would never end, so the inner copy is empty. */
static bool would_be_empty(const struct expander *expander, const struct open_file *file)
{
    for (const struct open_file *outer = file->includer; outer; outer = outer->includer)
        if (outer->index == file->index)
            return true;
    assert(expander->files.items && file->index < expander->files.count);
    return expander->files.items[file->index].once;
}

static void expand_file(struct expander *expander, const struct open_file *includer, const char *path,
                        const char *text)
{
    struct open_file file = {.includer = includer,
                             .depth = includer ? includer->depth + 1 : 0,
                             .path = path,
                             .at = text,
                             .line = 1};
    if (file.depth > MAX_INCLUDE_DEPTH || expander->result->code.length > MAX_OUTPUT_BYTES) {
        task_fail(expander->task, GPUTRACE_E_LIMIT,
                  "%s: the includes nest too deeply or expand to over 256 MiB", path);
        return;
    }
    if (!register_file(expander, &file) || would_be_empty(expander, &file))
        return;
    if (expander->inclusions++ > MAX_INCLUSIONS) {
        task_fail(expander->task, GPUTRACE_E_LIMIT,
                  "%s: files are included over 10,000 times in all: put #pragma once in the headers", path);
        return;
    }

    if (includer)
        switch_to_file(expander, &file);
    else if (expander->names_files)
        add_line_directive(expander, path, 1);
    while (*file.at && task_running(expander->task)) {
        struct token first = scan_nonblank_token(file.at);
        if (token_is(first, "#"))
            handle_directive(expander, &file, first);
        else
            copy_line(expander, &file);
    }
}

/* Replaces the result of any earlier pass. */
static void run_pass(struct expander expander, const char *text)
{
    expander.completes_entry_points = expander.result->includes_header;
    expander.names_files = expander.result->language != LANGUAGE_GLSL;
    preprocessed_free(expander.result);
    if (tagger_begin(expander.tagger, expander.result->language))
        expand_file(&expander, NULL, expander.root_path, text);
    free(expander.files.items);
    map_free(&expander.completed);
}

bool preprocess(struct task *task, const char *path, const char *text, const string_list *include_dirs,
                struct preprocessed *result)
{
    *result = (struct preprocessed){.language = language_of(path, text)};
    struct tagger tagger = {.numbers = {.task = task, .symbols = &result->symbols, .notes = &result->notes}};
    struct expander start = {
        .task = task, .root_path = path, .include_dirs = include_dirs, .result = result, .tagger = &tagger};

    /* The first pass only learns which numbers are taken, which macros take tags, and whether the header is
     * there. */
    run_pass(start, text);
    if (task_running(task))
        run_pass(start, text);
    tagger_free(&tagger);

    if (result->code.failed || result->notes.failed)
        return task_out_of_memory(task);
    return task_running(task);
}

void preprocessed_free(struct preprocessed *result)
{
    text_free(&result->code);
    text_free(&result->notes);
    symbols_free(&result->symbols);
    result->includes_header = false;
}
