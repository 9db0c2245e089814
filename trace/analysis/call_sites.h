/* What a dispatch logged at each of its call sites, over all its threads: the figures that go beside the
 * source. A call site is one tag on one line. */
#pragma once

#include "trace/query/select.h"

enum { SITE_BINS = 8 };

struct call_site {
    uint32_t location, tag;
    uint32_t first;         /* the position of one of its entries */
    uint64_t count;         /* of entries */
    uint64_t hits;          /* those that are findings */
    uint64_t repeated_hits; /* what those stand for: see entry_hits() */
    uint64_t nan, inf;

    /* These are about the finite components. The index of a race, or of another hazard, is none. */
    uint64_t finite;
    double min, max;
    bool has_floats, has_fractions;
    unsigned bin_count; /* fewer than SITE_BINS if there are few whole numbers; 0 if nothing is finite */
    uint64_t bins[SITE_BINS];
};

/* Keys are in the order of locations, and then of tags. */
static inline uint64_t call_site_key(uint32_t location, uint32_t tag)
{
    return (uint64_t)location << 32 | tag;
}

/* All zeros is safe to free. */
struct call_sites {
    LIST(struct call_site) sites; /* by location, and then by tag */
    struct map by_key;
};

/* Takes the dispatch's entries that are in scope and have a location. Free the result even on failure. */
bool summarise_call_sites(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                          struct call_sites *sites);
void call_sites_free(struct call_sites *sites);

/* The number of an entry's site in the list, or MAP_ABSENT. */
uint32_t call_site_of(const struct call_sites *sites, const struct entry *entry);

/* The number of the first site at or after a location, or else the count. */
size_t first_call_site_from(const struct call_sites *sites, uint32_t location);
