/* The tokens of a filter. */
#pragma once

#include "trace/model/value.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_OPERATOR,
    TOKEN_BAD /* `problem` says why */
};

struct token {
    enum token_kind kind;
    size_t start, end;
    struct scalar number;
    const char *problem;
};

struct token token_at(const char *text, size_t offset);

/* As token_at(), where a name is due: takes in the likes of dir/a-b.comp. */
struct token name_token_at(const char *text, size_t offset);

bool token_is(const char *text, struct token token, const char *spelling);

/* Appends what the token says, without a string's quotes and escapes. */
void token_text(const char *text, struct token token, struct text *out);
