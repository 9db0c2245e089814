/* The page with what the --run command printed. It opens by itself when that fails, and E then goes to the
 * first error. */
#include "tui/app/trace_session.h"
#include "tui/views/page_view.h"
#include "tui/widgets/search.h"

#include <ctype.h>

enum { MOST_BYTES_SHOWN = 1 << 16 };

struct output_view {
    struct page_view page_view;
    uint64_t printed_key; /* of the state that the page shows */

    /* What the first error points to. */
    struct brief file_name;
    struct source_file file;
    uint32_t line; /* 0 if nothing */
};

static const struct run_command *command_of(const struct view *view)
{
    return &view->session->live.command;
}

/* Compilers write "FILE:LINE: error" or "FILE(LINE): error", perhaps with a column, or after "ERROR: ". */
static void note_place(struct output_view *self, const char *line)
{
    for (const char *mark = strpbrk(line, ":("); mark && !self->line; mark = strpbrk(mark + 1, ":(")) {
        const char *start = mark;
        while (start > line && start[-1] != ' ')
            start--;
        if (!isdigit((uint8_t)mark[1]) || !memchr(start, '.', (size_t)(mark - start)))
            continue;
        self->file_name = brief("%.*s", (int)(mark - start), start);
        self->file.name = self->file_name.text;
        self->line = (uint32_t)strtoul(mark + 1, NULL, 10);
    }
}

/* Takes the next line off *rest, as a terminal would have left it: without colours, and without what a
 * carriage return wrote over. */
static void take_output_line(const char **rest, struct text *line)
{
    const char *at = *rest;
    text_clear(line);
    for (; *at && *at != '\n'; at++) {
        if (*at == '\r' && at[1] != '\n' && at[1])
            text_clear(line);
        else if (starts_with(at, "\033[") && at[2 + strspn(at + 2, "0123456789;")])
            at += 2 + strspn(at + 2, "0123456789;");
        else if (*at == '\t')
            text_add(line, "    ");
        else if (*at != '\r')
            text_append(line, at, 1);
    }
    *rest = *at ? at + 1 : at;
}

static void print_output_lines(struct printer *printer, struct output_view *self, const char *rest)
{
    struct text line = {0};
    while (*rest) {
        take_output_line(&rest, &line);
        bool is_error = search_in(span_of(text_string(&line)), "error") != NULL;
        if (is_error)
            note_place(self, text_string(&line));
        say_line(printer, is_error ? STYLE_BAD : STYLE_PLAIN, "%s", text_string(&line));
    }
    text_free(&line);
}

static void print_output_page(struct printer *printer, const struct view *view)
{
    const struct run_command *command = command_of(view);
    say(printer, STYLE_FAINT, "$ ");
    say_line(printer, STYLE_STRONG, "%s", command->text);
    if (command_output_size(command) > MOST_BYTES_SHOWN)
        say_line(printer, STYLE_WARNING, "only the last %d KiB are shown", MOST_BYTES_SHOWN >> 10);

    struct text output = {0};
    command_read_output(command, MOST_BYTES_SHOWN, &output);
    print_output_lines(printer, (struct output_view *)view, text_string(&output));
    text_free(&output);

    if (command->pid)
        say_line(printer, STYLE_WARNING, "it is still running");
    else if (command->runs == 0)
        say_line(printer, STYLE_FAINT, "it has not been run yet; R runs it");
    else
        say_line(printer, command->status ? STYLE_WARNING : STYLE_GOOD, "it ended with status %d",
                 command->status);
}

static bool output_open(struct view *view)
{
    ((struct output_view *)view)->printed_key = 0;
    if (!command_of(view)->text)
        app_notice(view->app, "there is no command: start with --run COMMAND");
    return command_of(view)->text != NULL;
}

/* The end is what matters of a run, as in a terminal. */
static void output_ask(struct view *view)
{
    struct output_view *self = (struct output_view *)view;
    const struct run_command *command = command_of(view);
    uint64_t key = mix_keys(command_output_size(command), 2 * (uint64_t)command->runs + (command->pid != 0));
    if (key == self->printed_key)
        return;
    self->printed_key = key;
    self->line = 0;
    page_view_fill(view, print_output_page);
    self->page_view.page.top = UINT64_MAX;
}

static bool output_act(struct view *view, enum action action)
{
    bool stays_open = action == ACT_EDIT || action == ACT_RERUN;
    return !stays_open && page_view_act(view, action);
}

static bool output_line_to_edit(struct view *view, struct source_line *line)
{
    struct output_view *self = (struct output_view *)view;
    if (!self->line)
        return session_focused_line(view->session, line);
    *line = (struct source_line){.file = &self->file, .line = self->line};
    return true;
}

const struct view_type output_view = {
    .size = sizeof(struct output_view),
    .destroy = page_view_destroy,
    .open = output_open,
    .opens_on_top = true,
    .ask = output_ask,
    .draw = page_view_draw,
    .act = output_act,
    .copy = page_view_copy,
    .line_to_edit = output_line_to_edit,
    .hints = {{ACT_EDIT, "edit", NULL},
              {ACT_RERUN, "rerun", NULL},
              {ACT_BACK, "back", NULL},
              {ACT_COPY, "copy", NULL}},
};
