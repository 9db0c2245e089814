/* Adds the code that puts accesses, barriers and fences in the access log, and lists their sites in the
 * rewriter's plan. access_log.glsl writes the records, and gpu/races reads them. */
#pragma once

#include "gpu/spirv/memory/texels.h"
#include "gpu/spirv/memory/watch_shared.h"

/* The arguments of record_access(), but for the slot. All are ids. */
struct pending_record {
    uint32_t is_wanted, site, element, offset, fences;
};

/* An atomic is what costs most, both to run and to compile. So the records of a run of accesses claim their
 * slots together, after the last of them. */
enum { MAX_PENDING_RECORDS = 32 };

/* All zeros but for the first three members is a new one. */
struct access_recorder {
    struct rewriter *rewriter;
    const struct shadow_plan *shadow;
    const struct sync_survey *syncs;
    struct pending_record pending[MAX_PENDING_RECORDS];
    size_t pending_count;
};

/* Call it before a block ends, before a call, and before anything that orders memory. */
void flush_records(struct access_recorder *recorder);

/* These two go before the instruction and after it. The first adds nothing but for an atomic that may hand
 * data over. */
void record_before_access(struct access_recorder *recorder, const struct placed_access *placed);
void record_after_access(struct access_recorder *recorder, const struct placed_access *placed);

/* The same for a texel, of which `placed` has no access and no pieces. */
void record_before_texel(struct access_recorder *recorder, const struct placed_access *placed,
                         const struct texel_access *texel);
void record_after_texel(struct access_recorder *recorder, const struct placed_access *placed,
                        const struct texel_access *texel);

/* It goes before a barrier or a fence. `classes` are those of the memory that the kernel records. */
void record_sync(struct access_recorder *recorder, const uint32_t *instruction, unsigned classes);

/* These add to the wrapper, as in struct pass. */
void begin_access_log(struct access_recorder *recorder);
void end_access_log(struct access_recorder *recorder);
