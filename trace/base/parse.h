/* Parses the numbers that users write in options. Each function returns false unless the whole text is one.
 */
#pragma once

#include "trace/base/common.h"

/* Decimal or 0x hex, then perhaps K, M or G (or KiB and so on) for powers of 1024. */
bool parse_count(const char *text, uint64_t *count);

/* A real number that is neither NaN nor infinite. */
bool parse_finite(const char *text, double *number);

/* One to three positive numbers, as in 64x64 or 4,4,2. Those left out are 1. */
bool parse_extent(const char *text, uint64_t extent[3]);
bool parse_extent32(const char *text, uint32_t extent[3]);
