/* Turns the accesses that threads logged into the requests of their warps.
 *
 * A site is one dbg_global or dbg_shared in the source. A lane's turn at a site is the number of times that
 * it has been there before. The accesses of a warp's lanes with the same site and turn make one request. */
#pragma once

#include "trace/access/request.h"
#include "trace/query/index.h"

#define NO_REQUEST UINT32_MAX

struct warp_site {
    struct entry entry;      /* the first that was seen */
    LIST(uint32_t) requests; /* of the current warp, by turn */
    uint32_t turns;          /* that the current lane has taken */
    uint64_t lane_serial;    /* `turns` is left over from another lane unless this is the warp's */
};

struct warp_request {
    uint32_t site, turn;
    uint32_t position; /* of its first selected entry, or NO_POSITION if it has none */
};

/* An entry of the lane that was last read in full. Most lanes do just as that did. */
struct warp_step {
    uint32_t label, location; /* of its first slot */
    uint32_t request;         /* NO_REQUEST if it is no access */
};

/* Holds one warp at a time. Set the first four fields, and zero the rest. */
struct warp {
    struct task *task;
    const struct index *index; /* of whole threads */
    const uint64_t *selection; /* lanes that it leaves out count as inactive; NULL for all */
    unsigned width;

    /* Sites keep their numbers from one warp to the next. */
    LIST(struct warp_site) sites;
    struct map site_numbers;
    bool takes_no_new_sites; /* reading then stops at one, and fails without an error */

    uint64_t lane_serial;               /* counts the lanes that have been read */
    LIST(struct warp_request) requests; /* in program order */
    LIST(struct warp_step) steps;
    LIST(struct touch) touches; /* `width` of them for each request */
};

static inline bool is_access(enum kind kind)
{
    return kind == KIND_GLOBAL || kind == KIND_SHARED;
}

struct warp_size {
    unsigned width;
    const char *reason; /* to follow "warps of 32, " */
};

/* `wanted` is 0 for the default, which is the subgroup size of a GPU's trace, or else 32. */
struct warp_size choose_warp_size(const struct trace *trace, unsigned wanted);

unsigned lane_in_warp(const struct geometry *geometry, uint64_t thread, unsigned width);

/* Given the first row of a thread, whether no lower lane of its warp is in the index. */
bool leads_warp(const struct warp *warp, uint32_t row);

/* Given a row, the first row after it that may be of another warp. */
uint32_t skip_neighbours(const struct warp *warp, uint32_t row);

/* Gives the next number to the site of an entry, which must not have one. */
bool warp_add_site(struct warp *warp, const struct entry *entry);

/* Reads the requests of the warp that a row belongs to. */
bool warp_read(struct warp *warp, uint32_t row);
void warp_free(struct warp *warp);

/* The number of a request of the current warp, or NO_REQUEST if it made no such request. */
uint32_t warp_find(const struct warp *warp, uint32_t site, uint32_t turn);

/* The number of the request that an access belongs to. Its row must be one of the current warp's. */
uint32_t warp_request_of(const struct warp *warp, uint32_t row);

/* The view lasts until the next warp is read. */
static inline struct request_view warp_view(const struct warp *warp, uint32_t request)
{
    const struct warp_site *site = &warp->sites.items[warp->requests.items[request].site];
    return (struct request_view){.lanes = warp->touches.items + (size_t)request * warp->width,
                                 .width = warp->width,
                                 .is_shared = site->entry.kind == KIND_SHARED};
}
