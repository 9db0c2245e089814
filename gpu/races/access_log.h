/* What one run of a dispatch put in its access log. gpu/spirv/runtime/access_log.glsl writes it. */
#pragma once

#include "gpu/races/footprint.h"

/* Records are in the order in which they were claimed. That is each thread's own order, and it puts a release
 * before any acquire that saw it. */
struct record {
    uint32_t group;
    uint32_t offset, element; /* see enum addressing */
    uint32_t site;
    uint32_t clock;
    uint32_t value; /* a hash of what it wrote, if `has_value` */
    unsigned local : 15;
    unsigned leader : 15; /* the first thread of its subgroup */
    bool has_value : 1;
};

struct access_log {
    const struct footprint *footprint;
    const struct address_ranges *ranges; /* NULL if the kernel uses no addresses */
    LIST(struct record) records;
};

/* Moves the records out of a dispatch, which must own its slots. `is_cut` says that some did not fit. */
bool take_records(struct task *task, struct dispatch *dispatch, bool is_cut, struct access_log *log);

static inline const struct planned_site *site_of(const struct access_log *log, const struct record *record)
{
    return &log->footprint->plan->sites.items[record->site];
}

static inline enum memory_class class_of(const struct access_log *log, const struct record *record)
{
    return class_of_addressing(site_of(log, record)->addressing);
}

static inline uint64_t thread_of_record(const struct record *record)
{
    return (uint64_t)record->group << 32 | record->local;
}

/* The number of its descriptor. That is ADDRESS_DESCRIPTOR for an address, and UNKNOWN_DESCRIPTOR in shared
 * memory. */
uint32_t descriptor_of(const struct access_log *log, const struct record *record);

/* Finds what an access or an atomic touches. False for a sync, and for a texel that its image does not have.
 */
bool locate_record(const struct access_log *log, const struct record *record, struct stretch *touched);
