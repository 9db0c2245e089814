/* The parser of Nsight Compute's source page as CSV, from its command line or its window. */
#pragma once

#include "trace/profile/profile_builder.h"

void read_source_page(struct profile_builder *builder);
