/* Edits and draws a prompt. Its text is UTF-8, which arrives a byte at a time. */
#include "tui/widgets/prompt.h"

#include "tui/core/term.h"

void prompt_reset(struct prompt *prompt, const char *text)
{
    *prompt = (struct prompt){0};
    append_to(prompt->text, sizeof prompt->text, "%s", text);
    prompt->cursor = strlen(prompt->text);
}

void prompt_set_error(struct prompt *prompt, const struct task *task)
{
    snprintf(prompt->error, sizeof prompt->error, "%.250s", task->error.message);
}

static size_t character_before(const struct prompt *prompt)
{
    if (prompt->cursor == 0)
        return 0;
    size_t at = prompt->cursor - 1;
    while (at > 0 && continues_character(prompt->text[at]))
        at--;
    return at;
}

static size_t character_after(const struct prompt *prompt)
{
    const char *at = prompt->text + prompt->cursor;
    if (*at)
        utf8_next(&at);
    return (size_t)(at - prompt->text);
}

static size_t word_before(const struct prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at > 0 && prompt->text[at - 1] == ' ')
        at--;
    while (at > 0 && prompt->text[at - 1] != ' ')
        at--;
    return at;
}

static bool erase(struct prompt *prompt, size_t from, size_t to)
{
    memmove(prompt->text + from, prompt->text + to, strlen(prompt->text + to) + 1);
    prompt->cursor = from;
    return from < to;
}

static bool insert(struct prompt *prompt, int key)
{
    bool is_text = key >= ' ' && key <= UINT8_MAX;
    bool is_full = strlen(prompt->text) + 1 >= sizeof prompt->text;
    if (!is_text || is_full)
        return false;
    char *at = prompt->text + prompt->cursor;
    memmove(at + 1, at, strlen(at) + 1);
    *at = (char)key;
    prompt->cursor++;
    return true;
}

void prompt_replace(struct prompt *prompt, size_t from, const char *text)
{
    erase(prompt, from, prompt->cursor);
    for (; *text; text++)
        insert(prompt, (uint8_t)*text);
}

bool prompt_edit(struct prompt *prompt, int key)
{
    switch (key) {
    case K_BACKSPACE: return erase(prompt, character_before(prompt), prompt->cursor);
    case K_DELETE:
    case CONTROL('D'): return erase(prompt, prompt->cursor, character_after(prompt));
    case CONTROL('W'): return erase(prompt, word_before(prompt), prompt->cursor);
    case CONTROL('U'): return erase(prompt, 0, prompt->cursor);
    case CONTROL('K'): return erase(prompt, prompt->cursor, strlen(prompt->text));
    case K_LEFT: prompt->cursor = character_before(prompt); return false;
    case K_RIGHT: prompt->cursor = character_after(prompt); return false;
    case K_HOME:
    case CONTROL('A'): prompt->cursor = 0; return false;
    case K_END:
    case CONTROL('E'): prompt->cursor = strlen(prompt->text); return false;
    default: return insert(prompt, key);
    }
}

static int width_between(const char *from, const char *to)
{
    int width = 0;
    while (from < to && *from)
        width += glyph_next(&from).width;
    return width;
}

/* Puts a caret in `column`, with the message on whichever side has room for it. */
static void draw_error(struct pen pen, const char *error, int column)
{
    int width = pen_room(&pen);
    bool fits_after = column + (int)strlen("^ ") + display_width(error) <= width;
    bool goes_after = fits_after || column < width / 2;
    pen_right(&pen, ROLE_BAD, goes_after ? "" : error, MAX(column - 1, 0));
    pen_format(&pen, ROLE_BAD, " ^ %s", goes_after ? error : "");
    pen_fill(&pen, ROLE_PLAIN);
}

void prompt_draw(const struct prompt *prompt, struct pen *pen, struct rect error_line)
{
    /* Text that is too long scrolls off to the left, so that the cursor shows. */
    const char *shown = prompt->text;
    const char *cursor = prompt->text + prompt->cursor;
    int excess = width_between(shown, cursor) - (pen_room(pen) - 1);
    while (excess > 0 && shown < cursor)
        excess -= glyph_next(&shown).width;

    int left = pen->x;
    pen->canvas->cursor_x = left + width_between(shown, cursor);
    pen->canvas->cursor_y = pen->y;
    pen_text(pen, ROLE_STRONG, shown);
    if (*prompt->error) {
        int column = left + width_between(shown, prompt->text + prompt->error_offset);
        draw_error(pen_at(pen->canvas, error_line, 0), prompt->error, MIN(column, error_line.width - 1));
    }
}
