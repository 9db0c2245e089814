/* Follows the logging calls through a stream of tokens, and numbers the strings that stand where a tag is
 * due. A macro that passes one of its parameters on as a tag counts as a logging call too. */
#pragma once

#include "gpu/compile/language.h"
#include "gpu/compile/scanner.h"
#include "gpu/compile/tag_numbers.h"

enum { MAX_CALL_DEPTH = 32 };

/* Whether a tag's text may declare the axes of a tensor. */
enum tag_form {
    TAG_PLAIN,
    TAG_TENSOR,      /* it does if it has a bracket, and is an error if that is malformed */
    TAG_MAYBE_TENSOR /* it does if it is well formed */
};

/* Where a logging call takes tags. */
struct tag_parameters {
    uint64_t indices; /* a bit for each of its first 64 parameters */
    enum tag_form form;
    int after; /* unless it is 0, the tag may also come later, so long as so many arguments follow it */
};

/* A logging call whose closing bracket has not come yet. */
struct open_call {
    struct tag_parameters tags;
    int depth;    /* of brackets, just inside it */
    int argument; /* the index of the current one */
};

/* Where the stream has got to. A #define has its own, since it may stand in the middle of a call. */
struct tagger_position {
    struct open_call open[MAX_CALL_DEPTH];
    int open_count;
    int depth;                         /* of round brackets */
    bool follows_call_name;            /* the last token named a logging call */
    struct tag_parameters called_tags; /* of that call */
    struct token macro;                /* the name of the #define in progress; TOKEN_END outside one */
    struct tag_parameters macro_tags;  /* those of its parameters that it has passed on so far */
};

/* Set the first three members of `numbers`, and leave the rest as zeros. */
struct tagger {
    struct tag_numbers numbers;
    LIST(struct tag_parameters) calls;
    struct map call_by_name;
    struct tagger_position position;
};

/* Begins a pass over the source. The macros and the numeric tags that an earlier pass found are still known.
 */
bool tagger_begin(struct tagger *tagger, enum language language);
void tagger_free(struct tagger *tagger);

/* Takes the next token. If that is a string tag, it sets `number` and returns true. */
bool tagger_take(struct tagger *tagger, struct token token, uint32_t *number);

/* Call it before the tokens of a #define. Put its result back into `position` after them. */
struct tagger_position tagger_enter_macro(struct tagger *tagger, struct token name);
