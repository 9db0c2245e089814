/* What the analysis of memory accesses finds: the cost of each site's requests, and the split accesses. A
 * split access is several narrow accesses, to adjacent bytes, that one wide access could replace. */
#pragma once

#include "trace/access/warp.h"

#define NO_SITE UINT32_MAX

struct access_site {
    struct entry entry; /* its first */
    uint64_t requests;  /* 0 if the scope leaves it out */
    struct cost cost;   /* of them all */

    /* How its lanes' addresses are arranged. */
    uint32_t bytes;        /* of the widest access */
    uint64_t spacing;      /* divides every distance between two lanes of a request */
    uint64_t address_bits; /* all its addresses, ored together: see alignment_of() */
    int64_t stride;
    bool has_stride;   /* some request had two active lanes */
    bool is_irregular; /* not every request keeps to the stride */

    /* The first of the requests whose cost is furthest above the ideal. */
    struct touch *worst;
    uint64_t worst_excess;
    uint32_t worst_row; /* of its warp, in the index */

    /* The successor is the site whose bytes came straight after this one's in its first request. */
    uint32_t successor;               /* or NO_SITE */
    uint64_t requests_with_successor; /* those in which they still did */
    bool knows_successor, is_successor;

    /* In a loop, the accesses of consecutive turns may lie end to end. */
    uint32_t shortest_run;     /* of such turns, up to WIDEST_ACCESS */
    uint64_t run_address_bits; /* the addresses at which those runs start, ored together */

    bool is_split;             /* it is a part of a split access */
    bool is_ideal_when_joined; /* and the wide access would have the ideal cost */
};

/* Its parts are either several sites, or several passes of a loop over one site. */
struct split_access {
    uint32_t sites[WIDEST_ACCESS];      /* by address */
    unsigned count;                     /* of those */
    unsigned passes;                    /* 1 unless it is a loop */
    uint32_t bytes;                     /* of the wide access */
    uint64_t alignment;                 /* that its addresses have */
    uint64_t cost_apart, cost_together; /* for one warp */
};

struct accesses {
    struct warp_size warp;
    LIST(struct access_site) sites; /* numbered as in struct warp */
    LIST(struct split_access) splits;
};

/* The largest power of two, up to a cache line, that divides all the addresses that were ored into `bits`. */
static inline uint64_t alignment_of(uint64_t bits)
{
    return UINT64_C(1) << lowest_bit(bits | ROW_BYTES);
}

/* The site must have requests. */
static inline struct request_view worst_request(const struct accesses *accesses,
                                                const struct access_site *site)
{
    return (struct request_view){
        .lanes = site->worst, .width = accesses->warp.width, .is_shared = site->entry.kind == KIND_SHARED};
}
