/* A trace keeps only the names of its files, so they are looked for: here, beside the trace, and in the
 * places that the --run command names. Failing that, the user is asked. A trace is data, so a name from it is
 * never more than one argument, and is never taken for an option. */
#include "tui/app/editing.h"

#include <unistd.h>

#define WORD_BREAKS " \t\n'\"=;&|<>()"

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Looks in a folder, or in the one that a file is in. */
static bool look_near(struct span place, const char *name, struct path *found)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)place.length, place.start);
    if (!is_folder(folder))
        folder[base_name(folder) - folder] = '\0';
    if (!*folder)
        return false;
    if (folder[1] && ends_with(folder, "/"))
        folder[strlen(folder) - 1] = '\0';
    *found = path_in(folder, name);
    return is_file(found->text);
}

/* Whether a file holds the text that the trace has for it. */
static bool is_source_of_trace(const char *path, const struct source_file *file)
{
    char *text = file->text ? read_text_file(&(struct task){0}, path) : NULL;
    bool is_same = text && strcmp(text, file->text) == 0;
    free(text);
    return is_same;
}

/* Of several files with the name, this keeps the first with the trace's text, or else the first. */
struct source_search {
    const struct source_file *file;
    struct path best; /* "" until one is found */
    bool is_exact;
};

static void consider(struct source_search *search, struct span place)
{
    struct path found;
    if (search->is_exact || !look_near(place, base_name(search->file->name), &found))
        return;
    search->is_exact = is_source_of_trace(found.text, search->file);
    if (search->is_exact || !*search->best.text)
        search->best = found;
}

static void consider_words_of(struct source_search *search, const char *command)
{
    while (command && *command) {
        command += strspn(command, WORD_BREAKS);
        if (starts_with(command, "-I"))
            command += strlen("-I");
        struct span word = {command, strcspn(command, WORD_BREAKS)};
        consider(search, word);
        command += word.length;
    }
}

/* The folder of an exact match is remembered, since the file will not match once it has been edited. */
static bool find_source(struct trace_session *session, const struct source_file *file, struct path *found)
{
    const struct live *live = &session->live;
    if (look_near(span_of(session->source_folder.text), base_name(file->name), found))
        return true;
    struct source_search search = {.file = file};
    consider_words_of(&search, live->command.text);
    consider(&search, span_of("."));
    if (live->feeds[SIDE_B].path)
        consider(&search, span_of(live->feeds[SIDE_B].path));
    if (search.is_exact)
        session->source_folder = search.best;
    *found = search.best;
    return *found->text != '\0';
}

/* ---- The editor ---- */

/* The shell splits the variable, as it does for git, so that it may have options. */
static const char *editor_script(const char *editor)
{
    static const struct {
        const char *name, *script;
    } others[] = {
        {"code", "eval \"$1\" '--goto \"$3:$2\"'"},
        {"codium", "eval \"$1\" '--goto \"$3:$2\"'"},
        {"subl", "eval \"$1\" '\"$3:$2\"'"},
        {"zed", "eval \"$1\" '\"$3:$2\"'"},
    };
    struct brief program = brief("%.*s", (int)strcspn(editor, " "), editor);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(base_name(program.text), others[i].name) == 0)
            return others[i].script;
    return "eval \"$1\" '\"+$2\" \"$3\"'";
}

static const char *users_editor(void)
{
    static const char *const variables[] = {"EDITOR", "VISUAL"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *editor = getenv(variables[i]);
        if (editor && *editor)
            return editor;
    }
    return "vi";
}

static void open_editor(struct trace_session *session, const char *path, uint32_t line)
{
    enum { STATUS_NOT_FOUND = 127 };
    struct text argument = {0};
    text_format(&argument, "%s%s", *path == '-' || *path == '+' ? "./" : "", path);
    struct stat before = {0};
    struct stat after = {0};
    stat(path, &before);

    const char *editor = users_editor();
    struct brief number = brief_unsigned(line);
    const char *words[] = {editor, number.text, text_string(&argument), NULL};
    int status = run_in_terminal(term_lend(), editor_script(editor), words);
    term_take_back();
    text_free(&argument);

    stat(path, &after);
    if (status < 0 || status == STATUS_NOT_FOUND)
        app_notice(session->app, "cannot run the editor \"%s\": set EDITOR", editor);
    else if (!is_same_version(&before, &after) && session->live.command.text)
        app_notice(session->app, "%s has changed; R runs it again", base_name(path));
    else if (!is_same_version(&before, &after))
        app_notice(session->app, "%s has changed; the trace is reloaded when you run it again",
                   base_name(path));
}

/* ---- The line ---- */

static bool choose_line(struct trace_session *session, struct source_line *line)
{
    struct view *view = app_top(session->app);
    if (view->type->line_to_edit)
        return view->type->line_to_edit(view, line) && line->file;
    return session_focused_line(session, line) && line->file;
}

static void apply_source_place(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct trace_session *session = context;
    struct source_line line;
    struct path found;
    if (!choose_line(session, &line))
        return;
    if (is_file(prompt->text)) {
        snprintf(found.text, sizeof found.text, "%s", prompt->text);
    } else if (!look_near(span_of(prompt->text), base_name(line.file->name), &found)) {
        snprintf(prompt->error, sizeof prompt->error, "%.100s is not there", base_name(line.file->name));
        return;
    }
    session->source_folder = found;
    open_editor(session, found.text, line.line);
}

void edit_line(struct trace_session *session)
{
    static const struct prompt_use use = {
        .label = "its folder",
        .help = "The source file is not here or beside the trace",
        .apply = apply_source_place,
        .waits_for_enter = true,
    };
    struct source_line line;
    struct path found;
    if (!choose_line(session, &line))
        app_notice(session->app, "no source file is known for this");
    else if (find_source(session, line.file, &found))
        open_editor(session, found.text, line.line);
    else
        app_open_prompt(session->app, &use, session, "");
}
