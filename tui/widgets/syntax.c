/* Cuts a line into tokens, gives each byte a role, and draws the runs of equal roles. */
#include "tui/widgets/syntax.h"

#include "tui/widgets/search.h"

#include <ctype.h>

enum { MAX_LINE_BYTES = 1000, TAB_WIDTH = 4 };

/* Each has a blank on both sides. */
static const char keywords[] =
    " break buffer case coherent const constant continue def default device discard do elif else enum extern"
    " false fn for groupshared if in inline inout kernel layout let loop out precise readonly restrict return"
    " shared static struct switch template threadgroup true typedef uniform var volatile while writeonly"
    " __device__ __global __global__ __kernel __local __shared__ ";

/* These may be followed by sizes, as in vec4, float3x3 or uint16_t. */
static const char type_stems[] =
    " auto bool bvec char dmat double dvec f float fvec half i int ivec long mat short"
    " size u uchar uint ulong unsigned ushort uvec vec void ";

static bool is_listed(const char *list, struct span word)
{
    return word.length < 20 && strstr(list, brief(" %.*s ", (int)word.length, word.start).text);
}

static bool is_type(struct span word)
{
    char stem[20];
    size_t length = 0;
    bool has_size = false;
    if (word.length > 2 && memcmp(word.start + word.length - 2, "_t", 2) == 0)
        word.length -= 2;
    for (size_t i = 0; i < word.length && length < sizeof stem; i++) {
        bool is_size = isdigit((uint8_t)word.start[i]) || (has_size && word.start[i] == 'x');
        has_size |= is_size;
        if (!is_size)
            stem[length++] = word.start[i];
    }

    /* f32 is a type, and i and u2 are not. */
    if (length == 1 && word.length != 3)
        return false;
    return is_listed(type_stems, (struct span){stem, length});
}

static bool starts_with_pair(const char *at, const char *end, const char *pair)
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *end_of_comment(const char *at, const char *end, bool *in_comment)
{
    while (at < end && !starts_with_pair(at, end, "*/"))
        at++;
    *in_comment = at == end;
    return at == end ? end : at + 2;
}

static const char *end_of_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"' && *at != '\n'; at++)
        if (*at == '\\' && at + 1 < end)
            at++;
    return at < end ? at + 1 : end;
}

static const char *end_of_number(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        bool is_exponents_sign = (*at == '-' || *at == '+') && tolower((uint8_t)at[-1]) == 'e';
        if (!is_word_byte(*at) && *at != '.' && !is_exponents_sign)
            break;
    }
    return at;
}

/* Takes a comment or a string, if one is at *cursor. Returns its role, or else ROLE_PLAIN. */
static enum role take_prose(const char **cursor, const char *end, struct code_style *style)
{
    const char *at = *cursor;
    if (style->in_comment || (!style->is_python && starts_with_pair(at, end, "/*"))) {
        *cursor = end_of_comment(style->in_comment ? at : at + 2, end, &style->in_comment);
        return ROLE_FAINT;
    }
    if (style->is_python ? *at == '#' : starts_with_pair(at, end, "//")) {
        const char *line_break = memchr(at, '\n', (size_t)(end - at));
        *cursor = line_break ? line_break : end;
        return ROLE_FAINT;
    }
    if (*at != '"')
        return ROLE_PLAIN;
    *cursor = end_of_string(at, end);
    return ROLE_STRING;
}

static enum role take_token(const char **cursor, const char *end, struct code_style *style)
{
    const char *start = *cursor;
    enum role prose = take_prose(cursor, end, style);
    if (prose != ROLE_PLAIN)
        return prose;
    if (isdigit((uint8_t)*start)) {
        *cursor = end_of_number(start, end);
        return ROLE_NUMBER;
    }
    ++*cursor;
    if (!is_word_byte(*start) && *start != '#')
        return ROLE_PLAIN;
    while (*cursor < end && is_word_byte(**cursor))
        ++*cursor;
    struct span word = {start, (size_t)(*cursor - start)};
    if (*start == '#' || is_listed(keywords, word))
        return ROLE_KEYWORD;
    return is_type(word) ? ROLE_TYPE : ROLE_PLAIN;
}

void start_code_at(struct code_style *style, const struct source_file *file, const char *place)
{
    style->is_python = file->name && ends_with(file->name, ".py"); /* a listing of instructions has no name */
    style->in_comment = false;
    for (const char *at = file->text; at < place;)
        if (take_prose(&at, place, style) == ROLE_PLAIN)
            at++;
}

static void assign_roles(struct span line, struct code_style *style, uint8_t *roles)
{
    const char *end = line.start + line.length;
    for (const char *at = line.start; at < end;) {
        const char *start = at;
        enum role role = take_token(&at, end, style);
        memset(roles + (start - line.start),
               role == ROLE_PLAIN || style->is_plain ? (int)style->role : (int)role, (size_t)(at - start));
    }
    for (const char *at = line.start; style->search; at += strlen(style->search)) {
        at = search_in((struct span){at, (size_t)(end - at)}, style->search);
        if (!at)
            break;
        memset(roles + (at - line.start), ROLE_MATCH, strlen(style->search));
    }
}

static void add_expanded(struct text *out, struct span part)
{
    for (size_t i = 0; i < part.length; i++) {
        if (part.start[i] == '\t')
            text_add_spaces(out, TAB_WIDTH);
        else
            text_append(out, part.start + i, 1);
    }
}

int code_width(struct span line)
{
    struct text text = {0};
    add_expanded(&text, (struct span){line.start, MIN(line.length, MAX_LINE_BYTES)});
    int width = display_width(text_string(&text));
    text_free(&text);
    return width;
}

void draw_code(struct pen *pen, struct span line, struct code_style *style)
{
    uint8_t roles[MAX_LINE_BYTES] = {0};
    size_t skipped = MIN(style->indent, MIN(strspn(line.start, " \t"), line.length));
    line = (struct span){line.start + skipped, MIN(line.length - skipped, MAX_LINE_BYTES)};
    assign_roles(line, style, roles);

    struct pen code = *pen;
    if (code_width(line) > pen_room(pen))
        pen_at_end(&code, ROLE_FAINT, glyph(pen->canvas, "…", "~"));
    struct text run = {0};
    for (size_t start = 0, end = 0; start < line.length; start = end) {
        while (end < line.length && roles[end] == roles[start])
            end++;
        text_clear(&run);
        add_expanded(&run, (struct span){line.start + start, end - start});
        code.flags =
            roles[start] == ROLE_MATCH ? 0 : pen->flags; /* so that it shows on the selected line too */
        pen_text(&code, roles[start], text_string(&run));
    }
    text_free(&run);
    pen->x = code.end < pen->end ? pen->end : code.x;
}
