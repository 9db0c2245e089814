/* Helps those who write filters: lists the words of the language, and says when a part needs brackets. */
#include "trace/query/filter.h"
#include "trace/query/lexer.h"

const char *filter_word(size_t i)
{
    static const char *const others[] = {
        "tag",  "value", "value.x", "value.y", "value.z", "value.w", "dispatch", "kernel", "label", "file",
        "line", "kind",  "iter",    "abs",     "isnan",   "isinf",   "in",       "and",    "or",    "not",
    };
    if (i < COORD_COUNT)
        return coordinate_names[i];
    return i - COORD_COUNT < COUNT_OF(others) ? others[i - COORD_COUNT] : NULL;
}

/* An `or` that is only a tag's name counts too, since spare brackets do no harm. */
bool filter_needs_brackets(const char *text)
{
    int depth = 0;
    for (struct token token = token_at(text, 0); token.kind != TOKEN_END; token = token_at(text, token.end)) {
        if (token_is(text, token, "("))
            depth++;
        else if (token_is(text, token, ")"))
            depth--;
        else if (depth <= 0 && (token_is(text, token, "||") || token_is(text, token, "or")))
            return true;
    }
    return false;
}
