#include "gpu/compile/scanner.h"

static bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static size_t continuation_length(const char *at)
{
    return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0;
}

static const char *skip_blank(const char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] != '/' || at[1] != '/')
        return at + (*at == '\\' ? continuation_length(at) : strspn(at, " \t\r\f\v"));
    while (*at && *at != '\n')
        at += MAX(continuation_length(at), 1);
    return at;
}

/* The end of a character or of a raw string of C++, which may hold quotes and brackets; or NULL. */
static const char *skip_odd_literal(const char *at)
{
    const char *character = *at == '\'' ? at + 1 + (at[1] == '\\') : "";
    if (*character && *character != '\n' && character[1] == '\'')
        return character + 2;
    size_t delimiter = starts_with(at, "R\"") ? strcspn(at + 2, "()\\ \n\"") : 0;
    const char *end = starts_with(at, "R\"") && delimiter <= 16 && at[2 + delimiter] == '('
                          ? strstr(at, brief(")%.*s\"", (int)delimiter, at + 2).text)
                          : NULL;
    return end ? end + delimiter + 2 : NULL;
}

struct piece piece_at(const char *at)
{
    const char *end = skip_blank(at);
    if (end > at || !*at)
        return (struct piece){*at ? PIECE_BLANK : PIECE_END, at, end};
    if ((*at == '\'' || *at == 'R') && skip_odd_literal(at))
        return (struct piece){PIECE_OTHER, at, skip_odd_literal(at)};
    while (is_word_character(*end))
        end++;
    if (end > at)
        return (struct piece){PIECE_WORD, at, end};
    if (*at != '"')
        return (struct piece){*at == '\n' ? PIECE_NEWLINE : PIECE_OTHER, at, at + 1};
    for (end++; *end && *end != '"' && *end != '\n';)
        end += MAX(continuation_length(end), *end == '\\' && end[1] ? 2u : 1u);
    return *end == '"' ? (struct piece){PIECE_STRING, at, end + 1} : (struct piece){PIECE_OTHER, at, end};
}

struct piece solid_piece_at(const char *at)
{
    struct piece piece = piece_at(at);
    while (piece.kind == PIECE_BLANK)
        piece = piece_at(piece.end);
    return piece;
}

static char take_number(const char **at, const char *digits, size_t most, int base)
{
    char number[4] = "";
    size_t length = MIN(strspn(*at, digits), most);
    memcpy(number, *at, length);
    *at += length;
    return (char)strtol(number, NULL, base);
}

/* `*at` follows a backslash. */
static char take_escape(const char **at)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    if (**at >= '0' && **at <= '7')
        return take_number(at, "01234567", 3, 8);
    char c = *(*at)++;
    if (c == 'x')
        return take_number(at, "0123456789abcdefABCDEF", 2, 16);
    const char *letter = strchr(letters, c);
    return (char)(letter ? meanings[letter - letters] : c);
}

bool unescape_string(struct piece literal, struct text *out)
{
    for (const char *at = literal.start + 1; at < literal.end - 1;) {
        if (continuation_length(at)) {
            at += continuation_length(at);
            continue;
        }
        char c = *at++;
        if (c == '\\' && (c = take_escape(&at)) == '\0')
            return false;
        text_append(out, &c, 1);
    }
    return true;
}
