/* Splits C-like source into just the tokens that the preprocessor cares about. */
#pragma once

#include "trace/base/text.h"

enum piece_kind {
    PIECE_END,
    PIECE_BLANK, /* spaces, a comment, or a backslash and its newline */
    PIECE_NEWLINE,
    PIECE_WORD, /* an identifier or a number */
    PIECE_STRING,
    PIECE_OTHER /* one character, a string with no end, or a literal that cannot be a tag */
};

struct piece {
    enum piece_kind kind;
    const char *start, *end;
};

struct piece piece_at(const char *at);

/* The first piece from `at` on that is not blank. */
struct piece solid_piece_at(const char *at);

static inline bool piece_is(struct piece piece, const char *spelling)
{
    return (size_t)(piece.end - piece.start) == strlen(spelling) && starts_with(piece.start, spelling);
}

/* Appends what a string literal says. Returns false if it holds a NUL. */
bool unescape_string(struct piece literal, struct text *out);
