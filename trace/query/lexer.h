/* Splits the text of a filter into tokens. It keeps no state: each call says where to look. */
#pragma once

#include "trace/model/value.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_NUMBER, TOKEN_OPERATOR, TOKEN_BAD };

struct token {
    enum token_kind kind;
    size_t start, end;    /* in the text; a string includes its quotes */
    struct scalar number; /* of a TOKEN_NUMBER: a u64, an i64 if it is negative, or else an f64 */
    const char *problem;  /* of a TOKEN_BAD: what is wrong with it */
};

/* The first token at or after `offset`. */
struct token token_at(const char *text, size_t offset);

/* As token_at(), after an operand. There a minus is never a sign, so x-1 is three tokens. */
struct token operator_token_at(const char *text, size_t offset);

/* As token_at(), where a name is due. It takes the likes of dir/a-b.comp and 7 as one word. */
struct token name_token_at(const char *text, size_t offset);

bool token_is(const char *text, struct token token, const char *spelling);

/* Appends what the token says, without a string's quotes and escapes. */
void token_text(const char *text, struct token token, struct text *out);
