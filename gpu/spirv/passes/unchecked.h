/* The operations of a kernel that its watches cannot see. Each pass counts its own, and a trace lists them,
 * so that "no findings" is never taken for more than it is. */
#pragma once

#include "trace/base/json.h"

enum unchecked_kind { UNCHECKED_MATRIX_ARITHMETIC, UNCHECKED_KINDS };

/* Counts of instructions that the entry point reaches. All zeros means that the watches see everything. */
struct unchecked_counts {
    uint32_t of_kind[UNCHECKED_KINDS];
};

/* Writes the "unchecked" member of a dispatch's metadata, unless there is nothing to list. */
void unchecked_write_json(struct json *json, const struct unchecked_counts *counts);
