/* The parser of a SASS listing, as `cuobjdump -sass` and `nvdisasm` print it. */
#pragma once

#include "trace/profile/profile_builder.h"

void read_listing(struct profile_builder *builder);
