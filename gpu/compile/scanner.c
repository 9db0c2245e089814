/* The scanner of kernel source. It knows enough of C, C++ and the shading languages not to mistake what is in
 * a comment or a literal for code. */
#include "gpu/compile/scanner.h"

/* ---- Tokens. Each `end_of_` function returns `at` if no such thing starts there. ---- */

/* A backslash at the end of a line, with that line end. */
static const char *end_of_continuation(const char *at)
{
    if (starts_with(at, "\\\n"))
        return at + 2;
    return starts_with(at, "\\\r\n") ? at + 3 : at;
}

static const char *end_of_line_comment(const char *at)
{
    while (*at && *at != '\n')
        at = MAX(end_of_continuation(at), at + 1);
    return at;
}

static const char *end_of_blank(const char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *closer = strstr(at + 2, "*/");
        return closer ? closer + 2 : at + strlen(at);
    }
    if (at[0] == '/' && at[1] == '/')
        return end_of_line_comment(at);
    if (*at == '\\')
        return end_of_continuation(at);
    return at + strspn(at, " \t\r\f\v");
}

/* A literal such as '"' or '\''. Longer ones hold nothing that could mislead. */
static const char *end_of_character(const char *at)
{
    if (*at != '\'')
        return at;
    const char *character = at[1] == '\\' ? at + 2 : at + 1;
    bool is_closed = *character && *character != '\n' && character[1] == '\'';
    return is_closed ? character + 2 : at;
}

/* C++'s R"delimiter(...)delimiter". */
static const char *end_of_raw_string(const char *at)
{
    enum { MAX_DELIMITER = 16 };
    if (at[0] != 'R' || at[1] != '"')
        return at;
    const char *delimiter = at + 2;
    size_t length = strcspn(delimiter, "()\\ \n\"");
    if (length > MAX_DELIMITER || delimiter[length] != '(')
        return at;

    struct brief closer = brief(")%.*s\"", (int)length, delimiter);
    const char *found = strstr(at, closer.text);
    return found ? found + strlen(closer.text) : at;
}

static const char *end_of_word(const char *at)
{
    while (is_word_byte(*at) && (uint8_t)*at < 0x80)
        at++;
    return at;
}

static struct token string_at(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"' && *at != '\n') {
        bool is_escape = at[0] == '\\' && at[1] != '\0';
        at = is_escape ? MAX(end_of_continuation(at), at + 2) : at + 1;
    }
    if (*at != '"')
        return (struct token){TOKEN_OTHER, quote, at};
    return (struct token){TOKEN_STRING, quote, at + 1};
}

struct token scan_token(const char *at)
{
    if (*at == '\0')
        return (struct token){TOKEN_END, at, at};
    if (*at == '\n')
        return (struct token){TOKEN_NEWLINE, at, at + 1};
    if (*at == '"')
        return string_at(at);

    const char *end = end_of_blank(at);
    if (end > at)
        return (struct token){TOKEN_BLANK, at, end};
    end = *at == 'R' ? end_of_raw_string(at) : end_of_character(at);
    if (end > at)
        return (struct token){TOKEN_OTHER, at, end};
    end = end_of_word(at);
    if (end > at)
        return (struct token){TOKEN_WORD, at, end};
    return (struct token){TOKEN_OTHER, at, at + 1};
}

struct token scan_nonblank_token(const char *at)
{
    struct token token = scan_token(at);
    while (token.kind == TOKEN_BLANK)
        token = scan_token(token.end);
    return token;
}

/* ---- Escapes ---- */

/* Takes the digits of an octal or a hex escape, and returns the character with that code. */
static char take_character_code(const char **cursor, const char *digits, size_t most, int base)
{
    char code[4] = "";
    assert(most < sizeof code);
    size_t length = MIN(strspn(*cursor, digits), most);
    memcpy(code, *cursor, length);
    *cursor += length;
    return (char)strtol(code, NULL, base);
}

/* Takes what follows a backslash, and returns the character that it stands for. */
static char take_escape(const char **cursor)
{
    static const char letters[] = "abefnrtv";
    static const char meanings[] = "\a\b\033\f\n\r\t\v";
    char c = **cursor;
    if (c >= '0' && c <= '7')
        return take_character_code(cursor, "01234567", 3, 8);

    *cursor += 1;
    if (c == 'x')
        return take_character_code(cursor, "0123456789abcdefABCDEF", 2, 16);
    const char *letter = strchr(letters, c);
    return (char)(letter ? meanings[letter - letters] : c);
}

bool unescape_string(struct token literal, struct text *out)
{
    assert(literal.kind == TOKEN_STRING);
    const char *closing_quote = literal.end - 1;
    for (const char *at = literal.start + 1; at < closing_quote;) {
        if (end_of_continuation(at) > at) {
            at = end_of_continuation(at);
            continue;
        }
        char c = *at++;
        if (c == '\\')
            c = take_escape(&at);
        if (c == '\0')
            return false;
        text_append(out, &c, 1);
    }
    return true;
}
