/* Recognises the words, strings, numbers and operators of a filter. */
#include "trace/query/lexer.h"

#include <errno.h>

#define SPACES " \t\r\n"
#define DIGITS "0123456789"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static struct token make_token(enum token_kind kind, size_t start, size_t end)
{
    return (struct token){.kind = kind, .start = start, .end = end};
}

static struct token bad_token(size_t start, const char *problem)
{
    return (struct token){.kind = TOKEN_BAD, .start = start, .end = start + 1, .problem = problem};
}

/* A word may have dots inside it, as local.x does. */
static struct token word_token(const char *text, size_t start)
{
    size_t end = start + 1;
    while (is_word_byte(text[end]) || (text[end] == '.' && is_word_byte(text[end + 1])))
        end++;
    return make_token(TOKEN_WORD, start, end);
}

static struct token string_token(const char *text, size_t start)
{
    size_t end = start + 1;
    while (text[end] && text[end] != '"') {
        if (text[end] == '\\' && text[end + 1])
            end++;
        end++;
    }
    if (!text[end])
        return bad_token(start, "this string has no closing quote");
    return make_token(TOKEN_STRING, start, end + 1);
}

static bool starts_number(const char *c)
{
    if (*c == '-')
        c++;
    return is_digit(c[0]) || (c[0] == '.' && is_digit(c[1]));
}

/* Finds the end of a decimal number. The dots of 10..20 are no part of it. */
static const char *skip_decimal(const char *c)
{
    c += strspn(c, DIGITS);
    if (c[0] == '.' && c[1] != '.')
        c += 1 + strspn(c + 1, DIGITS);
    if (*c != 'e' && *c != 'E')
        return c;

    const char *exponent = c + 1;
    if (*exponent == '+' || *exponent == '-')
        exponent++;
    return is_digit(*exponent) ? exponent + strspn(exponent, DIGITS) : c;
}

/* A whole number is kept exactly if it fits 64 bits. Digits that run into letters, as in 2d, are a word. */
static struct token number_token(const char *text, size_t start)
{
    bool negative = text[start] == '-';
    const char *digits = negative ? text + start + 1 : text + start;
    bool is_hex = starts_with(digits, "0x") || starts_with(digits, "0X");

    char *whole_end;
    errno = 0;
    uint64_t whole = strtoull(digits, &whole_end, is_hex ? 16 : 10);
    bool fits = errno == 0 && (!negative || whole <= (uint64_t)INT64_MAX + 1);

    const char *end = is_hex ? whole_end : skip_decimal(digits);
    if (is_word_byte(*end))
        return word_token(text, start);

    struct token token = make_token(TOKEN_NUMBER, start, (size_t)(end - text));
    if (!fits || end != whole_end)
        token.number = scalar_double(strtod(text + start, NULL));
    else if (negative)
        token.number = (struct scalar){-whole, TYPE_I64};
    else
        token.number = scalar_unsigned(whole);
    return token;
}

/* What to say of a character that starts no token. */
static const char *advice_for(char c)
{
    switch (c) {
    case '=': return "write == to compare";
    case '\'': return "names take double quotes";
    default: return "unexpected character";
    }
}

struct token token_at(const char *text, size_t offset)
{
    /* The longer ones come first, so that <= is not taken for <. */
    static const char *const operators[] = {"&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "..", "<", ">",
                                            "!",  "(",  ")",  "/",  "%",  "@",  "+",  "*",  "&",  "|", "^"};

    size_t start = offset + strspn(text + offset, SPACES);
    const char *c = text + start;
    if (!*c)
        return make_token(TOKEN_END, start, start);
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (starts_with(c, operators[i]))
            return make_token(TOKEN_OPERATOR, start, start + strlen(operators[i]));
    if (starts_number(c))
        return number_token(text, start);
    if (is_word_byte(*c) || starts_with(c, "-inf"))
        return word_token(text, start);
    if (*c == '-')
        return make_token(TOKEN_OPERATOR, start, start + 1);
    if (*c == '"')
        return string_token(text, start);
    return bad_token(start, advice_for(*c));
}

struct token operator_token_at(const char *text, size_t offset)
{
    size_t start = offset + strspn(text + offset, SPACES);
    if (text[start] == '-')
        return make_token(TOKEN_OPERATOR, start, start + 1);
    return token_at(text, start);
}

struct token name_token_at(const char *text, size_t offset)
{
    size_t start = offset + strspn(text + offset, SPACES);
    size_t length = strcspn(text + start, SPACES "()&|\"'=<>!");
    if (length == 0)
        return token_at(text, start);
    return make_token(TOKEN_WORD, start, start + length);
}

bool token_is(const char *text, struct token token, const char *spelling)
{
    return span_is((struct span){text + token.start, token.end - token.start}, spelling);
}

void token_text(const char *text, struct token token, struct text *out)
{
    if (token.kind != TOKEN_STRING) {
        text_append(out, text + token.start, token.end - token.start);
        return;
    }

    text_add(out, ""); /* so that an empty string is allocated too */
    for (size_t at = token.start + 1; at < token.end - 1; at++) {
        bool is_escape = text[at] == '\\' && (text[at + 1] == '\\' || text[at + 1] == '"');
        if (is_escape)
            at++;
        text_append(out, text + at, 1);
    }
}
