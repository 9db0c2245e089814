/* Shows the runtime each access to shared memory, and each barrier. race_watch.glsl does the checking, and
 * explains shadows, cells, stamps and sites. */
#pragma once

#include "gpu/spirv/memory/places.h"

/* What site_details() gives. */
struct shared_site {
    uint32_t word;
    uint32_t kind_and_cause;
};

/* All zeros but for the first three members is a new one. */
struct shared_watch {
    struct rewriter *rewriter;
    const struct shadow_plan *plan;
    const struct sync_survey *syncs;
    LIST(struct shared_site) sites;
    struct map site_numbers; /* of accesses, by both words */
    uint32_t matrix_bits;    /* in a stamp: 1 once a cooperative matrix has been loaded or stored */
};

/* An access, with what has been worked out about it. */
struct placed_access {
    const uint32_t *instruction;
    const struct access *access;
    struct pieces pieces;
    struct place place;
    uint32_t is_inside;     /* an id, or 0 if it always is */
    uint32_t has_exchanged; /* for a compare-and-swap, the id of whether it succeeded; otherwise 0 */
};

/* Call it after the instruction. Returns the id of the taint of what it read, or 0 if that has none. */
uint32_t watch_shared_access(struct shared_watch *watch, const struct placed_access *placed);

/* Whether that can tell if the access reads what nothing has written. */
bool sees_unwritten_reads(const struct shadow_plan *plan, const uint32_t *instruction,
                          const struct access *access);

/* These go around a control barrier. `ordered` is how far it orders shared memory. */
void before_shared_barrier(struct shared_watch *watch, enum reach waiting);
void after_shared_barrier(struct shared_watch *watch, enum reach waiting, enum reach ordered);

/* Call it once the code has been watched. The others add to the wrapper, as in struct pass. */
void finish_shared_sites(struct shared_watch *watch);
void begin_shared_watch(struct shared_watch *watch);
void end_shared_watch(struct shared_watch *watch);
void leave_shared_watch(struct shared_watch *watch);

void shared_watch_free(struct shared_watch *watch);
