/* The checksum that saved traces use. It has a file of its own so that the fuzzer can replace it. */
#pragma once

#include "trace/base/common.h"

/* XXH3, 64 bits, seed 0. */
uint64_t checksum(const void *bytes, size_t size);
