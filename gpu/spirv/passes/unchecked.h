/* The operations of a kernel that its watches cannot see. Each pass counts its own, and a trace lists them,
 * so that "no findings" is never taken for more than it is. */
#pragma once

#include "trace/base/json.h"

enum unchecked_kind {
    UNCHECKED_NOTHING,

    /* By the NaN watch. */
    UNCHECKED_COOPERATIVE_FLOATS,
    UNCHECKED_LARGE_VALUES,
    UNCHECKED_OTHER_FLOATS,

    /* By the access watch. The race watch misses only some of each. */
    UNCHECKED_COOPERATIVE_ACCESSES,
    UNCHECKED_DEVICE_ADDRESSES,
    UNCHECKED_UNTYPED_POINTERS,
    UNCHECKED_PASSED_POINTERS,
    UNCHECKED_IMAGES,
    UNCHECKED_OTHER_ACCESSES,

    /* By the race watch. */
    UNCHECKED_UNKNOWN_LENGTHS,
    UNCHECKED_UNINITIALISED_READS,

    /* By the race watch, in one dispatch: see gpu/races. */
    UNCHECKED_FULL_ACCESS_LOG,
    UNCHECKED_LONG_SEARCHES,
    UNCHECKED_SUBGROUP_BARRIERS,
    UNCHECKED_UNKNOWN_DESCRIPTORS,
    UNCHECKED_UNKNOWN_ADDRESSES,
    UNCHECKED_OTHER_DISPATCHES,

    /* By the other watches. */
    UNCHECKED_LARGE_LOCALS,
    UNCHECKED_OTHER_OPERANDS,
    UNCHECKED_OTHER_SUMS,
    UNCHECKED_LOOPS,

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
