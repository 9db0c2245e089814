#include "trace/query/lexer.h"

#include <errno.h>

#define SPACES " \t\r\n"
#define DIGITS "0123456789"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static struct token bad_token(size_t start, const char *problem)
{
    return (struct token){.kind = TOKEN_BAD, .start = start, .end = start + 1, .problem = problem};
}

static struct token word_token(const char *text, size_t start)
{
    size_t end = start + 1;
    while (is_word_byte(text[end]) || (text[end] == '.' && is_word_byte(text[end + 1])))
        end++;
    return (struct token){.kind = TOKEN_WORD, .start = start, .end = end};
}

static struct token string_token(const char *text, size_t start)
{
    size_t end = start + 1;
    while (text[end] && text[end] != '"')
        end += text[end] == '\\' && text[end + 1] ? 2 : 1;
    if (!text[end])
        return bad_token(start, "this string has no closing quote");
    return (struct token){.kind = TOKEN_STRING, .start = start, .end = end + 1};
}

/* The end of a decimal number. The dots of 10..20 are no part of it. */
static const char *skip_decimal(const char *c)
{
    c += strspn(c, DIGITS);
    if (c[0] == '.' && c[1] != '.')
        c += 1 + strspn(c + 1, DIGITS);
    if ((*c | 32) != 'e')
        return c;
    const char *exponent = c + 1 + (c[1] == '+' || c[1] == '-');
    return is_digit(*exponent) ? exponent + strspn(exponent, DIGITS) : c;
}

static struct token number_token(const char *text, size_t start)
{
    bool negative = text[start] == '-';
    const char *digits = text + start + negative;
    bool hex = digits[0] == '0' && (digits[1] | 32) == 'x';
    char *end;
    errno = 0;
    uint64_t whole = strtoull(digits, &end, hex ? 16 : 10);
    bool fits = errno == 0 && (!negative || whole <= (uint64_t)INT64_MAX + 1);
    const char *decimal_end = hex ? end : skip_decimal(digits);
    if (is_word_byte(*decimal_end))
        return word_token(text, start);

    struct token token = {.kind = TOKEN_NUMBER, .start = start, .end = (size_t)(decimal_end - text)};
    if (fits && decimal_end == end)
        token.number = negative ? (struct scalar){-whole, TYPE_I64} : scalar_unsigned(whole);
    else
        token.number = scalar_double(strtod(text + start, NULL));
    return token;
}

struct token token_at(const char *text, size_t offset)
{
    static const char *const operators[] = {"&&", "||", "==", "!=", "<=", ">=", "..", "<",
                                            ">",  "!",  "(",  ")",  "/",  "%",  "@"};
    size_t start = offset + strspn(text + offset, SPACES);
    const char *c = text + start, *unsigned_part = c + (*c == '-');
    if (!*c)
        return (struct token){.kind = TOKEN_END, .start = start, .end = start};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (starts_with(c, operators[i]))
            return (struct token){
                .kind = TOKEN_OPERATOR, .start = start, .end = start + strlen(operators[i])};
    if (is_digit(unsigned_part[0]) || (unsigned_part[0] == '.' && is_digit(unsigned_part[1])))
        return number_token(text, start);
    if (is_word_byte(*c) || starts_with(c, "-inf"))
        return word_token(text, start);
    if (*c == '"')
        return string_token(text, start);
    return bad_token(start, *c == '='    ? "write == to compare"
                            : *c == '&'  ? "write && for \"and\""
                            : *c == '|'  ? "write || for \"or\""
                            : *c == '\'' ? "names take double quotes"
                                         : "unexpected character");
}

struct token name_token_at(const char *text, size_t offset)
{
    size_t start = offset + strspn(text + offset, SPACES),
           length = strcspn(text + start, SPACES "()&|\"'=<>!");
    if (length == 0)
        return token_at(text, start);
    return (struct token){.kind = TOKEN_WORD, .start = start, .end = start + length};
}

bool token_is(const char *text, struct token token, const char *spelling)
{
    return token.end - token.start == strlen(spelling) && starts_with(text + token.start, spelling);
}

void token_text(const char *text, struct token token, struct text *out)
{
    size_t quote = token.kind == TOKEN_STRING;
    text_add(out, "");
    for (size_t at = token.start + quote; at < token.end - quote; at++) {
        at += quote && text[at] == '\\' && (text[at + 1] == '\\' || text[at + 1] == '"');
        text_append(out, text + at, 1);
    }
}
