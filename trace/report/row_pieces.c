/* A cache of one thread, and a direct-mapped cache of sites. */
#include "trace/report/row_pieces.h"

void row_pieces_free(struct row_pieces *pieces)
{
    text_free(&pieces->thread.text);
    for (size_t i = 0; i < COUNT_OF(pieces->sites); i++) {
        text_free(&pieces->sites[i].before_value);
        text_free(&pieces->sites[i].after_value);
    }
}

struct text *thread_piece(struct row_pieces *pieces, const struct walk *walk, uint32_t run)
{
    struct thread_piece *piece = &pieces->thread;
    if (piece->thread_serial != walk->thread_serial || piece->run != run) {
        piece->thread_serial = walk->thread_serial;
        piece->run = run;
        text_clear(&piece->text);
    }
    return &piece->text;
}

struct site_pieces *site_pieces(struct row_pieces *pieces, const struct entry *entry)
{
    uint32_t kind_and_type =
        (uint32_t)entry->kind << 16 | (uint32_t)entry->value.type << 8 | entry->value.count;
    uint32_t hash = (entry->tag * 31 + entry->location) * UINT32_C(0x9E3779B1);
    struct site_pieces *site = &pieces->sites[hash >> (32 - SITE_CACHE_BITS)];
    bool is_kept = site->symbols == entry->dispatch->symbols && site->tag == entry->tag &&
                   site->location == entry->location && site->kind_and_type == kind_and_type;
    if (!is_kept) {
        site->symbols = entry->dispatch->symbols;
        site->tag = entry->tag;
        site->location = entry->location;
        site->kind_and_type = kind_and_type;
        text_clear(&site->before_value);
        text_clear(&site->after_value);
    }
    return site;
}
