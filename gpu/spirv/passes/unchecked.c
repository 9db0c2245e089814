/* Names each kind of operation that a watch cannot see. */
#include "gpu/spirv/passes/unchecked.h"

static const char *const descriptions[UNCHECKED_KINDS] = {
    [UNCHECKED_COOPERATIVE_FLOATS] = "NaNs in cooperative matrices or vectors",
    [UNCHECKED_LARGE_VALUES] = "NaNs in large values that are loaded, stored or copied whole",
    [UNCHECKED_OTHER_FLOATS] = "NaNs from other floating-point operations",
    [UNCHECKED_COOPERATIVE_ACCESSES] = "loads and stores of cooperative matrices or vectors",
    [UNCHECKED_DEVICE_ADDRESSES] = "accesses through device addresses",
    [UNCHECKED_UNTYPED_POINTERS] = "accesses through untyped pointers",
    [UNCHECKED_PASSED_POINTERS] = "accesses through pointer parameters or computed pointers",
    [UNCHECKED_IMAGES] = "accesses to images and texel buffers",
    [UNCHECKED_OTHER_ACCESSES] = "copies and other accesses that are not plain loads, stores or atomics",
    [UNCHECKED_UNKNOWN_LENGTHS] = "indices into arrays of unknown length",
    [UNCHECKED_UNINITIALISED_READS] =
        "uninitialised reads of shared memory that is copied whole or written unseen",
    [UNCHECKED_FULL_ACCESS_LOG] = "races among the accesses that did not fit the access log",
    [UNCHECKED_LONG_SEARCHES] = "races among accesses that were too many to compare",
    [UNCHECKED_SUBGROUP_BARRIERS] = "races within a subgroup after 31 subgroup barriers in a row",
    [UNCHECKED_UNKNOWN_DESCRIPTORS] = "aliasing and short ranges of bindless descriptors",
    [UNCHECKED_UNKNOWN_ADDRESSES] =
        "accesses through device addresses, whose buffers were too many or too large to list",
    [UNCHECKED_OTHER_DISPATCHES] = "races with other dispatches that no barrier parts from this one",
    [UNCHECKED_LARGE_LOCALS] = "uninitialised reads of large local arrays",
    [UNCHECKED_OTHER_OPERANDS] = "operands of operations on cooperative matrices or long vectors",
    [UNCHECKED_OTHER_SUMS] = "sums that stall in cooperative matrices or atomics",
    [UNCHECKED_LOOPS] = "loops within the last step of another loop",
    [UNCHECKED_UNKNOWN_INSTRUCTIONS] = "instructions that are newer than this release",
};

bool has_unchecked(const struct unchecked_counts *counts)
{
    return !all_zero((const uint8_t *)counts, sizeof *counts);
}

void unchecked_write_json(struct json *json, const struct unchecked_counts *counts)
{
    if (!has_unchecked(counts))
        return;
    json_open(json, "unchecked", '[');
    for (size_t kind = UNCHECKED_NOTHING + 1; kind < UNCHECKED_KINDS; kind++) {
        if (counts->of_kind[kind] == 0)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "what", descriptions[kind]);
        json_unsigned(json, "count", counts->of_kind[kind]);
        json_close(json, '}');
    }
    json_close(json, ']');
}
