#pragma once

#include "trace/base/common.h"

/* XXH3, 64 bits, seed 0. */
uint64_t checksum(const void *bytes, size_t size);
