/* The fuzz target for recorded steps. */
#pragma once

#include "trace/base/common.h"

/* Takes a saved trace, and puts any steps that it has through all that reads them. */
void read_stepped_trace(const uint8_t *bytes, size_t size);
