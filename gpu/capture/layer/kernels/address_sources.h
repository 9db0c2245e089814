/* Where the device addresses that a kernel follows may come from. */
#pragma once

#include "trace/base/common.h"

/* Whether a module may read an address from a buffer or an image. If not, all that it follows come from its
 * push constants or its specialisation constants. It errs towards true. */
bool spirv_may_load_addresses(const uint32_t *words, size_t count);
