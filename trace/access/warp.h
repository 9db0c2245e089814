/* Turning threads' accesses into a warp's requests: the nth time that each lane reaches a site is one
 * request. */
#pragma once

#include "trace/access/request.h"
#include "trace/query/index.h"

#define NO_REQUEST UINT32_MAX

/* One dbg_global or dbg_shared. */
struct warp_site {
    struct entry entry;      /* the first seen */
    LIST(uint32_t) requests; /* by turn, in the current warp */
    uint32_t turns;          /* of the current lane */
    uint64_t lane_serial;    /* `turns` is stale unless this is the warp's */
};

struct warp_request {
    uint32_t site, turn;
    uint32_t position; /* of its first lane's entry; NO_POSITION if none is selected */
};

/* Set the first four, and zero the rest. Sites keep their numbers from one warp to the next. */
struct warp {
    struct task *task;
    const struct index *index;
    const uint64_t *selection;
    unsigned width;

    LIST(struct warp_site) sites;
    struct map site_numbers;
    uint64_t lane_serial;
    LIST(struct warp_request) requests; /* in program order */
    LIST(struct touch) touches;
};

static inline bool is_access(enum kind kind)
{
    return kind == KIND_GLOBAL || kind == KIND_SHARED;
}

struct warp_size {
    unsigned width;
    const char *reason; /* as in "warps of 32, since ..." */
};

/* `wanted` is 0 for the default. */
struct warp_size choose_warp_size(const struct trace *trace, unsigned wanted);

unsigned lane_in_warp(const struct geometry *geometry, uint64_t thread, unsigned width);
/* Whether a thread is the first of its warp in the index, given its first row. */
bool leads_warp(const struct warp *warp, uint32_t row);
/* Reads the warp that a row belongs to. */
bool warp_read(struct warp *warp, uint32_t row);
void warp_free(struct warp *warp);

/* NO_REQUEST if the current warp made none. */
uint32_t warp_find(const struct warp *warp, uint32_t site, uint32_t turn);
/* The request that an access in the current warp belongs to. */
uint32_t warp_request_of(const struct warp *warp, uint32_t row);

static inline struct request_view warp_view(const struct warp *warp, uint32_t request)
{
    return (struct request_view){warp->touches.items + (size_t)request * warp->width, warp->width,
                                 warp->sites.items[warp->requests.items[request].site].entry.kind ==
                                     KIND_SHARED};
}
