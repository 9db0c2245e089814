/* What each site's requests cost in all, and which sites one wide access could replace. */
#pragma once

#include "trace/access/warp.h"
#include "trace/query/select.h"

#define NO_SITE UINT32_MAX

struct access_site {
    struct entry entry; /* its first */
    uint64_t requests;  /* 0 if the scope leaves it out */
    struct cost cost;
    uint32_t bytes;
    uint64_t spacing;      /* divides every distance between two lanes of a request */
    uint64_t address_bits; /* all its addresses, or-ed */
    int64_t stride;
    bool has_stride, is_irregular;
    struct touch *worst; /* the lanes of the first request with the most excess */
    uint64_t worst_excess;

    /* The site whose bytes come straight after this one's, and in how many requests. */
    uint32_t next;
    uint64_t followed;
    bool is_next, is_split;
    bool is_cured; /* the wide access would have no excess */

    /* In a loop: how many of its requests in a row lie end to end, at the least, and what they start on. */
    uint32_t run;
    uint64_t run_bits;
};

struct split_access {
    uint32_t sites[WIDEST_ACCESS];
    unsigned count;
    unsigned passes; /* of a loop over its one site; otherwise 1 */
    uint32_t bytes;
    uint64_t alignment;                 /* that its addresses have */
    uint64_t cost_apart, cost_together; /* for one warp */
};

struct accesses {
    struct warp_size warp;
    LIST(struct access_site) sites;
    LIST(struct split_access) splits;
};

/* Free them even on failure. */
bool analyse_accesses(struct task *task, const struct scope *scope, unsigned warp, struct accesses *accesses);
void accesses_free(struct accesses *accesses);

/* The largest power of two, up to a line, that divides the addresses with these bits. */
static inline uint64_t alignment_of(uint64_t bits)
{
    return UINT64_C(1) << lowest_bit(bits | ROW_BYTES);
}

static inline struct request_view worst_request(const struct accesses *accesses,
                                                const struct access_site *site)
{
    return (struct request_view){site->worst, accesses->warp.width, site->entry.kind == KIND_SHARED};
}
