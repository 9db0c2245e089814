/* Names each kind of operation that a watch cannot see. */
#include "gpu/spirv/passes/unchecked.h"

static const char *const descriptions[UNCHECKED_KINDS] = {
    [UNCHECKED_MATRIX_ARITHMETIC] = "NaNs in cooperative-matrix operations",
};

void unchecked_write_json(struct json *json, const struct unchecked_counts *counts)
{
    if (all_zero((const uint8_t *)counts, sizeof *counts))
        return;
    json_open(json, "unchecked", '[');
    for (size_t kind = 0; kind < UNCHECKED_KINDS; kind++) {
        if (counts->of_kind[kind] == 0)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "what", descriptions[kind]);
        json_unsigned(json, "count", counts->of_kind[kind]);
        json_close(json, '}');
    }
    json_close(json, ']');
}
