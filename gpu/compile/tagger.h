/* Follows calls through a stream of pieces, and numbers the strings that stand where a tag is due. */
#pragma once

#include "gpu/compile/scanner.h"
#include "trace/model/symbols.h"

enum { MAX_CALL_DEPTH = 32 };

struct open_call {
    int depth;        /* of brackets, just inside it */
    int argument;     /* the current one */
    int tag_argument; /* which holds the tag */
    int flags;        /* whether that is a tensor's */
};

struct tagger {
    struct task *task;
    struct symbols *symbols;
    struct text *notes;
    struct map calls; /* from a name to its tag argument: ours, and macros that pass a parameter on to one */
    struct map reserved; /* the numbers that the source itself uses as tags */

    struct map homes; /* the cells for drops that are spoken for */
    struct open_call open[MAX_CALL_DEPTH];
    int open_count, depth;
    int pending;        /* the tag argument of the name just seen, or -1 */
    struct piece macro; /* the name of the #define in progress; PIECE_END outside one */
};

bool tagger_begin(struct tagger *tagger);
void tagger_free(struct tagger *tagger);

/* Takes the next piece. If that is a string tag, sets *number and returns true. */
bool tagger_take(struct tagger *tagger, struct piece piece, uint32_t *number);
