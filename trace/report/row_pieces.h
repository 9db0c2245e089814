/* Much of a row of a dump is as in some earlier row: the part about its thread, and the parts about the call
 * that logged it. They are formatted once, kept here, and copied. */
#pragma once

#include "trace/query/walk.h"

enum { SITE_CACHE_BITS = 8 };

struct thread_piece {
    uint32_t thread_serial, run; /* all zeros matches none */
    struct text text;
};

/* A site is a call in a kernel, with the type that it logs. */
struct site_pieces {
    const struct symbols *symbols; /* NULL while it holds none */
    uint32_t tag, location, kind_and_type;
    struct text before_value, after_value;
};

/* All zeros is an empty one. */
struct row_pieces {
    struct thread_piece thread;
    struct site_pieces sites[1 << SITE_CACHE_BITS];
};

void row_pieces_free(struct row_pieces *pieces);

/* Each returns the pieces for the walk's current entry. They are empty unless they were kept. */
struct text *thread_piece(struct row_pieces *pieces, const struct walk *walk, uint32_t run);
struct site_pieces *site_pieces(struct row_pieces *pieces, const struct entry *entry);

/* Appends a piece that was kept, and returns whether there was one. */
static inline bool add_piece(struct text *out, const struct text *piece)
{
    if (piece->length > 0)
        text_append(out, piece->bytes, piece->length);
    return piece->length > 0;
}

/* Keeps what has been appended to `out` since it had the length `start`. */
static inline void keep_piece(struct text *piece, struct text *out, size_t start)
{
    text_append(piece, text_string(out) + start, out->length - start);
    out->failed = out->failed || piece->failed;
}
