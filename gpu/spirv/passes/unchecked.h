/* The operations of a kernel that its watches cannot see. Each pass counts its own, and a trace lists them,
 * so that "no findings" is never taken for more than it is. */
#pragma once

#include "trace/base/json.h"

enum unchecked_kind {
    UNCHECKED_NOTHING,

    /* By the NaN watch. */
    UNCHECKED_COOPERATIVE_FLOATS,
    UNCHECKED_SUBGROUP_ARITHMETIC,
    UNCHECKED_FLOAT_ATOMICS,
    UNCHECKED_NARROW_FLOATS,
    UNCHECKED_LARGE_VALUES,
    UNCHECKED_OTHER_FLOATS,

    /* By the race watch and the access watch. */
    UNCHECKED_COOPERATIVE_ACCESSES,
    UNCHECKED_DEVICE_ADDRESSES,
    UNCHECKED_UNTYPED_POINTERS,
    UNCHECKED_PASSED_POINTERS,
    UNCHECKED_IMAGES,
    UNCHECKED_OTHER_ACCESSES,

    /* By the race watch alone. */
    UNCHECKED_LOCAL_INDICES,
    UNCHECKED_UNKNOWN_LENGTHS,
    UNCHECKED_LARGE_ACCESSES,
    UNCHECKED_ALIASED_BLOCKS,
    UNCHECKED_UNINITIALISED_READS,

    /* By any. */
    UNCHECKED_UNKNOWN_INSTRUCTIONS,
    UNCHECKED_KINDS
};

/* Counts of instructions that the entry point reaches. All zeros means that the watches see everything. */
struct unchecked_counts {
    uint32_t of_kind[UNCHECKED_KINDS];
};

bool has_unchecked(const struct unchecked_counts *counts);

/* Writes the "unchecked" member of a dispatch's metadata, unless there is nothing to list. */
void unchecked_write_json(struct json *json, const struct unchecked_counts *counts);
