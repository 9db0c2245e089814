#include "tui/prompt.h"

#include "tui/term.h"

void prompt_open(struct prompt *prompt, const char *text)
{
    *prompt = (struct prompt){.open = true};
    append_to(prompt->text, sizeof prompt->text, "%s", text);
    prompt->cursor = strlen(prompt->text);
}

static size_t character_before(const struct prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at > 0 && (prompt->text[--at] & 0xC0) == 0x80) {
    }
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
    char *at = prompt->text + prompt->cursor;
    if (key < ' ' || key > 0xFF || strlen(prompt->text) + 1 >= sizeof prompt->text)
        return false;
    memmove(at + 1, at, strlen(at) + 1);
    *at = (char)key;
    prompt->cursor++;
    return true;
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

void prompt_draw(const struct prompt *prompt, struct pen *pen, struct rect error_line)
{
    const char *shown = prompt->text, *cursor = prompt->text + prompt->cursor;
    int left = pen->x, hidden = width_between(shown, cursor) - (pen_room(pen) - 1);
    while (hidden > 0 && shown < cursor)
        hidden -= glyph_next(&shown).width;
    pen->canvas->cursor_x = left + width_between(shown, cursor);
    pen->canvas->cursor_y = pen->y;
    pen_text(pen, ROLE_STRONG, shown);
    if (!*prompt->error)
        return;

    struct pen below = pen_at(pen->canvas, error_line, 0);
    int column = MIN(left + width_between(shown, prompt->text + prompt->error_offset), error_line.width - 1);
    bool fits_after =
        column + 2 + display_width(prompt->error) <= error_line.width || column < error_line.width / 2;
    pen_field(&below, ROLE_BAD, fits_after ? "" : prompt->error, MAX(column - 1, 0));
    pen_format(&below, ROLE_BAD, " ^ %s", fits_after ? prompt->error : "");
    pen_fill(&below, ROLE_PLAIN);
}
