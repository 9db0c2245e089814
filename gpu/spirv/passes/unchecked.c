/* Names each kind of operation that a watch cannot see. */
#include "gpu/spirv/passes/unchecked.h"

static const char *const descriptions[UNCHECKED_KINDS] = {
    [UNCHECKED_COOPERATIVE_FLOATS] = "NaNs in cooperative matrices or vectors",
    [UNCHECKED_SUBGROUP_ARITHMETIC] = "NaNs from subgroup arithmetic",
    [UNCHECKED_FLOAT_ATOMICS] = "NaNs from atomic operations",
    [UNCHECKED_NARROW_FLOATS] = "NaNs in bf16 or fp8 values",
    [UNCHECKED_LARGE_VALUES] = "NaNs in large values that are loaded, stored or copied whole",
    [UNCHECKED_OTHER_FLOATS] = "NaNs from other floating-point operations",
    [UNCHECKED_COOPERATIVE_ACCESSES] = "loads and stores of cooperative matrices or vectors",
    [UNCHECKED_DEVICE_ADDRESSES] = "accesses through device addresses",
    [UNCHECKED_UNTYPED_POINTERS] = "accesses through untyped pointers",
    [UNCHECKED_PASSED_POINTERS] = "accesses through pointer parameters or computed pointers",
    [UNCHECKED_IMAGES] = "accesses to images and texel buffers",
    [UNCHECKED_OTHER_ACCESSES] = "copies and other accesses that are not plain loads, stores or atomics",
    [UNCHECKED_LOCAL_INDICES] = "indices into local, constant or push-constant arrays",
    [UNCHECKED_UNKNOWN_LENGTHS] = "indices into arrays of unknown length",
    [UNCHECKED_LARGE_ACCESSES] = "races on large shared values that are loaded or stored whole",
    [UNCHECKED_ALIASED_BLOCKS] = "races and uninitialised reads in aliased shared blocks",
    [UNCHECKED_UNINITIALISED_READS] = "uninitialised reads of shared memory that is also written unseen",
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
