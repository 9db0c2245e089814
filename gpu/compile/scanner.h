/* Splits C-like source into tokens, telling apart only what the preprocessor cares about. Every byte belongs
 * to a token, so copying them all gives the source back. */
#pragma once

#include "trace/base/map.h"
#include "trace/base/text.h"

enum token_kind {
    TOKEN_END,   /* of the source; a token of all zeros is one too, and stands for "none" */
    TOKEN_BLANK, /* spaces, a comment, or a backslash and its newline */
    TOKEN_NEWLINE,
    TOKEN_WORD, /* an identifier or a number */
    TOKEN_STRING,
    TOKEN_OTHER /* one character, a string with no end, or a literal that cannot be a tag */
};

struct token {
    enum token_kind kind;
    const char *start, *end;
};

struct token scan_token(const char *at);

/* The first token from `at` on that is not blank. */
struct token scan_nonblank_token(const char *at);

static inline size_t token_length(struct token token)
{
    return (size_t)(token.end - token.start);
}

static inline bool token_is(struct token token, const char *spelling)
{
    return token_length(token) == strlen(spelling) && starts_with(token.start, spelling);
}

/* Equal for tokens that are spelled alike. */
static inline uint64_t token_key(struct token token)
{
    return bytes_key(token.start, token_length(token));
}

/* Appends what a string literal says. Returns false if it holds a NUL. */
bool unescape_string(struct token literal, struct text *out);
